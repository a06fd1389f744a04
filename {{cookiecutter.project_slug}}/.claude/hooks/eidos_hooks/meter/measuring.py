"""Measures how full the context is, from Claude Code's own figures or else from the transcript.

The window comes from the first of these that has one: the setting `context_window`, the bridge's
figures, and our table. The tokens come from the bridge's figures, or else from the transcript.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from eidos_hooks.claude import bridge, events
from eidos_hooks.config import Config
from eidos_hooks.core.state import State
from eidos_hooks.meter import host_window
from eidos_hooks.meter.measurement import Measurement, Window
from eidos_hooks.meter.memory import MeterSession
from eidos_hooks.meter.seen_windows import SeenWindow, SeenWindows
from eidos_hooks.storage.store import Store

if TYPE_CHECKING:  # These load the transcript reader, which an event with figures does not need.
    from eidos_hooks.claude.transcript import Reply
    from eidos_hooks.meter.transcript_meter import TranscriptMeter

TOKENS_ADDED_BY_COMPACTION = 12_000


class Meter:
    """Measures one session at one event. Only `remember` changes the state."""

    def __init__(self, store: Store, config: Config, state: State) -> None:
        self.store = store
        self.config = config
        self.state = state
        self.session = MeterSession.of(state)
        self.seen_windows = SeenWindows(self.session)
        self.has_bridge_figures = False  # `measure` found figures from the bridge.
        self._window_to_remember: SeenWindow | None = None
        self._transcript_meter: TranscriptMeter | None = None

    @property
    def transcript_meter(self) -> TranscriptMeter:
        """Return the means of measuring without the bridge, which is loaded on first use."""
        if self._transcript_meter is None:
            from eidos_hooks.meter.transcript_meter import TranscriptMeter

            self._transcript_meter = TranscriptMeter(self.store, self.state)
        return self._transcript_meter

    def measure(
        self, event: events.Event, *, wait: bool = False, has_new_reply: bool = False
    ) -> Measurement | None:
        """Return how full the context is at an event, or None if that cannot be known.

        The transcript is read if the bridge has given no figures, or those of an earlier reply, or
        a count of 0 tokens. Only then do these two matter:

        wait           Give the event's reply a moment to reach the transcript.
        has_new_reply  The model has replied since the last Stop.
        """
        figures = bridge.figures_for(event)
        self.has_bridge_figures = figures is not None
        if figures:
            if not figures.has_reply:
                return None
            if not figures.is_of_reply(event):
                wait = True  # The figures are of the tool call before, so only their window holds.
            elif figures.tokens:
                window = self._window_from_host(event, figures)
                return Measurement(figures.tokens, self.as_configured(window))
        # With a count of 0 tokens too, the figures give only the window.
        reply = self.transcript_meter.find_reply(event, wait=wait, has_new_reply=has_new_reply)
        return self._measure_reply(event, reply, figures)

    def remember(self, event: events.Event) -> None:
        """Store what later events need of the last measurement."""
        is_about_a_reply = isinstance(event, (events.Stop, events.ToolResults))
        if self._window_to_remember and is_about_a_reply:
            self.seen_windows.add(self._window_to_remember)
        if self._transcript_meter:
            self._transcript_meter.remember(event)

    def after_compaction(self, event: events.Event) -> Measurement:
        """Estimate the use just after a compaction, when there is no reply to measure.

        That is Claude Code's own estimate, or else the session's first request plus a summary.
        """
        figures = bridge.figures_for(event)
        window = self.likely_window(event)
        if figures and figures.estimated_tokens:
            return Measurement(figures.estimated_tokens, window)
        from eidos_hooks.claude import transcript

        first_request = transcript.first_reply(event.transcript).tokens
        # A first request of over a quarter of the window held a long prompt, which is now gone.
        fixed_tokens = min(first_request, window.tokens // 4)
        return Measurement(fixed_tokens + TOKENS_ADDED_BY_COMPACTION, window)

    def likely_window(self, event: events.Event) -> Window:
        """Return the window at an event that may follow no reply, as after a compaction or /clear.

        Without figures, that is the last window of this session or of one that it has cleared.
        """
        if figures := bridge.figures_for(event):
            return self.as_configured(host_window.from_figures(figures))
        cleared = [State.read(self.store, session_id) for session_id in self.session.cleared]
        for state in (self.state, *cleared):
            if seen := SeenWindows(MeterSession.of(state)).last():
                return self.as_configured(seen.window)
        from eidos_hooks.claude import transcript

        reply = transcript.first_reply(event.transcript)
        reply.model = reply.model or self.session.model
        return self.window_by_table(reply)

    def window_by_table(self, reply: Reply) -> Window:
        """Return the window of a reply by our table, unless `context_window` is set."""
        return self.as_configured(self.transcript_meter.window(reply))

    def window_at(self, reply: Reply, timestamp: str) -> Window:
        """Return the window of a past reply: the one seen in its turn, or else the table's."""
        from eidos_hooks.claude import transcript

        moment = transcript.seconds(timestamp)
        seen = self.seen_windows.at(moment) if moment else None
        if seen and not seen.assumed:
            return self.as_configured(seen.window)
        return self.window_by_table(reply)

    def as_configured(self, window: Window) -> Window:
        """Return the window that `context_window` sets, or the given one if that is "auto"."""
        tokens = self.config.context_window
        if tokens == "auto":
            return window
        compacts_at = self.transcript_meter.settings.point_of_compaction(tokens)
        return Window(tokens, "context_window", compacts_at)

    def _measure_reply(
        self, event: events.Event, reply: Reply, figures: bridge.Figures | None
    ) -> Measurement | None:
        """Measure by a reply from the transcript. Any figures give only the window."""
        host_percent = self.transcript_meter.percent_in_event(event, reply)
        if host_percent is None and not reply.tokens:  # Some gateways report no tokens.
            return None
        if figures:
            window = self._window_from_host(event, figures)
        else:
            window = self._window_from_table(event, reply)
        window = self.as_configured(window)
        if host_percent is None:
            return Measurement(reply.tokens, window)
        tokens = round(window.tokens * host_percent / 100)
        return Measurement(tokens, window, host_percent)

    def _window_from_host(self, event: events.Event, figures: bridge.Figures) -> Window:
        """Return the window by the bridge's figures, and note it for `remember`."""
        window = host_window.from_figures(figures)
        seen = SeenWindow.of(window, figures.model)
        seen.from_host = True
        seen.is_users_choice = host_window.is_users_choice(figures)
        self._window_to_remember = seen
        if isinstance(event, events.Prompt) and host_window.may_shrink(figures):
            coming = self._window_after_next_reply(event, figures)
            if coming.tokens < window.tokens:
                return coming
        return window

    def _window_after_next_reply(self, event: events.Prompt, figures: bridge.Figures) -> Window:
        """Predict the window that Claude Code will give once the model has replied.

        After a resume or a change of model, it gives the model's whole size until then. By that
        size, a conversation that is 90% full would read 36%.
        """
        earlier = self.seen_windows.last_from_host(figures.model)
        if earlier and not earlier.is_users_choice:  # A choice still in force would show now.
            return earlier.window
        reply = self.transcript_meter.find_reply(event)
        reply.model = figures.model
        return self.transcript_meter.window(reply, model_size=figures.window).as_assumed()

    def _window_from_table(self, event: events.Event, reply: Reply) -> Window:
        """Return the window by our table, and note it for `remember`.

        It is only assumed if Claude Code has earlier given one that leads to another percentage.
        """
        window = self.transcript_meter.window(reply, model_size=event.window_info.model_size)
        earlier = self.seen_windows.last_from_host(reply.model)
        if earlier and earlier.window.percent(reply.tokens) != window.percent(reply.tokens):
            window = window.as_assumed()
        self._window_to_remember = SeenWindow.of(window, reply.model)
        return window
