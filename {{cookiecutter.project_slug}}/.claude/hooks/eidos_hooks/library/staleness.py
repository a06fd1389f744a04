"""Asks git how far the code has moved on since each spec last changed."""

from __future__ import annotations

import os
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from eidos_hooks.library.documents import Spec
from eidos_hooks.util.git import COMMAND as GIT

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
    in_git = {spec.path: _real_path(root, spec.path) for spec in specs}
    try:
        uncommitted = _uncommitted(root, {path.partition("/")[0] for path in in_git.values()})
    except (OSError, subprocess.CalledProcessError):
        return None
    history = History(_log(root), set(in_git.values()) - uncommitted)
    return {spec.path: history.count(spec, in_git[spec.path]) for spec in specs}


class History:
    """The newest commits, back to where every spec has seen all the rest.

    A set of specs is kept as a number with one bit for each, since each commit needs one.
    """

    def __init__(self, commits: Iterable[Commit], spec_paths: set[str]) -> None:
        self._bits = {path: 1 << number for number, path in enumerate(spec_paths)}
        self._seen_by: dict[str, int] = {}  # The specs that last changed in the commit, or after.
        self._commits_of: dict[str, list[str]] = defaultdict(list)  # By file.
        self._commits_by_glob: dict[str, set[str]] = {}
        all_specs = sum(self._bits.values())
        dated = 0  # The specs whose last commit has been found.
        waiting: dict[str, int] = {}  # As _seen_by, for the parents that are yet to come.
        for commit in commits:
            changed = sum(self._bits.get(file, 0) for file in commit.files)
            seen_by = waiting.pop(commit.name, 0) | (changed & ~dated)
            dated |= changed
            self._seen_by[commit.name] = seen_by
            for file in commit.files:
                self._commits_of[file].append(commit.name)
            for parent in commit.parents:
                waiting[parent] = waiting.get(parent, 0) | seen_by
            if all(specs == all_specs for specs in waiting.values()):
                break

    def count(self, spec: Spec, path: str) -> int:
        if path not in self._bits:
            return 0
        commits: set[str] = set()
        for glob in spec.mapped:
            if glob.expression not in self._commits_by_glob:
                files = glob.select(self._commits_of)
                touching = {commit for file in files for commit in self._commits_of[file]}
                self._commits_by_glob[glob.expression] = touching
            commits |= self._commits_by_glob[glob.expression]
        return sum(not self._seen_by[commit] & self._bits[path] for commit in commits)


def _real_path(root: str, path: str) -> str:
    """Git knows a file in a linked folder only by its real name."""
    return Path(root, path).resolve().relative_to(Path(root).resolve()).as_posix()


def _uncommitted(root: str, folders: set[str]) -> set[str]:
    command = [*GIT, *STATUS, "--", "eidos", *folders]
    output = subprocess.run(command, cwd=root, capture_output=True, check=True).stdout
    # These paths start at the top of the repository, which may be above the project.
    project = Path(root).resolve()
    tops = [folder for folder in (project, *project.parents) if (folder / ".git").exists()]
    top = next(iter(tops), project)
    start = f"{project.relative_to(top).as_posix()}/"
    return {os.fsdecode(line[3:]).removeprefix(start) for line in output.split(b"\0")}


def _log(root: str) -> Iterator[Commit]:
    """Read as it comes, so that git can be stopped early."""
    command = [*GIT, *LOG, "-z", f"--max-count={MOST_COMMITS}"]
    with subprocess.Popen(
        command, cwd=root, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as git:
        rest = b""
        while git.stdout and (chunk := git.stdout.read(1 << 14)):
            *records, rest = (rest + chunk).split(b"\1")
            yield from map(_commit, filter(None, records))
        if rest:
            yield _commit(rest)


def _commit(record: bytes) -> Commit:
    header, _, files = os.fsdecode(record).partition("\0")
    name, *parents = header.split()
    return Commit(name, parents, [file for file in files.removeprefix("\n").split("\0") if file])
