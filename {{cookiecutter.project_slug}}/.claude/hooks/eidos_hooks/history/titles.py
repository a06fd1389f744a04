"""Makes the title by which people know a session or a checkpoint."""

from __future__ import annotations

import re

from eidos_hooks.items import Item, of_kind
from eidos_hooks.util import fitting

UNTITLED = "Untitled"  # This is the title of a session that has only small talk.
BORROWED = "Resumed work"  # This stands for the title of the work that a session has resumed.
LONGEST = 70  # Characters.
# A message of substance has three words, or as much in a script that has no spaces.
SUBSTANCE = r"\S\s+\S+\s+\S|[\u0e00-\u0eff\u3040-\u9fff]{5}"
GOAL = r"(?im)^[ \t]*## Goal(?::|[ \t]*$)\s*(?:[-*] )?([^#\s].*)"


def of_items(items: list[Item], *, can_borrow: bool = False) -> str:
    """Return the goal in the newest checkpoint, or else the first message of substance.

    A session with neither gets BORROWED, if it has resumed work whose title it `can_borrow`.
    """
    requests = _requests(items)
    candidates = [_goal(item.text) for item in of_kind(items, "checkpoint")[-1:]]
    candidates += [words for words in requests if re.search(SUBSTANCE, words[:500])]
    if can_borrow:
        candidates.append(BORROWED)
    candidates += requests
    for notes in of_kind(items, "notes"):
        candidates.append(_goal(notes.text) or f"Notes from {notes.about}")
    return shortened(next(filter(None, candidates), UNTITLED))


def shortened(text: str) -> str:
    """Return the start of a text, on one line that is short enough for a title."""
    return fitting.clip(fitting.one_line(text[: LONGEST * 10]), LONGEST)


def is_search(item: Item) -> bool:
    """Tell whether a message is an /eidos-search, which is no part of the work."""
    return item.text.startswith(("/eidos-search", "/eidos:eidos-search"))


def _requests(items: list[Item]) -> list[str]:
    """Return the texts of the prompts, without small talk, searches and answers in dialogs."""
    from eidos_hooks.prose import smalltalk

    prompts = of_kind(items, "user") or of_kind(items, "headless")
    texts = [item.text for item in prompts if not (item.about or is_search(item))]
    return [text for text in texts if not smalltalk.is_small_talk(text)]


def _goal(checkpoint: str) -> str:
    goal = re.search(GOAL, checkpoint)
    return goal[1] if goal else ""
