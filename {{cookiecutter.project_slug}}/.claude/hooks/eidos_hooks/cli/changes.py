"""How `wire` and `unwire` change files: with a backup of what goes, or in a dry run not at all."""

from __future__ import annotations

import contextlib
import difflib
import os
import shutil
from pathlib import Path

from eidos_hooks.claude import settings_file
from eidos_hooks.project import backups, files
from eidos_hooks.text.errors import BadFileError
from eidos_hooks.text.jsontext import Document


def open_settings(root: str, name: str, *, force: bool) -> Document:
    """With `force`, a file that cannot be understood counts as an empty one."""
    try:
        return settings_file.load_to_edit(root, name)
    except BadFileError:
        if not force:
            raise
        return Document(name, "")


class Changes:
    """One run's changes below a folder. The backups go into that folder's .eidos/."""

    def __init__(self, root: Path, *, dry_run: bool) -> None:
        self.root = root
        self.dry_run = dry_run
        self.backup_folder = backups.new_folder()

    def save_settings(self, document: Document) -> None:
        """Prints what it did."""
        path = self.root / document.name
        old = path.read_bytes() if path.exists() else b""
        new = document.text.encode()
        if old == new:
            print(f"{document.name} is up to date.")
        elif self.dry_run:
            print(_diff(document.name, old, new))
        else:
            self.write(path, new)
            message = f"Wrote {document.name}."
            if old:
                message += f" The earlier one is in {_shown(self._backup_place(path))}"
            print(message)

    def write(self, path: Path, data: bytes) -> None:
        if self.dry_run:
            return
        if path.exists():
            files.write(self._backup_place(path), path.read_bytes())
        files.rewrite(str(path), data)

    def remove(self, path: Path) -> None:
        """Moves a file or a folder to the backups. Folders that it leaves empty go too."""
        if self.dry_run:
            return
        shutil.move(path, self._backup_place(path))
        with contextlib.suppress(OSError):
            path.parent.rmdir()
            path.parent.parent.rmdir()

    def report_backups(self) -> None:
        folder = self.root / self.backup_folder
        if folder.exists():
            print(f"Copies are in {_shown(str(folder))}.")

    def _backup_place(self, path: Path) -> str:
        name = path.relative_to(self.root).as_posix()
        return backups.place(str(self.root), self.backup_folder, name)


def _shown(path: str) -> str:
    """From the working folder, if it lies below that."""
    return path.removeprefix(os.path.join(os.getcwd(), ""))


def _diff(name: str, old: bytes, new: bytes) -> str:
    before = old.decode("utf-8", "replace").splitlines()
    after = new.decode("utf-8", "replace").splitlines()
    return "\n".join(difflib.unified_diff(before, after, name, name, lineterm=""))
