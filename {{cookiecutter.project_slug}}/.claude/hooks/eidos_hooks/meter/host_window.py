"""Makes a window of the figures that the bridge has passed on from Claude Code."""

import os

from eidos_hooks.claude.bridge import Figures
from eidos_hooks.meter.measurement import (
    EARLY_COMPACTION_VARIABLE,
    WINDOW_VARIABLE,
    Window,
    with_early_compaction,
)
from eidos_hooks.util import numbers

# These are Claude Code's words for what decides a window. The user's choices come with our words.
USERS_CHOICES = {
    "env": WINDOW_VARIABLE,
    "settings": "/autocompact, --autocompact or the settings",
}
SOURCES_OF_HOSTS_LIMIT = ("experiment", "clientdata")
MODELS_SIZE = "model-default"  # The bridge's reading.js looks for this too.


def from_figures(figures: Figures) -> Window:
    # The host's point of compaction leaves out the user's percentage.
    compacts_at = with_early_compaction(figures.compacts_at, _users_percent())
    return Window(figures.window, _describe_source(figures), compacts_at or None)


def is_users_choice(figures: Figures) -> bool:
    """Tell whether a setting, a flag or a variable of the user's decides the window."""
    return figures.source in USERS_CHOICES


def may_shrink(figures: Figures) -> bool:
    """Tell whether the window is the model's whole size, which a limit may yet replace.

    Claude Code applies its limit only once that model has replied.
    """
    return figures.source == MODELS_SIZE


def _users_percent() -> float:
    """Return the percentage at which the user has Claude Code compact, or 0 if there is none."""
    try:
        return numbers.parse(os.environ.get(EARLY_COMPACTION_VARIABLE, ""), numbers.PERCENT)
    except ValueError:
        return 0


def _describe_source(figures: Figures) -> str:
    if figures.source in USERS_CHOICES:
        return USERS_CHOICES[figures.source]
    if figures.source in SOURCES_OF_HOSTS_LIMIT:
        return f"Claude Code's limit for {figures.model}"
    return f"the size of {figures.model}"
