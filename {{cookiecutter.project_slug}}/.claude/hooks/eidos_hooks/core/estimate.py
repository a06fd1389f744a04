"""The figures without Claude Code's help: tokens from the transcript, the window from our table."""

from __future__ import annotations

from eidos_hooks.claude import events, models, raised_window, transcript, window_table
from eidos_hooks.claude.transcript import Reply
from eidos_hooks.claude.window import CAP, Window
from eidos_hooks.claude.window_settings import WindowSettings
from eidos_hooks.core.meter_memory import MeterSession, MeterSinceCompaction

TYPE_CHECKING = False
if TYPE_CHECKING:
    from eidos_hooks.core.state import State


class Estimate:
    """Only `remember` changes the state."""

    def __init__(self, root: str, state: State) -> None:
        self.state = state
        self.session = MeterSession.of(state)
        self.since_compaction = MeterSinceCompaction.of(state)
        self.settings = WindowSettings.read(root)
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
            from eidos_hooks.claude import forked_reply

            reply = forked_reply.find(event.transcript, self.session.tokens_at_fork)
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
        conversation = window_table.Conversation(
            reply.model,
            reply.version or self._likely_version(),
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
            self.session.tokens_at_stop = self._reply.tokens

    def _likely_version(self) -> tuple[int, ...]:
        """Only recent versions give the model's size in an event."""
        return models.MEASURED if self.session.size else models.UNKNOWN_VERSION

    def _find_own_limit(self, reply: Reply) -> int:
        """Searched for once after each compaction. A smaller reply lowers it again."""
        if not reply.path:  # A reply from the past.
            return CAP
        known = self.since_compaction.own_limit or raised_window.limit(reply.path)
        if reply.tokens > raised_window.NOTICE_AT:
            known = transcript.raised_window(reply.path) or known
        self._own_limit = min(known, raised_window.limit_for(reply.tokens))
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
