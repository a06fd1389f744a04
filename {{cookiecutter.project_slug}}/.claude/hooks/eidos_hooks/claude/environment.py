"""What a hook learns from its environment: Claude Code's folders, and its process."""

from __future__ import annotations

import os
import sys

from eidos_hooks.util import files


def home() -> str:
    """The user's own Claude folder."""
    return os.path.abspath(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"))


def start() -> str:
    """The folder in which the session was started. Empty outside a hook."""
    return os.environ.get("CLAUDE_PROJECT_DIR", "")


def chosen_bash() -> str:
    """The shell that the user has named for Claude Code on Windows. Empty if there is none."""
    return os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", "")


def projects() -> str:
    """The folder of all transcripts."""
    return os.path.join(home(), "projects")


def transcript_of(session: str) -> str:
    """The path of a session's transcript, in whichever worktree it ran. Empty if it is gone."""
    for folder in files.names(projects()):
        path = os.path.join(projects(), folder, f"{session}.jsonl")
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
    # Old versions give no id, but leave hooks in their terminal's session.
    return str(os.getsid(0))
