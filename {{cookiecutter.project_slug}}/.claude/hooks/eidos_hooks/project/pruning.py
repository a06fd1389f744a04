"""Keeps .eidos/ bounded, without taking from a session that may still be in use.

Nothing goes by count that was used in the last day. Only the limits on size can take it.
"""

from __future__ import annotations

import os
import time

from eidos_hooks.project import files, store

DAY = 86400
MONTH = 30 * DAY
NEWEST_RECORDS = 50  # These stay however old they are.
RECORDS_SIZE = 200 << 20
MOST_SESSIONS = 1000
SESSIONS_SIZE = 100 << 20
BLOCK = 4096  # The least that a file takes on a disk.


def prune_records(root: str) -> None:
    from eidos_hooks.project import records

    seen = set()
    needed = []  # Each session's newest checkpoint and snapshot, and what it has resumed.
    spare = []
    for count, record in enumerate(records.newest_first(root, with_resumed=True)):
        age = time.time() - record.saved
        role = (record.session, record.is_snapshot or record.kind)
        is_needed = role not in seen or record.kind == records.RESUMED
        seen.add(role)
        if is_needed and age < MONTH:
            needed.append(record)
        elif age < DAY or count < NEWEST_RECORDS:
            spare.append(record)
        else:
            _remove(record.place)
    size = 0
    for record in needed + spare:
        size += max(record.size, BLOCK)
        if size > RECORDS_SIZE:
            _remove(record.place)


class SessionFiles:
    """The state and the locks of one session."""

    def __init__(self) -> None:
        self.paths: list[str] = []
        self.used = 0.0
        self.size = 0


def prune_sessions(root: str) -> None:
    found = _sessions(os.path.join(root, store.FOLDER, store.SESSIONS))
    size = 0
    for count, session in enumerate(sorted(found, key=lambda session: -session.used)):
        age = time.time() - session.used
        size += session.size
        is_surplus = count >= MOST_SESSIONS and age > DAY
        if age > MONTH or is_surplus or size > SESSIONS_SIZE:
            for path in session.paths:
                _remove(path)


def _sessions(folder: str) -> list[SessionFiles]:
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
    return list(sessions.values())


def _remove(path: str) -> None:
    """Removes <root>/.eidos/<folder>/<file>, unless a link leads there from outside the root."""
    folder = os.path.dirname(path)
    root = os.path.dirname(os.path.dirname(folder))
    is_record = folder.endswith("checkpoints")  # Their names show that they are ours.
    if store.may_write(root, folder) and (is_record or files.inside(root, folder)):
        files.remove(path)
