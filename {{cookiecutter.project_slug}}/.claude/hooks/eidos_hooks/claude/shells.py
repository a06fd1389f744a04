"""Finds the shell in which Claude Code runs a command here, and words commands for this machine.

That shell is sh, or on Windows Git Bash. On Windows without Git Bash it is PowerShell.
"""

from __future__ import annotations

import os
import re
import shlex
import sys

from eidos_hooks import SPECS

IS_WINDOWS = sys.platform == "win32"
PYTHONS = ("python3", "python", "py")  # The last is the launcher on Windows.
GIT_BASH_VARIABLE = "CLAUDE_CODE_GIT_BASH_PATH"
USUAL_GIT_FOLDERS = ("C:/Program Files/Git", "C:/Program Files (x86)/Git")
# Windows has a python3 and a python in this folder that only offer to install Python.
STORE_FOLDER = "WindowsApps"
# PowerShell takes each of these for a single quote.
POWERSHELL_QUOTES = "['\u2018\u2019\u201a\u201b]"


def sh() -> str:
    """Return the path of the shell that runs commands written for sh, or "" if there is none."""
    return _git_bash() if IS_WINDOWS else "/bin/sh"


def _git_bash() -> str:
    """Seek Git Bash where Claude Code does. A bash on PATH does not count, as it may be WSL's."""
    folders = list(USUAL_GIT_FOLDERS)
    for git in on_path("git")[:1]:
        # Windows finds Git/cmd/git.exe, but within Git Bash the first is Git/mingw64/bin/git.exe.
        two_up = os.path.dirname(os.path.dirname(git))
        folders += [two_up, os.path.dirname(two_up)]
    candidates = [os.environ.get(GIT_BASH_VARIABLE, "")]
    candidates += [os.path.join(folder, "bin", "bash.exe") for folder in folders]
    return next((path for path in candidates if os.path.isfile(path)), "")


def is_powershell() -> bool:
    """Tell whether Claude Code gives a command to PowerShell if its entry names no shell."""
    return not sh()


def words_to_run(command: str) -> list[str]:
    """Return the program and the arguments that run a command as Claude Code would."""
    if not is_powershell():
        return [sh(), "-c", command]
    programs = on_path("pwsh") + on_path("powershell")
    if not programs:
        raise OSError("there is neither Git Bash nor PowerShell on PATH")
    return [programs[0], "-NoProfile", "-NonInteractive", "-Command", command]


def on_path(name: str) -> list[str]:
    """List the programs of this name on PATH, in its order. The working folder is left out."""
    file_name = f"{name}.exe" if IS_WINDOWS else name
    paths = [os.path.join(folder, file_name) for folder in os.get_exec_path()]
    return [path for path in paths if os.path.isabs(path) and os.access(path, os.X_OK)]


def powershell_text(text: str) -> str:
    """Quote a text for PowerShell, so that nothing in it is expanded."""
    return "'" + re.sub(POWERSHELL_QUOTES, r"\g<0>\g<0>", text) + "'"


def quoted(text: str) -> str:
    """Quote a text for this machine's shell."""
    return powershell_text(text) if is_powershell() else shlex.quote(text)


def python() -> str:
    """Return the words that start Python on this machine. Every message takes them from here.

    The best is a usual name that leads to the running Python, since that one is known to work.
    """
    programs = {name: paths[0] for name in PYTHONS if (paths := on_path(name))}
    names = [name for name, path in programs.items() if not _only_offers_python(path)]
    for name in names:
        if os.path.realpath(programs[name]) == os.path.realpath(sys.executable):
            return name
    if names:
        return names[0]
    call_operator = "& " if is_powershell() else ""
    return call_operator + quoted(sys.executable)


def _only_offers_python(path: str) -> bool:
    return STORE_FOLDER in path and STORE_FOLDER not in sys.executable


def command_to_opt_in() -> str:
    """Return a command that makes eidos/ so that `git clean -fd` leaves it, and git ignores it.

    It works in any shell. Windows PowerShell's own `>` would write UTF-16, which git cannot read.
    """
    code = f"import os; os.mkdir('{SPECS}'); print('*', file=open('{SPECS}/.gitignore', 'w'))"
    return f'{python()} -c "{code}"'
