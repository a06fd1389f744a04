"""Keeps a project's records, state, caches and logs in one folder, safely under parallel hooks.

That folder, the store, lies beside Claude Code's transcripts, in
<Claude folder>/projects/<folder>/eidos/, where no build or clean-up of the project reaches it. All
worktrees share the store of the main checkout.
"""

from __future__ import annotations

import errno
import json
import os
import sys
import time
from collections.abc import Callable

from eidos_hooks import Json
from eidos_hooks.claude import environment, value_at
from eidos_hooks.storage.copies import Copy
from eidos_hooks.util import files, fitting, git, numbers

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

# This folder in the project holds an update's journal. Hooks write nothing there.
IN_PROJECT = ".eidos"

# These are the names of the store and of what is in it.
FOLDER = "eidos"
OWNER = "project"  # This file holds the path of the project that the store belongs to.
RECORDS = "checkpoints"
SESSIONS = "sessions"
CACHE = "cache"
SEEN = "seen"  # This folder has a mark for each session, which seen.py explains.
AUDIT = "audit.jsonl"
ERRORS = "errors.jsonl"

LOG_LIMIT = 1 << 20
LONGEST_ERROR = 300
LOCK_WAIT = 2.0
# These flags open a file for writing, create it if need be, and follow no link.
WRITE_FLAGS = os.O_WRONLY | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0) | files.BINARY

MINUTE = 60
DAY = 86400
WEEK = 7 * DAY
MONTH = 30 * DAY
MOST_SESSIONS = 1000
SESSIONS_SIZE = 100 << 20
BLOCK = 4096  # A file takes at least this many bytes on a disk.

_moments_in_names: set[int] = set()  # `time_for_file_name` has given these, in microseconds.


class UnsavedError(Exception):
    """A record was lost to a full disk or a read-only folder."""


class BusyError(OSError):
    """Another hook has held a lock for longer than we wait."""


