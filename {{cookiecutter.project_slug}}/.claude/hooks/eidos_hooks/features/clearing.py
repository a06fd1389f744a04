"""Keeps track of which session a /clear has ended. Only their process connects it with the next."""

import json

from eidos_hooks.claude import environment, field, transcript
from eidos_hooks.claude.events import End, Event, Start, file_name
from eidos_hooks.core.context import Context
from eidos_hooks.core.state import State
from eidos_hooks.store import SESSIONS
from eidos_hooks.util import files

MOST = 3  # After /clear typed twice, the session that matters is the one before the last.


def on_start(event: Start, context: Context) -> None:
    if event.after_clear:
        left = files.read_object(context.store.path(SESSIONS, _process_file()))
        context.state.session.cleared = {session: str(path) for session, path in left.items()}
        last = State.read(context.store, next(iter(left), event.session))
        context.state.session.inherited_tasks = last.session.tasks_at_end
    elif event.is_continued:
        context.state.session.process_began_at = transcript.size(event.transcript)
        context.state.session.paused |= _is_branch_of_paused(event, context)
    # So that other terminals can tell which session is open here.
    if not event.headless and not event.after_compaction:
        _announce(event, context)


def on_end(event: End, context: Context) -> None:
    if event.is_clear:
        _announce(event, context)


def _is_branch_of_paused(event: Start, context: Context) -> bool:
    """/branch copies what was said during the pause, so a new branch is paused too."""
    head = transcript.head(event.transcript) if context.state.session.starts == 1 else ()
    parent = next(filter(None, (field(x, str, "forkedFrom", "sessionId") for x in head)), "")
    return bool(parent) and State.read(context.store, file_name(parent)).session.paused


def _announce(event: Event, context: Context) -> None:
    """Notes that this is the process's session."""
    known = {event.session: event.transcript, **context.state.session.cleared}
    newest = dict(list(known.items())[:MOST])
    try:
        files.write(context.store.prepare(SESSIONS, _process_file()), json.dumps(newest).encode())
    except OSError:
        return  # The state cannot be saved either, of which the user is told.


def _process_file() -> str:
    return f"process-{environment.process()}.json"
