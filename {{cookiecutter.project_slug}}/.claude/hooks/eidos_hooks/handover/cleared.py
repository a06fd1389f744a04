"""Passes the id of a cleared session to the next one. Only their process connects the two."""

from __future__ import annotations

import json
import os

from eidos_hooks.claude import sessions
from eidos_hooks.claude.events import Event
from eidos_hooks.core.context import Context
from eidos_hooks.core.state import Field, Session
from eidos_hooks.project import files, store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

MOST = 3  # After /clear typed twice, the session that matters is the one before the last.


class Cleared(Session):
    # The transcripts of the sessions that this process has cleared, by id, newest first.
    sessions: Field[Mapping[str, str]] = Field({}, stored_as="cleared")


def announce(context: Context, event: Event) -> None:
    """Notes that this is the process's session."""
    known = {event.session: event.transcript, **Cleared.of(context.state).sessions}
    newest = dict(list(known.items())[:MOST])
    try:
        files.write(store.path(context.root, store.SESSIONS, _name()), json.dumps(newest).encode())
    except OSError:
        return  # The state cannot be saved either, of which the user is told.


def take_over(context: Context) -> None:
    """Notes that this session replaces the one that its process had."""
    left = files.read_object(os.path.join(context.root, store.FOLDER, store.SESSIONS, _name()))
    Cleared.of(context.state).sessions = {session: str(path) for session, path in left.items()}


def _name() -> str:
    return f"process-{sessions.process()}.json"
