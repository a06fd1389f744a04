"""Spares the room that the project's path would take, in command after command."""

from __future__ import annotations

import re

from eidos_hooks.briefing.wording import WITH_FILES_TEXT
from eidos_hooks.items import Item

STAND_IN = "<root>"
LEAST_SAVING = 200  # Characters. Explaining the stand-in takes some too.
WORK_WITH_PATHS = ("command", "call", "failure", "unfinished", *WITH_FILES_TEXT)
CHANGE_TO_ROOT = re.compile(rf"""\Acd (["']?){STAND_IN}/?\1 *(?:&&|;|\n)\s*(?=\S)""")


def most_repeated(items: list[Item], folders: list[str]) -> str:
    """Return the one of these folders whose path takes the most room in the calls, or ""."""
    calls = "\n".join(item.text for item in items if item.kind in WORK_WITH_PATHS)
    savings = {folder: calls.count(folder) * (len(folder) - len(STAND_IN)) for folder in folders}
    best = max(savings, key=savings.__getitem__, default="")
    return best if best and savings[best] >= LEAST_SAVING else ""


def shortened(items: list[Item], root: str) -> list[Item]:
    """Return the items with STAND_IN for the root's path, and with no `cd` to it in a command."""
    if not root:
        return items
    path = re.compile(rf"{re.escape(root)}(?<![\w.~-]{re.escape(root)})(?![\w-]|\.\w)")

    def shorten(item: Item) -> Item:
        text = CHANGE_TO_ROOT.sub("", path.sub(STAND_IN, item.text))
        if item.kind in WITH_FILES_TEXT and not item.text.startswith(("Grep", "Glob")):
            return item._replace(text=text)  # What a file holds stays as it is.
        output = path.sub(STAND_IN, item.output)
        unsaved_output = path.sub(STAND_IN, item.unsaved_output)
        return item._replace(text=text, output=output, unsaved_output=unsaved_output)

    return [shorten(item) if item.kind in WORK_WITH_PATHS else item for item in items]
