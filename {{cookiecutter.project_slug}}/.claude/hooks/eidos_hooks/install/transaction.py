"""Changes files for `wire` and `unwire`: all of them or none, with a backup of what goes."""

from __future__ import annotations

import contextlib
import difflib
import os
import shutil
from pathlib import Path

from eidos_hooks.storage.store import IN_PROJECT, stamp
from eidos_hooks.util import files
from eidos_hooks.util.jsontext import JsonText


def new_backup_folder() -> str:
    """Return a path for one run's backups, relative to the root. It does not exist yet."""
    return f"{IN_PROJECT}/backups/{stamp()}"


class Transaction:
    """One run's changes below a folder. Nothing happens, or is printed, before `commit`."""

    def __init__(self, root: str | Path, *, dry_run: bool) -> None:
        self.root = Path(root)
        self._dry_run = dry_run
        self._backups = self.root / new_backup_folder()
        self._contents: dict[Path, bytes | None] = {}  # A path that is to be removed has None.
        self._report: list[str] = []

    def write(self, path: Path, data: bytes) -> None:
        """Plan to give a file this content."""
        self._contents[path] = data

    def remove(self, path: Path, shown: str = "") -> None:
        """Plan to remove a file or a folder. If a name is given in `shown`, that is reported."""
        self._contents[path] = None
        if shown:
            verb = "Would remove" if self._dry_run else "Removed"
            self._report.append(f"{verb} {shown}")

    def save_settings(self, document: JsonText, if_unchanged: str = "is up to date") -> None:
        """Plan to save a settings file, and report that. A dry run reports the diff instead."""
        path = self.root / document.name
        old = path.read_bytes() if path.exists() else b""
        new = document.text.encode()
        if old == new:
            self._report.append(f"{document.name} {if_unchanged}.")
            return
        self.write(path, new)
        if self._dry_run:
            self._report.append(_diff(document.name, old, new))
            return
        message = f"Wrote {document.name}."
        if old:
            message += f" The earlier one is in {_for_display(self._backup_of(path))}"
        self._report.append(message)

    def commit(self) -> None:
        """Make the planned changes, unless this is a dry run, and print the report."""
        if not self._dry_run:
            self._change_all_or_nothing()
        for line in self._report:
            print(line)

    def report_backups(self) -> None:
        """Tell the user where the backups are, if any were made."""
        if self._backups.exists():
            print(f"Copies are in {_for_display(self._backups)}.")

    def _change_all_or_nothing(self) -> None:
        """Make every change, or else put everything back and raise ValueError.

        Putting back takes only renames, so it works on a full disk.
        """
        backups = {path: self._backup_of(path) for path in self._contents}
        for path in backups:
            _require_writable(path)
        modes = {path: path.stat().st_mode for path in backups if path.exists()}
        folders = {folder for path in (*backups, *backups.values()) for folder in path.parents}
        new_folders = [folder for folder in folders if not folder.exists()]
        try:
            for path, data in self._contents.items():
                self._change(path, data)
        except (OSError, KeyboardInterrupt) as error:
            for path, backup in backups.items():
                _put_back(path, backup, modes.get(path))
            for folder in sorted(new_folders, reverse=True):
                with contextlib.suppress(OSError):
                    folder.rmdir()
            reason = error.strerror if isinstance(error, OSError) else "interrupted"
            raise ValueError(f"{self.root}: {reason}. Everything was put back.") from None

    def _change(self, path: Path, data: bytes | None) -> None:
        """Back up one path, and then write it or, for None, remove it."""
        if data is None:
            shutil.move(path, self._prepare_backup(path))
            with contextlib.suppress(OSError):  # Folders that it leaves empty go too.
                path.parent.rmdir()
                path.parent.parent.rmdir()
            return
        if path.exists():
            files.write(self._prepare_backup(path), path.read_bytes())
        files.rewrite(str(path), data)

    def _backup_of(self, path: Path) -> Path:
        return self._backups / path.relative_to(self.root)

    def _prepare_backup(self, path: Path) -> str:
        """Make the folder for a path's backup, hide it from git, and return the backup's path."""
        os.makedirs(self._backup_of(path).parent, 0o700, exist_ok=True)
        ignore = self.root / IN_PROJECT / ".gitignore"
        if not ignore.exists():
            files.write(str(ignore), b"*\n")
        return str(self._backup_of(path))


def _require_writable(path: Path) -> None:
    """Raise ValueError if the folder around a path, or one below it, cannot be written."""
    folders_below = [entry for entry in (path, *path.rglob("*")) if entry.is_dir()]
    for folder in (path.resolve().parent, *folders_below):
        if obstacle := files.obstacle_to_writing(str(folder)):
            raise ValueError(f"{path} has to change, but {obstacle} cannot be written.")


def _put_back(path: Path, backup: Path, mode: int | None) -> None:
    """Undo the change of one path. `mode` is its earlier mode, or None if it did not exist."""
    if mode is None:
        path.resolve().unlink(missing_ok=True)
    elif os.path.lexists(backup) and not path.is_dir():
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(backup, path.resolve())
        path.chmod(mode)


def _for_display(path: Path) -> str:
    """Shorten a path that lies below the working folder."""
    return str(path).removeprefix(os.path.join(os.getcwd(), ""))


def _diff(name: str, old: bytes, new: bytes) -> str:
    before = old.decode("utf-8", "replace").splitlines()
    after = new.decode("utf-8", "replace").splitlines()
    return "\n".join(difflib.unified_diff(before, after, name, name, lineterm=""))
