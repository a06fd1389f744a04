"""Recognises a message that picks from what the model has offered, as "B" and "do 2 and 4" do."""

from __future__ import annotations

import re

from eidos_hooks import prose
from eidos_hooks.prose import smalltalk

LONGEST = 120  # Of a longer message, only a short first clause can be a choice.
LONGEST_CLAUSE = 40
LONGEST_ANSWER = 40  # Up to here, anything that follows a question counts as its answer.
ENDING = 600  # Of a reply, in which a question counts. The choices often follow it.
ORDINALS = ("first", "second", "third", "fourth", "fifth")
NUMBERS = ("one", "two", "three", "four", "five")
# In ASCII, since Chinese, Japanese and Korean letters stand right beside a name.
NAME = rf"""(?xa)
    (?<![\w.'’])
    (?: (?P<label> [A-Z]?\d\d? | [A-H] | (?<!-) (?: [b-h] | a (?= \W*$ | , | [ ]and\b ) ) )
        (?: (?<=\d) [a-z]{{1,2}} )?
      | (?i: (?P<ordinal> {"|".join(ORDINALS)} | last )
           | (?: number | option ) [ ] (?P<number> {"|".join(NUMBERS)} ) )
    )
    (?! \w | [.'’]\w )
"""
POINTS_AT_ALL = r"""(?xi)
    \b (?: these | those | all (?![ ]the\b) | (?: as [ ] (?: you [ ] )? | your [ ] ) (?: recommend
         | suggest | propos ) \w* ) \b
"""
LABELLED = r"""(?xm)
    ^ [^\w\n]{0,8} (?: \w+ [ ] | [^\x00-\x7f]{1,3} )? ( [A-Z]?\d\d? | [A-Ha-h] )
    (?: [^\w\n]{0,2} [.):|、．：）] | \*\* | [ ][-–—][ ] )
"""
BULLET = r"(?m)^[^\w\n]{0,6}[-*•] "


def answers(text: str, reply: str) -> bool:
    """Whether a message makes no sense without the reply just before it, as "yes" does."""
    if smalltalk.is_choice(text[:LONGEST]):
        return True
    if len(text) <= LONGEST_ANSWER and prose.asks(reply[-ENDING:]):
        return True
    return len(text) <= LONGEST and bool(re.search(POINTS_AT_ALL, text)) and has_list(reply)


def offers(reply: str) -> bool:
    return has_list(reply) or prose.asks(reply[-ENDING:])


def has_list(reply: str) -> bool:
    return bool(re.search(LABELLED, reply) or re.search(BULLET, reply))


def names(text: str) -> set[str]:
    """What a message may mean as the items of a list: labels, numbers and "LAST"."""
    if len(text) > LONGEST:
        text = re.split(r"[.;:!]\s|[\n。]|, (?=[a-z]{3})", text[:LONGEST])[0]
        if len(text) > LONGEST_CLAUSE or text.lower() in ORDINALS:  # "First, …"
            return set()
    found = set()
    for name in re.finditer(NAME, text):
        word = (name["ordinal"] or name["number"] or "").lower()
        places = [str(words.index(word) + 1) for words in (ORDINALS, NUMBERS) if word in words]
        found.add("".join(places) or (name["label"] or word).upper())
    return found


def named_items(wanted: set[str], reply: str) -> list[range]:
    """Where they stand in a reply. In a list without numbers, a number is a place."""
    labels = {x.start(): x[1].upper() for x in re.finditer(LABELLED, reply)}
    starts = list(labels) or [bullet.start() for bullet in re.finditer(BULLET, reply)]
    has_numbers = any(map(str.isdigit, labels.values()))
    found = []
    for place, (start, end) in enumerate(zip(starts, [*starts[1:], len(reply)]), 1):
        own = {labels.get(start), None if has_numbers else str(place)}
        if wanted & own or ("LAST" in wanted and place == len(starts)):
            found.append(range(start, end))
    return found
