"""Finds the random strings in a tool's output, which may be secrets with no name beside them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from eidos_hooks.redact import names, values
from eidos_hooks.redact.values import Span

# The letter of an escape such as \n, or the end of a colour's code, is no part of what follows.
WORD = r"(?:\\[nrt]|\x1b\[[\d;]*m)|(?P<word>[\w+/-]{12,}={0,2})"
WITH_SIGNS = r"(?<![^\s=\"'])(?=\w*[!#$%&*@^])[\w!#$%&*@^+?~-]{12,64}(?![^\s\"',])"
# On a line of a .env file, even what looks like a commit or a UUID is likely a key.
HEX_IN_ENVIRONMENT = r"""(?mx)
    ^ (?P<name> (?: export[ ] )? [A-Z][A-Z\d_]+ = ["']? ) (?P<value> [\da-f-]{36,40} ) ["']? \r? $
"""
FOLDER = r"(?<![^/_-])[A-Z]?[a-z]{3,}(?![^/_-])"
EXTENSION = r"\.[a-z][a-z0-9]{0,5}\b"
FILE_AFTER_CHECKSUM = r"(?<=[0-9a-f]{32}) [ *][\w./-]*[./]\w"  # sha256sum prints this form.


def find(text: str) -> Iterator[Span]:
    """Yield the span of each random string that is not plainly an id or part of a path."""
    yield from _random_words(text)
    for match in re.finditer(WITH_SIGNS, text, re.ASCII):
        if values.is_jumble(match[0]) and not values.is_stand_in(match[0]):
            yield match.span()
    for match in re.finditer(HEX_IN_ENVIRONMENT, text):
        if values.is_hash_or_uuid(match["value"]) and not names.ends_in_label(match["name"]):
            yield match.span("value")


def _random_words(text: str) -> Iterator[Span]:
    """Yield the random words. One that is labelled as an id anywhere in the text stays in all."""
    words = [match for match in re.finditer(WORD, text, re.ASCII) if match["word"]]
    random_words = [match for match in words if values.is_surely_random(match[0])]
    ids = {match[0] for match in random_words if _is_labelled(match)}
    for match in random_words:
        if match[0] not in ids and not _is_in_path(match):
            yield match.span()


def _is_in_path(match: re.Match[str]) -> bool:
    """Tell whether a word is part of a path. Base64 has slashes too, but no words between them."""
    text = match.string
    word = match[0]
    before = text[max(match.start() - 2, 0) : match.start()]
    if "/" in word and "+" not in word:
        is_rooted = before.endswith((".", "~", "@")) or word.startswith("/tmp/")
        if is_rooted or any(values.is_wordy(folder) for folder in re.findall(FOLDER, word)):
            return True
    follows_windows_folder = re.search(r"\w\\$", before)
    has_extension = re.compile(EXTENSION).match(text, match.end())
    return bool(follows_windows_folder or has_extension)


def _is_labelled(match: re.Match[str]) -> bool:
    """Tell whether a word is marked as an id, as in `commit …`, `sha256:…` and `"id": "…"`."""
    before = match.string[max(match.start() - names.LOOK_BACK, 0) : match.start()]
    is_checksum = re.compile(FILE_AFTER_CHECKSUM).match(match.string, match.end())
    return bool(is_checksum) or names.ends_in_label(before)