class Store:
    """The store of one project, as one copy of the hooks uses it from one checkout.

    root         is the project's folder in that checkout.
    project      is the project's folder in the main checkout.
    is_claimed   says that this process has made sure that the store is this project's.
    """

    def __init__(self, root: str, copy: Copy) -> None:
        self.root = root
        self.copy = copy
        self.project = _project_of(os.path.realpath(root))
        self.folder = _folder_of(self.project)
        self.is_claimed = False
        self._held: list[int] = []  # These descriptors hold the locks that `hold` has taken.

    def path(self, *parts: str) -> str:
        """Return a path in the store for reading. Nothing is created."""
        return os.path.join(self.folder, *parts)

    def prepare(self, *parts: str) -> str:
        """Return a path in the store for writing, after creating the folder that it lies in."""
        self.claim()
        path = self.path(*parts)
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        return path

    def claim(self) -> None:
        """Create the store's folder, and note in it which project it belongs to."""
        if not self.is_claimed and _owner(self.folder) != self.project:
            os.makedirs(self.folder, 0o700, exist_ok=True)
            handle = lock(self.path(f"{OWNER}.lock"))
            try:
                self.folder = _folder_of(self.project)  # Another project may have been quicker.
                os.makedirs(self.folder, 0o700, exist_ok=True)
                files.write(self.path(OWNER), os.fsencode(self.project))
            finally:
                os.close(handle)
        self.is_claimed = True

    def hold(self, *parts: str) -> None:
        """Take a lock, if it is free, for as long as the hook's process lives."""
        handle = os.open(self.prepare(*parts), WRITE_FLAGS, 0o600)
        _try_to_lock(handle)
        self._held.append(handle)

    def log(self, name: str, entry: dict[str, Json]) -> None:
        """Append the entry and the time to a log, as a JSON line. A full log becomes <name>.1."""
        path = self.prepare(name)
        line = json.dumps({"time": numbers.utc_time(time.time()), **entry})
        lock_handle = lock(f"{path}.lock")
        try:
            _set_aside_if_full(path)
            log_handle = os.open(path, WRITE_FLAGS | os.O_APPEND, 0o600)
            with open(log_handle, "wb") as file:
                file.write(line.encode() + b"\n")
        finally:
            os.close(lock_handle)

    def filter_log(self, name: str, is_kept: Callable[[bytes], bool]) -> None:
        """Remove lines from a log, and from its full predecessor."""
        path = self.prepare(name)
        lock_handle = lock(f"{path}.lock")
        try:
            for log_path in filter(os.path.exists, (path, f"{path}.1")):
                with open(log_path, "rb") as file:
                    kept = b"".join(line for line in file if is_kept(line))
                files.write(log_path, kept)
        finally:
            os.close(lock_handle)

    def log_error(self, event: str, feature: str, error: BaseException) -> None:
        """Log an error for `doctor`. It can quote the user, so it is cleared of secrets first."""
        from eidos_hooks import redact

        message = f"{type(error).__name__}: {error}"
        # The last cut comes after the clearing, since half of a secret would not be recognised.
        cleared = redact.redact(message[: redact.MARGIN])
        entry = {"event": event, "feature": feature, "error": cleared[:LONGEST_ERROR]}
        try:
            self.log(ERRORS, entry)
        except OSError:
            return  # The hook's reply tells the user that the store cannot be written.

    def sessions_with_state(self) -> list[str]:
        names = files.names(self.path(SESSIONS))
        stems = [name.removesuffix(".json") for name in names if name.endswith(".json")]
        return [stem for stem in stems if not stem.startswith("process-")]

    def paused_sessions(self) -> list[str]:
        """List the ids of the sessions that the user has paused."""
        sessions = _files_by_session(self.path(SESSIONS))
        return [session_id for session_id, session in sessions.items() if session.is_paused()]

    def prune(self) -> None:
        """Remove old state and caches, and the copies of a conversation that killed hooks left."""
        self._prune_sessions()
        for folder in ("", RECORDS, SESSIONS, CACHE):
            for name in files.names(self.path(folder)):
                if name.endswith((".tmp", ".parts")):
                    remove_if_older(self.path(folder, name), MINUTE)
                elif folder == CACHE:  # The caches of removed worktrees would pile up.
                    remove_if_older(self.path(folder, name), WEEK)

    def _prune_sessions(self) -> None:
        """Remove the state of the sessions that are too old, too many or too large together.

        The limit on their number spares those of the last day. A paused session always stays, since
        only its state keeps a record from being made of its transcript.
        """
        sessions = _files_by_session(self.path(SESSIONS)).values()
        newest_first = sorted(sessions, key=lambda session: session.last_used, reverse=True)
        total_size = 0
        for count, session in enumerate(newest_first):
            age = time.time() - session.last_used
            total_size += session.size
            is_one_too_many = count >= MOST_SESSIONS and age > DAY
            is_past_a_limit = age > MONTH or is_one_too_many or total_size > SESSIONS_SIZE
            if is_past_a_limit and not session.is_paused():
                for path in session.paths:
                    files.remove(path)


def _set_aside_if_full(log: str) -> None:
    if os.path.exists(log) and os.path.getsize(log) > LOG_LIMIT:
        try:
            os.replace(log, f"{log}.1")
        except PermissionError:
            return  # Windows moves no file that someone is reading, so the log grows until then.


def _project_of(root: str) -> str:
    """Return the project's real path in the main checkout.

    If git has no note of that checkout, a store that was made for it still has.
    """
    shared_root = git.shared_root(root)
    if shared_root != root and git.lacks_main_checkout(root):
        for name in files.names(environment.projects()):
            owner = _owner(os.path.join(environment.projects(), name, FOLDER))
            if owner and git.is_main_twin(owner, root):
                return owner
    return os.path.realpath(shared_root)


def existing_folder_of(project: str) -> str:
    """Return the folder of the store that a project has claimed, or "" if there is none."""
    folder = _folder_of(project)
    return folder if _owner(folder) == project else ""


