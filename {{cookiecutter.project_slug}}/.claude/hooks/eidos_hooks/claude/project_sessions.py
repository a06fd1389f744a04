"""Which transcripts are a project's, and which sessions are open in some terminal."""

from __future__ import annotations

import os
import sys

from eidos_hooks import SPECS
from eidos_hooks.claude import environment, events, field, transcript
from eidos_hooks.util import files, git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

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


def began_in(project: str, path: str) -> bool:
    """Whether a transcript's session was one of this project's, as far as it tells."""
    start = next(filter(None, (field(record, str, "cwd") for record in transcript.head(path))), "")
    if not start:
        return True
    place = git.shared_root(os.path.realpath(start))
    is_inside = files.inside(project, place) or place == project
    is_in_other = git.top(place) != git.top(project)
    return is_inside and not is_in_other and git.nearest_with(SPECS, place) in (project, None)


def open_now() -> Iterator[tuple[str, str, float]]:
    """For each Claude Code that runs: its name as `environment.process`, its session, its start."""
    folder = os.path.join(environment.home(), "sessions")
    for name in files.names(folder):
        facts = files.read_object(os.path.join(folder, name))
        pid = field(facts, int, "pid")
        if pid > 0 and _is_alive(pid, field(facts, str, "procStart")):
            names_itself = transcript.version(facts) >= NAMES_ITS_PROCESS
            process = pid if names_itself else os.getsid(pid)
            session = events.file_name(field(facts, str, "sessionId"))
            yield str(process), session, field(facts, int, "startedAt") / 1000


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
