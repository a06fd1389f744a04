"""Lists the models that we know, and gives their size in tokens where no event does.

The sizes were measured on Claude Code 2.1.118, 2.1.240, 2.1.300, 2.1.328 and 2.1.358. A "family"
is a model's name without its provider and date, such as opus-4-7.
"""

import re

SMALL = 200_000
LARGE = 1_000_000
LARGE_SUFFIX = "[1m]"
MEASURED = (2, 1, 358)  # This is the newest version that was measured.
UNKNOWN_VERSION = (0,)
DEFAULT_MODEL = "claude-opus-5-6"
SMALL_FAMILIES = (
    *("3", "3-5", "3-7", "haiku-4-5"),
    *("sonnet-4", "sonnet-4-5", "sonnet-4-6"),
    *("opus-4", "opus-4-1", "opus-4-5", "opus-4-6"),
)
LARGE_FAMILIES = (
    *("haiku-5-5", "sonnet-5", "sonnet-5-5", "sonnet-5-6"),
    *("opus-4-7", "opus-4-8", "opus-5", "opus-5-5", "opus-5-6"),
    *("fable-5", "fable-5-1", "fable-5-2"),
    *("mythos-5", "mythos-5-1", "mythos-5-2"),
)
# The short names stand for these families on the newest version that was measured.
ALIASES = {"opus": "opus-5-6", "sonnet": "sonnet-5-6", "haiku": "haiku-5-5", "fable": "fable-5-2"}


def size(model: str, version: tuple[int, ...]) -> int:
    """Return the size that a version of Claude Code takes a model to have, without a "[1m]"."""
    name = family(model)
    if version >= (2, 1, 328):
        is_large = name not in SMALL_FAMILIES
    elif version >= (2, 1, 300):
        is_large = name in LARGE_FAMILIES
    elif version >= (2, 1, 240):
        is_large = name == "opus-5"  # That is the default model there, with a hidden "[1m]".
    else:
        is_large = name == "opus-4-7"
    return LARGE if is_large else SMALL


def size_is_assumed(model: str, version: tuple[int, ...]) -> bool:
    """Tell whether `size` only guesses. It always does before 2.1.300, which hides a "[1m]"."""
    is_claude = bool(family(model))
    known_since = (2, 1, 300) if is_claude else (2, 1, 328)
    return version < known_since or is_unlisted(model)


def family(model: str) -> str:
    """Return opus-4-7 for us.anthropic.claude-opus-4-7-v1:0, and "" for another maker's model."""
    name = model.lower().partition("claude-")[2]
    dashed = re.sub(r"[^a-z0-9]", "-", name)
    word_and_version = re.match(r"\w*(-[1-9]\b)*", dashed)
    return word_and_version[0] if word_and_version else ""


def is_unlisted(model: str) -> bool:
    """Tell whether a model is a Claude model that the lists above lack."""
    return family(model) not in ("", *SMALL_FAMILIES, *LARGE_FAMILIES)


def are_same(one: str, other: str) -> bool:
    """Tell whether two names are of one model, whatever their provider, date or "[1m]"."""
    return _comparable_name(one) == _comparable_name(other)


def _comparable_name(model: str) -> str:
    name = model.lower().removesuffix(LARGE_SUFFIX)
    return ALIASES.get(name) or family(name) or name
