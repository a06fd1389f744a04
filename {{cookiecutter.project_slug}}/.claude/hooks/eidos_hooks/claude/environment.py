"""Reads what the environment tells a hook: Claude Code's folders, and its process."""

from __future__ import annotations

import os
import re
import sys
import unicodedata

from eidos_hooks.util import files, git

LONGEST_NAME = 200  # A longer folder name is cut, and ends in a hash.
BASE_36_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
IGNORES_CASE = sys.platform in ("win32", "darwin")  # Their usual file systems do.


def home() -> str:
    """Return the user's own Claude folder."""
    chosen = unicodedata.normalize("NFC", os.environ.get("CLAUDE_CONFIG_DIR", ""))
    folder = chosen or os.path.expanduser("~/.claude")
    return os.path.abspath(folder) if os.path.isabs(folder) else _from_launch_folder(folder)


def _from_launch_folder(relative_path: str) -> str:
    """Resolve a relative Claude folder as Claude Code does, from where it was launched.

    Our own working folder follows the model's `cd`. A command that the model runs is not told the
    start, and a session's start can be a worktree below the launch. So the folders above are tried
    too, for one that Claude Code has used.
    """
    folder = os.path.abspath(start_folder())
    nearest = os.path.normpath(os.path.join(folder, relative_path))
    while not os.path.isfile(os.path.join(folder, relative_path, ".claude.json")):
        if folder == os.path.dirname(folder):
            return nearest
        folder = os.path.dirname(folder)
    return os.path.normpath(os.path.join(folder, relative_path))


def start_folder() -> str:
    """Return the folder in which the session was started, or "" outside a hook."""
    return os.environ.get("CLAUDE_PROJECT_DIR", "")


def calling_session() -> str:
    """Return the id of the session whose model runs a command of ours, or "" if none is known."""
    return os.environ.get("CLAUDE_CODE_SESSION_ID", "")


def settings_folder(cwd: str, transcript: str) -> str:
    """Return the folder whose settings a session has loaded: its start, until /cd is typed.

    /cd leaves `start` as it is but moves the transcript, so the transcript's place shows the
    folder. Entering a worktree moves the transcript too, but changes no settings.
    """
    transcript_folder = os.path.basename(os.path.dirname(transcript))
    for folder in [start_folder(), *git.folders_up(cwd)]:
        if is_folder_of(transcript_folder, os.path.realpath(folder)):
            is_worktree = os.path.isfile(os.path.join(folder, ".git"))
            return start_folder() if is_worktree else folder
    return start_folder()


def projects() -> str:
    """Return the folder in which Claude Code keeps all transcripts."""
    return os.path.join(home(), "projects")


def prompt_history() -> str:
    """Return the file in which Claude Code keeps the prompts that were typed in all projects."""
    return os.path.join(home(), "history.jsonl")


def folder_name(start: str) -> str:
    """Return the name of the folder in `projects` for sessions started at this real path."""
    if chosen := chosen_folder_name():
        return chosen
    if sys.platform == "darwin":
        start = unicodedata.normalize("NFC", start)
    # Claude Code writes a dash for each UTF-16 unit that it replaces, and an emoji has two.
    units = _utf16_units(start)
    name = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= LONGEST_NAME:
        return name
    return f"{name[:LONGEST_NAME]}-{_hash(units)}"


def is_folder_of(name: str, start: str) -> bool:
    """Tell whether the folder with this name in `projects` is for starts at this real path."""
    return comparable(name) == comparable(folder_name(start))


def comparable(name: str) -> str:
    """Return a folder's name or path in the form in which two spellings of it are equal.

    Claude Code names a folder after the path as it was first typed, be that c:\\code or C:\\Code.
    """
    return name.lower() if IGNORES_CASE else name


def _utf16_units(text: str) -> list[int]:
    """Return the numbers that a JavaScript string with this text consists of."""
    encoded = text.encode("utf-16", "surrogatepass")
    _byte_order_mark, *units = memoryview(encoded).cast("H")
    return units


def chosen_folder_name() -> str:
    """Return the one name that the user has chosen for every project's folder, or else "".

    Claude Code heeds such a name only together with CLAUDE_CONFIG_DIR.
    """
    name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME", "")
    is_heeded = name and os.environ.get("CLAUDE_CONFIG_DIR")
    return name if is_heeded and re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) else ""


def _hash(units: list[int]) -> str:
    """Compute Claude Code's hash of a long path: Java's string hash, unsigned, in base 36."""
    number = 0
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number = min(number, 2**32 - number)  # Read as a signed 32-bit number, this drops the sign.
    text = ""
    while number:
        number, digit = divmod(number, 36)
        text = BASE_36_DIGITS[digit] + text
    return text


def sessions_with_transcripts() -> set[str]:
    """Return the ids of all sessions that still have a transcript, in any project."""
    folders = [os.path.join(projects(), name) for name in files.names(projects())]
    names = [name for folder in folders for name in files.names(folder)]
    return {name.removesuffix(".jsonl") for name in names if name.endswith(".jsonl")}


def transcript_of(session: str) -> str:
    """Return the path of a session's transcript, wherever it ran, or "" if it is gone."""
    for folder in files.names(projects()):
        path = os.path.join(projects(), folder, f"{session}.jsonl")
        if os.path.isfile(path):
            return path
    return ""


def process_name() -> str:
    """Return a name for the Claude Code that runs this hook. It stays the same across /clear."""
    pid = os.environ.get("CLAUDE_PID", "")
    if pid.isdecimal():
        return pid
    if sys.platform == "win32":
        return "0"
    # Old versions give no id, but leave hooks in their terminal's session.
    return str(os.getsid(0))
