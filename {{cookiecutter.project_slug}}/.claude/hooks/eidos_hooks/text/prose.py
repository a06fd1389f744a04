"""What a reply says, leaving aside its code and what it only quotes."""

from __future__ import annotations

import re

LIMIT = 200_000
MOMENTS = {  # In order of priority.
    "topic shift": "moving on to|let's turn to|shifting gears|changing topics",
    "branch point": "we could either|two approaches|option a|option b|alternatively",
    "constraint discovered": "won't work because|blocked by|deal-breaker|rules out",
    "synthesis": "in conclusion|my take|bottom line|putting this together",
}
MECHANISM = r"\b(?:hook|checkpoint|trigger|pattern|detector|cooldown)s?\b"
MECHANISM_ACTS = r"\b(?:fir(?:e|es|ed|ing)|(?:detect|block|test)(?:s|ed|ing)?)\b"
QUOTED = (
    r"(?m)^[ \t]*>.*|``.{0,999}?``|`[^`\n]*`|\"[^\"\n]*\"|“[^“”\n]*”"
    r"|(?<!\w)'(?:[^'\n]|(?<=\w)'(?=\w)){1,300}'(?!\w)"
)
REQUESTS = r"(?i)\b(?:let me know (?:which|how|what|whether)|please (?:confirm|choose|tell me))\b"


def unfenced(text: str) -> str:
    kept, fence = [], ""
    for line in text.splitlines():
        content = line.strip()
        if fence:
            fence = "" if content.startswith(fence) and not content.strip(fence[0]) else fence
        elif content.startswith(("```", "~~~")) and "`" not in content.lstrip("`"):
            fence = content[: len(content) - len(content.lstrip(content[0]))]
        else:
            kept.append(line)
    return "\n".join(kept)


def _lines(text: str) -> list[str]:
    """Outside code blocks, fenced or indented."""
    return [x.strip() for x in unfenced(text).split("\n") if not x.startswith(("    ", "\t"))]


def _own_words(text: str) -> str:
    return re.sub(QUOTED, "\0", re.sub("[\u2018\u2019]", "'", unfenced(text)[-LIMIT:]))


def has_line(text: str, line: str) -> bool:
    return line in _lines(text)


def has_goal(text: str) -> bool:
    return any(line.partition(":")[0].lower() == "## goal" for line in _lines(text))


def asks(text: str) -> bool:
    """Errs towards yes, since silence does less harm than talking over a question."""
    words = _own_words(text)
    return bool(re.search(r"\?[*_)]*(?:\s|$)|[\uff1f\u061f]", words) or re.search(REQUESTS, words))


def moments(text: str) -> list[str]:
    words = _own_words(text).lower()
    for line in words.split("\n"):
        if (noun := re.search(MECHANISM, line)) and re.search(MECHANISM_ACTS, line[noun.end() :]):
            return []
    words = " ".join(words.split())
    return [name for name, phrases in MOMENTS.items() if re.search(rf"\b(?:{phrases})\b", words)]
