"""Shortens a text that may hold secrets."""

from __future__ import annotations

from eidos_hooks.text.redact import redact

MARGIN = 10_000  # Longer than any secret that we recognise.


def excerpt(text: str, room: int) -> str:
    """The text without its secrets, and without its middle if it is longer than `room`.

    It is cleared before it is cut, since half a secret would not be recognised. The end is kept
    because what a person wants often follows what they have pasted.
    """
    if len(text) > 2 * (room + MARGIN):
        text = redact(text[: room + MARGIN]) + redact(text[-room - MARGIN :])
    else:
        text = redact(text)
    if len(text) <= room:
        return text
    half = room // 2
    return f"{text[:half]} … {text[-half:]}"
