"""Moves what earlier releases stored to where it is kept today.

Releases 0.1 to 0.3 kept everything in .eidos/, inside the working tree. Release 0.4 had the store,
but kept the bridge's notes of rewinds among the marks in seen/.

A file is removed only once it is whole in its new place, so the next run finishes a killed one.
"""

from __future__ import annotations

import os
import re
import stat

from eidos_hooks.claude import bridge, environment
from eidos_hooks.storage import backups, seen, strays
from eidos_hooks.storage.store import CACHE, IN_PROJECT, RECORDS, SEEN, SESSIONS, Store, lock
from eidos_hooks.util import files, git

# These two patterns match paths inside .eidos/. A file that matches neither is not ours.
WORTH_MOVING = r"""(?x)
    checkpoints/ (checkpoint|snapshot|guardian|resumed) -[\d-]+ \.md
  | sessions/ (?!process-) [A-Za-z0-9-]+ \.json
  | (errors|audit) \.jsonl (\.1)?
"""
DISPOSABLE = r"cache/.*|sessions/.*|.*\.\d+\.tmp|.*\.jsonl\.lock"
SESSION_IN_HEADER = rb"(?m)^session: *['\"]?([A-Za-z0-9-]+)"
OLD_NOTE_SUFFIX = ".rewound"
HEADER_SIZE = 2048
SUBFOLDERS = (RECORDS, CACHE, SESSIONS)
SIZE_LIMIT = 64 << 20
LOCK_WAIT = 3.0  # A hook waits this many seconds for another one to finish moving.


def run(store: Store, session: str = "") -> None:
    """Move the old files of all the project's checkouts into the store.

    The state of `session` moves last, since its arrival tells that session's hooks that all is
    done.
    """
    strays.join(store)
    for checkout in [*git.other_checkouts(store.root), store.root]:
        backups.move_out_of(store, checkout)
    _move_rewind_notes(store)
    state_name = f"{session}.json"
    for folder in old_folders(store):
        handle = lock(store.prepare("migration.lock"), LOCK_WAIT)
        try:
            own_files = _own_files(folder)
            own_files.sort(key=lambda file: file.name == state_name)
            for file in own_files:
                try:
                    _move(store, file)
                except OSError as error:
                    store.log_error("migration", file.path, error)
            _remove_empty_folders(folder)
        finally:
            os.close(handle)


def _move_rewind_notes(store: Store) -> None:
    for name in files.names(store.path(SEEN)):
        if name.endswith(OLD_NOTE_SUFFIX):
            new_name = name.removesuffix(OLD_NOTE_SUFFIX) + ".json"
            try:
                files.move(store.path(SEEN, name), store.prepare(bridge.REWIND_NOTES, new_name))
            except OSError:
                continue  # Another hook was quicker, or the store is read-only.


def old_folders(store: Store) -> list[str]:
    """List the project's .eidos/ folders that hold more than backups, this checkout's last."""
    folders = []
    for checkout in [*git.other_checkouts(store.root), store.root]:
        folder = os.path.join(os.path.realpath(checkout), IN_PROJECT)
        subfolders = [os.path.join(folder, name) for name in SUBFOLDERS]
        is_in_use = any(os.path.isdir(path) for path in subfolders)
        has_link = any(os.path.islink(path) for path in [folder, *subfolders])
        # A personal copy or the plugin also runs in repositories that nobody has vetted. A link in
        # such a repository must not decide which files are moved or removed.
        may_follow_links = store.copy.kind == "project"
        if is_in_use and (may_follow_links or not has_link):
            folders.append(folder)
    return folders


