"""Rules a regular expression out without compiling it, which costs far more than the search."""

from __future__ import annotations


def may_match(expression: str, text: str) -> bool:
    """False only if the expression starts with a word that it needs, and that the text lacks."""
    word = _first_word(expression)
    has_flags = "(?" in expression.replace("(?:", "")  # Such as (?i), which changes what matches.
    return word in text or has_flags or _has_alternatives(expression)


def _first_word(expression: str) -> str:
    rest = expression.removeprefix("^").removeprefix(r"\b")
    length = 0
    while rest[length : length + 1].isalnum():
        length += 1
    last_letter_is_optional = rest[length : length + 1] in ("?", "*", "{")
    if last_letter_is_optional:
        length = max(length - 1, 0)
    return rest[:length]


def _has_alternatives(expression: str) -> bool:
    """Whether it may have a | outside all groups."""
    if "|" not in expression:
        return False
    if any(sign in expression for sign in ("[", r"\(", r"\)")):
        return True  # Its brackets cannot simply be counted.
    depth = 0
    for sign in expression:
        if sign == "(":
            depth += 1
        elif sign == ")":
            depth -= 1
        elif sign == "|" and depth == 0:
            return True
    return False
