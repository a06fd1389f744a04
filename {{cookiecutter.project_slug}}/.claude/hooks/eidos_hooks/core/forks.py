"""Pauses the copy of a paused session.

/branch and --fork-session copy what was said during a pause, which must stay out of our records.
Not every version names the original in the copy. But all keep the uuids and times of its rows, so
the original is the paused session whose transcript has the copy's last response.
"""

from collections.abc import Iterator
from typing import NamedTuple

from eidos_hooks.claude import environment, transcript, value_at
from eidos_hooks.core.state import State
from eidos_hooks.storage.store import Store


class Response(NamedTuple):
    """A reply, an API error or a compaction in a transcript."""

    timestamp: str
    uuid: str


def inherit_pause(store: Store, state: State, path: str) -> None:
    """Pause a session if its transcript at `path` shows that it is a copy of a paused one.

    The session's `copied_at` is reset once the question is settled.
    """
    session = state.session
    paused_ids = store.paused_sessions() if session.copied_at else []
    if not paused_ids:
        session.copied_at = 0
        return
    copied_at = transcript.timestamp(session.copied_at)
    last_copied = next(_responses_before(copied_at, path), None)
    paused_states = (State.read(store, session_id) for session_id in paused_ids)
    if last_copied and any(_is_original(other, last_copied, copied_at) for other in paused_states):
        session.paused = True
        session.paused_at = session.copied_at
    if session.paused or _has_own_reply(path, copied_at):
        session.copied_at = 0


def _has_own_reply(path: str, copied_at: str) -> bool:
    """Tell whether the model has replied in the copy. Until then it may not be written whole."""
    newest_row = transcript.last_response(path, 0)
    return value_at(newest_row, str, "timestamp") >= copied_at


def _is_original(paused: State, last_copied: Response, copied_at: str) -> bool:
    """Tell whether a copy was made of a paused session.

    The copy then ends in that session's last response. After a rewind it ends in an earlier one,
    which counts only if it is from the pause.
    """
    is_from_pause = last_copied.timestamp >= transcript.timestamp(paused.session.paused_at)
    for response in _responses_before(copied_at, environment.transcript_of(paused.session_id)):
        if response == last_copied:
            return True
        if not is_from_pause or response.timestamp < last_copied.timestamp:
            break
    return False


def _responses_before(timestamp: str, path: str) -> Iterator[Response]:
    """Yield a transcript's responses from before a time, the newest first."""
    for line in transcript.backwards(path):
        row = transcript.parse(line)
        is_api_error = row.get("isApiErrorMessage")
        is_response = transcript.is_reply(row) or is_api_error or transcript.is_boundary(row)
        written_at = value_at(row, str, "timestamp")
        if is_response and written_at < timestamp:
            yield Response(written_at, value_at(row, str, "uuid"))
