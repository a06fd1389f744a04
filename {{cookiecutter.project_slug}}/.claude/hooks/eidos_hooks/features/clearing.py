"""Keeps track of which session a /clear has ended, so that the next one can offer to resume it.

Nothing connects the two sessions but their process. So a file for each process lists its newest
sessions, with the paths of their transcripts.
"""

import json

from eidos_hooks.claude import environment
from eidos_hooks.claude.events import End, Event, Start
from eidos_hooks.core.context import Context
from eidos_hooks.core.state import State
from eidos_hooks.storage.store import SESSIONS
from eidos_hooks.util import files

# After /clear is typed twice, the session that matters is the one before the last.
MOST_SESSIONS = 3


def on_start(event: Start, context: Context) -> None:
    if event.after_clear:
        _take_over_from_cleared(event, context)
    elif event.is_continued:
        from eidos_hooks.claude import transcript

        context.state.session.process_began_at = transcript.size(event.transcript)
    # Other terminals can tell from the file which session is open in this one.
    if not event.headless and not event.after_compaction:
        _write_process_file(event, context)


def on_end(event: End, context: Context) -> None:
    if event.is_clear:
        _write_process_file(event, context)


def _take_over_from_cleared(event: Start, context: Context) -> None:
    """Note the sessions that this process has cleared, and the tasks that the last left running."""
    session = context.state.session
    transcripts = files.read_object(context.store.path(SESSIONS, _process_file_name()))
    session.cleared = {session_id: str(path) for session_id, path in transcripts.items()}
    last_cleared_id = next(iter(transcripts), event.session)
    session.inherited_tasks = State.read(context.store, last_cleared_id).session.tasks_at_end


def _write_process_file(event: Event, context: Context) -> None:
    """List this session as the process's newest, before those that it has cleared."""
    transcripts = {event.session: event.transcript, **context.state.session.cleared}
    newest = dict(list(transcripts.items())[:MOST_SESSIONS])
    try:
        path = context.store.prepare(SESSIONS, _process_file_name())
        files.write(path, json.dumps(newest).encode())
    except OSError:
        return  # The state cannot be saved either, of which the user is told.


def _process_file_name() -> str:
    return f"process-{environment.process_name()}.json"