class OldFile:
    """A file in a .eidos/ folder. One that cannot be read raises an OSError.

    is_ours      says that its name is one that the hooks gave to files.
    is_private   says that other users cannot read it.
    session      is the id of the session that it belongs to, or empty.
    """

    def __init__(self, folder: str, subfolder: str, name: str) -> None:
        self.subfolder = subfolder
        self.name = name
        self.path = os.path.join(folder, subfolder, name)
        self.info = os.lstat(self.path)
        is_regular = stat.S_ISREG(self.info.st_mode)
        inner_path = f"{subfolder}/{name}".lstrip("/")
        is_disposable = is_regular and bool(re.fullmatch(DISPOSABLE, inner_path))
        self.is_worth_moving = is_regular and bool(re.fullmatch(WORTH_MOVING, inner_path))
        self.is_ours = self.is_worth_moving or is_disposable
        self.is_private = not self.info.st_mode & stat.S_IROTH
        self.is_state = self.is_worth_moving and subfolder == SESSIONS
        self.session = self._read_session()

    def _read_session(self) -> str:
        if self.is_state:
            return self.name.removesuffix(".json")
        is_record = self.is_worth_moving and self.subfolder == RECORDS
        if not is_record:
            return ""
        with open(self.path, "rb") as file:
            match = re.search(SESSION_IN_HEADER, file.read(HEADER_SIZE))
        return match[1].decode() if match else ""


def _own_files(folder: str) -> list[OldFile]:
    """List the files that hooks wrote for this user, and not those that came with the repository.

    Git must not track such a file. It must also be private, as hooks wrote it and as no checkout or
    download leaves it. Some file systems do not keep modes, so a file also counts if it has the
    mode of one that is known to be the user's.
    """
    is_in_git = bool(git.top(os.path.realpath(folder)))
    tracked_names = git.ask(folder, "ls-files", "-z") if is_in_git else []
    tracked = {os.path.normpath(os.path.join(folder, name)) for name in tracked_names or []}
    candidates = [file for file in _files_with_our_names(folder) if file.path not in tracked]
    own_sessions = environment.sessions_with_transcripts()
    cloned_at = git.created_at(folder)

    def is_known_as_own(file: OldFile) -> bool:
        is_newer_than_clone = 0 < cloned_at < file.info.st_mtime
        return file.session in own_sessions or (file.is_state and is_newer_than_clone)

    if tracked_names is None:  # Git has not answered, so the mode of another file proves nothing.
        return [file for file in candidates if file.is_private or file.session in own_sessions]
    own_modes = {file.info.st_mode for file in candidates if is_known_as_own(file)}
    return [file for file in candidates if file.is_private or file.info.st_mode in own_modes]


def _files_with_our_names(folder: str) -> list[OldFile]:
    old_files = []
    for subfolder in ("", *SUBFOLDERS):
        for name in files.names(os.path.join(folder, subfolder)):
            try:
                old_files.append(OldFile(folder, subfolder, name))
            except OSError:
                continue  # The file cannot be read, or has just been removed.
    return [file for file in old_files if file.is_ours]


def _move(store: Store, file: OldFile) -> None:
    """Copy a file into the store if it is worth keeping, and remove it from the project."""
    if file.session:
        # With this mark, a record that the user has deleted is not made again from the transcript.
        seen.set_had_snapshot(store, file.session, True)
    if file.is_worth_moving:
        _copy(file, store.prepare(file.subfolder, file.name))
    files.remove_or_raise(file.path)


def _copy(file: OldFile, target: str) -> None:
    """Copy a file unless the store has it. Logs are joined, since each worktree had its own."""
    data = files.read(file.path, SIZE_LIMIT)
    in_store = files.read(target, SIZE_LIMIT) if os.path.exists(target) else b""
    is_log = not file.subfolder
    if not in_store or (is_log and data not in in_store):
        files.write(target, data + in_store, modified=file.info.st_mtime_ns)


def _remove_empty_folders(folder: str) -> None:
    """Remove the empty subfolders of .eidos/, and that folder if only our .gitignore is left."""
    for subfolder in SUBFOLDERS:
        files.remove_if_empty(os.path.join(folder, subfolder))
    backups.remove_folder_if_unused(folder)
