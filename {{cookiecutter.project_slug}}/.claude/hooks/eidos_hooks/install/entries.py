"""Declares our hook entries, and builds the shell commands that they run.

claude/our_command.py recognises these commands, so a new way of starting one needs a change there.
"""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import NamedTuple, Union

from eidos_hooks import SCRIPT
from eidos_hooks.claude import our_command, shells
from eidos_hooks.claude.hook_output import FURTHER_PARTS
from eidos_hooks.install import layout

PLUGIN_FLAG = "--plugin"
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


class ShLauncher(NamedTuple):
    """Builds the commands of one settings file for sh. They have to find Python and the script.

    A command never exits 2, which would block, and passes on only the output of a run that
    succeeded. -I keeps the user's modules and variables out, and -S spares the search for packages.
    """

    script: str  # The path is quoted for the shell.
    setup: str = ""  # This shell code runs before any Python is tried.
    pythons: str = " ".join(shells.PYTHONS)
    flag: str = ""  # The flag tells the script which settings file has started it.
    drain: str = "cat >/dev/null"  # This reads the event if the script did not.
    complaint: str = f"{CANNOT_RUN} {SCRIPT}."  # The user sees this if no Python ran.
    # Commands that are shared can reach Windows without Git Bash. There they do nothing, except
    # that SessionStart runs the script with this launcher, to tell the user what to do.
    adviser: PowerShellLauncher | None = None

    def hook(self, words: str) -> str:
        """Return the shell command for the entry with these `words`."""
        first_step = our_command.AFTER_WORKTREE if words == "SessionEnd" else ""
        command = self._command(f"hook {words} {self.flag}".rstrip(), first_step)
        if words != "SessionStart":
            return command
        command += (
            f'; why="{self.complaint}"; [ -n "$CLAUDE_PROJECT_DIR" ] || why="{NO_PROJECT}"; '
            + r'echo "{\"systemMessage\": \"$why\"}"'
        )
        if self.adviser:  # Only PowerShell comes to the second line.
            command += f"; exit\n{self.adviser.hook(words)}"
        return command

    def status_line(self) -> str:
        """Return the shell command for the status line."""
        return self._command(our_command.STATUS_LINE)

    def _command(self, arguments: str, first_step: str = "") -> str:
        """Return a command that tries each Python until the script succeeds with one."""
        opening = our_command.ONLY_IN_SH if self.adviser else ""
        run = f"out=$($py -IS {self.script} {arguments} 2>/dev/null)"
        attempt = f'{our_command.SKIP_APPLES_STUB}{run} && {{ printf %s "$out"; exit 0; }}'
        loop = f"for py in {self.pythons}; do {attempt}; done"
        return f"{opening}{first_step}{self.setup}{loop}; {self.drain}"


class PowerShellLauncher(NamedTuple):
    """Builds the same commands for PowerShell, in what its version 5.1 understands.

    Python inherits standard input and output, so PowerShell cannot recode what passes. For that, a
    command must not name $input. It has no double quote either, which a command line could lose.
    """

    script: str  # This is the script's path, or a part of it that `setup` completes.
    flag: str
    setup: str = ""
    pythons: str = "python, py, python3"  # On Windows, python3 is seldom a real one.
    complaint: str = f"{CANNOT_RUN} {SCRIPT}."

    def hook(self, words: str) -> str:
        """Return the command for the entry with these `words`."""
        first_step = _POWERSHELL_AFTER_WORKTREE if words == "SessionEnd" else ""
        last_step = ""
        if words == "SessionStart":
            last_step = f"ConvertTo-Json -Compress @{{ systemMessage = '{self.complaint}' }}; "
        return self._command(f"hook {words} {self.flag}", first_step, last_step)

    def status_line(self) -> str:
        """Return the command for the status line."""
        return self._command(our_command.STATUS_LINE)

    def _command(self, arguments: str, first_step: str = "", last_step: str = "") -> str:
        """Return a command that tries each Python until the script succeeds with one."""
        opening = f"$script = {shells.powershell_text(self.script)}; {first_step}{self.setup}"
        pythons = f"Get-Command {self.pythons} -CommandType Application -ErrorAction Ignore"
        attempt = f"& $py -IS $script {arguments} 2>$null; if ($LASTEXITCODE -eq 0) {{ exit 0 }}"
        drain = "$null = [Console]::In.ReadToEnd()"
        return f"{opening}foreach ($py in {pythons}) {{ {attempt} }}; {drain}; {last_step}exit 0"


Launcher = Union[ShLauncher, PowerShellLauncher]

