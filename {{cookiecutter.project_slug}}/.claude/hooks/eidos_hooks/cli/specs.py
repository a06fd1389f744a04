"""Lists the specs, starting with the one that the code has left furthest behind."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from typing import NamedTuple

from eidos_hooks import SPECS
from eidos_hooks.cli.colours import YELLOW, paint
from eidos_hooks.specs import staleness
from eidos_hooks.specs.listing import Listing
from eidos_hooks.specs.spec_file import LinkChecker, SpecFile
from eidos_hooks.storage.store import Store
from eidos_hooks.util import numbers


class SpecSummary(NamedTuple):
    """What is listed of one spec. `specs --json` prints these fields.

    `commits` counts those that changed its mapped files since it last changed. Without git it is
    None.
    """

    path: str
    tldr: str
    commits: int | None
    dead_links: list[str]


def run(store: Store, arguments: Namespace) -> int:
    """Print the project's specs."""
    summaries = _summaries(store.root)
    summaries.sort(key=_most_stale_first)
    if arguments.json:
        print(json.dumps({"specs": [summary._asdict() for summary in summaries]}, indent=2))
    else:
        print("\n".join(_lines(summaries)))
    return 0


def _most_stale_first(summary: SpecSummary) -> tuple[int, int, str]:
    """Return the key that sorts specs by most commits, then most dead links, then path."""
    commits = summary.commits or 0
    return -commits, -len(summary.dead_links), summary.path


def _summaries(root: str) -> list[SpecSummary]:
    """Read each file that is named like a spec or has a Mapping, and summarise it."""
    listing = Listing(root, SPECS)
    specs = []
    for file in listing.files:
        try:
            spec = SpecFile(root, file.path)
        except OSError as error:
            print(f"eidos: {file.path} is left out: {error.strerror}.", file=sys.stderr)
            continue
        if file.is_named_like_a_spec or spec.mapping.links:
            specs.append(spec)
    checker = LinkChecker(root, [file.path for file in listing.files])
    commits = staleness.commits_since(root, [spec.spec() for spec in specs]) or {}
    summaries = []
    for spec in specs:
        dead_links = [link.path for link in checker.dead_links(spec)]
        summaries.append(SpecSummary(spec.path, spec.tldr, commits.get(spec.path), dead_links))
    return summaries


def _lines(summaries: list[SpecSummary]) -> Iterator[str]:
    """Put the summaries into lines for a person."""
    if not summaries:
        yield "There are no specs. Write one as eidos/spec - <name> - <claim>.md"
    for summary in summaries:
        yield summary.path
        tldr_on_one_line = " ".join(summary.tldr.split())
        yield f"  {tldr_on_one_line or '(no tldr)'}"
        if summary.commits:
            count = numbers.counted(summary.commits, "commit has", "commits have")
            yield paint(f"  {count} changed its files since it last changed.", YELLOW)
        for link in summary.dead_links:
            yield paint(f"  Dead link: {link}", YELLOW)
    if summaries and summaries[0].commits is None:
        yield "\nCommits are not counted, since git is missing or this is no repository."
