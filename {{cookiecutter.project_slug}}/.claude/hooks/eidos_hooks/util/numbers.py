"""Numbers as people write them: 200k, 200,000, 70% and 5m."""

from __future__ import annotations

import time

TOKENS = {"k": 1000, "m": 1_000_000}
PERCENT = {"%": 1}
SECONDS = {"s": 1, "m": 60, "h": 3600}
AGES = {"day": 86400, "hour": 3600, "minute": 60}


def parse(text: str, units: dict[str, int]) -> float:
    """The number in a text that may end in one of the units. Anything else is a ValueError."""
    digits = text.strip().lower()
    scale = 1
    if digits[-1:] in units:
        scale = units[digits[-1]]
        digits = digits[:-1].strip()
    head, *thousands = digits.replace(" ", ",").split(",")
    if any(len(group) != 3 for group in thousands):
        raise ValueError(f"{text} is ambiguous")  # "1,5m" is not 15 million.
    number = float(head + "".join(thousands))
    if not 0 <= number < 1e15:
        raise ValueError(f"{text} is out of range")
    return round(number * scale, 6)


def age(seconds: float) -> str:
    for unit, length in AGES.items():
        if seconds >= length:
            return f"{counted(int(seconds // length), unit)} ago"
    return "just now"


def utc_time(seconds: float) -> str:
    """As logs and --json give a moment: 2026-01-31T12:00:00Z."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def counted(count: int, one: str, many: str = "") -> str:
    """Such as "1 message" and "2,000 messages"."""
    return f"1 {one}" if count == 1 else f"{count:,} {many or one + 's'}"
