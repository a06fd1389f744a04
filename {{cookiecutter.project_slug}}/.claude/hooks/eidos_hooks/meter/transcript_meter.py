"""Measures without the bridge: the tokens from the transcript, and the window from our table."""

from __future__ import annotations

import os

from eidos_hooks.claude import events, transcript, value_at
from eidos_hooks.claude.transcript import Reply
from eidos_hooks.core.state import State
from eidos_hooks.meter import models, raised_limit, window_table
from eidos_hooks.meter.measurement import HOSTS_LIMIT, Window
from eidos_hooks.meter.memory import MeterSession, MeterSinceCompaction
from eidos_hooks.meter.window_settings import WindowSettings
from eidos_hooks.storage.store import Store

MOST_POSSIBLE_PARENTS = 20  # A fork's parent is looked for among this many recent transcripts.


class TranscriptMeter:
    """Finds the reply to measure, and its window. Only `remember` changes the state."""

    def __init__(self, store: Store, state: State) -> None:
        self.settings = WindowSettings.read(store.root)
        self._state = state
        self._session = MeterSession.of(state)
        self._since_compaction = MeterSinceCompaction.of(state)
        # These two are what `remember` stores.
        self._found_reply: Reply | None = None
        self._raised_limit = 0

    def find_reply(
        self, event: events.Event, *, wait: bool = False, has_new_reply: bool = False
    ) -> Reply:
        """Return the newest reply whose tokens still count, or an empty one if there is none.

        The transcript lags behind the session. With `wait`, the reply that the event is about is
        given a moment to arrive. `has_new_reply` says that the model has replied since the last
        Stop.
        """
        reply = transcript.newest(event.transcript)
        if wait and event.window_info.percent is None:
            reply = self._await_reply(event, reply, has_new_reply)
        is_prompt_of_fork = isinstance(event, events.Prompt) and self._session.tokens_at_fork
        if is_prompt_of_fork and not transcript.size(event.transcript):
            reply = _find_parents_reply(event.transcript, self._session.tokens_at_fork)
        if reply is None or reply.id == self._session.stale_reply:
            reply = Reply({})
        reply.model = event.window_info.model or reply.model
        self._found_reply = reply
        return reply

    def percent_in_event(self, event: events.Event, reply: Reply) -> float | None:
        """Return the percentage that Claude Code has put into the event, if it has.

        A prompt without one takes that of the last Stop, if no reply has come since.
        """
        if event.window_info.percent is not None:
            return event.window_info.percent
        if isinstance(event, events.Prompt) and reply.id == self._session.reply_at_stop:
            return self._session.percent_in_stop
        return None

    def window(self, reply: Reply, model_size: int = 0) -> Window:
        """Look up a reply's window in the table. The model's size defaults to the last seen."""
        last_model = self._session.model
        is_same_model = not last_model or models.are_same(last_model, reply.model)
        if not model_size and is_same_model:
            model_size = self._session.model_size
        # Only recent versions give the model's size in an event.
        likely_version = models.MEASURED if self._session.model_size else models.UNKNOWN_VERSION
        facts = window_table.Facts(
            model=reply.model,
            version=reply.version or likely_version,
            size=model_size,
            tokens=reply.tokens,
            last_known_name=last_model,
            find_raised_limit=lambda: self._find_raised_limit(reply),
        )
        return window_table.look_up(facts, self.settings)

    def remember(self, event: events.Event) -> None:
        """Store what later events need of what was found."""
        if self._raised_limit:
            self._since_compaction.raised_limit = self._raised_limit
        if self._found_reply and isinstance(event, events.Stop):
            self._session.reply_at_stop = self._found_reply.id
            self._session.percent_in_stop = event.window_info.percent

    def _find_raised_limit(self, reply: Reply) -> int:
        if not reply.path:  # A reply from the past comes without a transcript to search.
            return HOSTS_LIMIT
        self._raised_limit = raised_limit.at_reply(reply, self._since_compaction.raised_limit)
        return self._raised_limit

    def _await_reply(
        self, event: events.Event, newest: Reply | None, has_new_reply: bool
    ) -> Reply | None:
        """Return the reply that an event is about, or the newest one if it does not come."""
        old_ids = [self._session.stale_reply]
        if has_new_reply:  # The last Stop's reply may have the same text as the new one.
            old_ids.append(self._session.reply_at_stop)

        def is_awaited(reply: Reply) -> bool:
            return _is_reply_of(event, reply, old_ids)

        if newest and is_awaited(newest):
            return newest
        return self._state.without_lock(
            lambda: transcript.await_reply(event.transcript, is_awaited)
        )


def _is_reply_of(event: events.Event, reply: Reply, old_ids: list[str]) -> bool:
    """Tell whether an event is about a reply. `old_ids` name replies that it is not about."""
    if isinstance(event, events.ToolResults) and event.calls and reply.call_ids:
        return any(call.id in reply.call_ids for call in event.calls)
    if reply.answered or reply.id in old_ids:
        return False
    if isinstance(event, events.Stop) and event.reply.strip():
        has_same_ending = bool(reply.text) and event.reply.strip().endswith(reply.text)
        return reply.ends_turn and has_same_ending
    return True


def _find_parents_reply(own_transcript: str, tokens_at_fork: int) -> Reply | None:
    """Find the newest reply of the session that --fork-session has copied.

    The fork has no transcript before its first prompt, and Claude Code does not name the parent.
    It does give a count of tokens, which is that of the parent's newest reply with its output.
    """
    recent_transcripts = transcript.in_folder(os.path.dirname(own_transcript))
    for path in recent_transcripts[:MOST_POSSIBLE_PARENTS]:
        try:
            rows = map(transcript.parse, transcript.backwards(path))
            newest_row = next(filter(transcript.is_reply, rows), {})
        except OSError:
            continue
        reply = Reply(newest_row, path)
        output_tokens = value_at(newest_row, int, "message", "usage", "output_tokens")
        if reply.tokens + output_tokens == tokens_at_fork:
            return reply
    return None
