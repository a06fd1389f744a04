"""Checks the files of the bridge, as far as that can be done without Claude Code."""

from __future__ import annotations

import json
import os

from eidos_hooks.claude import bridge
from eidos_hooks.claude.fields import field
from eidos_hooks.project import files

NAME = "eidos-meter"
FOLDER = f".claude/skills/{NAME}"
MANIFEST = ".claude-plugin/plugin.json"
HOOKS = "hooks/hooks.json"
MODULE = "hooks/register.js"
# What the module has to hold for the figures to arrive.
MODULE_PARTS = ("export function register(", "$.session.usage(", f'$.env.set("{bridge.VARIABLE}"')


def faults(root: str, folder: str = FOLDER) -> list[str]:
    """One sentence for each file that is missing or damaged."""
    found = []
    checks = {MANIFEST: _check_manifest, HOOKS: _check_hooks, MODULE: _check_module}
    for name, check in checks.items():
        path = f"{folder}/{name}"
        try:
            check(files.read_text(os.path.join(root, path)))
        except FileNotFoundError:
            found.append(f"{path} is missing.")
        except OSError as error:
            found.append(f"{path} cannot be read: {error.strerror}.")
        except json.JSONDecodeError as error:
            found.append(f"{path}:{error.lineno}: this is not JSON.")
        except (ValueError, RecursionError) as error:
            found.append(f"{path}: {error}.")
    return found


def _check_manifest(text: str) -> None:
    if field(json.loads(text), str, "name") != NAME:
        raise ValueError(f"its name is not {NAME}")


def _check_hooks(text: str) -> None:
    module = f"./{os.path.basename(MODULE)}"
    if module not in field(json.loads(text), list, "modules"):
        raise ValueError(f"it does not list {module}")


def _check_module(text: str) -> None:
    as_written = text.replace("'", '"')  # A formatter may have changed the quotes.
    if not all(part in as_written for part in MODULE_PARTS):
        raise ValueError("it does not pass on the figures")
