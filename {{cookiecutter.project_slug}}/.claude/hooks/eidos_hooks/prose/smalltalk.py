"""Recognises messages that say nothing by themselves. It knows English, and a little more."""

from __future__ import annotations

import re

LONGEST = 60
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


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
