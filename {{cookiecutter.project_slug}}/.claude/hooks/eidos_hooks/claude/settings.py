"""Where Claude Code's settings are, and the values that they add up to."""

from __future__ import annotations

import os

from eidos_hooks import Json
from eidos_hooks.claude.fields import field
from eidos_hooks.project import files

SHARED = ".claude/settings.json"
LOCAL = ".claude/settings.local.json"
RULES = ("allow", "deny", "ask")


def home() -> str:
    """The user's own Claude folder."""
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")


def paths(root: str) -> list[str]:
    """The home, shared and local settings files. The later file wins."""
    return [
        os.path.join(home(), "settings.json"),
        os.path.join(root, SHARED),
        os.path.join(root, LOCAL),
    ]


def merged(paths: list[str]) -> dict[str, Json]:
    """These files, merged. Claude Code drops one with bad permissions."""
    values: dict[str, Json] = {}
    variables: dict[str, Json] = {}
    for found in map(files.read_object, paths):
        rules = found.get("permissions", {})
        if isinstance(rules, dict) and all(isinstance(rules.get(x, []), list) for x in RULES):
            values.update(found)
            variables.update(field(found, dict, "env"))
    return {**values, "env": variables}
