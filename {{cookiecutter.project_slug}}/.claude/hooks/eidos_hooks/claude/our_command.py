"""Recognises our own command in a settings file. Every other module asks this one.

There are two questions. `hook_runs` tells whether a command starts our hook, whatever else it
does. `is_hook` and `is_status_line` tell whether the command is ours as a whole, so that `wire` and
`unwire` may replace or remove it.

install/entries.py writes the commands. The patterns here also fit those of every earlier release.
"""

import re
from typing import NamedTuple

from eidos_hooks import Json
from eidos_hooks.claude import value_at

HOOK = "hook"
STATUS_LINE = "statusline"
LOCAL_FLAG = "--local"
PERSONAL_FLAG = "--user"
ADVICE_FLAG = "--advise"  # Such a run only says how to wire the hooks for PowerShell.

# This matches each place where a command gives arguments to eidos.py, and captures them.
SCRIPT_WITH_ARGUMENTS = r"""(?x)
    (?: \beidos\.py | \$script ) ["']?
    ( (?: [ \t]+ (?!\d*>) ["']? [\w$-]+ ["']? )+ )  # The 2 of 2>/dev/null is no argument.
"""
# Our SessionStart entry prints this message if no Python ran. It names eidos.py, but runs nothing.
COMPLAINT = r"""eidos: the hooks cannot run[^"']*"""

# This matches one run of a project's eidos.py, without a pipe or a file for its output.
PLAIN_RUN = r"""(?x:
    (?: \S*env\ + | uv\ run\ + )?
    (?: (?: \$?py | \S*python[\d.]*(?:\.exe)? ) (?:\ +-\w+)* \ + )?  # Python and its flags.
    ["']?
    (?: \$\{?CLAUDE_PROJECT_DIR\}?["']?/ | \./ | /[^;&|\n]*/(?=\S+\ +hook\ ) )?  # The folder.
    \.claude/hooks/eidos\.py ["']?
    (?: \ +\w[\w-]* ){0,3}  # The command, an event and a part.
    (?: \ +2>/dev/null )?
)"""
WRITTEN_BY_HAND = rf"{PLAIN_RUN}(?: *\|\| *(?:true|exit 0))?"

# Our commands begin in these ways. The user may have edited what follows.
SHARED_START = rf"(?s)for py in [\w ]+; do out=\$\({PLAIN_RUN}\).*"
LOCAL_START = "script=.claude/hooks/eidos.py; "
PERSONAL_START = "cd /; for py in "
# SessionEnd's command has this in front. When the user leaves `claude --worktree`, a clean worktree
# is removed before that event, and the hook is started in the main checkout.
AFTER_WORKTREE = '[ -d "$CLAUDE_PROJECT_DIR" ] || CLAUDE_PROJECT_DIR=$PWD; '
# A command for sh that can reach a machine without one begins like this. To sh it means nothing.
# PowerShell reads the event because of $input, and takes the rest of the line for a comment. The
# key "shell": "bash" would be plainer, but makes Claude Code report an error at every event.
ONLY_IN_SH = "set +u; set unread $input,''#; "
# On a Mac without Apple's developer tools, this Python only opens a dialog to install them.
SKIP_APPLES_STUB = (
    '[ -x /usr/bin/xcode-select ] && [ "$(command -v $py)" = /usr/bin/python3 ] && '
    "! /usr/bin/xcode-select -p >/dev/null 2>&1 && continue; "
)
POWERSHELL_START = "$script = '"


class HookRun(NamedTuple):
    """The arguments of one `eidos.py hook`."""

    event: str
    part: str  # A further entry of an event has a number here.
    is_personal: bool


def command_line(entry: Json) -> str:
    """Return the command of a hook or a status line in the settings, followed by its `args`."""
    arguments = [str(argument) for argument in value_at(entry, list, "args")]
    return " ".join([value_at(entry, str, "command"), *arguments]).strip()


def hook_runs(command: str) -> list[HookRun]:
    """List each start of our hook in a shell command, which may do other things too."""
    runs = []
    for name, *arguments in _argument_lists(command):
        if name != HOOK or ADVICE_FLAG in arguments:
            continue
        words = [word for word in arguments if not word.startswith("-")]
        event = words[0] if words else ""
        part = words[1] if len(words) > 1 else ""
        runs.append(HookRun(event, part, is_personal=PERSONAL_FLAG in arguments))
    return runs


def needs_sh(command: str) -> bool:
    """Tell whether a command has our loop for sh, and so starts no hook in PowerShell."""
    return "for py in " in command


def is_hook(command: str) -> bool:
    """Tell whether a hook's command is one that we wrote, or only runs our hook."""
    return _is_ours(command, HOOK)


def is_status_line(command: str) -> bool:
    """Tell whether a status line's command is one that we wrote, or only shows our meter."""
    return _is_ours(command, STATUS_LINE)


def _is_ours(command: str, purpose: str) -> bool:
    """Tell whether a command has one of our shapes, and asks eidos.py for nothing but `purpose`.

    No list of the other commands is needed, so a new command is the user's from the start.
    """
    argument_lists = _argument_lists(command)
    if any(arguments[0] != purpose for arguments in argument_lists):
        return False
    words = [word for arguments in argument_lists for word in arguments]
    command = command.removeprefix(ONLY_IN_SH).removeprefix(AFTER_WORKTREE)
    command = command.replace(SKIP_APPLES_STUB, "")
    if command.startswith(POWERSHELL_START):
        return not {LOCAL_FLAG, PERSONAL_FLAG, STATUS_LINE}.isdisjoint(words)
    if command.startswith(LOCAL_START):
        return LOCAL_FLAG in words or STATUS_LINE in words
    if command.startswith(PERSONAL_START):
        return PERSONAL_FLAG in words
    return any(re.fullmatch(shape, command) for shape in (SHARED_START, WRITTEN_BY_HAND))


def _argument_lists(command: str) -> list[list[str]]:
    """List the arguments of each run of eidos.py in a shell command, without their quotes."""
    if "eidos.py" not in command:
        return []
    without_complaint = re.sub(COMPLAINT, "", command)
    argument_texts = re.findall(SCRIPT_WITH_ARGUMENTS, without_complaint)
    return [re.sub("[\"']", "", text).split() for text in argument_texts]
