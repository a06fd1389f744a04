"""Measures how full the context is at an event: the newest reply's tokens over the window."""

from __future__ import annotations

from eidos_hooks.claude import events, transcript
from eidos_hooks.claude.transcript import Reply
from eidos_hooks.claude.window import CAP, Window, family
from eidos_hooks.core.meter_memory import MeterSession, MeterSinceCompaction

TYPE_CHECKING = False
if TYPE_CHECKING:
    from eidos_hooks.config import Config
    from eidos_hooks.core.state import State

CLOSE_TO_COMPACTION = 15_000
RAISED = "Claude Code, which raised it for this conversation"


class Measurement:
    def __init__(self, tokens: int, window: Window, host_percent: float | None = None) -> None:
        self.tokens = tokens
        self.window = window
        self.host_percent = host_percent
        # Half up, as JavaScript rounds, and in its order of operations.
        exact = tokens / window.tokens * 100 if host_percent is None else host_percent
        self.percent = min(int(exact + 0.5), 100)
        self.label = f"[context used: {self.percent}%]"
        self.tokens_left = max((window.compacts_at or window.tokens) - tokens, 0)

    def describe_tokens_left(self) -> str:
        if self.window.compacts_at is None:
            return f"{self.tokens_left:,} tokens left in the window"
        return f"{self.tokens_left:,} tokens left before compaction"

    def reached(self, threshold: int | None) -> bool:
        """Every threshold counts as reached shortly before Claude Code compacts by itself."""
        if threshold is None:
            return False
        compacts = self.window.compacts_at is not None
        return self.percent >= threshold or (compacts and self.tokens_left <= CLOSE_TO_COMPACTION)


class Meter:
    """Measures at one event. Only `remember` changes the state."""

    def __init__(self, root: str, config: Config, state: State) -> None:
        self.root = root
        self.config = config
        self.state = state
        self.session = MeterSession.of(state)
        self.since_compaction = MeterSinceCompaction.of(state)
        self._reply = Reply({})
        self._measurement: Measurement | None = None

    def measure(
        self, event: events.Event, *, wait: bool = False, has_new_reply: bool = False
    ) -> Measurement | None:
        """None if it cannot be known. With `wait`, waits briefly for the event's own reply."""
        host_percent = event.figures.percent
        reply = transcript.newest(event.transcript)
        if wait and host_percent is None:
            reply = self._await_reply(event, reply, has_new_reply)
        if reply is None or reply.id == self.session.stale_reply:
            reply = Reply({})
        self._reply = reply
        same_reply_as_at_stop = reply.id == self.session.reply_at_stop
        if host_percent is None and isinstance(event, events.Prompt) and same_reply_as_at_stop:
            host_percent = self.session.host_percent
        if host_percent is None and not reply.tokens:  # Some gateways report zero.
            return None
        reply.model = event.figures.model or reply.model
        window = self.window(reply, event.figures.size)
        tokens = reply.tokens
        if host_percent is not None:
            tokens = round(window.tokens * host_percent / 100)
        self._measurement = Measurement(tokens, window, host_percent)
        return self._measurement

    def window(self, reply: Reply, size: int = 0) -> Window:
        """The window at a reply. Without `size`, the model's size is the one last seen."""
        model = self.session.model
        same_model = (family(model) or model) in ("", family(reply.model) or reply.model)
        if not size and same_model:
            size = self.session.size
        window = Window(self.root, self.config.context_window, reply, size, model)
        # Where compacting would free too little, Claude Code lifts its own limit instead.
        has_own_limit = window.tokens == CAP and self.config.context_window == "auto"
        if has_own_limit and reply.tokens > (window.compacts_at or CAP):
            raised = transcript.raised_window(reply.path) or self.since_compaction.raised_window
            if raised:
                window = Window(self.root, raised, reply, size, model)
                window.source = RAISED
        return window

    def remember(self, event: events.Event) -> None:
        """Keeps what later events need of the last measurement."""
        measurement = self._measurement
        if measurement and measurement.window.source == RAISED:
            self.since_compaction.raised_window = measurement.window.tokens
        if isinstance(event, events.Stop):
            self.session.reply_at_stop = self._reply.id
            self.session.host_percent = event.figures.percent
            if measurement:
                self.session.reading_at_stop = [self._reply.tokens, measurement.percent]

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
