"""Lets a command that changes several files change all of them or none."""

from __future__ import annotations

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from eidos_hooks.cli.changes import Changes
from eidos_hooks.text.jsontext import Document


def edited_settings(changes: Changes, documents: list[Document]) -> list[Path]:
    """The settings files that saving these documents would change."""
    edited = []
    for document in documents:
        path = changes.root / document.name
        on_disk = path.read_bytes() if path.exists() else b""
        if on_disk != document.text.encode():
            edited.append(path)
    return edited


@contextlib.contextmanager
def all_or_nothing(changes: Changes, paths: list[Path]) -> Iterator[None]:
    """Puts these paths back from the run's backups if the block fails or is interrupted.

    That takes only renames, so it works on a full disk.
    """
    backups = changes.root / changes.backup_folder
    places = {path: backups / path.relative_to(changes.root) for path in paths}
    if not changes.dry_run:
        for path in paths:
            _require_writable(path)
    modes = {path: path.stat().st_mode for path in paths if path.exists()}
    folders = {folder for path in (*paths, *places.values()) for folder in path.parents}
    new_folders = [folder for folder in folders if not folder.exists()]
    try:
        yield
    except (OSError, KeyboardInterrupt) as error:
        for path, backup in places.items():
            _put_back(path, backup, modes.get(path))
        for folder in sorted(new_folders, reverse=True):
            with contextlib.suppress(OSError):
                folder.rmdir()
        reason = error.strerror if isinstance(error, OSError) else "interrupted"
        raise ValueError(f"{changes.root}: {reason}. Everything was put back.") from None


def _require_writable(path: Path) -> None:
    holder = next(folder for folder in path.resolve().parents if folder.exists())
    below = [found for found in (path, *path.rglob("*")) if found.is_dir()]
    for folder in (holder, *below):
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise ValueError(f"{path} has to change, but {folder} cannot be written.")


def _put_back(path: Path, backup: Path, mode: int | None) -> None:
    """`mode` is None if there was nothing at the path."""
    if mode is None:
        path.resolve().unlink(missing_ok=True)
    elif os.path.lexists(backup) and not path.is_dir():
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(backup, path.resolve())
        path.chmod(mode)
