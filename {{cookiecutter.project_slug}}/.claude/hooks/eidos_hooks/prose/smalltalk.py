"""Recognises messages that say nothing by themselves. It knows English, and a little more."""

from __future__ import annotations

import re

LONGEST = 60
WORDS = {
    *("ok", "okay", "k", "yes", "y", "yep", "yeah", "yup", "sure", "right", "alright", "fine"),
    *("good", "great", "nice", "cool", "perfect", "lgtm", "looks", "sounds", "very", "got", "it"),
    *("thanks", "thank", "thx", "ty", "you", "cheers", "please", "do", "go", "on", "ahead"),
    *("continue", "proceed", "next", "carry", "keep", "going", "danke", "merci", "gracias"),
    *("ja", "oui", "si", "sí", "好", "好的", "继续", "谢谢", "はい"),
    *("hi", "hello", "hey", "yo", "there", "claude", "again", "morning", "afternoon", "evening"),
    *("how", "are", "s", "what", "up", "today", "ping", "test", "hallo", "hola", "bonjour", "你好"),
    *("no", "n", "nope", "both", "neither", "all", "option", "first", "second", "third", "last"),
    *("former", "latter", "1", "2", "3", "4", "5", "a", "b", "c", "d"),
}


def is_small_talk(text: str) -> bool:
    """Tell whether a message is short and has only words such as "ok", "thanks" and "hello"."""
    if len(text) > LONGEST:
        return False
    words = re.findall(r"\w+", text.lower())
    return WORDS.issuperset(words)
