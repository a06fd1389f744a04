"""Finds out what a text says, leaving aside its code and what it only quotes."""

from __future__ import annotations

import re

LIMIT = 200_000  # Of a longer text, only the end is searched.
LOOK_BACK = 200  # This many characters before a promise bear on it.
# Each kind of turning point has the phrases that announce it. The most important kind is first.
MOMENTS = {
    "topic shift": "moving on to|let's turn to|shifting gears|changing topics",
    "branch point": "we could either|two approaches|option a|option b|alternatively",
    "constraint discovered": "won't work because|blocked by|deal-breaker|rules out",
    "synthesis": "in conclusion|my take|bottom line|putting this together",
}
# A line with one of these nouns and then one of these verbs is about the hooks themselves.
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
# A promise is the tag <promise>…</promise>, with which the model ends a loop. The next two patterns
# say what may stand before it and after it on its line.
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
# A line that ends like this announces a promise on the next one.
ANNOUNCEMENT = r"""(?xi)
    \b (?: say | output | write | print | emit | reply | send | with | is | tag | marker | promise )
    :? $
"""
PUTS_OFF = r"(?i)\b(?:when|once|after|until|later|not)\b[^.!]*$"


def without_fences(text: str) -> list[str]:
    """Split a text into lines, and leave those of fenced code blocks empty."""
    lines = []
    open_fence = ""
    for line in text.split("\n"):
        content = line.strip()
        if open_fence:
            closes_fence = content.startswith(open_fence) and not content.strip(open_fence[0])
            if closes_fence:
                open_fence = ""
            lines.append("")
        else:
            open_fence = _opening_fence(content)
            lines.append("" if open_fence else line)
    return lines


def _opening_fence(line: str) -> str:
    """Return the backticks or tildes with which a line opens a code block, or ""."""
    if not line.startswith(("```", "~~~")):
        return ""
    is_inline_code = "`" in line.lstrip("`")
    if is_inline_code:
        return ""
    after_fence = line.lstrip(line[0])
    return line.removesuffix(after_fence)


def _plain_lines(text: str) -> list[str]:
    """List the lines that have text and are in no code block, whether fenced or indented."""
    lines = [line.strip() for line in without_fences(text) if not line.startswith(("    ", "\t"))]
    return [line for line in lines if line]


def own_words(text: str) -> str:
    """Return a text without its code and quotations. A NUL stands in the place of each."""
    words = "\n".join(without_fences(text))[-LIMIT:]
    words = words.replace("‘", "'").replace("’", "'")
    return re.sub(QUOTED, "\0", words)


def has_promise(text: str, promise: str) -> bool:
    """Tell whether a reply makes the promise, and does not just mention it.

    The tag <promise>…</promise> has to stand alone, or after the end of a sentence.
    """
    words = r"\s+".join(map(re.escape, promise.split()))
    tag = rf"(?i)< ?promise ?>[\s*_`]{{0,20}}{words}[\s*_`.]{{0,20}}< ?/ ?promise ?>"
    with_nul_for_tag = re.sub(tag, "\0", text.replace("\0", ""))
    lines = _plain_lines(with_nul_for_tag)
    previous_lines = ["", *lines]
    following_lines = [*lines[1:], ""]
    for previous, line, following in zip(previous_lines, lines, following_lines):
        before, has_tag, after = line.rpartition("\0")
        if not has_tag or line.startswith(">"):
            continue
        follows_sentence = re.search(BEFORE_PROMISE, before[-LOOK_BACK:])
        if not follows_sentence or not re.match(AFTER_PROMISE, after):
            continue
        starts_line = not before.strip("*_`")
        is_example = starts_line and _frame_an_example(previous[-LOOK_BACK:], following)
        if not is_example:
            return True
    return False


def _frame_an_example(previous: str, following: str) -> bool:
    """Tell whether the lines around a promise make it an example, as "Then I will say:" does."""
    sentence_goes_on = previous.endswith(":") and following[:1].islower()
    if sentence_goes_on:
        return True
    if not re.search(ANNOUNCEMENT, previous):
        return False
    return bool(following or re.search(PUTS_OFF, previous))


def has_goal(text: str) -> bool:
    """Tell whether a text has the heading "## Goal", with which a checkpoint begins."""
    return any(line.partition(":")[0].lower() == "## goal" for line in _plain_lines(text))


def is_follow_up(words: str) -> bool:
    """Tell whether the words after a command go on from it, as "and run the tests" does."""
    return bool(re.match(r"(?i)(?:and|then|but|now)[\s,]", words))


def asks(text: str) -> bool:
    """Tell whether a reply waits for an answer.

    In doubt it does, since talking over a question is the worse mistake.
    """
    words = own_words(text)
    return bool(re.search(QUESTION_MARK, words) or re.search(REQUESTS, words))


def is_question(text: str) -> bool:
    """Tell whether a prompt starts or ends with a question. One in between is part of a task."""
    words = own_words(text).strip()
    marks = list(re.finditer(QUESTION_MARK, words))
    if not marks:
        return False
    before_first = words[: marks[0].start()]
    after_last = words[marks[-1].end() :]
    starts_with_question = not re.search(SENTENCE_END, before_first)
    ends_with_question = len(after_last.split()) <= 1  # A word of thanks may follow.
    return starts_with_question or ends_with_question


def turning_points(text: str) -> list[str]:
    """List the kinds of turning point that a reply announces.

    A reply that speaks of how they are detected announces none.
    """
    words = own_words(text).lower()
    if any(_describes_mechanism(line) for line in words.split("\n")):
        return []
    words = " ".join(words.split())
    return [kind for kind, phrases in MOMENTS.items() if re.search(rf"\b(?:{phrases})\b", words)]


def _describes_mechanism(line: str) -> bool:
    noun = re.search(MECHANISM, line)
    return bool(noun and re.search(MECHANISM_ACTS, line[noun.end() :]))
