"""The windows that a session has had, for `usage`, `doctor` and the status line."""

from __future__ import annotations

from eidos_hooks.claude.window import Window
from eidos_hooks.core.state import Field, Fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from eidos_hooks.core.meter_memory import MeterSession

MOST_KEPT = 50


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
