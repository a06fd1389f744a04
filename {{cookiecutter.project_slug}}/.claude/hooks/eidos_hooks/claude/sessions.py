"""Finds transcripts in the user's Claude folder, and the process that a hook runs in."""

from __future__ import annotations

import os
import re
import sys

from eidos_hooks.claude import folders
from eidos_hooks.project import files

LONGEST_NAME = 200  # A longer folder name is cut, and ends in a hash.


def newest_session(root: str) -> str | None:
    """The path of the project's newest transcript."""
    name = folder_name(os.path.realpath(root))
    found = []
    for folder in _folders():
        is_cut = len(name) > LONGEST_NAME and folder.startswith(name[:LONGEST_NAME])
        if folder == name or is_cut:
            place = os.path.join(_projects(), folder)
            found += [os.path.join(place, x) for x in files.names(place) if x.endswith(".jsonl")]
    return max(found, key=os.path.getmtime, default=None)


def folder_name(start: str) -> str:
    """The name of the folder for the transcripts of sessions started there, before it is cut."""
    # Claude Code replaces each UTF-16 unit, of which an emoji has two.
    in_units = re.sub("[\U00010000-\U0010ffff]", "--", start)
    return re.sub("[^A-Za-z0-9]", "-", in_units)


def transcript_of(session: str) -> str:
    """The path of a session's transcript, in whichever worktree it ran. Empty if it is gone."""
    for folder in _folders():
        path = os.path.join(_projects(), folder, f"{session}.jsonl")
        if os.path.isfile(path):
            return path
    return ""


def process() -> str:
    """A name for the Claude Code that runs this hook, which stays the same across /clear."""
    pid = os.environ.get("CLAUDE_PID", "")
    if pid.isdecimal():
        return pid
    if sys.platform == "win32":
        return "0"
    return str(
        os.getsid(0)
    )  # Old versions give no id, but leave hooks in their terminal's session.


def _projects() -> str:
    return os.path.join(folders.home(), "projects")


def _folders() -> list[str]:
    return files.names(_projects())
