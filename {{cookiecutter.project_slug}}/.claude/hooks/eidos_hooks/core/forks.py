"""/branch and --fork-session copy what was said during a pause, so the copy is paused too.

Not every version names the original in the copy. All keep the uuids and times of its rows.
"""

from collections.abc import Iterator

from eidos_hooks.claude import environment, transcript, value_at
from eidos_hooks.core.state import State
from eidos_hooks.storage.store import Store


def inherit_pause(store: Store, state: State, path: str) -> None:
    session = state.session
    if not (session.copied_at and (paused := store.paused_sessions())):
        session.copied_at = 0
        return
    copied = transcript.timestamp(session.copied_at)
    last = next(_responses_before(copied, path), None)
    if last and any(_led_to(last, State.read(store, x), copied) for x in paused):
        session.paused, session.paused_at = True, session.copied_at
    # Until it has a reply of its own, the copy may not be written whole.
    if session.paused or value_at(transcript.last_response(path, 0), str, "timestamp") >= copied:
        session.copied_at = 0


def _led_to(last: tuple[str, str], other: State, copied: str) -> bool:
    """Whether a copy's last response is that session's last, or after a rewind one of its pause."""
    paused = transcript.timestamp(other.session.paused_at)
    for response in _responses_before(copied, environment.transcript_of(other.session_id)):
        if response == last or not paused <= last[0] <= response[0]:
            return response == last
    return False


def _responses_before(stamp: str, path: str) -> Iterator[tuple[str, str]]:
    """The timestamp and the uuid of each reply, API error and compaction, newest first."""
    for row in map(transcript.parse, transcript.backwards(path)):
        is_response = transcript.is_reply(row) or row.get("isApiErrorMessage")
        written = value_at(row, str, "timestamp")
        if (is_response or transcript.is_boundary(row)) and written < stamp:
            yield written, value_at(row, str, "uuid")
