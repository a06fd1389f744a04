"""Clears a conversation's items of secrets. One that is found in any item goes from all."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable

from eidos_hooks import redact
from eidos_hooks.items import KINDS, Item

QUESTION = 300  # Characters.
ASKS_FOR_SECRET = r"""(?xi)
    (?: pass(?:word|phrase) | secret | token | credentials? ) (?![a-z])
  | (?<![a-z]) (?<!primary[ ]) (?<!foreign[ ]) (?<!sort[ ]) (?<!cache[ ]) (?<!partition[ ]) key \b
"""


def cleared(
    items: list[Item], unshown: Iterable[Item] = (), known: Iterable[str] = ()
) -> list[Item]:
    """`unshown` are only searched. A secret in what was rewound can still stand in a commit."""
    secrets = set(known)
    _each_cleared(unshown, secrets)
    items = _each_cleared(items, secrets)
    if not secrets:
        return items
    fields = [text for item in items for text in (item.text, item.about, item.output)]
    fields = redact.without_echoes(fields, secrets)
    return [
        item._replace(text=text, about=about, output=output)
        for item, text, about, output in zip(items, fields[0::3], fields[1::3], fields[2::3])
    ]


def _each_cleared(items: Iterable[Item], secrets: set[str]) -> list[Item]:
    # Paths, commands and their output often repeat.
    clear_text = functools.cache(lambda text: redact.redact(text, secrets))
    clear_output = functools.cache(lambda output: redact.output(output, secrets))
    found = []
    last_reply = ""
    for item in items:
        text = item.text
        if KINDS[item.kind].whose in ("user", "notes"):
            text = _as_answer(text, item.about or last_reply, secrets)
            last_reply = ""
        elif item.kind == "reply":
            last_reply = text
        text, output = clear_text(text), clear_output(item.output)
        is_same = (text, output) == (item.text, item.output)
        found.append(item if is_same else item._replace(text=text, output=output))
    return found


def _as_answer(words: str, before: str, secrets: set[str]) -> str:
    """A bare answer shows that it is a secret only together with the question."""
    if len(words.split(None, 1)) == 1 and re.search(ASKS_FOR_SECRET, _question(before)):
        named = "the password is "
        return redact.redact(named + words, secrets).removeprefix(named)
    return words


def _question(text: str) -> str:
    """The last sentence that asks, or else the last."""
    sentences = re.split(r"(?<=[.?!])\s+", text[-QUESTION:].strip())
    return next((x for x in reversed(sentences) if "?" in x), sentences[-1])
