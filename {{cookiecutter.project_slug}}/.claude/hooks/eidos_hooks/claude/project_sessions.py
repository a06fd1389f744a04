"""Finds a project's transcripts, how their sessions began, and which sessions are open now."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from eidos_hooks import LABEL, SPECS
from eidos_hooks.claude import environment, events, transcript, value_at
from eidos_hooks.util import files, git, processes

MOST_RECENT = 50  # `in_checkout` lists at most this many transcripts.
SAMPLED = 3  # This many of a folder's newest transcripts are read to learn whose folder it is.
# From this version on, Claude Code tells hooks its process id, and keeps its file in sessions/ up
# to date.
NAMES_ITS_PROCESS = (2, 1, 300)

# This pair has a transcript's path, and the time at which it was last written to.
PathAndTime = tuple[str, float]


def transcripts(project: str) -> dict[str, PathAndTime]:
    """Find the transcripts of starts in a project, below it and in its worktrees, by session.

    Claude Code's names for folders are ambiguous, so ask `began_in` before reading a transcript.
    """
    starts = (project, *git.other_checkouts(project))
    whole_names = [environment.comparable(environment.folder_name(start)) for start in starts]
    names = tuple(name[: environment.LONGEST_NAME] for name in whole_names)
    by_session = {}
    for name_on_disk in files.names(environment.projects()):
        name = environment.comparable(name_on_disk)
        if not name.startswith(names):
            continue
        in_folder = _transcripts_in(os.path.join(environment.projects(), name_on_disk))
        # A longer name may be that of shop/api, or of another project called shop-api.
        samples = _newest_first(in_folder.values())[:SAMPLED]
        if name in names or any(began_in(project, path) for path, _ in samples):
            by_session.update(in_folder)
    return by_session


def _transcripts_in(folder: str) -> dict[str, PathAndTime]:
    """Find the transcripts in one of Claude Code's folders, by session."""
    by_session = {}
    for name, info in files.stats(folder).items():
        if name.endswith(".jsonl"):
            session = name.removesuffix(".jsonl")
            by_session[session] = (f"{folder}{os.sep}{name}", info.st_mtime)
    return by_session


def _newest_first(transcript_files: Iterable[PathAndTime]) -> list[PathAndTime]:
    return sorted(transcript_files, key=lambda path_and_time: path_and_time[1], reverse=True)


def in_checkout(project: str, root: str) -> list[str]:
    """List the recent transcripts of starts at or below a checkout's root, the newest first."""
    root = os.path.realpath(root)
    paths = []
    for path, _ in _newest_first(transcripts(project).values()):
        folder_name = os.path.basename(os.path.dirname(path))
        is_filed_under_root = environment.is_folder_of(folder_name, root)
        start, _ = beginning(path)
        began_here = os.path.isdir(start) and is_within(start, root) and began_in(project, path)
        if is_filed_under_root or began_here:
            paths.append(path)
        if len(paths) == MOST_RECENT:
            break
    return paths


def is_within(folder: str, root: str) -> bool:
    """Tell whether a folder is at or below the root, and not in a repository of its own."""
    is_inside = folder == root or files.is_inside(root, folder)
    return is_inside and git.top(folder) == git.top(root)


def beginning(path: str) -> tuple[str, str]:
    """Return the real folder in which a transcript's session began, and the timestamp of that.

    Both are "" if the transcript does not say.
    """
    try:
        first = next(row for row in transcript.head(path) if value_at(row, str, "cwd"))
    except (OSError, StopIteration):
        return "", ""
    return os.path.realpath(first["cwd"]), value_at(first, str, "timestamp")


def began_in(project: str, path: str) -> bool:
    """Tell whether a transcript's session began in this project. If it does not say, assume so."""
    start, _ = beginning(path)
    if not start:
        return True
    start_in_main_checkout = git.shared_root(start)
    if not is_within(start_in_main_checkout, project):
        return False
    # A folder below the project that has its own eidos/ is another project.
    return git.nearest_with(SPECS, start_in_main_checkout) in (project, None)


def was_guided(path: str) -> bool:
    """Tell whether a hook of ours gave the model a text at the start of a transcript's session."""
    for row in transcript.head(path):
        is_ours = value_at(row, str, "attachment", "command") == LABEL
        if is_ours and "additionalContext" in value_at(row, str, "attachment", "stdout"):
            return True
    return False


def moved_to(path: str) -> str:
    """Return the folder to which /cd last took a transcript's session, or "" if it never did."""
    with open(path, "rb") as file:
        rows = [transcript.parse(line) for line in file if b"relocatedCwd" in line]
    moves = [row for row in rows if value_at(row, str, "type") == "relocated"]
    return value_at(moves[-1], str, "relocatedCwd") if moves else ""


def open_now() -> Iterator[tuple[str, str, float]]:
    """Yield the process, the session and the start time of each Claude Code that is running.

    The process is given as by `environment.process_name`. The time is in seconds since the epoch.
    """
    folder = os.path.join(environment.home(), "sessions")
    for name in files.names(folder):
        session_file = files.read_object(os.path.join(folder, name))
        pid = value_at(session_file, int, "pid")
        noted_at = value_at(session_file, int, "startedAt") / 1000
        if processes.is_running(pid, noted_at, value_at(session_file, str, "procStart")):
            names_itself = transcript.version(session_file) >= NAMES_ITS_PROCESS
            process = pid if names_itself else processes.session_leader(pid)
            session = events.file_name(value_at(session_file, str, "sessionId"))
            yield str(process), session, noted_at
