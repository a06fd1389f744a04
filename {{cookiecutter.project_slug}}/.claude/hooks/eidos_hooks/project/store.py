"""The folder .eidos/: private, ignored by git, and safe under parallel hooks."""

from __future__ import annotations

import errno
import os
import sys
import time

from eidos_hooks import Json
from eidos_hooks.project import files
from eidos_hooks.text import quickjson

FOLDER = ".eidos"
SESSIONS = "sessions"
ERRORS = "errors.jsonl"
LOG_LIMIT = 1 << 20
LOCK_WAIT = 2.0
PRIVATE = os.O_WRONLY | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0) | files.BINARY

# Hooks in a user's own Claude folder serve repositories that nobody has vetted. For them the entry
# script turns this off, so that a link in such a repository cannot steer what they write.
follow_links = True
# They also give a session's lock another name, so that <id>.lock shows that a project's hooks ran.
lock_suffix = ".lock"


class UnsavedError(Exception):
    """A record was lost to a full disk or a read-only folder."""


class BusyError(OSError):
    """Another hook has held a lock for longer than we wait."""


def path(root: str, *parts: str) -> str:
    """A place to write to. Its folder exists, and git will not see it."""
    place = os.path.join(root, FOLDER, *parts)
    if not may_write(root, os.path.dirname(place)):
        raise OSError(errno.ELOOP, "it is a link, or holds one")
    os.makedirs(os.path.dirname(place), 0o700, exist_ok=True)
    ignore = os.path.join(root, FOLDER, ".gitignore")
    if not os.path.exists(ignore):
        files.write(ignore, b"*\n")
    return place


def may_write(root: str, folder: str) -> bool:
    """Whether a folder below the root is reached through no link that we must not follow."""
    if follow_links:
        return True
    without_links = os.path.join(os.path.realpath(root), os.path.relpath(folder, root))
    return os.path.realpath(folder) == without_links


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


def log(root: str, name: str, entry: dict[str, Json]) -> None:
    """Appends one JSON line, with the time. A full log becomes <name>.1."""
    place = path(root, name)
    line = quickjson.dumps({"time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), **entry})
    held = lock(place + ".lock")
    try:
        if os.path.exists(place) and os.path.getsize(place) > LOG_LIMIT:
            os.replace(place, place + ".1")
        with open(os.open(place, PRIVATE | os.O_APPEND, 0o600), "wb") as file:
            file.write(line.encode() + b"\n")
    finally:
        os.close(held)


def log_error(root: str, event: str, feature: str, error: BaseException) -> None:
    """Notes an error for `doctor`. Its text can quote the user's, so it is cleared of secrets."""
    from eidos_hooks.text.redact import redact

    problem = redact(f"{type(error).__name__}: {error}"[:10_000])[:300]
    try:
        log(root, ERRORS, {"event": event, "feature": feature, "error": problem})
    except OSError:
        return  # The user hears of an unwritable .eidos/ in the reply.


def stamp() -> str:
    """The time in UTC for a file's name. Later ones sort later."""
    now = time.time()
    microseconds = int(now % 1 * 1e6)
    return time.strftime("%Y%m%d-%H%M%S", time.gmtime(now)) + f"-{microseconds:06d}"
