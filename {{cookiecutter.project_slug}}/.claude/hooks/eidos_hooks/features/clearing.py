"""Keeps track of which session a /clear has ended. Only their process connects it with the next."""

import json

from eidos_hooks.claude import environment
from eidos_hooks.claude.events import End, Event, Start
from eidos_hooks.core.context import Context
from eidos_hooks.core.state import State
from eidos_hooks.storage.store import SESSIONS
from eidos_hooks.util import files

MOST = 3  # After /clear typed twice, the session that matters is the one before the last.


def on_start(event: Start, context: Context) -> None:
    if event.after_clear:
        left = files.read_object(context.store.path(SESSIONS, _process_file()))
        context.state.session.cleared = {session: str(path) for session, path in left.items()}
        last = State.read(context.store, next(iter(left), event.session))
        context.state.session.inherited_tasks = last.session.tasks_at_end
    elif event.is_continued:
        from eidos_hooks.claude import transcript

        context.state.session.process_began_at = transcript.size(event.transcript)
    # So that other terminals can tell which session is open here.
    if not event.headless and not event.after_compaction:
        _announce(event, context)


def on_end(event: End, context: Context) -> None:
    if event.is_clear:
        _announce(event, context)


def _announce(event: Event, context: Context) -> None:
    """Notes that this is the process's session."""
    known = {event.session: event.transcript, **context.state.session.cleared}
    newest = dict(list(known.items())[:MOST])
    data = json.dumps(newest).encode()
    try:
        files.write(context.store.prepare(SESSIONS, _process_file()), data)
    except OSError:
        return  # The state cannot be saved either, of which the user is told.


def _process_file() -> str:
    return f"process-{environment.process()}.json"
