"""Which transcripts are a project's, how their sessions began, and which are open now."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator

from eidos_hooks import LABEL, SPECS
from eidos_hooks.claude import environment, events, transcript, value_at
from eidos_hooks.util import files, git

MOST_RECENT = 50
NAMES_ITS_PROCESS = (2, 1, 300)  # To hooks, and keeps its own note of the session up to date.


def transcripts(project: str) -> dict[str, tuple[str, float]]:
    """The path of each and when it was last written to, by session.

    They are those of starts in the project, below it and in its worktrees. The names of folders
    are ambiguous, so ask `began_in` before reading one.
    """
    starts = (project, *git.twins(project))
    names = tuple(environment.folder_name(start)[: environment.LONGEST_NAME] for start in starts)
    found = {}
    for name in files.names(environment.projects()):
        if not name.startswith(names):
            continue
        folder = os.path.join(environment.projects(), name)
        held = {
            file.removesuffix(".jsonl"): (f"{folder}{os.sep}{file}", info.st_mtime)
            for file, info in files.stats(folder).items()
            if file.endswith(".jsonl")
        }
        # That of shop-api looks like one for a subfolder of shop.
        samples = sorted(held.values(), key=lambda pair: -pair[1])[:3] if name not in names else []
        if not samples or any(began_in(project, path) for path, _ in samples):
            found.update(held)
    return found


def in_checkout(project: str, root: str) -> list[str]:
    """The recent transcripts of starts at or below a checkout's root, the latest first."""
    root = os.path.realpath(root)
    found = []
    for path, _ in sorted(transcripts(project).values(), key=lambda pair: -pair[1]):
        is_at_root = os.path.basename(os.path.dirname(path)) == environment.folder_name(root)
        start, _ = beginning(path)
        is_here = os.path.isdir(start) and is_within(start, root) and began_in(project, path)
        if is_at_root or is_here:
            found.append(path)
        if len(found) == MOST_RECENT:
            break
    return found


def is_within(folder: str, root: str) -> bool:
    """False for a folder in a repository of its own."""
    is_inside = folder == root or files.inside(root, folder)
    return is_inside and git.top(folder) == git.top(root)


def beginning(path: str) -> tuple[str, str]:
    """The real folder in which a transcript's session began, and when. Empty if unknown."""
    try:
        first = next(row for row in transcript.head(path) if value_at(row, str, "cwd"))
    except (OSError, StopIteration):
        return "", ""
    return os.path.realpath(first["cwd"]), value_at(first, str, "timestamp")


def began_in(project: str, path: str) -> bool:
    """Whether a transcript's session was one of this project's, as far as it tells."""
    start, _ = beginning(path)
    if not start:
        return True
    place = git.shared_root(start)
    return is_within(place, project) and git.nearest_with(SPECS, place) in (project, None)


def was_guided(path: str) -> bool:
    """Whether a hook of ours gave the model a text at the session's start."""
    for row in transcript.head(path):
        is_ours = value_at(row, str, "attachment", "command") == LABEL
        if is_ours and "additionalContext" in value_at(row, str, "attachment", "stdout"):
            return True
    return False


def moved_to(path: str) -> str:
    """The folder to which /cd last took the session of a transcript. Empty if it never did."""
    with open(path, "rb") as file:
        rows = [transcript.parse(line) for line in file if b"relocatedCwd" in line]
    moves = [row for row in rows if value_at(row, str, "type") == "relocated"]
    return value_at(moves[-1], str, "relocatedCwd") if moves else ""


def open_now() -> Iterator[tuple[str, str, float]]:
    """For each Claude Code that runs: its name as `environment.process`, its session, its start."""
    folder = os.path.join(environment.home(), "sessions")
    for name in files.names(folder):
        facts = files.read_object(os.path.join(folder, name))
        pid = value_at(facts, int, "pid")
        if pid > 0 and _is_alive(pid, value_at(facts, str, "procStart")):
            names_itself = transcript.version(facts) >= NAMES_ITS_PROCESS
            process = pid if names_itself else os.getsid(pid)
            session = events.file_name(value_at(facts, str, "sessionId"))
            yield str(process), session, value_at(facts, int, "startedAt") / 1000


def _is_alive(pid: int, started: str) -> bool:
    """One that was killed leaves its file, and after a restart another may have its number."""
    if sys.platform == "win32":  # There, asking would interrupt it.
        return False
    try:
        os.kill(pid, 0)
        if sys.platform == "linux":
            with open(f"/proc/{pid}/stat", "rb") as file:
                state, *facts = file.read().rpartition(b")")[2].decode().split()
            return state != "Z" and started in ("", facts[18])
    except OSError:
        return False
    return True
