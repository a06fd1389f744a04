"""Clears a text of the secrets that can be recognised, and changes nothing else.

The user's own words pass through here on their way back to the model, so removing a word is as
wrong as missing a secret. Every search is bounded, which keeps the time linear in the text.

shapes.py   finds secrets that show what they are, such as a private key or a provider's token.
named.py    finds the values that are given to a name such as `password`.
nameless.py finds the random strings in a tool's output.
names.py    says what such a name promises.
values.py   judges what a value looks like.
"""

from __future__ import annotations

import re

from eidos_hooks.redact import named, nameless, shapes, values
from eidos_hooks.redact.values import MARK

MOST_PASSES = 4
SHORTEST_ECHO = 7
MOST_ECHOES = 100
RUN = r"[A-Za-z0-9]+"

CUT = " […] "
LONGEST_LINE = 300  # Up to here, a line that a cut falls into is dropped whole.
KEY_BEGINS = "-----BEGIN"
KEY_ENDS = "-----END"
LONGEST_KEY = 10_000
MARGIN = 10_000  # Longer than any secret that we recognise.


def redact(text: str, found: set[str] | None = None) -> str:
    """The text with [redacted] in place of each secret. The secrets are added to `found`."""
    # Clearing one secret can change what stands around the next, so the result is checked again.
    for _ in range(MOST_PASSES):
        cleared = _clear_once(text, set() if found is None else found)
        if cleared == text:
            break
        text = cleared
    return text


def output(text: str, found: set[str] | None = None) -> str:
    """The same for what a tool or a subagent gave back. There any random string may be a secret.

    Such a string is not added to `found`. It may be an id, which stays where somebody names it.
    """
    text = redact(text, found)
    return _without(list(nameless.find(text)), text, set())


def without_echoes(texts: list[str], secrets: set[str]) -> list[str]:
    """The texts without secrets that were found elsewhere, and stand here with no name beside them.

    One that is a plain word, such as a password `postgres`, would take that word out everywhere.
    """
    telling = [
        secret
        for secret in secrets
        if len(secret) >= SHORTEST_ECHO
        and (values.looks_chosen(secret) or values.looks_generated(secret))
    ]
    if len(telling) > MOST_ECHOES:  # Output can have thousands, few of which stand anywhere else.
        words = {word for text in texts for word in re.findall(RUN, text)}
        telling = [secret for secret in telling if words.issuperset(re.findall(RUN, secret))]
    longest_first = sorted(telling, key=len, reverse=True)[:MOST_ECHOES]
    pattern = rf"(?<![A-Za-z0-9])(?:{'|'.join(map(re.escape, longest_first))})(?![A-Za-z0-9])"
    return [
        re.sub(pattern, MARK, text) if any(secret in text for secret in longest_first) else text
        for text in texts
    ]


def _clear_once(text: str, found: set[str]) -> str:
    # A position must mean the same in both texts, and this one letter is longer in lower case.
    lowered = text.replace("İ", "I").lower()
    return _without([*shapes.find(text, lowered), *named.find(text, lowered)], text, found)


def _without(secrets: list[tuple[int, int]], text: str, found: set[str]) -> str:
    parts = []
    position = 0
    for start, end in sorted(secrets):
        found.add(text[start:end])
        overlaps_previous = start < position
        if not overlaps_previous:
            parts += [text[position:start], MARK]
        position = max(position, end)
    parts.append(text[position:])
    return "".join(parts)


def excerpt(text: str, room: int) -> str:
    """The text without its secrets, and without its middle if it is longer than `room`.

    The end is kept because what a person wants often follows what they have pasted.
    """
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
    return "".join(start) + CUT + _end(text, half)


def without_start(text: str, room: int) -> str:
    """The end of a text, cut as safely."""
    return text if len(text) <= room else _end(text, room)


def _end(text: str, room: int) -> str:
    """The last characters, from a point at which no secret has begun."""
    rest_of_line, line_end, kept = text[-room:].partition("\n")
    if not line_end or len(rest_of_line) > LONGEST_LINE:
        # The first words may be the value of a name that was cut off: "Authorization: Bearer".
        kept = "".join(text[-room:].split(None, 3)[3:])
    dropped = text[-room - LONGEST_KEY : len(text) - len(kept)]
    if dropped.rfind(KEY_BEGINS) > dropped.rfind(KEY_ENDS):
        return kept.partition(KEY_ENDS)[2].partition("\n")[2]
    return kept
