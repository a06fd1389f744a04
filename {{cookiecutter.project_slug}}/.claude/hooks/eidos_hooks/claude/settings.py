"""Where Claude Code's settings are, and the values that they add up to."""

from __future__ import annotations

import json
import os

from eidos_hooks import Json
from eidos_hooks.claude import environment, objects_at, value_at
from eidos_hooks.util import files, git

NAME = "settings.json"  # In the user's own Claude folder.
SHARED = ".claude/settings.json"
LOCAL = ".claude/settings.local.json"
SCRIPT = ".claude/hooks/eidos.py"
PLUGIN = "eidos@cookiecutter-eidos"
LIMIT = 2 << 20


def paths(root: str, start: str = "") -> list[str]:
    """The files that the session loads, with the home file first. The later file wins.

    Started in a subfolder or a worktree, it loads that folder's files, and of the main checkout's
    only the local one. Outside a hook, the start is taken to be the root.
    """
    start = start or environment.start() or root
    found = [
        os.path.join(environment.home(), NAME),
        os.path.join(start, SHARED),
        os.path.join(start, LOCAL),
    ]
    main = git.shared_root(git.top_or_start(start))
    if main != os.path.abspath(start):
        found.append(os.path.join(main, LOCAL))
    return found


def text(path: str) -> str:
    """A missing file is an empty one. One that cannot be read is an OSError."""
    return files.read_text(path, LIMIT) if os.path.exists(path) else ""


def read(path: str) -> dict[str, Json]:
    """What Claude Code takes from one file: nothing, if it is not JSON or breaks the schema."""

    from eidos_hooks.claude import schema

    try:
        values: dict[str, Json] = json.loads(text(path), parse_constant=_refuse)
    except (OSError, ValueError, RecursionError):
        return {}
    return {} if schema.is_dropped(values) else values


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


def merged(paths: list[str]) -> dict[str, Json]:
    """The values of these files together. `env` is merged by variable, and is always there."""
    values: dict[str, Json] = {}
    variables: dict[str, Json] = {}
    for found in map(read, paths):
        values.update(found)
        variables.update(value_at(found, dict, "env"))
    return {**values, "env": variables}


def variables(path: str) -> dict[str, str]:
    """The environment variables that one file sets, as a hook would get them."""
    found = value_at(read(path), dict, "env")
    return {name: x if isinstance(x, str) else json.dumps(x) for name, x in found.items()}


def starts_project_hooks(path: str) -> bool:
    """Whether a file has an entry that runs a project's own eidos.py, and is not dropped."""
    return any(SCRIPT in x and " hook " in x and " --user" not in x for x in _commands(path))


def starts_personal_hooks() -> bool:
    """Whether the home settings run a copy in the user's Claude folder, which is there."""
    has_script = os.path.isfile(os.path.join(environment.home(), "hooks", "eidos.py"))
    commands = _commands(os.path.join(environment.home(), NAME)) if has_script else []
    return any("eidos.py" in command and " --user" in command for command in commands)


def file_that_enables_plugin(root: str) -> str:
    """Empty unless our plugin is on in the project."""
    for path in reversed(paths(root)):
        enabled = value_at(read(path), dict, "enabledPlugins")
        if PLUGIN in enabled:
            return path if enabled[PLUGIN] else ""
    return ""


def _commands(path: str) -> list[str]:
    hooks = value_at(read(path), dict, "hooks")
    return [
        value_at(hook, str, "command")
        for event in hooks
        for group in objects_at(hooks, event)
        for hook in objects_at(group, "hooks")
    ]


def our_commands(root: str, *, personal: bool) -> list[str]:
    """Those of the file that serves the session: the user's own, or the first of the project's."""
    home, *of_project = paths(root)
    for path in [home] if personal else of_project:
        if found := [command for command in _commands(path) if "eidos.py" in command]:
            return found
    return []
