"""Says which files of a project's or the user's Claude folder are ours, and what they must hold."""

from __future__ import annotations

import json
import re
from pathlib import Path

from eidos_hooks import MARK
from eidos_hooks.claude import bridge, old_copies
from eidos_hooks.util import files

FOLDER = ".claude"
SCRIPT = "hooks/eidos.py"
PACKAGE = "hooks/eidos_hooks"
BRIDGE = "skills/eidos-meter"
COMMANDS = "commands/eidos-*.md"
# Only the user's own folder has this file. It holds the version, and its time dates the install.
PERSONAL_MARK = old_copies.PERSONAL_MARK
LIST = f"{PACKAGE}/FILES"  # This file names the commands and the package's files.
CONFLICT = "\n<<<<<<< "  # Git begins a conflict of a merge with this line.
# Python, linters and file managers leave these behind in our folders.
LITTER = {"__pycache__", ".ruff_cache", ".mypy_cache", ".DS_Store", "Thumbs.db"}

BRIDGE_NAME = "eidos-meter"
# Under the same name, the personal bridge would hide a project's, whose version may differ.
PERSONAL_BRIDGE_NAME = f"{BRIDGE_NAME}-personal"
BRIDGE_MANIFEST = f"{BRIDGE}/.claude-plugin/plugin.json"
BRIDGE_MODULE = f"{BRIDGE}/hooks/register.js"
# Each of the bridge's files has to hold these texts for the figures to arrive.
BRIDGE_TEXTS = {
    BRIDGE_MANIFEST: [f'"{BRIDGE_NAME}'],
    f"{BRIDGE}/hooks/hooks.json": ["./register.js"],
    BRIDGE_MODULE: ["export function register("],
    f"{BRIDGE}/hooks/background.js": [],
    f"{BRIDGE}/hooks/compaction.js": [],
    f"{BRIDGE}/hooks/contract.js": [bridge.EVENT_FIGURES_VARIABLE],
    f"{BRIDGE}/hooks/deadline.js": [],
    f"{BRIDGE}/hooks/echo.js": [],
    f"{BRIDGE}/hooks/figures.js": ["$.session.usage("],
    f"{BRIDGE}/hooks/footer.js": [],
    f"{BRIDGE}/hooks/fresh.js": [],
    f"{BRIDGE}/hooks/prompts.js": [],
    f"{BRIDGE}/hooks/reading.js": [],
    f"{BRIDGE}/hooks/rewinds.js": [],
    f"{BRIDGE}/hooks/store.js": [],
    f"{BRIDGE}/hooks/tasks.js": [],
}


def is_marked(path: Path) -> bool:
    """Tell whether a file says that this template manages it."""
    return path.is_file() and MARK in path.read_bytes()


def is_personal(folder: Path) -> bool:
    """Tell whether a Claude folder holds a personal install."""
    return (folder / PERSONAL_MARK).exists()


def personal_version(folder: Path) -> str | None:
    """Return the version of a Claude folder's personal install, or None if it has none."""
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
    """List our files in a Claude folder, and the folders there that are ours as a whole."""
    named = [folder / name for name in (SCRIPT, PACKAGE, BRIDGE)]
    commands = [path for path in sorted(folder.glob(COMMANDS)) if is_marked(path)]
    return [path for path in named if path.exists()] + commands


def files_in(part: Path) -> list[Path]:
    """List the files that one part consists of, without the litter of other programs."""
    if part.is_file():
        return [part]
    all_files = (path for path in sorted(part.rglob("*")) if path.is_file())
    return [path for path in all_files if LITTER.isdisjoint(path.relative_to(part).parts)]


def faults(folder: Path) -> dict[str, str]:
    """Map each file of ours that a Claude folder cannot use to "missing" or "damaged"."""
    listed = []
    if (folder / LIST).is_file():
        listed = files.read_text(str(folder / LIST)).split()
    states = {}
    for name in (LIST, *listed, *BRIDGE_TEXTS):
        if not (folder / name).exists():
            states[name] = "missing"
        elif _is_damaged(folder, name):
            states[name] = "damaged"
    return states


def _is_damaged(folder: Path, name: str) -> bool:
    """Tell whether a file is unreadable, empty, in conflict, or without a text that it needs."""
    try:
        text = files.read_text(str(folder / name))
        if name.endswith(".json"):
            json.loads(text)
    except (OSError, ValueError, RecursionError):
        return True
    lacks_a_text = any(needed not in text for needed in BRIDGE_TEXTS.get(name, ()))
    has_conflict = CONFLICT in f"\n{text}"
    return not text or lacks_a_text or has_conflict
