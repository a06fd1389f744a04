"""Describes the window that /context divides by and how full it is, in numbers and in words."""

from typing import NamedTuple, Optional

# Claude Code limits the window to this for the models of 1M tokens that it knows.
HOSTS_LIMIT = 400_000
ROOM_FOR_SUMMARY = 13_000  # Claude Code compacts this many tokens before the usable window is full.
# This holds the percentage at which the user has Claude Code compact.
EARLY_COMPACTION_VARIABLE = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"
WINDOW_VARIABLE = "CLAUDE_CODE_AUTO_COMPACT_WINDOW"  # The user can set the window with this.

CLOSE_TO_COMPACTION = 15_000  # With this few tokens left, every threshold counts as reached.
TOKENS_OF_ONE_REPLY = 1500  # Claude Code counts a reply in before any request holds it.


class Window(NamedTuple):
    """Holds the number of tokens that counts as 100%, and what is known about it.

    window_table.py also uses it for the two candidates for that number: a model's size and a limit.
    """

    tokens: int
    source: str  # This says what decides the window, in words for `doctor`.
    compacts_at: Optional[int] = None  # This is None if Claude Code never compacts by itself.
    assumed: bool = False  # The window is a guess.

    def as_assumed(self) -> "Window":
        return self._replace(assumed=True)

    def percent(self, used: int) -> int:
        """Return the percentage that /context shows for so many tokens."""
        # The operations come in Claude Code's order, so that the floats round alike.
        return whole_percent(used / self.tokens * 100)


def whole_percent(exact: float) -> int:
    """Round a percentage as /context does: half up, and to at most 100."""
    # The bridge's reading.js rounds in the same way.
    return min(int(exact + 0.5), 100)


def with_early_compaction(compacts_at: int, percent: float) -> int:
    """Lower a point of compaction to the user's percentage of the usable window, if that is set."""
    if not 0 < percent <= 100:
        return compacts_at
    usable_window = compacts_at + ROOM_FOR_SUMMARY
    return min(compacts_at, int(usable_window * percent / 100))


class Measurement:
    """How full the context is at one moment.

    `host_percent` is a percentage that Claude Code itself has given. It beats our division.
    """

    def __init__(self, tokens: int, window: Window, host_percent: Optional[float] = None) -> None:
        self.tokens = tokens
        self.window = window
        self._host_percent = host_percent

    @property
    def percent(self) -> int:
        if self._host_percent is not None:
            return whole_percent(self._host_percent)
        return self.window.percent(self.tokens)

    @property
    def label(self) -> str:
        """Return the reading, which is the text that tells the model the percentage."""
        # The bridge's reading.js has the same text.
        return f"[context used: {self.percent}%]"

    @property
    def tokens_left(self) -> int:
        """Return the tokens left before a compaction, or in the window if none will come."""
        end = self.window.compacts_at or self.window.tokens
        return max(end - self.tokens, 0)

    @property
    def is_guess(self) -> bool:
        """Tell whether the percentage rests on an assumed window, and so may be far off."""
        return self.window.assumed and self._host_percent is None

    @property
    def is_due_for_compaction(self) -> bool:
        """Tell whether Claude Code is likely to compact before the next request."""
        # With the host's percentage, the tokens are only worked back from it.
        is_exact = not self.window.assumed and self._host_percent is None
        will_compact = bool(self.window.compacts_at)
        return is_exact and will_compact and self.tokens_left < TOKENS_OF_ONE_REPLY

    def reached(self, threshold: Optional[int]) -> bool:
        """Tell whether the use has reached a percentage. A threshold of None is never reached.

        Any other counts as reached shortly before Claude Code compacts by itself, as it might
        otherwise never be.
        """
        if threshold is None:
            return False
        will_compact = self.window.compacts_at is not None
        compacts_soon = will_compact and self.tokens_left <= CLOSE_TO_COMPACTION
        return self.percent >= threshold or compacts_soon

    def describe_tokens_left(self) -> str:
        """Say how many tokens are left, or that the window is assumed. There is no full stop."""
        if self.window.assumed:
            return (
                f"That assumes a window of {self.window.tokens:,} tokens. The real one may differ,"
                " so suggest checking /context before any compaction"
            )
        if self.window.compacts_at is None:
            return f"{self.tokens_left:,} tokens left in the window"
        return f"{self.tokens_left:,} tokens left before compaction"

    def describe_use(self) -> str:
        """Say how full the context is. There is no full stop."""
        if self.window.assumed:
            used = f"{self.tokens:,} of an assumed {self.window.tokens:,} tokens"
            return f"The context may be {self.percent}% full ({used})"
        used = f"{self.tokens:,} of {self.window.tokens:,} tokens"
        return f"The context is {self.percent}% full ({used})"
