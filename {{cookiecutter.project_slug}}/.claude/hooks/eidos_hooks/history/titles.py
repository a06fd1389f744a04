"""The title by which people know a session or a checkpoint."""

from __future__ import annotations

import re

from eidos_hooks.history.records import UNTITLED
from eidos_hooks.items import Item, of_kind
from eidos_hooks.prose import smalltalk
from eidos_hooks.util import fitting

LONGEST = 70
# Three words, or as much in a script that has no spaces.
SUBSTANCE = r"\S\s+\S+\s+\S|[\u0e00-\u0eff\u3040-\u9fff]{5}"
GOAL = r"(?im)^[ \t]*## Goal(?::|[ \t]*$)\s*(?:[-*] )?([^#\s].*)"


def of_items(items: list[Item], inherited: str = "") -> str:
    """The newest checkpoint's goal, or else the first message of substance.

    `inherited` stands for the title of the work that the session has resumed.
    """
    prompts = of_kind(items, "user") or of_kind(items, "headless")
    said = [item.text for item in prompts if not (item.about or is_search(item))]
    requests = [words for words in said if not smalltalk.is_small_talk(words)]
    candidates = [
        *(_goal(item.text) for item in of_kind(items, "checkpoint")[-1:]),
        *(words for words in requests if re.search(SUBSTANCE, words[:500])),
        inherited,
        *requests,
        *(_goal(item.text) or f"Notes from {item.about}" for item in of_kind(items, "notes")),
    ]
    title = next(filter(None, candidates), UNTITLED)
    return fitting.clip(fitting.one_line(title[: LONGEST * 10]), LONGEST)


def is_search(item: Item) -> bool:
    return item.text.startswith(("/eidos-search", "/eidos:eidos-search"))


def _goal(checkpoint: str) -> str:
    found = re.search(GOAL, checkpoint)
    return found[1] if found else ""
