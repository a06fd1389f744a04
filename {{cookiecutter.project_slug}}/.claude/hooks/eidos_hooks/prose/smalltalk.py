"""Recognises messages that say nothing by themselves. It knows English, and a little more."""

from __future__ import annotations

import re

from eidos_hooks import prose

LONGEST = 60
LONGEST_CHOICE = 120
LONGEST_ANSWER = 40  # Up to here, anything that follows a question counts as its answer.
ENDING = 600  # Of a reply, in which a question counts. The choices often follow it.
NAME_OF_ITEM = r"""(?x)
    (?<![\w.])
    (?: (\d{1,2})[a-z]? | ([A-H]) | (?i: first | second | third | last | all (?![ ]the) ) )
    (?! \w | \.\w )
"""
LISTED_ITEM = r"(?m)^\W{0,6}(?:(?:\w+ )?(\d{1,2}|[A-Ha-h])\W{0,2}[.):|]|[-*] )"
ACKNOWLEDGING = {
    *("ok", "okay", "k", "yes", "y", "yep", "yeah", "yup", "sure", "right", "alright", "fine"),
    *("good", "great", "nice", "cool", "perfect", "lgtm", "looks", "sounds", "very", "got", "it"),
    *("thanks", "thank", "thx", "ty", "you", "cheers", "please", "do", "go", "on", "ahead"),
    *("continue", "proceed", "next", "carry", "keep", "going", "danke", "merci", "gracias"),
    *("ja", "oui", "si", "sí", "好", "好的", "继续", "谢谢", "はい"),
}
GREETING = {
    *("hi", "hello", "hey", "yo", "there", "claude", "again", "morning", "afternoon", "evening"),
    *("how", "are", "s", "what", "up", "today", "ping", "test", "hallo", "hola", "bonjour", "你好"),
}
CHOOSING = {
    *("yes", "y", "yep", "yeah", "sure", "no", "n", "nope", "both", "neither", "all", "option"),
    *("first", "second", "third", "last", "former", "latter", "1", "2", "3", "4", "5"),
    *("a", "b", "c", "d"),
}
JOINING = {"the", "one", "and", "use", "take", "with", "of", "them"}


def is_acknowledgement(text: str) -> bool:
    """Such as "ok, go on". A refusal is none, since it says something."""
    if len(text) > LONGEST:
        return False
    words = _words(text)
    if not words:
        return text.strip() in ("👍", ".")
    return words <= ACKNOWLEDGING and words != {"keep", "it"}


def is_small_talk(text: str) -> bool:
    return len(text) <= LONGEST and _words(text) <= ACKNOWLEDGING | GREETING | CHOOSING


def is_choice(text: str) -> bool:
    """Whether it starts like "no" or "the second", which answer an offer or a question."""
    words = _words(re.split(r"[,.;:!]", text)[0])  # What follows may qualify the choice.
    is_only_a_choice = bool(words & CHOOSING) and words <= CHOOSING | ACKNOWLEDGING | JOINING
    return is_only_a_choice or words == {"do", "it"}


def refers_to(text: str, reply: str) -> bool:
    """Whether a message makes no sense without the reply before it, as "yes" and "do 2 and 4"."""
    if is_choice(text[:LONGEST_CHOICE]):
        return True
    if len(text) > LONGEST_CHOICE:
        return False
    return _names_item(text, reply) or (len(text) <= LONGEST_ANSWER and prose.asks(reply[-ENDING:]))


def offers_choice(reply: str) -> bool:
    return bool(re.search(LISTED_ITEM, reply)) or prose.asks(reply[-ENDING:])


def _names_item(text: str, reply: str) -> bool:
    """By its label, by its number in a list without labels, or by a word such as "second"."""
    names = re.findall(NAME_OF_ITEM, text)
    labels = [label.upper() for label in re.findall(LISTED_ITEM, reply)] if names else []
    known = {*labels, *map(str, range(1, len(labels) + 1)), ""}
    return bool(labels) and any((number or letter) in known for number, letter in names)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
