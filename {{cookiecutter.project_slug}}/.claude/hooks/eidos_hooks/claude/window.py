"""The window that /context divides by, which is often not the model's size."""

from __future__ import annotations

CAP = 400_000  # Claude Code's own limit for the models of 1M tokens that it knows.
ROOM_FOR_SUMMARY = 13_000  # Tokens.
PERCENT = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"


class Window:
    """Never changed after it is made."""

    def __init__(
        self, tokens: int, source: str, compacts_at: int | None, *, assumed: bool = False
    ) -> None:
        self.tokens = tokens
        self.source = source  # What decides it, in words for `doctor`.
        self.compacts_at = compacts_at  # None if Claude Code never compacts by itself.
        self.assumed = assumed  # It is a guess.

    def as_assumed(self) -> Window:
        return Window(self.tokens, self.source, self.compacts_at, assumed=True)

    def percent(self, used: int) -> int:
        return whole_percent(used / self.tokens * 100)  # In JavaScript's order of operations.


def whole_percent(exact: float) -> int:
    """Rounded half up, as /context does, and at most 100."""
    return min(int(exact + 0.5), 100)
