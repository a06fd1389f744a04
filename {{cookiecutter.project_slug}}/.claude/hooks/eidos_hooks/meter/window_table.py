"""Works out the window by measured rules, for events at which Claude Code does not give it.

The window is the smaller of two numbers: the model's size, and a limit that the user or Claude Code
may have set. Each of the two is held in a `Window` as well, so that it carries its source and
whether it is assumed. The rules were measured through a custom base URL with an API key.
"""

from collections.abc import Callable
from typing import NamedTuple

from eidos_hooks.meter import models
from eidos_hooks.meter.measurement import HOSTS_LIMIT, WINDOW_VARIABLE, Window
from eidos_hooks.meter.window_settings import (
    ENDLESS_WINDOW,
    NO_LARGE_VARIABLE,
    SIZE_VARIABLE,
    WINDOW_SETTING,
    WindowSettings,
)

NO_LIMIT = Window(ENDLESS_WINDOW, "")

# Claude Code's rules changed at these versions.
SIZE_OF_OTHER_MAKERS_SINCE = (2, 1, 240)  # SIZE_VARIABLE holds for a model that is not Claude.
LIMIT_NEEDS_COMPACTION_SINCE = (2, 1, 240)  # With no automatic compaction there is no limit.
LAST_WITHOUT_HOSTS_LIMIT = (2, 1, 328)


class Facts(NamedTuple):
    """What is known of a conversation at one reply. What is not known is 0 or empty."""

    model: str
    version: tuple[int, ...]  # This is Claude Code's version.
    size: int = 0  # An event has given this as the model's size.
    tokens: int = 0  # This many are in use.
    # An event last gave the model this name. Unlike the transcript's, it can still end in "[1m]".
    last_known_name: str = ""
    # This reads the transcript, so it is called only where the result matters.
    find_raised_limit: Callable[[], int] = lambda: 0


def look_up(facts: Facts, settings: WindowSettings) -> Window:
    """Return the window of a conversation. It is marked as assumed if a guess could change it."""
    size = _model_size(facts, settings)
    limit = _limit(facts, settings)
    limit_is_disproved = limit.assumed and facts.tokens > limit.tokens
    if limit.tokens > size.tokens or limit_is_disproved:
        chosen = size
        assumed = size.assumed or limit.assumed
    else:
        chosen = limit
        size_could_be_lower = size.assumed and limit.tokens > models.SMALL
        assumed = limit.assumed or size_could_be_lower
    compacts_at = settings.point_of_compaction(chosen.tokens)
    return Window(chosen.tokens, chosen.source, compacts_at, assumed)


def _model_size(facts: Facts, settings: WindowSettings) -> Window:
    """Return the model's size by the first rule that applies."""
    source = f"the size of {facts.model or 'the model'}"
    if facts.size:
        return Window(facts.size, source)
    if settings.stated_model_size and _takes_stated_size(facts, settings):
        return Window(settings.stated_model_size, SIZE_VARIABLE)
    if settings.forbids_large_models:
        return Window(models.SMALL, NO_LARGE_VARIABLE)
    if models.LARGE_SUFFIX in facts.model.lower():
        return Window(models.LARGE, source)
    tokens = models.size(facts.model, facts.version)
    assumed = models.size_is_assumed(facts.model, facts.version)
    is_outgrown = facts.tokens > tokens
    if assumed and (is_outgrown or _user_asked_for_large(facts, settings)):
        tokens = models.LARGE
    return Window(tokens, source, assumed=assumed)


def _takes_stated_size(facts: Facts, settings: WindowSettings) -> bool:
    """Tell whether Claude Code heeds a size that the user has stated for the model."""
    if settings.forbids_any_compaction:
        return True
    is_other_makers = not models.family(facts.model)
    return is_other_makers and facts.version >= SIZE_OF_OTHER_MAKERS_SINCE


def _user_asked_for_large(facts: Facts, settings: WindowSettings) -> bool:
    """Tell whether the user named this model with the "[1m]" that old versions go on to hide."""
    asked_for = facts.last_known_name or settings.model
    if not asked_for.endswith(models.LARGE_SUFFIX):
        return False
    return asked_for.removesuffix(models.LARGE_SUFFIX) in facts.model


def _limit(facts: Facts, settings: WindowSettings) -> Window:
    """Return the limit on the window by the first rule that applies."""
    if tokens := settings.window_in_variable(facts.version):
        return Window(tokens, WINDOW_VARIABLE)
    if not settings.compacts_by_itself and facts.version >= LIMIT_NEEDS_COMPACTION_SINCE:
        return NO_LIMIT
    if tokens := settings.window_in_files(facts.model):
        return Window(tokens, f"the setting {WINDOW_SETTING}")
    # Claude Code sets no limit of its own once the user has chosen a percentage to compact at.
    if settings.compacts_at_percent:
        return NO_LIMIT
    return _claude_codes_own_limit(facts)


def _claude_codes_own_limit(facts: Facts) -> Window:
    """Return the limit that Claude Code sets for a large model when the user has set none."""
    source = f"Claude Code's limit for {facts.model}"
    if models.is_unlisted(facts.model):
        # A version that we measured does not know the model either. A later one probably does.
        tokens = HOSTS_LIMIT if facts.version > models.MEASURED else ENDLESS_WINDOW
        return Window(tokens, source, assumed=True)
    is_large = models.family(facts.model) in models.LARGE_FAMILIES
    if not is_large or facts.version <= LAST_WITHOUT_HOSTS_LIMIT:
        return NO_LIMIT
    raised_limit = facts.find_raised_limit() if facts.tokens else 0
    if raised_limit > HOSTS_LIMIT:
        return Window(raised_limit, "Claude Code, which raised it for this conversation")
    return Window(HOSTS_LIMIT, source)
