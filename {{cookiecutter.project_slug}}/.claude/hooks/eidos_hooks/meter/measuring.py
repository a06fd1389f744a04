"""Measures how full the context is at an event, and remembers the windows that a session has had.

Claude Code's own figures come first. Without them, estimate.py divides the tokens of the
transcript's newest reply by the window that our table gives.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from eidos_hooks.claude import events
from eidos_hooks.config import Config
from eidos_hooks.core.state import Field, Fields, State
from eidos_hooks.meter import bridge
from eidos_hooks.meter.measurement import Measurement, Window
from eidos_hooks.meter.memory import MeterSession
from eidos_hooks.storage.store import Store

if TYPE_CHECKING:
    from eidos_hooks.claude.transcript import Reply
    from eidos_hooks.meter.estimate import Estimate


MOST_KEPT = 50
ADDED_BY_COMPACTION = 12_000  # Tokens.


class SeenWindow(Fields):
    """A window holds from the start of the turn in which it was first seen, until the next."""

    since = Field(0.0)
    model = Field("")
    from_host = Field(False)  # Claude Code gave it, and not our table.
    is_users_choice = Field(False)  # Claude Code said that a setting or a flag decides it.
    tokens = Field(0)
    source = Field("")
    compacts_at = Field(0)
    assumed = Field(False)

    @classmethod
    def of(cls, window: Window, model: str) -> SeenWindow:
        seen = cls({})
        seen.model = model
        seen.tokens = window.tokens
        seen.source = window.source
        seen.compacts_at = window.compacts_at or 0
        seen.assumed = window.assumed
        return seen

    @property
    def window(self) -> Window:
        return Window(self.tokens, self.source, self.compacts_at or None, assumed=self.assumed)


class SeenWindows:
    def __init__(self, session: MeterSession) -> None:
        self._session = session

    def newest_first(self) -> list[SeenWindow]:
        stored = [SeenWindow(item) for item in self._session.windows if isinstance(item, dict)]
        return [seen for seen in reversed(stored) if seen.tokens > 0]

    def last(self) -> SeenWindow | None:
        return next(iter(self.newest_first()), None)

    def last_from_host(self, model: str) -> SeenWindow | None:
        """The last that Claude Code gave, if that was for this model."""
        given = next((seen for seen in self.newest_first() if seen.from_host), None)
        return given if given and given.model == model else None

    def at(self, moment: float) -> SeenWindow | None:
        return next((seen for seen in self.newest_first() if seen.since <= moment), None)

    def add(self, seen: SeenWindow) -> None:
        """Only a change is stored."""
        last = self.last()
        if last:
            seen.since = last.since
            if seen.stored == last.stored:
                return
        seen.since = self._session.turn_began_at
        self._session.windows = [*self._session.windows, seen.stored][-MOST_KEPT:]


class Meter:
    """Measures at one event. Only `remember` changes the state."""

    def __init__(self, store: Store, config: Config, state: State) -> None:
        self.store = store
        self.config = config
        self.state = state
        self.session = MeterSession.of(state)
        self.seen_windows = SeenWindows(self.session)
        self.has_host_figures = False  # Whether the bridge has answered for the event.
        self._seen: SeenWindow | None = None
        self._estimate: Estimate | None = None

    @property
    def estimate(self) -> Estimate:
        """Imported on first use, so that an event with Claude Code's figures pays nothing."""
        if self._estimate is None:
            from eidos_hooks.meter.estimate import Estimate

            self._estimate = Estimate(self.store, self.state)
        return self._estimate

    def measure(
        self, event: events.Event, *, wait: bool = False, has_new_reply: bool = False
    ) -> Measurement | None:
        """None if it cannot be known. With `wait`, waits for a transcript that is needed."""
        host = bridge.figures_for(event)
        self.has_host_figures = host is not None
        if host and not host.has_reply:
            return None
        if host and host.is_late:
            wait = True
        elif host and host.tokens:
            return Measurement(host.tokens, self.as_configured(self._host_window(event, host)))
        reply = self.estimate.find_reply(event, wait=wait, has_new_reply=has_new_reply)
        host_percent = self.estimate.host_percent(event, reply)
        if host_percent is None and not reply.tokens:  # Some gateways report zero.
            return None
        found = self._host_window(event, host) if host else self._table_window(event, reply)
        window = self.as_configured(found)
        if host_percent is None:
            return Measurement(reply.tokens, window)
        return Measurement(round(window.tokens * host_percent / 100), window, host_percent)

    def after_compaction(self, event: events.Event) -> Measurement:
        """Claude Code's estimate, or else what the session began with and room for the summary."""
        from eidos_hooks.claude import transcript

        host = bridge.figures_for(event)
        if host and host.estimate:
            return Measurement(host.estimate, self.as_configured(host.window))
        first = transcript.first_reply(event.transcript)
        window = self.likely_window(event)
        # A first request that is larger than that holds a long prompt, which is now gone.
        fixed = min(first.tokens, window.tokens // 4)
        return Measurement(fixed + ADDED_BY_COMPACTION, window)

    def likely_window(self, event: events.Event) -> Window:
        """For an event that no reply may have come before, as after a compaction or /clear."""
        from eidos_hooks.claude import transcript

        if host := bridge.figures_for(event):
            return self.as_configured(host.window)
        cleared = [self.state.read(self.store, session) for session in self.session.cleared]
        for state in (self.state, *cleared):
            if seen := SeenWindows(MeterSession.of(state)).last():
                return self.as_configured(seen.window)
        reply = transcript.first_reply(event.transcript)
        reply.model = reply.model or self.session.model
        return self.window(reply)

    def window(self, reply: Reply) -> Window:
        """The window of a reply by the table."""
        return self.as_configured(self.estimate.window(reply))

    def window_at(self, reply: Reply, timestamp: str) -> Window:
        """The window of a past reply: the one seen in its turn, or else the table's."""
        from eidos_hooks.claude import transcript

        moment = transcript.seconds(timestamp)
        seen = self.seen_windows.at(moment) if moment else None
        if seen and not seen.assumed:
            return self.as_configured(seen.window)
        return self.window(reply)

    def as_configured(self, window: Window) -> Window:
        """`context_window` beats every other source."""
        tokens = self.config.context_window
        if tokens == "auto":
            return window
        return Window(tokens, "context_window", self.estimate.settings.point_of_compaction(tokens))

    def remember(self, event: events.Event) -> None:
        """Keeps what later events need of the last measurement."""
        is_about_a_reply = isinstance(event, (events.Stop, events.ToolResults))
        if self._seen and is_about_a_reply:
            self.seen_windows.add(self._seen)
        if self._estimate:
            self._estimate.remember(event)

    def _host_window(self, event: events.Event, host: bridge.HostFigures) -> Window:
        self._seen = SeenWindow.of(host.window, host.model)
        self._seen.from_host = True
        self._seen.is_users_choice = host.is_users_choice
        if host.may_shrink and isinstance(event, events.Prompt):
            coming = self._coming_window(event, host)
            if coming.tokens < host.window.tokens:
                return coming
        return host.window

    def _coming_window(self, event: events.Prompt, host: bridge.HostFigures) -> Window:
        """The window that the next reply will bring.

        After a resume or a change of model, Claude Code gives the model's whole size until that
        model has replied. By that size, a conversation that is 90% full would read 36%.
        """
        before = self.seen_windows.last_from_host(host.model)
        if before and not before.is_users_choice:
            return before.window
        reply = self.estimate.find_reply(event)
        reply.model = host.model
        return self.estimate.window(reply, host.window.tokens).as_assumed()

    def _table_window(self, event: events.Event, reply: Reply) -> Window:
        window = self.estimate.window(reply, event.figures.size)
        before = self.seen_windows.last_from_host(reply.model)
        if before and before.window.percent(reply.tokens) != window.percent(reply.tokens):
            window = window.as_assumed()  # The table is known to have missed something here.
        self._seen = SeenWindow.of(window, reply.model)
        return window
