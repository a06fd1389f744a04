"""Moves what releases 0.1 to 0.3 kept in .eidos/, inside the working tree, into the store.

A file goes only once it is whole in its new place, so the next run finishes a killed one.
"""

from __future__ import annotations

import os
import re
import stat

from eidos_hooks.claude import environment
from eidos_hooks.storage.store import CACHE, IN_PROJECT, RECORDS, SEEN, SESSIONS, Store, lock
from eidos_hooks.util import files, git

# By their paths in .eidos/. What matches neither is not ours.
KEPT = r"""(?x)
    checkpoints/ (checkpoint|snapshot|guardian|resumed) -[\d-]+ \.md
  | sessions/ (?!process-) [A-Za-z0-9-]+ \.json
  | (errors|audit) \.jsonl (\.1)?
"""
NEEDLESS = r"cache/.*|sessions/.*|.*\.\d+\.tmp|.*\.jsonl\.lock"
SUBFOLDERS = (RECORDS, CACHE, SESSIONS)
LIMIT = 64 << 20
WAIT = 3.0  # Seconds for another hook to finish moving.


def run(store: Store, session: str = "") -> None:
    """This session's state goes last, since its arrival tells the hooks that all is done."""
    for folder in old_folders(store):
        held = lock(store.prepare("migration.lock"), WAIT)
        try:
            own = _own_files(folder)
            for file in sorted(own, key=lambda file: file.name == f"{session}.json"):
                try:
                    _adopt(store, file)
                except OSError as error:
                    store.log_error("migration", file.path, error)
            _tidy(folder)
        finally:
            os.close(held)


def old_folders(store: Store) -> list[str]:
    """Those of all the project's checkouts that have more than backups. This checkout's is last."""
    found = []
    for checkout in [*git.twins(store.root), store.root]:
        folder = os.path.join(os.path.realpath(checkout), IN_PROJECT)
        places = [os.path.join(folder, subfolder) for subfolder in SUBFOLDERS]
        is_in_use = any(map(os.path.isdir, places))
        has_link = any(map(os.path.islink, [folder, *places]))
        # The other copies serve repositories that nobody has vetted, whose links steer nothing.
        if is_in_use and (store.copy.kind == "project" or not has_link):
            found.append(folder)
    return found


class OldFile:
    """`is_kept` says that it is worth moving. `session` is empty if it belongs to none."""

    def __init__(self, folder: str, subfolder: str, name: str) -> None:
        self.subfolder = subfolder
        self.name = name
        self.path = os.path.join(folder, subfolder, name)
        self.info = os.lstat(self.path)
        way = f"{subfolder}/{name}".lstrip("/") if stat.S_ISREG(self.info.st_mode) else ""
        self.is_kept = bool(re.fullmatch(KEPT, way))
        self.is_ours = self.is_kept or bool(re.fullmatch(NEEDLESS, way))
        self.is_private = not self.info.st_mode & stat.S_IROTH
        self.is_state = self.is_kept and subfolder == SESSIONS
        self.session = name.removesuffix(".json") if self.is_state else ""
        if self.is_kept and subfolder == RECORDS:
            with open(self.path, "rb") as file:
                found = re.search(rb"(?m)^session: *['\"]?([A-Za-z0-9-]+)", file.read(2048))
            self.session = found[1].decode() if found else ""


def _own_files(folder: str) -> list[OldFile]:
    """Those that hooks wrote for this user. What came with the repository stays where it is.

    Git must not track the file. And it must be private, as hooks wrote it and as no checkout or
    download leaves it. Where modes are not kept, it must look like one that is known to be own.
    """
    tracked = git.ask(folder, "ls-files", "-z") if git.top(os.path.realpath(folder)) else []
    known = {os.path.normpath(os.path.join(folder, name)) for name in tracked or []}
    found = [file for file in _files_in(folder) if file.path not in known]
    ran_here = environment.sessions_with_transcripts()
    made = git.created_at(folder)

    def is_known_as_own(file: OldFile) -> bool:
        return file.session in ran_here or (file.is_state and 0 < made < file.info.st_mtime)

    if tracked is None:  # Git has not answered, so only a transcript can vouch for a file.
        return [file for file in found if file.session in ran_here or file.is_private]
    own_modes = {file.info.st_mode for file in found if is_known_as_own(file)}
    return [file for file in found if file.is_private or file.info.st_mode in own_modes]


def _files_in(folder: str) -> list[OldFile]:
    found = []
    for subfolder in ("", *SUBFOLDERS):
        for name in files.names(os.path.join(folder, subfolder)):
            try:
                found.append(OldFile(folder, subfolder, name))
            except OSError:
                continue  # It cannot be read, or has just gone.
    return [file for file in found if file.is_ours]


def _adopt(store: Store, file: OldFile) -> None:
    """The mark in seen/ says that a session's records are all there are: the rest was deleted."""
    if file.session:
        files.write(store.prepare(SEEN, file.session), b"")
    if file.is_kept:
        place = store.prepare(file.subfolder, file.name)
        data = files.read(file.path, LIMIT)
        present = files.read(place, LIMIT) if os.path.exists(place) else b""
        is_log = not file.subfolder  # Each worktree had its own.
        if not present or (is_log and data not in present):
            files.write(place, data + present, modified=file.info.st_mtime_ns)
    os.remove(file.path)


def _tidy(folder: str) -> None:
    for subfolder in SUBFOLDERS:
        _remove_if_empty(os.path.join(folder, subfolder))
    if files.names(folder) == [".gitignore"] and not git.ask(folder, "ls-files", "-z"):
        files.remove(os.path.join(folder, ".gitignore"))
    _remove_if_empty(folder)


def _remove_if_empty(folder: str) -> None:
    try:
        os.rmdir(folder)
    except OSError:
        return
