"""Finds the random strings in a tool's output, which may be secrets with no name beside them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from eidos_hooks.redact import names, values

# The letter of an escape such as \n, or the end of a colour's code, is no part of what follows.
WORD = r"(?:\\[nrt]|\x1b\[[\d;]*m)|(?P<word>[\w+/-]{12,}={0,2})"
WITH_SIGNS = r"(?<![^\s=\"'])(?=\w*[!#$%&*@^])[\w!#$%&*@^+?~-]{12,64}(?![^\s\"',])"
# A line of a .env file, where even what looks like a commit or a UUID is likely a key.
HEX_IN_ENVIRONMENT = r"""(?m)^((?:export )?[A-Z][A-Z\d_]+=["']?)([\da-f-]{36,40})["']?\r?$"""
FOLDER = r"(?<![^/_-])[A-Z]?[a-z]{3,}(?![^/_-])"
EXTENSION = r"\.[a-z][a-z0-9]{0,5}\b"
SUMMED_FILE = r"(?<=[0-9a-f]{32}) [ *][\w./-]*[./]\w"  # As sha256sum prints it.
LOOK_BACK = 40


def find(text: str) -> Iterator[tuple[int, int]]:
    words = re.finditer(WORD, text, re.ASCII)
    random = [found for found in words if found["word"] and values.is_surely_random(found["word"])]
    ids = {found[0] for found in random if _is_labelled(found)}
    for found in random:
        if found[0] not in ids and not _is_in_path(found):
            yield found.span()
    for found in re.finditer(WITH_SIGNS, text, re.ASCII):
        if values.is_jumble(found[0]) and not values.is_stand_in(found[0]):
            yield found.span()
    for found in re.finditer(HEX_IN_ENVIRONMENT, text):
        if values.is_hash_or_uuid(found[2]) and not names.ends_in_label(found[1]):
            yield found.span(2)


def _is_in_path(found: re.Match[str]) -> bool:
    """Base64 has slashes too, but no words between them."""
    text, start, end = found.string, found.start(), found.end()
    if "/" in found[0] and "+" not in found[0]:
        is_rooted = text.endswith((".", "~", "@"), 0, start) or found[0].startswith("/tmp/")
        if is_rooted or any(map(values.is_wordy, re.findall(FOLDER, found[0]))):
            return True
    is_on_windows = bool(re.search(r"\w\\$", text[max(start - 2, 0) : start]))
    return is_on_windows or bool(re.compile(EXTENSION).match(text, end))


def _is_labelled(found: re.Match[str]) -> bool:
    """As in `commit …`, `sha256:…` and `"id": "…"`."""
    before = found.string[max(found.start() - LOOK_BACK, 0) : found.start()]
    is_sum = re.compile(SUMMED_FILE).match(found.string, found.end())
    return bool(is_sum) or names.ends_in_label(before)
