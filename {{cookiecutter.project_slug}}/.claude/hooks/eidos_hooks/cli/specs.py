"""Lists the specs, starting with the one that the code has left furthest behind."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from typing import NamedTuple

from eidos_hooks import SPECS
from eidos_hooks.cli import YELLOW, paint
from eidos_hooks.specs import staleness
from eidos_hooks.specs.listing import Listing
from eidos_hooks.specs.spec_file import LinkChecker, SpecFile
from eidos_hooks.storage.store import Store
from eidos_hooks.util import numbers


class Row(NamedTuple):
    path: str
    tldr: str
    commits: int | None  # To its mapped files, since it last changed. None without git.
    dead_links: list[str]


def run(store: Store, arguments: Namespace) -> int:
    rows = _rows(store.root)
    rows.sort(key=lambda row: (-(row.commits or 0), -len(row.dead_links), row.path))
    if arguments.json:
        print(json.dumps({"specs": [row._asdict() for row in rows]}, indent=2))
    else:
        print("\n".join(_lines(rows)))
    return 0


def _rows(root: str) -> list[Row]:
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
    rows = []
    for spec in specs:
        dead_links = [link.path for link in checker.dead_links(spec)]
        rows.append(Row(spec.path, spec.tldr, commits.get(spec.path), dead_links))
    return rows


def _lines(rows: list[Row]) -> Iterator[str]:
    if not rows:
        yield "There are no specs. Write one as eidos/spec - <name> - <claim>.md"
    for row in rows:
        yield row.path
        yield f"  {' '.join(row.tldr.split()) or '(no tldr)'}"
        if row.commits:
            count = numbers.counted(row.commits, "commit has", "commits have")
            yield paint(f"  {count} changed its files since it last changed.", YELLOW)
        for link in row.dead_links:
            yield paint(f"  Dead link: {link}", YELLOW)
    if rows and rows[0].commits is None:
        yield "\nCommits are not counted, since git is missing or this is no repository."
