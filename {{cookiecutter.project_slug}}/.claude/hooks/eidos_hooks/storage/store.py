"""The store: a project's records, state, caches and logs, safe under parallel hooks.

It lies beside Claude Code's transcripts, in <Claude folder>/projects/<folder>/eidos/, where no
build or clean-up of the project reaches it. All worktrees share that of the main checkout.
"""

from __future__ import annotations

import errno
import json
import os
import sys
import time

from eidos_hooks import Json
from eidos_hooks.claude import environment, value_at
from eidos_hooks.storage.copies import Copy
from eidos_hooks.util import files, fitting, git, numbers

IN_PROJECT = ".eidos"  # For backups and an update's journal. Hooks write nothing there.
FOLDER = "eidos"
OWNER = "project"  # A file with the path of the project whose store this is.
RECORDS = "checkpoints"
SESSIONS = "sessions"
CACHE = "cache"
SEEN = "seen"  # A mark for each session that has had a record. See history/catalog.py.
ERRORS = "errors.jsonl"
LOG_LIMIT = 1 << 20
LOCK_WAIT = 2.0
PRIVATE = os.O_WRONLY | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0) | files.BINARY

MINUTE = 60
DAY = 86400
WEEK = 7 * DAY
MONTH = 30 * DAY
MOST_SESSIONS = 1000
SESSIONS_SIZE = 100 << 20
BLOCK = 4096  # The least that a file takes on a disk.


class UnsavedError(Exception):
    """A record was lost to a full disk or a read-only folder."""


class BusyError(OSError):
    """Another hook has held a lock for longer than we wait."""


class Store:
    """The store of one project, as one copy of the hooks uses it from one checkout."""

    def __init__(self, root: str, copy: Copy) -> None:
        self.root = root
        self.copy = copy
        self.project = os.path.realpath(git.shared_root(os.path.realpath(root)))
        self.folder = _folder_of(self.project)
        self.is_claimed = False  # This process has made sure that the folder is the project's.
        self._held: list[int] = []

    def path(self, *parts: str) -> str:
        """A place to read from."""
        return os.path.join(self.folder, *parts)

    def prepare(self, *parts: str) -> str:
        """A place to write to. Its folder exists."""
        self.claim()
        place = self.path(*parts)
        os.makedirs(os.path.dirname(place), 0o700, exist_ok=True)
        return place

    def claim(self) -> None:
        """Makes the folder, and notes in it whose it is."""
        if not self.is_claimed and _owner(self.folder) != self.project:
            os.makedirs(self.folder, 0o700, exist_ok=True)
            held = lock(self.path(f"{OWNER}.lock"))
            try:
                self.folder = _folder_of(self.project)  # A namesake may have been quicker.
                os.makedirs(self.folder, 0o700, exist_ok=True)
                files.write(self.path(OWNER), os.fsencode(self.project))
            finally:
                os.close(held)
        self.is_claimed = True

    def hold(self, *parts: str) -> None:
        """Takes a lock, if it is free, for as long as the hook's process lives."""
        handle = os.open(self.prepare(*parts), PRIVATE, 0o600)
        _try_to_lock(handle)
        self._held.append(handle)

    def log(self, name: str, entry: dict[str, Json]) -> None:
        """Appends one JSON line, with the time. A full log becomes <name>.1."""
        place = self.prepare(name)
        line = json.dumps({"time": numbers.utc_time(time.time()), **entry})
        held = lock(place + ".lock")
        try:
            if os.path.exists(place) and os.path.getsize(place) > LOG_LIMIT:
                os.replace(place, place + ".1")
            with open(os.open(place, PRIVATE | os.O_APPEND, 0o600), "wb") as file:
                file.write(line.encode() + b"\n")
        finally:
            os.close(held)

    def log_error(self, event: str, feature: str, error: BaseException) -> None:
        """Notes an error for `doctor`. Its text can quote the user's, so it loses its secrets."""
        from eidos_hooks.redact import redact

        problem = redact(f"{type(error).__name__}: {error}"[:10_000])[:300]
        try:
            self.log(ERRORS, {"event": event, "feature": feature, "error": problem})
        except OSError:
            return  # The user hears of an unwritable store in the reply.

    def paused_sessions(self) -> list[str]:
        return [name for name, its in _sessions(self.path(SESSIONS)).items() if its.is_paused()]

    def prune(self) -> None:
        """Removes old state and caches, and the copies of a conversation that killed hooks left."""
        self._prune_sessions()
        for folder in ("", RECORDS, SESSIONS, CACHE):
            for name in files.names(self.path(folder)):
                if name.endswith((".tmp", ".parts")):
                    _remove_if_older(self.path(folder, name), MINUTE)
                elif folder == CACHE:  # Each worktree has its own.
                    _remove_if_older(self.path(folder, name), WEEK)

    def _prune_sessions(self) -> None:
        """What was used in the last day never goes by count. Only the limit on size can take it."""
        sessions = _sessions(self.path(SESSIONS)).values()
        size = 0
        for count, session in enumerate(sorted(sessions, key=lambda x: -x.used)):
            age = time.time() - session.used
            size += session.size
            is_surplus = count >= MOST_SESSIONS and age > DAY
            if (age > MONTH or is_surplus or size > SESSIONS_SIZE) and not session.is_paused():
                for path in session.paths:
                    files.remove(path)


