"""Which files of a Claude folder are ours: a project's .claude/, or the user's own."""

from __future__ import annotations

from pathlib import Path

from eidos_hooks import MARK

FOLDER = ".claude"
SCRIPT = "hooks/eidos.py"
PACKAGE = "hooks/eidos_hooks"
BRIDGE = "skills/eidos-meter"
COMMANDS = "commands/eidos-*.md"
# Only in the user's own folder. It holds the version, and its time is that of the install.
PERSONAL_MARK = f"{PACKAGE}/personal-install"
# What Python, linters and file managers leave behind in our folders.
LITTER = {"__pycache__", ".ruff_cache", ".mypy_cache", ".DS_Store", "Thumbs.db"}


def is_marked(path: Path) -> bool:
    return path.is_file() and MARK in path.read_bytes()


def is_personal(folder: Path) -> bool:
    return (folder / PERSONAL_MARK).exists()


def personal_version(folder: Path) -> str | None:
    """None if the folder has no personal install."""
    if not is_personal(folder):
        return None
    return (folder / PERSONAL_MARK).read_text("utf-8", "replace").strip()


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
