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
from eidos_hooks.redact.values import MARK, Span

MOST_PASSES = 4
# An echo is a secret that was found beside its name, and also stands elsewhere without it.
SHORTEST_ECHO = 7
MOST_ECHOES = 100
LETTERS_AND_DIGITS = r"[A-Za-z0-9]+"
PASSPHRASE_OR_BASE64 = r"[A-Za-z]{3,}(?:[ -][A-Za-z]{3,}){3,}|[A-Za-z+/]+==?"

CUT = " […] "
LONGEST_LINE = 300  # A line that a cut falls into is dropped whole, unless it is longer than this.
KEY_BEGINS = "-----BEGIN"
KEY_ENDS = "-----END"
LONGEST_KEY = 10_000
MARGIN = 10_000  # No secret that we recognise is longer than this.


def redact(text: str, found: set[str] | None = None) -> str:
    """Return the text with [redacted] in place of each secret, and add the secrets to `found`."""
    # Clearing one secret can change what stands around the next, so the result is checked again.
    for _ in range(MOST_PASSES):
        spans = _find_secrets(text)
        if found is not None:
            found.update(text[start:end] for start, end in spans)
        cleared = _replace_with_marks(text, spans)
        if cleared == text:
            break
        text = cleared
    return text


def output(text: str, found: set[str] | None = None) -> str:
    """Redact what a tool or a subagent gave back, in which any random string may be a secret.

    Such a string is not added to `found`. It may be an id, which stays where somebody names it.
    """
    text = redact(text, found)
    return _replace_with_marks(text, list(nameless.find(text)))


def without_echoes(texts: list[str], secrets: set[str]) -> list[str]:
    """Clear the texts of secrets that were found elsewhere, and stand here without their names."""
    distinctive = [secret for secret in secrets if _is_distinctive(secret)]
    if len(distinctive) > MOST_ECHOES:  # Output can have thousands, few of which stand elsewhere.
        distinctive = _likely_in(texts, distinctive)
    longest_first = sorted(distinctive, key=len, reverse=True)[:MOST_ECHOES]
    any_secret = "|".join(map(re.escape, longest_first))
    pattern = rf"(?<![A-Za-z0-9])(?:{any_secret})(?![A-Za-z0-9])"
    cleared = []
    for text in texts:
        has_echo = any(secret in text for secret in longest_first)
        cleared.append(re.sub(pattern, MARK, text) if has_echo else text)
    return cleared


def _is_distinctive(secret: str) -> bool:
    """Tell whether a secret can be removed everywhere, as the password `postgres` cannot."""
    if len(secret) < SHORTEST_ECHO:
        return False
    has_rare_form = re.fullmatch(PASSPHRASE_OR_BASE64, secret) and not values.is_sentence(secret)
    return bool(has_rare_form) or values.looks_chosen(secret) or values.looks_generated(secret)


def _likely_in(texts: list[str], secrets: list[str]) -> list[str]:
    """List the secrets whose runs of letters and digits all stand somewhere in the texts."""
    runs = {run for text in texts for run in re.findall(LETTERS_AND_DIGITS, text)}
    return [secret for secret in secrets if runs.issuperset(re.findall(LETTERS_AND_DIGITS, secret))]


def _find_secrets(text: str) -> list[Span]:
    # A position must mean the same in both texts, and this one letter is longer in lower case.
    lowered = text.replace("İ", "I").lower()
    return [*shapes.find(text, lowered), *named.find(text, lowered)]


def _replace_with_marks(text: str, spans: list[Span]) -> str:
    """Put [redacted] in place of each span. Spans that overlap share one mark."""
    parts = []
    position = 0
    for start, end in sorted(spans):
        overlaps_previous = start < position
        if not overlaps_previous:
            parts += [text[position:start], MARK]
        position = max(position, end)
    parts.append(text[position:])
    return "".join(parts)


def excerpt(text: str, room: int) -> str:
    """Return the text without its secrets, and without its middle if it is longer than `room`.

    The end is kept because what a person wants often follows what they have pasted.
    """
    shortened = without_middle(text, 2 * (room + MARGIN))
    cleared = redact(shortened)
    if len(cleared) <= room:
        return cleared
    half = room // 2
    return f"{cleared[:half]} … {cleared[-half:]}"


def without_middle(text: str, room: int) -> str:
    """Shorten a text to `room` by cutting out its middle. The result is not yet cleared.

    No cut falls inside a secret, so `redact` still recognises those that are left. That spares a
    long text from being cleared whole, which would be slow.
    """
    if len(text) <= room:
        return text
    half = (room - len(CUT)) // 2
    return _safe_start(text, half) + CUT + _safe_end(text, half)


def _safe_start(text: str, room: int) -> str:
    """Return the first characters of a text, without the word that the cut falls into."""
    parts = text[:room].rsplit(maxsplit=1)
    return parts[0] if len(parts) == 2 else ""


def _safe_end(text: str, room: int) -> str:
    """Return the last characters of a text, from a point at which no secret has begun."""
    end = text[-room:]
    rest_of_line, has_line_end, kept = end.partition("\n")
    if not has_line_end or len(rest_of_line) > LONGEST_LINE:
        # Three words go, as they may follow a name that was cut off: "Authorization: Bearer …".
        parts = end.split(maxsplit=3)
        kept = parts[3] if len(parts) == 4 else ""
    dropped = text[-room - LONGEST_KEY : len(text) - len(kept)]
    starts_inside_key = dropped.rfind(KEY_BEGINS) > dropped.rfind(KEY_ENDS)
    if starts_inside_key:
        after_key = kept.partition(KEY_ENDS)[2]
        return after_key.partition("\n")[2]
    return kept