_POWERSHELL_AFTER_WORKTREE = (
    "if (-not (Test-Path -LiteralPath $env:CLAUDE_PROJECT_DIR)) "
    "{ $env:CLAUDE_PROJECT_DIR = $PWD.Path }; "
)

SHARED_LAUNCHER = ShLauncher(
    f'"$CLAUDE_PROJECT_DIR/{SCRIPT}"',
    adviser=PowerShellLauncher(
        f"/{SCRIPT}", our_command.ADVICE_FLAG, "$script = $env:CLAUDE_PROJECT_DIR + $script; "
    ),
)

# The local file is also loaded in subfolders and worktrees, and CLAUDE_PROJECT_DIR is then that
# folder. So the script is sought there, at the top of the checkout, and in the main checkout.
_ASK_GIT = 'git -C "$CLAUDE_PROJECT_DIR" rev-parse'
LOCAL_LAUNCHER = ShLauncher(
    '"$root/$script"',
    setup=(
        f"script={SCRIPT}; root=$CLAUDE_PROJECT_DIR; "
        f'[ -f "$root/$script" ] || root=$({_ASK_GIT} --show-toplevel 2>/dev/null); '
        f'[ -f "$root/$script" ] || '
        f"root=$({_ASK_GIT} --path-format=absolute --git-common-dir 2>/dev/null)/..; "
    ),
    flag=our_command.LOCAL_FLAG,
)
LOCAL_POWERSHELL_LAUNCHER = PowerShellLauncher(
    f"/{SCRIPT}",
    our_command.LOCAL_FLAG,
    setup=(
        "$root = $env:CLAUDE_PROJECT_DIR; "
        "if (-not (Test-Path -LiteralPath ($root + $script))) { try { "
        "[Console]::OutputEncoding = [Text.UTF8Encoding]::new(); "  # Git prints paths in UTF-8.
        "$top, $common = "
        "git -C $root rev-parse --path-format=absolute --show-toplevel --git-common-dir 2>$null; "
        "if ($top) { $root = $top }; "
        "if ($top -and -not (Test-Path -LiteralPath ($top + $script))) { $root = $common + '/..' } "
        "} catch {} }; "
        "$script = $root + $script; $LASTEXITCODE = 1; "  # Git's success is not Python's.
    ),
)

# These commands run in repositories that nobody has vetted. They leave the repository first, so
# that neither a relative PATH nor a .python-version file there counts, and they prefer the system's
# Python to one that a virtual environment has put on PATH.
_PERSONAL = ShLauncher(
    "",
    setup="cd /; ",
    pythons="/opt/homebrew/bin/python3 /usr/local/bin/python3 /usr/bin/python3 python3 python py",
    flag=our_command.PERSONAL_FLAG,
    drain="command -p cat >/dev/null",
    complaint=f"{CANNOT_RUN} {layout.SCRIPT} in your Claude folder.",
)
_PERSONAL_POWERSHELL = PowerShellLauncher(
    "",
    our_command.PERSONAL_FLAG,
    setup="Set-Location /; ",
    pythons="py, python, python3",
    complaint=_PERSONAL.complaint,
)


def local_launcher() -> Launcher:
    """Return the launcher for a project's local settings, in this machine's shell."""
    return LOCAL_POWERSHELL_LAUNCHER if shells.is_powershell() else LOCAL_LAUNCHER


def personal_launcher(claude_folder: Path) -> Launcher:
    """Return the launcher for the settings in the user's own Claude folder, in this shell.

    The script's path is written out, since a repository's settings can change a hook's variables.
    """
    script = (claude_folder / layout.SCRIPT).as_posix()
    if shells.is_powershell():
        return _PERSONAL_POWERSHELL._replace(script=script)
    return _PERSONAL._replace(script=shlex.quote(script))


def plugin_launcher(variable: str, way_down: str = "") -> Launcher:
    """Return the plugin's launcher. Its Claude folder is `way_down` from the one in `variable`."""
    script = f"{way_down}/{layout.SCRIPT}"
    complaint = f"{CANNOT_RUN} the files of the plugin."
    adviser = _PERSONAL_POWERSHELL._replace(
        script=script,
        flag=f"{PLUGIN_FLAG} {our_command.ADVICE_FLAG}",
        setup=f"$script = $env:{variable} + $script; {_PERSONAL_POWERSHELL.setup}",
        complaint=complaint,
    )
    return _PERSONAL._replace(
        script=f'"${{{variable}}}{script}"', flag=PLUGIN_FLAG, complaint=complaint, adviser=adviser
    )
