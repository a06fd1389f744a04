"""What a hook learns from its environment: Claude Code's folders, and its process."""

from __future__ import annotations

import os
import sys

from eidos_hooks.util import files, git

LONGEST_NAME = 200  # A longer folder name is cut, and ends in a hash.
DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def home() -> str:
    """The user's own Claude folder."""
    return os.path.abspath(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"))


def start() -> str:
    """The folder in which the session was started. Empty outside a hook."""
    return os.environ.get("CLAUDE_PROJECT_DIR", "")


def calling_session() -> str:
    """Return the id of the session whose model runs a command of ours, or "" if none is known."""
    return os.environ.get("CLAUDE_CODE_SESSION_ID", "")


def settings_folder(cwd: str, transcript: str) -> str:
    """The folder whose settings the session has loaded: that of its start, until /cd is typed.

    That leaves `start` as it is, but moves the transcript. Entering a worktree moves it too, and
    changes no settings.
    """
    name = os.path.basename(os.path.dirname(transcript))
    for folder in [start(), *git.folders_up(cwd)]:
        if folder_name(os.path.realpath(folder)) == name:
            return start() if os.path.isfile(os.path.join(folder, ".git")) else folder
    return start()


def chosen_bash() -> str:
    """The shell that the user has named for Claude Code on Windows. Empty if there is none."""
    return os.environ.get("CLAUDE_CODE_GIT_BASH_PATH", "")


def projects() -> str:
    """The folder of all transcripts."""
    return os.path.join(home(), "projects")


def folder_name(start: str) -> str:
    """The name of the folder in `projects` for sessions that were started at this real path."""
    if chosen := chosen_folder_name():
        return chosen
    if sys.platform == "darwin" and not start.isascii():
        import unicodedata

        start = unicodedata.normalize("NFC", start)
    # Claude Code goes by UTF-16 units, of which an emoji has two. The first is a byte order mark.
    _, *units = memoryview(start.encode("utf-16", "surrogatepass")).cast("H")
    name = "".join(chr(unit) if unit < 128 and chr(unit).isalnum() else "-" for unit in units)
    return name if len(name) <= LONGEST_NAME else f"{name[:LONGEST_NAME]}-{_hash(units)}"


def chosen_folder_name() -> str:
    """One name for every project's folder. Claude Code heeds it only with CLAUDE_CONFIG_DIR."""
    name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME", "")
    is_valid = len(name) <= 64 and all(sign in f"{DIGITS}_-" for sign in name.lower())
    return name if is_valid and os.environ.get("CLAUDE_CONFIG_DIR") else ""


def _hash(units: list[int]) -> str:
    """Java's hash of a string, without its sign, in base 36."""
    number = 0
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number = min(number, 2**32 - number)
    text = ""
    while number:
        number, digit = divmod(number, 36)
        text = DIGITS[digit] + text
    return text


def sessions_with_transcripts() -> set[str]:
    """Of all projects."""
    folders = [os.path.join(projects(), name) for name in files.names(projects())]
    names = [name for folder in folders for name in files.names(folder)]
    return {name.removesuffix(".jsonl") for name in names if name.endswith(".jsonl")}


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
