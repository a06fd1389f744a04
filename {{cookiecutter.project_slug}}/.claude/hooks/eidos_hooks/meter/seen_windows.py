"""Keeps the windows that a session has had, for events without figures and for past replies."""

from __future__ import annotations

from eidos_hooks.core.state import Field, Fields
from eidos_hooks.meter.measurement import Window
from eidos_hooks.meter.memory import MeterSession

MOST_KEPT = 50


class SeenWindow(Fields):
    """A window as it is stored. It holds from its `since` until that of the next one."""

    since = Field(0.0)  # The turn in which the window was first seen began at this time.
    model = Field("")
    from_host = Field(False)  # Claude Code gave the window, and not our table.
    is_users_choice = Field(False)  # Claude Code said that a setting or a flag decides it.
    # These are the fields of the `Window`.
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
        return Window(self.tokens, self.source, self.compacts_at or None, self.assumed)


class SeenWindows:
    """The list of one session's windows."""

    def __init__(self, session: MeterSession) -> None:
        self._session = session

    def newest_first(self) -> list[SeenWindow]:
        """List the windows, without any that are damaged."""
        entries = reversed(self._session.windows)
        windows = [SeenWindow(entry) for entry in entries if isinstance(entry, dict)]
        return [seen for seen in windows if seen.tokens > 0]

    def last(self) -> SeenWindow | None:
        windows = self.newest_first()
        return windows[0] if windows else None

    def last_from_host(self, model: str) -> SeenWindow | None:
        """Return the last window that Claude Code gave, unless that was for another model."""
        for seen in self.newest_first():
            if seen.from_host:
                return seen if seen.model == model else None
        return None

    def at(self, moment: float) -> SeenWindow | None:
        """Return the window that held at a time, if one is known."""
        for seen in self.newest_first():
            if seen.since <= moment:
                return seen
        return None

    def add(self, seen: SeenWindow) -> None:
        """Store a window as holding from the start of this turn, unless it is the last again."""
        last = self.last()
        if last:
            seen.since = last.since  # The comparison is to ignore the time.
            if seen.stored == last.stored:
                return
        seen.since = self._session.turn_began_at
        windows = [*self._session.windows, seen.stored]
        self._session.windows = windows[-MOST_KEPT:]
