"""Works out the window from measured rules, for when Claude Code does not give it.

First comes the model's size. The first rule in RULES that applies may then lower it.
docs/reading.md, in the template's repository, has the same table.
"""

from __future__ import annotations

from eidos_hooks.claude import models, window_settings
from eidos_hooks.claude.window import CAP, Window

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from eidos_hooks.claude.window_settings import WindowSettings

LAST_WITHOUT_CAP = (2, 1, 328)
RAISED = "Claude Code, which raised it for this conversation"


class Conversation:
    """What is known of a conversation at one reply. What is not known is 0 or empty."""

    def __init__(
        self,
        model: str,
        version: tuple[int, ...],
        *,
        size: int = 0,
        tokens: int = 0,
        started_with: str = "",
        raised_cap: Callable[[], int] = lambda: 0,
    ) -> None:
        self.model = model
        self.version = version
        self.size = size  # The model's, as an event gave it.
        self.tokens = tokens  # In use.
        self.started_with = started_with  # The model's name at the start, where "[1m]" shows.
        self.raised_cap = raised_cap  # Reads the transcript, so it is called only if it matters.


class Limit:
    """What the model's size or one rule makes of the window."""

    def __init__(self, tokens: int, source: str, *, assumed: bool = False) -> None:
        self.tokens = tokens
        self.source = source
        self.assumed = assumed


NO_LIMIT = Limit(10**15, "")


def look_up(conversation: Conversation, settings: WindowSettings) -> Window:
    size = _size(conversation, settings)
    limit = _first_limit(conversation, settings)
    is_disproved = limit.assumed and conversation.tokens > limit.tokens
    if limit.tokens > size.tokens or is_disproved:
        chosen = size
        assumed = size.assumed or limit.assumed
    else:
        chosen = limit
        fits_any_model = limit.tokens <= models.SMALL
        assumed = limit.assumed or (size.assumed and not fits_any_model)
    point = settings.point_of_compaction(chosen.tokens)
    return Window(chosen.tokens, chosen.source, point, assumed=assumed)


def _size(conversation: Conversation, settings: WindowSettings) -> Limit:
    model = conversation.model
    source = f"the size of {model or 'the model'}"
    if conversation.size:
        return Limit(conversation.size, source)
    is_other_makers = not models.family(model) and conversation.version >= (2, 1, 240)
    if settings.stated_size and (settings.never_compacts or is_other_makers):
        return Limit(settings.stated_size, window_settings.SIZE_VARIABLE)
    if settings.forbids_large:
        return Limit(models.SMALL, window_settings.NO_LARGE_VARIABLE)
    if models.LARGE_SUFFIX in model.lower():
        return Limit(models.LARGE, source)
    row = models.size(model, conversation.version)
    assumed = row.assumed or models.is_unlisted(model)
    is_outgrown = conversation.tokens > row.tokens
    if assumed and (is_outgrown or _asked_for_large(conversation, settings)):
        return Limit(models.LARGE, source, assumed=True)
    return Limit(row.tokens, source, assumed=assumed)


def _asked_for_large(conversation: Conversation, settings: WindowSettings) -> bool:
    """Whether the user named this model with the "[1m]" that old versions go on to hide."""
    asked = conversation.started_with or settings.model
    name = asked.removesuffix(models.LARGE_SUFFIX)
    return name != asked and name in conversation.model


def _first_limit(conversation: Conversation, settings: WindowSettings) -> Limit:
    for rule in RULES:
        if limit := rule(conversation, settings):
            return limit
    return NO_LIMIT


def _variable(conversation: Conversation, settings: WindowSettings) -> Limit | None:
    tokens = settings.window_in_variable(conversation.version)
    return Limit(tokens, window_settings.WINDOW_VARIABLE) if tokens else None


def _no_compaction(conversation: Conversation, settings: WindowSettings) -> Limit | None:
    applies = not settings.compacts_by_itself and conversation.version >= (2, 1, 240)
    return NO_LIMIT if applies else None


def _setting(conversation: Conversation, settings: WindowSettings) -> Limit | None:
    tokens = settings.window_in_files(conversation.model)
    return Limit(tokens, f"the setting {window_settings.WINDOW_SETTING}") if tokens else None


def _early_compaction(conversation: Conversation, settings: WindowSettings) -> Limit | None:
    return NO_LIMIT if settings.early_percent else None


def _own_limit(conversation: Conversation, settings: WindowSettings) -> Limit | None:
    is_listed = models.family(conversation.model) in models.LARGE_FAMILIES
    if not is_listed or conversation.version <= LAST_WITHOUT_CAP:
        return None
    if conversation.tokens and (raised := conversation.raised_cap()) > CAP:
        return Limit(raised, RAISED)
    return Limit(CAP, f"Claude Code's limit for {conversation.model}")


def _unlisted_model(conversation: Conversation, settings: WindowSettings) -> Limit | None:
    """A version that we measured does not know the model either. A later one probably does."""
    if not models.is_unlisted(conversation.model):
        return None
    tokens = CAP if conversation.version > models.MEASURED else NO_LIMIT.tokens
    return Limit(tokens, f"Claude Code's limit for {conversation.model}", assumed=True)


RULES = (_variable, _no_compaction, _setting, _early_compaction, _own_limit, _unlisted_model)
