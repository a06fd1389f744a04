"""The figures without Claude Code's help: tokens from the transcript, the window from our table."""

from __future__ import annotations

import os

from eidos_hooks.claude import events, transcript, value_at
from eidos_hooks.claude.transcript import Reply
from eidos_hooks.core.state import State
from eidos_hooks.meter import models, window_table
from eidos_hooks.meter.measurement import CAP, Window
from eidos_hooks.meter.memory import MeterSession, MeterSinceCompaction
from eidos_hooks.meter.window_table import WindowSettings
from eidos_hooks.storage.store import Store

MARGIN = 32_000
CHARACTERS_PER_TOKEN = 3
MOST_FIXED_TOKENS = (CAP - MARGIN) // 2  # Up to here nothing is raised.
NOTICE_AT = 367_000  # Where it would have compacted, Claude Code names the limit in the transcript.

MOST_SESSIONS = 20


class Estimate:
    """Only `remember` changes the state."""

    def __init__(self, store: Store, state: State) -> None:
        self.state = state
        self.session = MeterSession.of(state)
        self.since_compaction = MeterSinceCompaction.of(state)
        self.settings = WindowSettings.read(store)
        self._reply: Reply | None = None
        self._own_limit = 0

    def find_reply(
        self, event: events.Event, *, wait: bool = False, has_new_reply: bool = False
    ) -> Reply:
        """The newest reply that counts, or an empty one. With `wait`, the event's own."""
        reply = transcript.newest(event.transcript)
        if wait and event.figures.percent is None:
            reply = self._await_reply(event, reply, has_new_reply)
        is_before_own_reply = isinstance(event, events.Prompt) and self.session.tokens_at_fork
        if is_before_own_reply and not transcript.size(event.transcript):
            reply = _parents_reply(event.transcript, self.session.tokens_at_fork)
        if reply is None or reply.id == self.session.stale_reply:
            reply = Reply({})
        reply.model = event.figures.model or reply.model
        self._reply = reply
        return reply

    def host_percent(self, event: events.Event, reply: Reply) -> float | None:
        """The percentage in the event, or at a prompt the one that its Stop had for this reply."""
        follows_that_stop = isinstance(event, events.Prompt) and (
            reply.id == self.session.reply_at_stop
        )
        if event.figures.percent is None and follows_that_stop:
            return self.session.host_percent
        return event.figures.percent

    def window(self, reply: Reply, size: int = 0) -> Window:
        """The window at a reply. Without `size`, the model's size is the one last seen."""
        last_model = self.session.model
        if not size and (not last_model or models.are_same(last_model, reply.model)):
            size = self.session.size
        # Only recent versions give the model's size in an event.
        likely_version = models.MEASURED if self.session.size else models.UNKNOWN_VERSION
        conversation = window_table.Facts(
            reply.model,
            reply.version or likely_version,
            size=size,
            tokens=reply.tokens,
            started_with=last_model,
            raised_cap=lambda: self._find_own_limit(reply),
        )
        return window_table.look_up(conversation, self.settings)

    def remember(self, event: events.Event) -> None:
        if self._own_limit:
            self.since_compaction.own_limit = self._own_limit
        if self._reply and isinstance(event, events.Stop):
            self.session.reply_at_stop = self._reply.id
            self.session.host_percent = event.figures.percent

    def _find_own_limit(self, reply: Reply) -> int:
        """Searched for once after each compaction. A smaller reply lowers it again."""
        if not reply.path:  # A reply from the past.
            return CAP
        known = self.since_compaction.own_limit or raised_limit(reply.path)
        if reply.tokens > NOTICE_AT:
            known = transcript.raised_window(reply.path) or known
        self._own_limit = min(known, raised_limit_for(reply.tokens))
        return self._own_limit

    def _await_reply(
        self, event: events.Event, newest: Reply | None, has_new_reply: bool
    ) -> Reply | None:
        """The transcript lags, so the reply that an event is about may not be in it yet."""
        known = [self.session.stale_reply]
        if has_new_reply:  # It may have the same text as the one before.
            known.append(self.session.reply_at_stop)

        def is_awaited(reply: Reply) -> bool:
            return _is_reply_of(event, reply, known)

        if newest and is_awaited(newest):
            return newest
        return self.state.without_lock(lambda: transcript.await_reply(event.transcript, is_awaited))


def _is_reply_of(event: events.Event, reply: Reply, known: list[str]) -> bool:
    """Whether an event is about this reply. `known` are the ids of replies that it is not about."""
    if isinstance(event, events.ToolResults) and event.calls and reply.call_ids:
        return any(call.id in reply.call_ids for call in event.calls)
    if reply.answered or reply.id in known:
        return False
    if isinstance(event, events.Stop) and event.reply.strip():
        return reply.ends_turn and bool(reply.text) and event.reply.strip().endswith(reply.text)
    return True


def raised_limit(path: str) -> int:
    """Claude Code raises its 400k limit for a conversation that a compaction would free little of.

    It takes the tokens that are there whatever is said, such as those of many tools' descriptions:
    the smallest request since the last compaction, less the messages of the first. The limit is
    twice that, plus 32k.
    """
    try:
        return raised_limit_for(_fixed_tokens(path))
    except transcript.LimitError:
        return CAP


def raised_limit_for(fixed_tokens: int) -> int:
    return max(2 * fixed_tokens + MARGIN, CAP)


def _fixed_tokens(path: str) -> int:
    """Reads backwards, and stops at the first request that is too small to raise anything."""
    smallest = 0
    opening = 0  # The characters of the messages before the earliest reply found so far.
    for line in transcript.backwards(path, strict=True):
        row = transcript.parse(line)
        if transcript.is_boundary(row):
            break
        if row.get("type") == "user" and not row.get("isCompactSummary"):
            opening += len(transcript.text(row))
        if transcript.is_reply(row) and (tokens := transcript.Reply(row).tokens):
            if tokens <= MOST_FIXED_TOKENS:
                return tokens
            smallest = min(tokens, smallest or tokens)
            opening = 0
    return smallest - opening // CHARACTERS_PER_TOKEN


def _parents_reply(own_transcript: str, tokens_at_start: int) -> transcript.Reply | None:
    """The newest reply of a session that --fork-session has begun, and that has no transcript yet.

    Claude Code does not name the parent. It does give a count of tokens, which is that of the
    parent's newest reply with its output.
    """
    for path in transcript.in_folder(os.path.dirname(own_transcript))[:MOST_SESSIONS]:
        try:
            rows = map(transcript.parse, transcript.backwards(path))
            row = next(filter(transcript.is_reply, rows), {})
        except OSError:
            continue
        reply = Reply(row, path)
        output = value_at(row, int, "message", "usage", "output_tokens")
        if reply.tokens + output == tokens_at_start:
            return reply
    return None
