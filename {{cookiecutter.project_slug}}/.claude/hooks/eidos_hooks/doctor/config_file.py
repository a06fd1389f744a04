"""The config, as the user's sessions see it."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterator
from typing import NamedTuple

from eidos_hooks.claude import settings
from eidos_hooks.config import FILE, KEYS, NULL, VARIABLE_PREFIX, Config
from eidos_hooks.doctor import FAULT, WARNING, Finding
from eidos_hooks.util import files

PLUGIN_KEY = "context_tracking_max"
SNIPPETS = "eidos/inject/feature"


class InUse(NamedTuple):
    config: Config
    overrides: dict[str, str]  # For each key that a variable sets, where that variable is from.


def in_use(root: str) -> InUse:
    """Hooks get the shell's variables, and over them those in the `env` of each settings file."""
    sources = {"the environment": dict(os.environ)}
    for path in settings.paths(root):
        sources[path.removeprefix(os.path.join(root, ""))] = settings.variables(path)
    variables = {}
    origins = {}
    for source, found in sources.items():
        variables.update(found)
        origins.update(dict.fromkeys(found, source))
    overrides = {}
    for name, value in variables.items():
        key = name.removeprefix(VARIABLE_PREFIX).lower()
        if name.startswith(VARIABLE_PREFIX) and value and key in KEYS:
            overrides[key] = f"{name} in {origins[name]}"
    return InUse(Config(root, variables), overrides)


def findings(root: str, config: Config) -> Iterator[Finding]:
    for problem, fix in config.problems:
        yield Finding(FAULT, problem, fix)
    snippets = files.names(os.path.join(root, SNIPPETS))
    own_switches = [name.removesuffix(".md").replace("-", "_") for name in snippets]
    for key, (written, line) in config.entries.items():
        if key == PLUGIN_KEY:
            if str(written).lower() not in NULL:
                problem = f"{FILE}:{line}: {key} makes the eidos plugin give a second reading."
                yield Finding(WARNING, problem, "Set it to null.")
        elif key not in KEYS and key not in own_switches:
            for near in difflib.get_close_matches(key.lower(), KEYS, n=1, cutoff=0.85):
                yield Finding(
                    WARNING, f"{FILE}:{line}: {key} is not ours.", f"Did you mean {near}?"
                )
