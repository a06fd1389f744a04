"""Changes files for `wire` and `unwire`: all of them or none, with a backup of what goes."""

from __future__ import annotations

import contextlib
import difflib
import errno
import os
import shutil
from pathlib import Path

from eidos_hooks.storage import backups
from eidos_hooks.storage.store import IN_PROJECT, Store, time_for_file_name
from eidos_hooks.util import files
from eidos_hooks.util.jsontext import JsonText


def rewrite(path: Path, data: bytes, draft: Path) -> None:
    """Replace a user's file in one step, keeping its mode and any link to it.

    The new content waits at `draft`, outside the working tree, so that a kill leaves no copy there.
    Only if that is on another file system does it wait beside the file.
    """
    try:
        files.write(str(draft), data)
        shutil.copymode(path, draft)
        files.replace(str(draft), str(path.resolve()))
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        files.rewrite(str(path), data)
    finally:
        files.remove(str(draft))


class Transaction:
    """One run's changes below a folder. Nothing happens, or is printed, before `commit`.

    A project's backups go into its `store`. The user's own Claude folder has no store, and keeps
    its backups in a .eidos/ of its own.
    """

    def __init__(self, root: str | Path, store: Store | None = None, *, dry_run: bool) -> None:
        self.root = Path(root)
        self._store = store
        self._dry_run = dry_run
        if store:
            self._backups = Path(backups.new_folder(store))
        else:
            self._backups = self.root / IN_PROJECT / backups.FOLDER / time_for_file_name()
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
        if self._store and not self._dry_run and backups.move_out_of(self._store, str(self.root)):
            print(f"Moved earlier backups out of the project, to {self._backups.parent}")

    def report_backups(self) -> None:
        """Tell the user where the backups are, if any were made."""
        if self._backups.exists():
            print(f"Copies are in {_for_display(self._backups)}.")

    def _change_all_or_nothing(self) -> None:
        """Make every change, or else put everything back and raise ValueError.

        Within one file system, putting back takes only renames, so it works on a full disk.
        """
        for path in self._contents:
            _require_writable(path)
        modes = {path: path.stat().st_mode for path in self._contents if path.exists()}
        if modes:
            self._require_place_for_backups()
        copies = {path: self._backup_of(path) for path in self._contents}
        folders = {folder for path in (*copies, *copies.values()) for folder in path.parents}
        new_folders = [folder for folder in folders if not folder.exists()]
        try:
            for path, data in self._contents.items():
                self._change(path, data)
        except (OSError, KeyboardInterrupt) as error:
            for path, backup in copies.items():
                _put_back(path, backup, modes.get(path))
            for folder in sorted(new_folders, reverse=True):
                with contextlib.suppress(OSError):
                    folder.rmdir()
            reason = error.strerror if isinstance(error, OSError) else "interrupted"
            raise ValueError(f"{self.root}: {reason}. Everything was put back.") from None

    def _require_place_for_backups(self) -> None:
        """Claim the store, or raise ValueError if no backup can be written."""
        if obstacle := files.obstacle_to_writing(str(self._backups)):
            raise ValueError(f"a backup has to be made, but {obstacle} cannot be written.")
        if self._store:
            self._store.claim()

    def _change(self, path: Path, data: bytes | None) -> None:
        """Back up one path, and then write it or, for None, remove it."""
        if data is None:
            shutil.move(path, self._prepare_backup(path))
            with contextlib.suppress(OSError):  # Folders that it leaves empty go too.
                path.parent.rmdir()
                path.parent.parent.rmdir()
            return
        if not path.exists():
            files.rewrite(str(path), data)
            return
        files.write(self._prepare_backup(path), path.read_bytes())
        rewrite(path, data, self._backups / "draft")

    def _backup_of(self, path: Path) -> Path:
        return self._backups / path.relative_to(self.root)

    def _prepare_backup(self, path: Path) -> str:
        """Make the folder for a path's backup, hide it from git, and return the backup's path."""
        os.makedirs(self._backup_of(path).parent, 0o700, exist_ok=True)
        ignore = self.root / IN_PROJECT / ".gitignore"
        if not self._store and not ignore.exists():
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
        if _is_unchanged(path, backup):
            backup.unlink()  # Copying it back from another file system could fail halfway.
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(backup, path.resolve())
        path.chmod(mode)


def _is_unchanged(path: Path, backup: Path) -> bool:
    return path.is_file() and backup.is_file() and path.read_bytes() == backup.read_bytes()


def _for_display(path: Path) -> str:
    """Shorten a path that lies below the working folder."""
    return str(path).removeprefix(os.path.join(os.getcwd(), ""))


def _diff(name: str, old: bytes, new: bytes) -> str:
    before = old.decode("utf-8", "replace").splitlines()
    after = new.decode("utf-8", "replace").splitlines()
    return "\n".join(difflib.unified_diff(before, after, name, name, lineterm=""))
