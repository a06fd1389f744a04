"""Clears a conversation's items of secrets. A secret that is found in one item goes from all."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable

from eidos_hooks import redact
from eidos_hooks.items import KINDS, Item

LONGEST_QUESTION = 300  # Characters.
ASKS_FOR_SECRET = r"""(?xi)
    (?: pass(?:word|phrase) | secret | token | credentials? ) (?![a-z])
  | (?<![a-z]) (?<!primary[ ]) (?<!foreign[ ]) (?<!sort[ ]) (?<!cache[ ]) (?<!partition[ ]) key \b
"""


def cleared(
    items: list[Item], unshown: Iterable[Item] = (), known: Iterable[str] = ()
) -> list[Item]:
    """Return the items without their secrets, and without the secrets that are `known` already.

    The `unshown` items are only searched: a secret in what was rewound can still stand in a commit.
    """
    secrets = set(known)
    _cleared_one_by_one(unshown, secrets)
    items = _cleared_one_by_one(items, secrets)
    return _without_echoes(items, secrets) if secrets else items


def _cleared_one_by_one(items: Iterable[Item], secrets: set[str]) -> list[Item]:
    """Clear each item of the secrets that show in it, and add those to `secrets`.

    In output that is saved, any random string counts as a secret. In output that is not saved it
    stays, since it is mostly an id or a checksum, and the model has seen it anyway.
    """
    # Paths, commands and their output often repeat.
    clear_text = functools.cache(lambda text: redact.redact(text, secrets))
    clear_saved_output = functools.cache(lambda output: redact.output(output, secrets))
    # Source code spells out passwords that are made up for tests, so these are not collected.
    # transcript/exposure.py has collected those in other files.
    clear_file = functools.cache(redact.redact)
    cleared_items = []
    last_reply = ""
    for item in items:
        text = item.text
        if KINDS[item.kind].whose in ("user", "notes"):
            text = _cleared_as_answer(text, item.about or last_reply, secrets)
            last_reply = ""
        elif item.kind == "reply":
            last_reply = text
        clear_unsaved = clear_file if item.kind in ("read", "edit") else clear_text
        cleared_item = item._replace(
            text=clear_text(text),
            output=clear_saved_output(item.output),
            unsaved_output=clear_unsaved(item.unsaved_output),
        )
        cleared_items.append(cleared_item)
    return cleared_items


def _without_echoes(items: list[Item], secrets: set[str]) -> list[Item]:
    """Clear the items of secrets that were found elsewhere, and stand here with no name."""
    texts = {
        text for item in items for text in (item.text, item.about, item.output, item.unsaved_output)
    }
    cleared_text = dict(zip(texts, redact.without_echoes(list(texts), secrets)))
    return [
        item._replace(
            text=cleared_text[item.text],
            about=cleared_text[item.about],
            output=cleared_text[item.output],
            unsaved_output=cleared_text[item.unsaved_output],
        )
        for item in items
    ]


def _cleared_as_answer(words: str, text_before: str, secrets: set[str]) -> str:
    """Clear an answer of one word, if the question before it has asked for a secret."""
    is_one_word = len(words.split(None, 1)) == 1
    if is_one_word and re.search(ASKS_FOR_SECRET, _question(text_before)):
        introduction = "the password is "
        return redact.redact(introduction + words, secrets).removeprefix(introduction)
    return words


def _question(text: str) -> str:
    """Return the last sentence that asks something, or else the last sentence."""
    sentences = re.split(r"(?<=[.?!])\s+", text[-LONGEST_QUESTION:].strip())
    questions = [sentence for sentence in sentences if "?" in sentence]
    return (questions or sentences)[-1]
