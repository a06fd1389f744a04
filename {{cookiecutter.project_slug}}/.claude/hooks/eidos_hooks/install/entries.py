"""Declares our hook entries, and builds the shell commands that they run.

claude/our_command.py recognises these commands, so a new way of starting one needs a change there.
"""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import NamedTuple

from eidos_hooks.claude import our_command
from eidos_hooks.claude.hook_output import FURTHER_PARTS
from eidos_hooks.claude.settings import SCRIPT
from eidos_hooks.install import layout

CANNOT_RUN = "eidos: the hooks cannot run. They need Python 3.9+ and"
NO_PROJECT = "eidos: the hooks cannot run, as CLAUDE_PROJECT_DIR is not set. Claude Code sets it."


class Entry(NamedTuple):
    """One command hook in a settings file. An event may have several."""

    event: str
    timeout: int  # Claude Code waits this many seconds.
    matcher: str = ""  # Without a matcher, the entry runs at every occurrence of the event.
    part: str = ""  # This number tells the further entries of one event apart.

    @property
    def words(self) -> str:
        """Return what follows `hook` in the entry's command, such as "SessionStart 2"."""
        return f"{self.event} {self.part}".strip()


RESUME = "(eidos:)?eidos-resume"  # Beside the plugin, the command can be typed in either form.
LONG = 30  # This many seconds are enough to read a transcript of the largest size.
ENTRIES = (
    Entry("SessionStart", timeout=LONG),
    Entry("UserPromptSubmit", timeout=LONG),
    Entry("PreToolUse", timeout=5),
    Entry("PostToolBatch", timeout=5),
    Entry("Stop", timeout=LONG),
    Entry("PreCompact", timeout=LONG),
    Entry("SubagentStart", timeout=5),
    Entry("SubagentStop", timeout=5),
    Entry("StopFailure", timeout=5),
    Entry("SessionEnd", timeout=LONG),
    # Claude Code limits the output of each entry, so a long briefing comes in several parts.
    *(Entry("SessionStart", LONG, "compact", str(part)) for part in FURTHER_PARTS["SessionStart"]),
    *(
        Entry("UserPromptExpansion", LONG, RESUME, str(part))
        for part in FURTHER_PARTS["UserPromptExpansion"]
    ),
)


class Launcher(NamedTuple):
    """Builds the commands of one settings file, which have to find Python and the script.

    A command never exits 2, which would block, and passes on only the output of a run that
    succeeded. -I keeps the user's modules and variables out, and -S spares the search for packages.
    """

    script: str  # The path is quoted for the shell.
    setup: str = ""  # This shell code runs before any Python is tried.
    pythons: str = "python3 python py"  # The last is the launcher on Windows.
    skip: str = ""  # This shell code passes over a Python that must not be tried.
    flag: str = ""  # The flag tells the script which settings file has started it.
    drain: str = "cat >/dev/null"  # This reads the event if the script did not.
    complaint: str = f"{CANNOT_RUN} {SCRIPT}."  # The user sees this if no Python ran.

    def hook(self, words: str) -> str:
        """Return the shell command for the entry with these `words`."""
        command = self._command(f"hook {words} {self.flag}".rstrip())
        if words == "SessionEnd":
            command = our_command.AFTER_WORKTREE + command
        if words == "SessionStart":
            command += (
                f'; why="{self.complaint}"; [ -n "$CLAUDE_PROJECT_DIR" ] || why="{NO_PROJECT}"; '
                + r'echo "{\"systemMessage\": \"$why\"}"'
            )
        return command

    def status_line(self) -> str:
        """Return the shell command for the status line."""
        return self._command(our_command.STATUS_LINE)

    def _command(self, arguments: str) -> str:
        """Return a command that tries each Python until the script succeeds with one."""
        run = f"out=$($py -IS {self.script} {arguments} 2>/dev/null)"
        attempt = f'{run} && {{ printf %s "$out"; exit 0; }}'
        return f"{self.setup}for py in {self.pythons}; do {self.skip}{attempt}; done; {self.drain}"


SHARED_LAUNCHER = Launcher(f'"$CLAUDE_PROJECT_DIR/{SCRIPT}"')

# The local file is also loaded in subfolders and worktrees, and CLAUDE_PROJECT_DIR is then that
# folder. So the script is sought there, at the top of the checkout, and in the main checkout.
_ASK_GIT = 'git -C "$CLAUDE_PROJECT_DIR" rev-parse'
LOCAL_LAUNCHER = Launcher(
    '"$root/$script"',
    setup=(
        f"script={SCRIPT}; root=$CLAUDE_PROJECT_DIR; "
        f'[ -f "$root/$script" ] || root=$({_ASK_GIT} --show-toplevel 2>/dev/null); '
        f'[ -f "$root/$script" ] || '
        f"root=$({_ASK_GIT} --path-format=absolute --git-common-dir 2>/dev/null)/..; "
    ),
    flag=our_command.LOCAL_FLAG,
)

# These commands run in repositories that nobody has vetted. They leave the repository first, so
# that neither a relative PATH nor a .python-version file there counts, and they prefer the system's
# Python to one that a virtual environment has put on PATH.
_PERSONAL = Launcher(
    "",
    setup="cd /; ",
    pythons="/opt/homebrew/bin/python3 /usr/local/bin/python3 /usr/bin/python3 python3 python py",
    # On a Mac without Apple's developer tools, that Python only opens a dialog to install them.
    skip=(
        '[ -x /usr/bin/xcode-select ] && [ "$(command -v $py)" = /usr/bin/python3 ] && '
        "! /usr/bin/xcode-select -p >/dev/null 2>&1 && continue; "
    ),
    flag=our_command.PERSONAL_FLAG,
    drain="command -p cat >/dev/null",
    complaint=f"{CANNOT_RUN} {layout.SCRIPT} in your Claude folder.",
)


def personal_launcher(claude_folder: Path) -> Launcher:
    """Return the launcher for the settings in the user's own Claude folder.

    The script's path is written out, since a repository's settings can change a hook's variables.
    """
    script = (claude_folder / layout.SCRIPT).as_posix()
    return _PERSONAL._replace(script=shlex.quote(script))


def plugin_launcher(folder: str) -> Launcher:
    """Return the plugin's launcher. The shell reads its Claude `folder` in double quotes."""
    return _PERSONAL._replace(
        script=f'"{folder}/{layout.SCRIPT}"',
        flag="--plugin",
        complaint=f"{CANNOT_RUN} the files of the plugin.",
    )
