"""Asks git how far the code has moved on since each spec last changed."""

from __future__ import annotations

import itertools
import os
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from eidos_hooks.specs.documents import Spec
from eidos_hooks.util import git

MOST_COMMITS = 20_000
STATUS = ("status", "--porcelain", "-z", "--untracked-files=all", "--ignored", "--no-renames")
# No commit comes before its children. Each is \1, its hash and its parents, and then its files.
LOG = ("log", "--date-order", "--format=%x01%H %P", "--name-only", "--no-renames", "--relative")


class Commit(NamedTuple):
    name: str
    parents: list[str]
    files: list[str]


def commits_since(root: str, specs: Sequence[Spec]) -> dict[str, int] | None:
    """For each spec's path, the commits that changed its mapped files and that it has not seen.

    That is the length of `git log <its last commit>..HEAD -- <its files>` without the merges, for
    all specs in two calls. A spec with changes that are not committed has 0. None without git.
    """
    in_git = [_real_path(root, spec.path) for spec in specs]
    folders = {path.partition("/")[0] for path in in_git}
    status = git.ask(root, *STATUS, "--", "eidos", *folders, seconds=60)
    if status is None:
        return None
    # These paths start at the top of the repository, which may be above the project.
    project = Path(root).resolve()
    start = f"{project.relative_to(git.top_or_start(str(project))).as_posix()}/"
    uncommitted = {line[3:].removeprefix(start) for line in status}
    counts = {}
    for spec, path, log in zip(specs, in_git, itertools.tee(_log(root), len(specs))):
        unseen = [] if path in uncommitted else list(_unseen_by(path, log))
        changed = {file for commit in unseen for file in commit.files}
        mapped = {file for glob in spec.mapped for file in glob.select(changed)}
        counts[spec.path] = sum(not mapped.isdisjoint(commit.files) for commit in unseen)
    return counts


def _unseen_by(path: str, log: Iterator[Commit]) -> Iterator[Commit]:
    """The commits that are neither a file's last one nor among its ancestors."""
    seen: set[str] = set()
    awaited: set[str] = set()  # The parents of unseen commits, until they come.
    for commit in log:
        awaited.discard(commit.name)
        if commit.name in seen or (not seen and path in commit.files):
            seen.update(commit.parents, [commit.name])
        else:
            awaited.update(commit.parents)
            yield commit
        if seen and awaited <= seen:
            return


def _real_path(root: str, path: str) -> str:
    """Git knows a file in a linked folder only by its real name."""
    return Path(root, path).resolve().relative_to(Path(root).resolve()).as_posix()


def _log(root: str) -> Iterator[Commit]:
    """Read as it comes, so that git can be stopped early."""
    command = [*git.COMMAND, *LOG, "-z", f"--max-count={MOST_COMMITS}"]
    with subprocess.Popen(
        command, cwd=root, env=git.variables(), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        rest = b""
        while process.stdout and (chunk := process.stdout.read(1 << 14)):
            *records, rest = (rest + chunk).split(b"\1")
            yield from map(_commit, filter(None, records))
        if rest:
            yield _commit(rest)


def _commit(record: bytes) -> Commit:
    header, _, files = os.fsdecode(record).partition("\0")
    name, *parents = header.split()
    return Commit(name, parents, [file for file in files.removeprefix("\n").split("\0") if file])
