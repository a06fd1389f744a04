"""Checks the config, as the user's sessions see it."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterator

from eidos_hooks.claude import settings
from eidos_hooks.config import FILE, KEYS, NULL, VARIABLE_PREFIX, Config
from eidos_hooks.doctor import FAULT, WARNING, Finding
from eidos_hooks.util import files

PLUGIN_KEY = "context_tracking_max"  # Another tool, the eidos plugin, reads this key of the config.
SNIPPETS = "eidos/inject/feature"  # Each text there has a switch of its name in the config.


def in_use(root: str) -> tuple[Config, dict[str, str]]:
    """Return the config that hooks get, and the origin of each variable that overrides a key.

    Hooks get the shell's variables, and over them those in the `env` of each settings file.
    """
    variables = dict(os.environ)
    origins = dict.fromkeys(variables, "the environment")
    for path in settings.paths(root):
        for name, value in settings.variables(path).items():
            variables[name] = value
            origins[name] = path.removeprefix(os.path.join(root, ""))
    overrides = {}
    for name, value in variables.items():
        key = name.removeprefix(VARIABLE_PREFIX).lower()
        if name.startswith(VARIABLE_PREFIX) and value and key in KEYS:
            overrides[key] = f"{name} in {origins[name]}"
    return Config(root, variables), overrides


def findings(root: str, config: Config) -> Iterator[Finding]:
    """Yield a fault for each bad value, and a warning for a key that looks like a mistake."""
    for problem, fix in config.problems:
        yield Finding(FAULT, problem, fix)
    snippets = files.names(os.path.join(root, SNIPPETS))
    snippet_switches = [name.removesuffix(".md").replace("-", "_") for name in snippets]
    for key, (written, line) in config.entries.items():
        if key == PLUGIN_KEY:
            if str(written).lower() not in NULL:
                problem = f"{FILE}:{line}: {key} makes the eidos plugin give a second percentage."
                yield Finding(WARNING, problem, "Set it to null.")
        elif key not in KEYS and key not in snippet_switches:
            for similar_key in difflib.get_close_matches(key.lower(), KEYS, n=1, cutoff=0.85):
                problem = f"{FILE}:{line}: {key} is not ours."
                yield Finding(WARNING, problem, f"Did you mean {similar_key}?")
