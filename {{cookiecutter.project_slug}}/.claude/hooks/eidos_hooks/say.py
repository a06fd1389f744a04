"""What a feature can say, and how texts are fitted into the room there is."""

from __future__ import annotations

import os
from collections.abc import Iterator

from eidos_hooks import Json, files


class Say:
    """One of these kinds, which the dispatcher merges into one reply:

    tell     context for the model, at no extra request
    note     the same, from the file `about`, sent once to each agent for each `version`
    show     a message for the user
    ask      an instruction at Stop, named `about`; only if it is sent, `then` updates the state
    reading  the percentage at Stop, which joins any instruction
    hold     stops a prompt or a compaction, and gives the user the reason
    confirm  has the user decide on a tool call
    """

    def __init__(self, kind: str, text: str, about: str = "", version: int = 0, **then: Json):
        self.kind, self.text, self.about = kind, text, about
        self.version, self.then = version, then
        self.feature = ""


Says = Iterator[Say]


def text(name: str, /, **values: object) -> str:
    """One of the texts in texts/, filled in."""
    place = os.path.join(os.path.dirname(__file__), "texts", name + ".md")
    return files.read_text(place).strip().format(**values)


def digest(words: str) -> int:
    """Tells one text from another without keeping it, and without the import of a hash."""
    return int.from_bytes(words.encode("utf-8", "replace"), "big") % (10**18 + 9)


def size(words: str) -> int:
    """Length as Claude Code counts it: an emoji is two."""
    return len(words.encode("utf-16-le", "replace")) // 2


def clip(words: str, room: int, ending: str = "…") -> str:
    if size(words) <= room:
        return words
    kept = words.encode("utf-16-le", "replace")[: max(room - size(ending), 0) * 2]
    return kept.decode("utf-16-le", "ignore") + ending if room >= size(ending) else ""


def pack(texts: dict[str, str], room: int) -> tuple[str, list[str]]:
    """Joins the files' texts that fit and names the other files. Also gives those that went in."""
    if size(whole := "\n\n".join(texts.values())) <= room:
        return whole, list(texts)
    for_names = min(size(", ".join(texts)) + 40, room // 2)
    taken: dict[str, str] = {}
    for path, words in texts.items():
        left = room - for_names - sum(size(x) + 2 for x in taken.values())
        if size(words) <= left or not taken:
            taken[path] = clip(words, left, f"… (the rest is in {path})")
    others = ", ".join(path for path in texts if path not in taken)
    named = [clip(f"Also relevant: {others}", for_names, "… and more")] if others else []
    return "\n\n".join([*taken.values(), *named]), list(taken)