def _folder_of(project: str) -> str:
    """Claude Code gives shop/api and shop-api one folder. The later of them gets a subfolder.

    An owner whose folder has another name has moved here, and the user has renamed the folder.
    """
    name = environment.folder_name(project)
    first = os.path.join(environment.projects(), name, FOLDER)
    owner = _owner(first)
    if owner == project:
        return first
    second = os.path.join(first, str(fitting.digest(project)))
    is_namesake = bool(owner) and environment.folder_name(owner) == name
    if environment.chosen_folder_name():  # That name stays when the project moves.
        is_namesake = os.path.isdir(owner)
    return second if is_namesake or os.path.isdir(second) else first


def _owner(folder: str) -> str:
    try:
        return os.fsdecode(files.read(os.path.join(folder, OWNER), 1 << 16))
    except OSError:
        return ""


def _remove_if_older(path: str, seconds: float) -> None:
    try:
        if time.time() - os.path.getmtime(path) > seconds:
            os.remove(path)
    except OSError:
        return  # Another hook was quicker.


class SessionFiles:
    """The state and the locks of one session."""

    def __init__(self) -> None:
        self.paths: list[str] = []
        self.used = 0.0
        self.size = 0

    def is_paused(self) -> bool:
        """That is all which keeps its transcript from being read for a record."""
        states = [files.read_object(path) for path in self.paths if path.endswith(".json")]
        return any(value_at(state, bool, "session", "paused") for state in states)


def _sessions(folder: str) -> dict[str, SessionFiles]:
    sessions: dict[str, SessionFiles] = {}
    for name in files.names(folder):
        path = os.path.join(folder, name)
        try:
            info = os.lstat(path)
        except OSError:
            continue  # Another hook's temporary file.
        session = sessions.setdefault(name.partition(".")[0], SessionFiles())
        session.paths.append(path)
        session.used = max(session.used, info.st_mtime)
        session.size += max(info.st_size, BLOCK)
    return sessions


def lock(place: str, wait: float | None = None) -> int:
    """A descriptor that holds the lock until it is closed, as it is even for a killed hook."""
    handle = os.open(place, PRIVATE, 0o600)
    wait = wait or LOCK_WAIT
    started = time.monotonic()
    while not _try_to_lock(handle):
        waited = time.monotonic() - started
        if waited > wait:
            os.close(handle)
            name = os.path.basename(place)
            raise BusyError(errno.EBUSY, f"another hook held {name} for over {wait:g} s")
        time.sleep(0.002 + waited / 20)  # Many that ask often would starve the one that holds it.
    return handle


def _try_to_lock(handle: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


def stamp() -> str:
    """The time in UTC for a file's name. Later ones sort later."""
    now = time.time()
    microseconds = int(now % 1 * 1e6)
    return time.strftime("%Y%m%d-%H%M%S", time.gmtime(now)) + f"-{microseconds:06d}"