def _folder_of(project: str) -> str:
    """Return the folder of a project's store, which need not exist yet.

    Claude Code gives shop/api and shop-api the same folder. The first of such namesakes gets the
    usual place, and each later one a subfolder of it, whose name is a number.
    """
    folder_name = environment.folder_name(project)
    usual_folder = os.path.join(environment.projects(), folder_name, FOLDER)
    owner = _owner(usual_folder)
    if owner == project:
        return usual_folder
    for name in files.names(usual_folder):
        subfolder = os.path.join(usual_folder, name)
        if name.isdigit() and _owner(subfolder) == project:
            return subfolder
    if _is_namesake(owner, project):
        return _unowned_subfolder(usual_folder, project)
    return usual_folder


def _is_namesake(owner: str, project: str) -> bool:
    """Tell whether a store's owner is another project, and not ours before it was moved.

    After a move, the user renames Claude Code's folder, so the old path no longer gives its name.
    """
    if environment.comparable(owner) == environment.comparable(project):
        return False
    if environment.chosen_folder_name():  # A name that the user has chosen stays after a move.
        return os.path.isdir(owner)
    return bool(owner) and environment.is_folder_of(environment.folder_name(project), owner)


def _unowned_subfolder(folder: str, project: str) -> str:
    """Choose a namesake's subfolder. Projects that start at once get different numbers."""
    number = fitting.digest(project)
    while _owner(os.path.join(folder, str(number))) not in ("", project):
        number += 1
    return os.path.join(folder, str(number))


def _owner(folder: str) -> str:
    """Return the path of the project that has claimed a folder, or "" if none has."""
    try:
        return files.decode_path(files.read(os.path.join(folder, OWNER), 1 << 16))
    except OSError:
        return ""


def remove_if_older(path: str, seconds: float) -> None:
    try:
        if time.time() - os.path.getmtime(path) > seconds:
            os.remove(path)
    except OSError:
        return  # Another hook was quicker.


class SessionFiles:
    """The files of one session in sessions/: its state and its locks."""

    def __init__(self) -> None:
        self.paths: list[str] = []
        self.last_used = 0.0
        self.size = 0

    def is_paused(self) -> bool:
        states = [files.read_object(path) for path in self.paths if path.endswith(".json")]
        return any(value_at(state, bool, "session", "paused") for state in states)


def _files_by_session(folder: str) -> dict[str, SessionFiles]:
    sessions: dict[str, SessionFiles] = {}
    for name in files.names(folder):
        path = os.path.join(folder, name)
        try:
            info = os.lstat(path)
        except OSError:
            continue  # This was another hook's temporary file.
        session_id = name.partition(".")[0]
        session = sessions.setdefault(session_id, SessionFiles())
        session.paths.append(path)
        session.last_used = max(session.last_used, info.st_mtime)
        session.size += max(info.st_size, BLOCK)
    return sessions


def lock(path: str, wait: float | None = None) -> int:
    """Lock a file and return its descriptor, or raise a BusyError after `wait` seconds.

    Closing the descriptor releases the lock. The system does that even for a killed hook.
    """
    handle = os.open(path, WRITE_FLAGS, 0o600)
    wait = wait or LOCK_WAIT
    started = time.monotonic()
    while not _try_to_lock(handle):
        waited = time.monotonic() - started
        if waited > wait:
            os.close(handle)
            name = os.path.basename(path)
            raise BusyError(errno.EBUSY, f"another hook held {name} for over {wait:g} s")
        # The pauses grow, since many hooks that ask often would starve the one that has the lock.
        time.sleep(0.002 + waited / 20)
    return handle


def _try_to_lock(handle: int) -> bool:
    try:
        if sys.platform == "win32":
            msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
        else:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


def time_for_file_name() -> str:
    """Return the time in UTC for use in a new file's name. A later time sorts later.

    On Windows the clock stands still for up to 16 ms. So each process adds some microseconds of its
    own, and gives no time twice.
    """
    moment = int(time.time() * 1e6) + os.getpid() % 997
    while moment in _moments_in_names:
        moment += 1
    _moments_in_names.add(moment)
    seconds, microseconds = divmod(moment, 1_000_000)
    to_the_second = time.strftime("%Y%m%d-%H%M%S", time.gmtime(seconds))
    return f"{to_the_second}-{microseconds:06d}"
