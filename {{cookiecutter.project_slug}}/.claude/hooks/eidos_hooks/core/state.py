"""What one session remembers between events, in .eidos/sessions/<id>.json."""

from __future__ import annotations

import json
import os
import time

from eidos_hooks import Json
from eidos_hooks.project import files, store

FORMAT = 1
KEEP_SECONDS, KEEP_SESSIONS = 30 * 86400, 200


class State:
    """Three scopes: the whole `session`, the `stretch` since a compaction, the user's `turn`."""

    def __init__(self, root: str, session: str, *, writing: bool = True) -> None:
        self.path = os.path.join(root, store.FOLDER, "sessions", session + ".json")
        self.held: int | None = None
        self.error: OSError | None = None
        try:
            if writing:
                self.held = store.lock(store.path(root, "sessions", session + ".lock"))
        except OSError as error:
            self.error = error
        found = files.read_object(self.path)
        if found.get("format", FORMAT) != FORMAT:
            found, self.error = {}, OSError(0, "the session's state is from a newer eidos")
        scopes = [found.get(scope) for scope in ("session", "stretch", "turn")]
        self.session, self.stretch, self.turn = (x if isinstance(x, dict) else {} for x in scopes)
        self.stored = self._text()

    def _text(self) -> str:
        scopes: Json = {"session": self.session, "stretch": self.stretch, "turn": self.turn}
        return json.dumps({"format": FORMAT, **scopes})

    def save(self) -> None:
        """Releases the lock. Afterwards `error` tells whether a change was lost."""
        try:
            if self._text() == self.stored:
                self.error = None
            elif self.error is None:
                files.write(self.path, self._text().encode())
        except OSError as error:
            self.error = error
        if self.held is not None:
            os.close(self.held)


def prune(root: str) -> None:
    """Forgets old sessions, and the oldest of too many."""
    folder = os.path.join(root, store.FOLDER, "sessions")
    if not files.inside(root, folder):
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
