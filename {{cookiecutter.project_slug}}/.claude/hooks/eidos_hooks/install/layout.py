"""Which files of a project's or the user's Claude folder are ours, and what they must hold."""

from __future__ import annotations

import json
import re
from pathlib import Path

from eidos_hooks import MARK
from eidos_hooks.claude import bridge
from eidos_hooks.util import files

FOLDER = ".claude"
SCRIPT = "hooks/eidos.py"
PACKAGE = "hooks/eidos_hooks"
BRIDGE = "skills/eidos-meter"
COMMANDS = "commands/eidos-*.md"
# Only in the user's own folder. It holds the version, and its time is that of the install.
PERSONAL_MARK = f"{PACKAGE}/personal-install"
LIST = f"{PACKAGE}/FILES"  # Names the commands and the package's files.
CONFLICT = "\n<<<<<<< "  # As a merge marks one.
# What Python, linters and file managers leave behind in our folders.
LITTER = {"__pycache__", ".ruff_cache", ".mypy_cache", ".DS_Store", "Thumbs.db"}

BRIDGE_NAME = "eidos-meter"
# Under the same name it would hide a project's, whose hooks may be of another version.
PERSONAL_BRIDGE_NAME = f"{BRIDGE_NAME}-personal"
BRIDGE_MANIFEST = f"{BRIDGE}/.claude-plugin/plugin.json"
BRIDGE_MODULE = f"{BRIDGE}/hooks/register.js"
# What each file has to hold for the figures to arrive.
BRIDGE_TEXTS = {
    BRIDGE_MANIFEST: [f'"{BRIDGE_NAME}'],
    f"{BRIDGE}/hooks/hooks.json": ["./register.js"],
    BRIDGE_MODULE: ["export function register("],
    f"{BRIDGE}/hooks/background.js": [],
    f"{BRIDGE}/hooks/contract.js": [bridge.EVENT_FIGURES_VARIABLE],
    f"{BRIDGE}/hooks/deadline.js": [],
    f"{BRIDGE}/hooks/figures.js": ["$.session.usage("],
    f"{BRIDGE}/hooks/footer.js": [],
    f"{BRIDGE}/hooks/fresh.js": [],
    f"{BRIDGE}/hooks/reading.js": [],
    f"{BRIDGE}/hooks/rewinds.js": [],
    f"{BRIDGE}/hooks/store.js": [],
}


def is_marked(path: Path) -> bool:
    return path.is_file() and MARK in path.read_bytes()


def is_personal(folder: Path) -> bool:
    return (folder / PERSONAL_MARK).exists()


def personal_version(folder: Path) -> str | None:
    """None if the folder has no personal install."""
    if not is_personal(folder):
        return None
    return (folder / PERSONAL_MARK).read_text("utf-8", "replace").strip()


def version_in(folder: Path) -> str:
    """Read the package's version in a Claude folder, without running it. Return "" if unknown."""
    try:
        source = files.read_text(str(folder / PACKAGE / "__init__.py"))
    except OSError:
        return ""
    assignment = re.search(r'(?m)^VERSION = "([\w.+-]+)"', source)
    return assignment[1] if assignment else ""


def parts(folder: Path) -> list[Path]:
    """Our files in a Claude folder, and the folders that are ours as a whole."""
    named = [folder / name for name in (SCRIPT, PACKAGE, BRIDGE)]
    commands = [path for path in sorted(folder.glob(COMMANDS)) if is_marked(path)]
    return [path for path in named if path.exists()] + commands


def files_in(part: Path) -> list[Path]:
    """The files that one part consists of."""
    if part.is_file():
        return [part]
    found = (path for path in sorted(part.rglob("*")) if path.is_file())
    return [path for path in found if LITTER.isdisjoint(path.relative_to(part).parts)]


def faults(folder: Path) -> dict[str, str]:
    """The files of ours that a Claude folder lacks or has in a bad state, each with a word."""
    listed = files.read_text(str(folder / LIST)).split() if (folder / LIST).is_file() else []
    found = {}
    for name in (LIST, *listed, *BRIDGE_TEXTS):
        try:
            text = files.read_text(str(folder / name))
            if name.endswith(".json"):
                json.loads(text)
            lacks_a_part = any(part not in text for part in BRIDGE_TEXTS.get(name, ()))
            if not text or lacks_a_part or CONFLICT in f"\n{text}":
                found[name] = "damaged"
        except (OSError, ValueError, RecursionError):
            found[name] = "damaged" if (folder / name).exists() else "missing"
    return found
