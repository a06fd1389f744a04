"""Asks git how far the code has moved on since each spec last changed."""

from __future__ import annotations

import itertools
import os
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from eidos_hooks.specs.documents import Spec
from eidos_hooks.util import files, git

MOST_COMMITS = 20_000
# In this log no commit comes before its children. Each starts with the byte \1, and has its hash,
# its parents and then its files.
LOG = ("log", "--date-order", "--format=%x01%H %P", "--name-only", "--no-renames", "--relative")


class Commit(NamedTuple):
    hash: str
    parents: list[str]
    files: list[str]


def commits_since(root: str, specs: Sequence[Spec]) -> dict[str, int] | None:
    """Count, for each spec's path, the commits that changed its mapped files since its own last.

    That is the length of `git log <its last commit>..HEAD -- <its files>` without the merges, but
    git runs only twice for all specs. A spec with uncommitted changes has 0. Without git, the
    result is None.
    """
    paths_in_git = [_real_path(root, spec.path) for spec in specs]
    uncommitted = _uncommitted_files(root, paths_in_git)
    if uncommitted is None:
        return None
    logs = itertools.tee(_log(root), len(specs))
    counts = {}
    for spec, path, log in zip(specs, paths_in_git, logs):
        unseen = [] if path in uncommitted else list(_unseen_by(path, log))
        counts[spec.path] = _count_touching(spec, unseen)
    return counts


def _real_path(root: str, path: str) -> str:
    """Resolve the links in a path, since git knows a file only by its real name.

    On a Mac, git composes the accents of a name, so all names here are compared in that form.
    """
    real_root = Path(root).resolve()
    return files.composed(Path(root, path).resolve().relative_to(real_root).as_posix())


def _uncommitted_files(root: str, spec_paths: list[str]) -> set[str] | None:
    """Return the changed and the untracked files in the specs' folders, or None without git."""
    folders = {path.partition("/")[0] for path in spec_paths}
    status = git.status(root, "--ignored", "--", "eidos", *folders, seconds=60)
    if status is None:
        return None
    # Git's paths follow two letters and a space. They start at the top of the repository, which
    # may be above the project.
    project = Path(root).resolve()
    from_top = project.relative_to(git.top_or_start(str(project))).as_posix()
    prefix = files.composed(f"{from_top}/")
    return {files.composed(line[3:]).removeprefix(prefix) for line in status}


def _count_touching(spec: Spec, commits: list[Commit]) -> int:
    """Count the commits that changed a file which the spec maps."""
    changed = {file for commit in commits for file in commit.files}
    mapped = {file for glob in spec.mapped for file in glob.select(changed)}
    touching = [commit for commit in commits if mapped.intersection(commit.files)]
    return len(touching)


def _unseen_by(path: str, log: Iterator[Commit]) -> Iterator[Commit]:
    """Yield the commits that are neither a file's last one nor among that one's ancestors."""
    seen: set[str] = set()
    awaited: set[str] = set()  # These parents of unseen commits have not come in the log yet.
    for commit in log:
        awaited.discard(commit.hash)
        is_last_change = not seen and path in commit.files
        if is_last_change or commit.hash in seen:
            seen.add(commit.hash)
            seen.update(commit.parents)
        else:
            awaited.update(commit.parents)
            yield commit
        only_seen_ones_are_left = bool(seen) and awaited <= seen
        if only_seen_ones_are_left:
            return


def _log(root: str) -> Iterator[Commit]:
    """Yield the commits as git prints them, so that git can be stopped early."""
    command = [*git.COMMAND, *LOG, "-z", f"--max-count={MOST_COMMITS}"]
    with subprocess.Popen(
        command, cwd=root, env=git.environment(), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        unfinished = b""
        while process.stdout and (chunk := process.stdout.read(1 << 14)):
            *entries, unfinished = (unfinished + chunk).split(b"\1")
            for entry in entries:
                if entry:
                    yield _parse_commit(entry)
        if unfinished:
            yield _parse_commit(unfinished)


def _parse_commit(entry: bytes) -> Commit:
    header, _, file_list = os.fsdecode(entry).partition("\0")
    commit_hash, *parents = header.split()
    paths = files.composed(file_list).removeprefix("\n").split("\0")
    return Commit(commit_hash, parents, [path for path in paths if path])
