"""Reads and writes numbers and times as people do: 200k, 200,000, 70%, 5m and 2 days ago."""

from __future__ import annotations

import time

# Each of these three gives the units that a kind of number may end in, with their factors.
TOKENS = {"k": 1000, "m": 1_000_000}
PERCENT = {"%": 1}
SECONDS = {"s": 1, "m": 60, "h": 3600}

UNITS_OF_AGE = {"day": 86400, "hour": 3600, "minute": 60}


def parse(text: str, units: dict[str, int]) -> float:
    """Return the number in a text, which may end in one of the units, or raise a ValueError."""
    digits = text.strip().lower()
    factor = 1
    if digits[-1:] in units:
        factor = units[digits[-1]]
        digits = digits[:-1].strip()
    first_group, *later_groups = digits.replace(" ", ",").split(",")
    if any(len(group) != 3 for group in later_groups):
        raise ValueError(f"{text} is ambiguous")  # "1,5m" is not 15 million.
    number = float(first_group + "".join(later_groups))
    if not 0 <= number < 1e15:
        raise ValueError(f"{text} is out of range")
    return round(number * factor, 6)


def age(seconds: float) -> str:
    """Say how long ago something was, as in "3 hours ago"."""
    for unit, length in UNITS_OF_AGE.items():
        if seconds >= length:
            count = int(seconds // length)
            return f"{counted(count, unit)} ago"
    return "just now"


def utc_time(seconds: float) -> str:
    """Write a Unix time as the logs and --json give it: 2026-01-31T12:00:00Z."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def counted(count: int, one: str, many: str = "") -> str:
    """Write a count with its noun, as in "1 message" and "2,000 messages".

    `many` is the plural, if adding an s does not make it.
    """
    plural = many or f"{one}s"
    noun = one if count == 1 else plural
    return f"{count:,} {noun}"
