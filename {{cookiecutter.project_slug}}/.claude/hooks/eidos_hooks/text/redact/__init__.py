"""Clears a text of the secrets that can be recognised, and changes nothing else.

The user's own words pass through here on their way back to the model, so removing a word is as
wrong as missing a secret. Every search is bounded, which keeps the time linear in the text.

shapes.py   finds secrets that show what they are, such as a private key or a provider's token.
named.py    finds the values that are given to a name such as `password`.
names.py    says what such a name promises.
values.py   judges what a value looks like.
"""

from __future__ import annotations

from eidos_hooks.text.redact import named, shapes
from eidos_hooks.text.redact.values import MARK

MOST_PASSES = 4


def redact(text: str) -> str:
    """The text with [redacted] in place of each secret."""
    # Clearing one secret can change what stands around the next, so the result is checked again.
    for _ in range(MOST_PASSES):
        cleared = _clear_once(text)
        if cleared == text:
            break
        text = cleared
    return text


def _clear_once(text: str) -> str:
    # A position must mean the same in both texts, and this one letter is longer in lower case.
    lowered = text.replace("İ", "I").lower()
    secrets = [*shapes.find(text, lowered), *named.find(text, lowered)]
    parts = []
    position = 0
    for start, end in sorted(secrets):
        overlaps_previous = start < position
        if not overlaps_previous:
            parts += [text[position:start], MARK]
        position = max(position, end)
    parts.append(text[position:])
    return "".join(parts)
