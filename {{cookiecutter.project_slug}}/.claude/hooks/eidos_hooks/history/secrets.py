"""Clears a conversation's items of secrets. A secret that is found in one item goes from all."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Iterator

from eidos_hooks import redact
from eidos_hooks.items import KINDS, Item
from eidos_hooks.redact import names, values

LONGEST_QUESTION = 300  # Characters.
ASKS_FOR_SECRET = r"""(?xi)
    (?: pass(?:word|phrase) | secret | token | credentials? ) (?![a-z])
  | (?<![a-z]) (?<!primary[ ]) (?<!foreign[ ]) (?<!sort[ ]) (?<!cache[ ]) (?<!partition[ ]) key \b
"""
# A question with these words wants the secret itself, and not an opinion on it. A report such as
# "I have rotated the key" wants nothing, and a token's limit or format is no secret.
WANTS_VALUE = r"""(?xi)
    \b (?: what (?: ['’]s | [ ]is | [ ]are ) | which (?= [^.]* \? ) | paste | tell
         | (?: you | not | don['’]t ) [ ]have | need (?! [ ]to[ ] (?! know | have | get ) )
         | (?: ^ | please[ ] | you[ ] | you[ ]to[ ] | just[ ] | and[ ] | (?<= [,:*\n-] ) [ ]* )
           (?: provide | give | send | share | enter )
       ) \b (?: \W+ \w+ ){0,6}? \W*
    (?: pass(?:word|phrase) | secret | token | credentials? | key ) (?![a-z])
    (?! [ ] (?: limit | budget | count | format | type | length | name | manager | hash\w* ) s? \b )
"""
MOST_WORDS_IN_ANSWER = 30
FEW_WORDS = 4  # So short an answer may give a secret that the question has only mentioned.
WORD_IN_ANSWER = r"""(?<![^\s"'`])[^\s"'`]*[^\s"'`.,;:)]"""
# The word after one of these says where the secret is, or whose it is.
NAMES_PLACE = r"(?i)\b(?:in|from|on|at|under|for|see|ask|as|user|username)(?: the| my| our)?\W+$"


def redacted(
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
        elif item.kind in ("reply", "remark"):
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
    saved = list({text for item in items for text in (item.text, item.about, item.output)})
    unsaved = list({item.unsaved_output for item in items})
    # Only so many secrets are looked for at once, and those in output must not crowd out the rest.
    cleared_text = dict(zip(unsaved, redact.without_echoes(unsaved, secrets)))
    cleared_text.update(zip(saved, redact.without_echoes(saved, secrets)))
    return [
        item._replace(
            text=cleared_text[item.text],
            about=cleared_text[item.about],
            output=cleared_text[item.output],
            unsaved_output=cleared_text[item.unsaved_output],
        )
        for item in items
    ]


def _cleared_as_answer(answer: str, text_before: str, secrets: set[str]) -> str:
    """Clear a short answer of the secret that the text before it has asked for."""
    word_count = len(answer.split(None, MOST_WORDS_IN_ANSWER))
    if word_count > MOST_WORDS_IN_ANSWER:
        return answer
    question = _question(text_before)
    if not re.search(ASKS_FOR_SECRET, question):
        return answer
    if word_count == 1:
        introduction = "the password is "
        answer = redact.redact(introduction + answer, secrets).removeprefix(introduction)
    given: set[str] = set()
    wants_value = any(map(_is_request, _sentences(question)))
    for word in _words_that_may_be_values(answer):
        if wants_value or word_count <= FEW_WORDS:
            redact.redact(f"token: {word}", given)  # Under this name, only a random word counts.
        if wants_value:
            redact.redact(f"{word} is my password", given)
    secrets.update(given)
    for secret in sorted(given, key=len, reverse=True):
        answer = answer.replace(secret, values.MARK)
    return answer


def _words_that_may_be_values(answer: str) -> Iterator[str]:
    """Yield the words of an answer, except those that it calls a place or an id."""
    for word in re.finditer(WORD_IN_ANSWER, answer):
        before = answer[: word.start()]
        if not re.search(NAMES_PLACE, before) and not names.ends_in_label(before):
            yield word[0].lstrip("(")


def _question(text: str) -> str:
    """Return the sentences at the end of a text that ask for something, or else its last one."""
    sentences = _sentences(text[-LONGEST_QUESTION:])
    asking = [sentence for sentence in sentences if "?" in sentence or _is_request(sentence)]
    return " ".join(asking or sentences[-1:])


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.?!])\s+", text.strip())


def _is_request(sentence: str) -> bool:
    return bool(re.search(WANTS_VALUE, sentence))
