"""Keeps track of which session a /clear has ended. Only their process connects it with the next."""

import os

from eidos_hooks.claude import environment, field
from eidos_hooks.claude.events import End, Event, Start, Stop, file_name
from eidos_hooks.core.context import Context
from eidos_hooks.core.state import Field, Session, State
from eidos_hooks.store import SESSIONS
from eidos_hooks.util import files, quickjson

MOST = 3  # After /clear typed twice, the session that matters is the one before the last.


class Memory(Session):
    may_be_copy = Field(False)  # Of another session. Its transcript will tell, once it has one.


def on_start(event: Start, context: Context) -> None:
    if event.after_clear:
        left = files.read_object(context.store.path(SESSIONS, _process_file()))
        context.state.session.cleared = {session: str(path) for session, path in left.items()}
        last = State.read(context.store, next(iter(left), event.session))
        context.state.session.inherited_tasks = last.session.tasks_at_end
    elif event.is_continued:
        from eidos_hooks.claude import transcript

        context.state.session.process_began_at = transcript.size(event.transcript)
        Memory.of(context.state).may_be_copy = context.state.session.starts == 1
        _inherit_pause(event, context)
    # So that other terminals can tell which session is open here.
    if not event.headless and not event.after_compaction:
        _announce(event, context)


def on_stop(event: Stop, context: Context) -> None:
    _inherit_pause(event, context)


def on_end(event: End, context: Context) -> None:
    _inherit_pause(event, context)
    if event.is_clear:
        _announce(event, context)


def _inherit_pause(event: Event, context: Context) -> None:
    """/branch and --fork-session copy what was said during a pause, so the copy is paused too."""
    memory = Memory.of(context.state)
    if memory.may_be_copy and os.path.isfile(event.transcript):
        from eidos_hooks.claude import transcript

        memory.may_be_copy = False
        head = transcript.head(event.transcript)
        named = {
            field(x, str, "forkedFrom", "sessionId") or field(x, str, "session_id") for x in head
        }
        parents = [State.read(context.store, file_name(x)) for x in named - {"", event.session}]
        memory.paused |= any(parent.session.paused for parent in parents)


def _announce(event: Event, context: Context) -> None:
    """Notes that this is the process's session."""
    known = {event.session: event.transcript, **context.state.session.cleared}
    newest = dict(list(known.items())[:MOST])
    data = quickjson.dumps(newest).encode()
    try:
        files.write(context.store.prepare(SESSIONS, _process_file()), data)
    except OSError:
        return  # The state cannot be saved either, of which the user is told.


def _process_file() -> str:
    return f"process-{environment.process()}.json"
