"""The folder .eidos/: private, ignored by git, and safe under parallel hooks."""

from __future__ import annotations

import json
import os
import sys
import time

from eidos_hooks import Json
from eidos_hooks.project import files

FOLDER = ".eidos"
ERRORS = "errors.jsonl"
LOG_LIMIT = 1 << 20
LOCK_WAIT = 2.0
PRIVATE = os.O_WRONLY | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0) | files.BINARY


class UnsavedError(Exception):
    """A record was lost to a full disk or a read-only folder."""


def path(root: str, *parts: str) -> str:
    """A place to write to. Its folder exists, and git will not see it."""
    place = os.path.join(root, FOLDER, *parts)
    os.makedirs(os.path.dirname(place), 0o700, exist_ok=True)
    ignore = os.path.join(root, FOLDER, ".gitignore")
    if not os.path.exists(ignore):
        files.write(ignore, b"*\n")
    return place


def lock(place: str) -> int:
    """Held until the descriptor is closed, which the system does even for a killed hook."""
    handle = os.open(place, PRIVATE, 0o600)
    deadline = time.monotonic() + LOCK_WAIT
    while True:
        try:
            if sys.platform == "win32":
                import msvcrt

                msvcrt.locking(handle, msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return handle
        except OSError:
            if time.monotonic() > deadline:
                os.close(handle)
                raise
            time.sleep(0.002)


def log(root: str, name: str, entry: dict[str, Json]) -> None:
    """Appends one JSON line. A full log becomes <name>.1."""
    place = path(root, name)
    line = json.dumps({"time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), **entry})
    held = lock(place + ".lock")
    try:
        if os.path.exists(place) and os.path.getsize(place) > LOG_LIMIT:
            os.replace(place, place + ".1")
        with open(os.open(place, PRIVATE | os.O_APPEND, 0o600), "wb") as file:
            file.write(line.encode() + b"\n")
    finally:
        os.close(held)


def stamp() -> str:
    """The time in UTC for a file's name. Later ones sort later."""
    now = time.time()
    return time.strftime("%Y%m%d-%H%M%S", time.gmtime(now)) + f"-{int(now % 1 * 1e6):06d}"


def first_failure(session: str) -> bool | None:
    """Whether this session has yet to hear that .eidos/ is unwritable. None: no way to know.

    An empty file in the temporary folder is the memory, as it fits even on a full disk.
    """
    folder = os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp"
    marker = os.path.join(folder, f"eidos-unsaved-{session}")
    try:
        os.close(os.open(marker, PRIVATE | os.O_EXCL, 0o600))
    except OSError as error:
        return False if isinstance(error, FileExistsError) else None
    return True
