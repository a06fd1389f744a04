"""Shortens a text that may hold secrets. Half of a secret would not be recognised as one."""

from __future__ import annotations

CUT = " […] "
LONGEST_LINE = 300  # Up to here, a line that a cut falls into is dropped whole.
KEY_BEGINS = "-----BEGIN"
KEY_ENDS = "-----END"
LONGEST_KEY = 10_000
MARGIN = 10_000  # Longer than any secret that we recognise.


def excerpt(text: str, room: int) -> str:
    """The text without its secrets, and without its middle if it is longer than `room`.

    The end is kept because what a person wants often follows what they have pasted.
    """
    from eidos_hooks.text.redact import redact

    text = redact(without_middle(text, 2 * (room + MARGIN)))
    if len(text) <= room:
        return text
    half = room // 2
    return f"{text[:half]} … {text[-half:]}"


def without_middle(text: str, room: int) -> str:
    """Cuts where no secret can lie across, so that the result can still be cleared of them.

    That is for long texts, of which clearing all would be slow.
    """
    if len(text) <= room:
        return text
    half = (room - len(CUT)) // 2
    start = text[:half].rsplit(None, 1)[:-1]  # Without the word that the cut falls into.
    return "".join(start) + CUT + end(text, half)


def end(text: str, room: int) -> str:
    """The last characters, from a point at which no secret has begun."""
    if len(text) <= room:
        return text
    rest_of_line, line_end, kept = text[-room:].partition("\n")
    if not line_end or len(rest_of_line) > LONGEST_LINE:
        # The first words may be the value of a name that was cut off: "Authorization: Bearer".
        kept = "".join(text[-room:].split(None, 3)[3:])
    dropped = text[-room - LONGEST_KEY : len(text) - len(kept)]
    if dropped.rfind(KEY_BEGINS) > dropped.rfind(KEY_ENDS):
        return kept.partition(KEY_ENDS)[2].partition("\n")[2]
    return kept
