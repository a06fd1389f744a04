"""Keeps .eidos/ bounded."""

from __future__ import annotations

import os
import time

from eidos_hooks.project import files, store

KEEP_SECONDS = 30 * 86400
KEEP_SESSIONS = 200


def prune_sessions(root: str) -> None:
    """Forgets old sessions, and the oldest of too many."""
    folder = os.path.join(root, store.FOLDER, store.SESSIONS)
    if not (files.inside(root, folder) and store.may_write(root, folder)):
        return
    names = files.names(folder)
    used: dict[str, float] = {}
    for name in names:
        session = name.partition(".")[0]
        try:
            used[session] = max(used.get(session, 0), os.lstat(f"{folder}/{name}").st_mtime)
        except OSError:
            continue  # Another hook's temporary file.
    newest = sorted(used, key=used.__getitem__)[-KEEP_SESSIONS:]
    kept = {session for session in newest if time.time() - used[session] < KEEP_SECONDS}
    for name in names:
        if name.partition(".")[0] not in kept:
            files.remove(f"{folder}/{name}")
