"""Numbers as people write them: 200k, 200,000, 70% and 5m."""

from __future__ import annotations

TOKENS = {"k": 1000, "m": 1_000_000}
PERCENT = {"%": 1}
SECONDS = {"s": 1, "m": 60, "h": 3600}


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
