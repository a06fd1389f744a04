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
    return len(text) <= LONGEST and _words(text) <= ACKNOWLEDGING


def is_small_talk(text: str) -> bool:
    return len(text) <= LONGEST and _words(text) <= ACKNOWLEDGING | GREETING | CHOOSING


def is_choice(text: str) -> bool:
    """Such as "no" or "the second", which answers an offer even if that was no question."""
    words = _words(text)
    is_only_a_choice = bool(words & CHOOSING) and words <= CHOOSING | ACKNOWLEDGING | JOINING
    starts_with_answer = re.match(r"(?i)(?:yes|yeah|yep|no|nope)\s*[,.!]", text)
    return is_only_a_choice or bool(starts_with_answer) or words == {"do", "it"}


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
