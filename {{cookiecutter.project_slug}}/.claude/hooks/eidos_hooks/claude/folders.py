"""The places that Claude Code names through the environment."""

from __future__ import annotations

import os


def home() -> str:
    """The user's own Claude folder."""
    return os.path.abspath(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"))


def start() -> str:
    """The folder in which the session was started. Empty outside a hook."""
    return os.environ.get("CLAUDE_PROJECT_DIR", "")


def chosen_bash() -> str:
    """The shell that the user has named for Claude Code on Windows. Empty if there is none."""
    return os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", "")
