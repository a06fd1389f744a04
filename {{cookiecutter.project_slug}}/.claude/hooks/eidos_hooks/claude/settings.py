"""Finds Claude Code's settings files, and reads the values that they add up to."""

from __future__ import annotations

import json
import os
import sys

from eidos_hooks import SCRIPT, Json
from eidos_hooks.claude import environment, objects_at, our_command, schema, shells, value_at
from eidos_hooks.util import files, git

NAME = "settings.json"  # The user's own Claude folder has this file.
SHARED = ".claude/settings.json"
LOCAL = ".claude/settings.local.json"
PLUGIN = "eidos@cookiecutter-eidos"
LIMIT = 2 << 20  # A settings file with more bytes than this is not read.
# An administrator's settings are in this file.
MANAGED = {
    "darwin": "/Library/Application Support/ClaudeCode/managed-settings.json",
    "win32": "C:/Program Files/ClaudeCode/managed-settings.json",
}.get(sys.platform, "/etc/claude-code/managed-settings.json")


def paths(root: str, start: str = "") -> list[str]:
    """List the settings files that a session loads. A later file overrules an earlier one.

    The home file is first. A session that starts in a subfolder or a worktree loads that folder's
    files, and of the main checkout's only the local one. Outside a hook, the start is the root.
    """
    start = start or environment.start_folder() or root
    loaded = [
        home_path(),
        os.path.join(start, SHARED),
        os.path.join(start, LOCAL),
    ]
    main_checkout = git.shared_root(git.top_or_start(start))
    if main_checkout != os.path.abspath(start):
        loaded.append(os.path.join(main_checkout, LOCAL))
    return loaded


def home_path() -> str:
    """Return the path of the settings file in the user's own Claude folder."""
    return os.path.join(environment.home(), NAME)


def text(path: str) -> str:
    """Return a file's text, or "" if it is missing. Raise OSError if it cannot be read."""
    return files.read_text(path, LIMIT) if os.path.exists(path) else ""


def read(path: str) -> dict[str, Json]:
    """Return what Claude Code takes from a file: nothing, if it breaks JSON or the schema."""

    try:
        values: dict[str, Json] = json.loads(text(path), parse_constant=_refuse_constant)
    except (OSError, ValueError, RecursionError):
        return {}
    return {} if schema.is_dropped(values) else values


def _refuse_constant(constant: str) -> None:
    """Reject NaN and Infinity, which Python's parser accepts and Claude Code's does not."""
    raise ValueError(f"{constant} is not JSON")


def merged(paths: list[str]) -> dict[str, Json]:
    """Merge the values of these files. `env` is merged by variable, and is always there."""
    values: dict[str, Json] = {}
    variables: dict[str, Json] = {}
    for file_values in map(read, paths):
        values.update(file_values)
        variables.update(value_at(file_values, dict, "env"))
    return {**values, "env": variables}


def variables(path: str) -> dict[str, str]:
    """Return the environment variables that one file sets, as a hook would get them."""
    texts = {}
    for name, value in value_at(read(path), dict, "env").items():
        texts[name] = value if isinstance(value, str) else json.dumps(value)
    return texts


def adopt_chosen_git_bash() -> None:
    """Use the Git Bash that the user's own settings name, as a terminal lacks their variables.

    A project's settings do not count, since `doctor` would run the program that they name.
    """
    if shells.is_powershell():
        chosen = variables(home_path()).get(shells.GIT_BASH_VARIABLE, "")
        os.environ[shells.GIT_BASH_VARIABLE] = chosen


def starts_project_hooks(path: str) -> bool:
    """Tell whether Claude Code starts a project's own hooks when it loads this file."""
    commands = [command for command in _hook_commands(path) if SCRIPT in command]
    return any(not run.is_personal for run in _hook_runs(commands))


def starts_personal_hooks() -> bool:
    """Tell whether the user's Claude folder has a copy of the hooks, and its settings start it."""
    script = os.path.join(environment.home(), "hooks", "eidos.py")
    if not os.path.isfile(script):
        return False
    return any(run.is_personal for run in _hook_runs(_hook_commands(home_path())))


def file_that_enables_plugin(root: str) -> str:
    """Return the path of the file that turns our plugin on in a project, or "" if it is off."""
    for path in reversed(paths(root)):
        enabled = value_at(read(path), dict, "enabledPlugins")
        if PLUGIN in enabled:
            return path if enabled[PLUGIN] else ""
    return ""


def _hook_commands(path: str) -> list[str]:
    """List the commands of a file's hooks, whoever wrote them, without ours that lack a shell."""
    events = value_at(read(path), dict, "hooks")
    commands = []
    for event in events:
        for group in objects_at(events, event):
            commands += [our_command.command_line(hook) for hook in objects_at(group, "hooks")]
    if shells.is_powershell():
        return [command for command in commands if not our_command.needs_sh(command)]
    return commands


def our_commands(root: str, *, personal: bool) -> list[str]:
    """List the commands that start our hook, from the one file that serves the session.

    For the personal hooks that is the home file. Otherwise it is the first of the project's files
    that has such a command.
    """
    home_file, *project_files = paths(root)
    candidates = [home_file] if personal else project_files
    for path in candidates:
        commands = [command for command in _hook_commands(path) if our_command.hook_runs(command)]
        if commands:
            return commands
    return []


def wired_parts(root: str, event: str, *, personal: bool) -> set[int]:
    """Return the numbers of an event's further entries, from the file that serves the session."""
    runs = _hook_runs(our_commands(root, personal=personal))
    return {int(run.part) for run in runs if run.event == event and run.part.isdecimal()}


def _hook_runs(commands: list[str]) -> list[our_command.HookRun]:
    return [run for command in commands for run in our_command.hook_runs(command)]
