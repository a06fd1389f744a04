"""Passes on to the copy of a session what the original withholds: its pause, and its past ones.

/branch and --fork-session copy what was said during a pause, or has been forgotten, which must stay
out of our records. Not every version names the original in the copy. But all keep the uuids and
times of its rows, so the original is a session whose transcript has the copy's last response.
"""

import os
from collections.abc import Iterator
from typing import NamedTuple

from eidos_hooks.claude import environment, project_sessions, transcript, value_at
from eidos_hooks.core.state import State
from eidos_hooks.storage import seen
from eidos_hooks.storage.store import Store


class Response(NamedTuple):
    """A reply, an API error or a compaction in a transcript."""

    timestamp: str
    uuid: str


def inherit(store: Store, state: State, path: str) -> None:
    """Give a session what its original withholds, if its transcript at `path` shows it as a copy.

    The session's `copied_at` is reset once the question is settled.
    """
    session = state.session
    if not session.copied_at:
        return
    paused_ids = store.paused_sessions()
    withholding_ids = [other for other, mark in seen.read_all(store).items() if mark.withheld]
    if not (paused_ids or withholding_ids):
        session.copied_at = 0
        return
    copied_at = transcript.timestamp(session.copied_at)
    if last_copied := next(_responses_before(copied_at, path), None):
        for other in withholding_ids:
            if other != state.session_id and _has_response(other, last_copied, copied_at):
                inherit_spans(store, other, state.session_id, session.copied_at)
        for paused in (State.read(store, other) for other in paused_ids):
            if _is_original(paused, last_copied, copied_at):
                session.paused = True
                session.paused_at = paused.session.paused_at
    if session.paused or _has_own_reply(path, copied_at):
        session.copied_at = 0


def inherit_spans(store: Store, original: str, copy: str, copied_at: float) -> None:
    """Withhold in a copy what the original withholds, up to the time at which it was made."""
    end = transcript.timestamp(copied_at)
    spans = [span for span in seen.read(store, original).withheld if span.start <= end]
    seen.withhold(store, copy, [span._replace(end=min(span.end, end)) for span in spans])


def _has_response(session: str, wanted: Response, copied_at: str) -> bool:
    """Tell whether a session's transcript has a response. Most are ruled out by their times."""
    path = environment.transcript_of(session)
    if not path or transcript.timestamp(os.path.getmtime(path) + 1) < wanted.timestamp:
        return False
    _, began = project_sessions.beginning(path)
    if began > wanted.timestamp:
        return False
    for response in _responses_before(copied_at, path):
        if response == wanted:
            return True
        if response.timestamp < wanted.timestamp:
            break
    return False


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
