"""The window that /context divides by, how full it is, and the words for that."""

from __future__ import annotations

CAP = 400_000  # Claude Code's own limit for the models of 1M tokens that it knows.
ROOM_FOR_SUMMARY = 13_000  # Tokens.
PERCENT = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"


CLOSE_TO_COMPACTION = 15_000
ONE_REPLY = 1500  # Tokens, which Claude Code counts in before they are in a request.


class Window:
    """Never changed after it is made."""

    def __init__(
        self, tokens: int, source: str, compacts_at: int | None = None, *, assumed: bool = False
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


class Measurement:
    """`host_percent` is Claude Code's own, which beats our division."""

    def __init__(self, tokens: int, window: Window, host_percent: float | None = None) -> None:
        self.tokens = tokens
        self.window = window
        self.percent = window.percent(tokens)
        if host_percent is not None:
            self.percent = whole_percent(host_percent)
        self.is_guess = window.assumed and host_percent is None  # The percentage may be far off.
        self.label = f"[context used: {self.percent}%]"
        self.tokens_left = max((window.compacts_at or window.tokens) - tokens, 0)
        point_is_known = bool(window.compacts_at) and not window.assumed and host_percent is None
        # Claude Code is likely to compact before the next request.
        self.is_due_for_compaction = point_is_known and self.tokens_left < ONE_REPLY

    def describe_tokens_left(self) -> str:
        """A sentence without its full stop. Of an assumed window, it gives no number left."""
        if self.window.assumed:
            return (
                f"That assumes a window of {self.window.tokens:,} tokens. The real one may differ,"
                " so suggest checking /context before any compaction"
            )
        if self.window.compacts_at is None:
            return f"{self.tokens_left:,} tokens left in the window"
        return f"{self.tokens_left:,} tokens left before compaction"

    def describe_use(self) -> str:
        """A sentence without its full stop."""
        if self.window.assumed:
            used = f"{self.tokens:,} of an assumed {self.window.tokens:,} tokens"
            return f"The context may be {self.percent}% full ({used})"
        used = f"{self.tokens:,} of {self.window.tokens:,} tokens"
        return f"The context is {self.percent}% full ({used})"

    def reached(self, threshold: int | None) -> bool:
        """Every threshold counts as reached shortly before Claude Code compacts by itself."""
        if threshold is None:
            return False
        compacts = self.window.compacts_at is not None
        return self.percent >= threshold or (compacts and self.tokens_left <= CLOSE_TO_COMPACTION)
