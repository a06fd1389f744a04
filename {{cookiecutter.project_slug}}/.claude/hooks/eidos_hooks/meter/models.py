"""The models that we know, and their size in tokens where no event gives it.

Measured on 2.1.118, 2.1.240, 2.1.300, 2.1.328 and 2.1.358.
"""

from __future__ import annotations

SMALL = 200_000
LARGE = 1_000_000
LARGE_SUFFIX = "[1m]"
MEASURED = (2, 1, 358)  # The newest version that was measured.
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
# What the short names stand for on the version that was measured.
ALIASES = {"opus": "opus-5-6", "sonnet": "sonnet-5-6", "haiku": "haiku-5-5", "fable": "fable-5-2"}


def size(model: str, version: tuple[int, ...]) -> int:
    name = family(model)
    if version >= (2, 1, 328):
        is_large = name not in SMALL_FAMILIES
    elif version >= (2, 1, 300):
        is_large = name in LARGE_FAMILIES
    elif version >= (2, 1, 240):
        is_large = name == "opus-5"  # The default there, with its "[1m]".
    else:
        is_large = name == "opus-4-7"
    return LARGE if is_large else SMALL


def size_is_assumed(model: str, version: tuple[int, ...]) -> bool:
    """Before 2.1.300 a "[1m]" is hidden, so every size is a guess."""
    known_since = (2, 1, 300) if family(model) else (2, 1, 328)
    return version < known_since or is_unlisted(model)


def family(model: str) -> str:
    """us.anthropic.claude-opus-4-7-v1:0 is opus-4-7. Empty for other makers' models."""
    _, _, name = model.lower().partition("claude-")
    first, *rest = "".join(sign if sign.isalnum() else "-" for sign in name).split("-")
    parts = [first]
    for part in rest:
        is_version_number = len(part) == 1 and part in "123456789"
        if not is_version_number:
            break
        parts.append(part)
    return "-".join(parts)


def is_unlisted(model: str) -> bool:
    """Whether it is a Claude model that the table lacks."""
    return family(model) not in ("", *SMALL_FAMILIES, *LARGE_FAMILIES)


def are_same(one: str, other: str) -> bool:
    """Whether two names are of one model, whatever the provider's prefix, date or "[1m]"."""
    return _plain(one) == _plain(other)


def _plain(model: str) -> str:
    name = model.lower().removesuffix(LARGE_SUFFIX)
    return ALIASES.get(name) or family(name) or name
