"""What a text says, leaving aside its code and what it only quotes."""

from __future__ import annotations

import re

LIMIT = 200_000  # Of a longer text, only the end is searched.
MOMENTS = {  # In order of priority.
    "topic shift": "moving on to|let's turn to|shifting gears|changing topics",
    "branch point": "we could either|two approaches|option a|option b|alternatively",
    "constraint discovered": "won't work because|blocked by|deal-breaker|rules out",
    "synthesis": "in conclusion|my take|bottom line|putting this together",
}
MECHANISM = r"\b(?:hook|checkpoint|trigger|pattern|detector|cooldown)s?\b"
MECHANISM_ACTS = r"\b(?:fir(?:e|es|ed|ing)|(?:detect|block|test)(?:s|ed|ing)?)\b"
QUOTED = r"""(?xm)
      ^ [ \t]* > .*                     # A quoted line.
    | `` .{0,999}? `` | ` [^`\n]* `     # Code.
    | " [^"\n]* " | “ [^“”\n]* ”
    | (?<!\w) ' (?: [^'\n] | (?<=\w)'(?=\w) ){1,300} ' (?!\w)   # An apostrophe does not close it.
"""
QUESTION_MARK = r"\?[?!*_)]*(?=\s|$)|[\uff1f\u061f]"
SENTENCE_END = r"[.!](?=\s)|[\n。]"
REQUESTS = r"(?i)\b(?:let me know (?:which|how|what|whether)|please (?:confirm|choose|tell me))\b"
# What may stand on the line of a promise, before it and after it.
BEFORE_PROMISE = r"""(?x)
    (?: ^ \#*
      | (?<!\.\.) (?<!e\.g) (?<!i\.e) (?<!^\d) [.!。！] ["”]? [*_)]*     # A sentence's end.
      | \w [ ] [✅✔🎉]                                                  # The same, as an emoji.
    )
    [\s*_`\u2600-\U0001faff]* $                                        # Emphasis, or an emoji.
"""
AFTER_PROMISE = r"""(?x)
    [\s*_`.!\u2600-\U0001faff]*
    (?: $ | (?<=\s) [A-Z][a-z] )        # Nothing more, or a new sentence.
"""
# The end of a line that announces a promise on the next one.
ANNOUNCEMENT = r"""(?xi)
    \b (?: say | output | write | print | emit | reply | send | with | is | tag | marker | promise )
    :? $
"""
PUTS_OFF = r"(?i)\b(?:when|once|after|until|later|not)\b[^.!]*$"


def without_fences(text: str) -> list[str]:
    """The lines, with those of fenced code blocks left empty."""
    lines = []
    fence = ""
    for line in text.split("\n"):
        content = line.strip()
        if fence:
            if content.startswith(fence) and not content.strip(fence[0]):
                fence = ""
            lines.append("")
        elif content.startswith(("```", "~~~")) and "`" not in content.lstrip("`"):
            fence = content.removesuffix(content.lstrip(content[0]))
            lines.append("")
        else:
            lines.append(line)
    return lines


def _plain_lines(text: str) -> list[str]:
    """The lines with text outside code blocks, be those fenced or indented."""
    lines = [line.strip() for line in without_fences(text) if not line.startswith(("    ", "\t"))]
    return [line for line in lines if line]


def own_words(text: str) -> str:
    """The text without code and quotations. A NUL parts the words that stood around each."""
    words = "\n".join(without_fences(text))[-LIMIT:]
    words = words.replace("\u2018", "'").replace("\u2019", "'")
    return re.sub(QUOTED, "\0", words)


def has_promise(text: str, promise: str) -> bool:
    """Whether <promise>…</promise> is said, alone or after a sentence, and not just mentioned."""
    inside = r"\s+".join(map(re.escape, promise.split()))
    tag = rf"(?i)< ?promise ?>[\s*_`]{{0,20}}{inside}[\s*_`.]{{0,20}}< ?/ ?promise ?>"
    lines = _plain_lines(re.sub(tag, "\0", text.replace("\0", "")))
    for previous, line, following in zip(["", *lines], lines, [*lines[1:], ""]):
        before, found, after = line.rpartition("\0")
        if not found or line.startswith(">"):
            continue
        if not re.search(BEFORE_PROMISE, before[-200:]) or not re.match(AFTER_PROMISE, after):
            continue
        starts_line = not before.strip("*_`")
        if not (starts_line and _is_example(previous[-200:], following)):
            return True
    return False


def _is_example(previous: str, following: str) -> bool:
    """Whether the lines around a promise make it one, as "Once it works, I will say:" does."""
    sentence_goes_on = previous.endswith(":") and following[:1].islower()
    if sentence_goes_on:
        return True
    is_announced = re.search(ANNOUNCEMENT, previous)
    return bool(is_announced and (following or re.search(PUTS_OFF, previous)))


def has_goal(text: str) -> bool:
    return any(line.partition(":")[0].lower() == "## goal" for line in _plain_lines(text))


def is_follow_up(words: str) -> bool:
    """Whether words after a command go on from it, as "and run the tests" does."""
    return bool(re.match(r"(?i)(?:and|then|but|now)[\s,]", words))


def asks(text: str) -> bool:
    """Whether a reply waits for an answer. In doubt it does: talking over a question is worse."""
    words = own_words(text)
    return bool(re.search(QUESTION_MARK, words) or re.search(REQUESTS, words))


def is_question(text: str) -> bool:
    """Whether a prompt starts or ends with a question. One in its middle is part of a task."""
    words = own_words(text).strip()
    marks = list(re.finditer(QUESTION_MARK, words))
    if not marks:
        return False
    is_in_first_sentence = not re.search(SENTENCE_END, words[: marks[0].start()])
    is_last = len(words[marks[-1].end() :].split()) <= 1  # A word of thanks may follow.
    return is_in_first_sentence or is_last


def moments(text: str) -> list[str]:
    """The turning points that a reply announces. None if it speaks of how they are detected."""
    words = own_words(text).lower()
    if any(_describes_mechanism(line) for line in words.split("\n")):
        return []
    words = " ".join(words.split())
    return [name for name, phrases in MOMENTS.items() if re.search(rf"\b(?:{phrases})\b", words)]


def _describes_mechanism(line: str) -> bool:
    noun = re.search(MECHANISM, line)
    return bool(noun and re.search(MECHANISM_ACTS, line[noun.end() :]))
