"""Spares the room that the project's path would take, in command after command."""

from __future__ import annotations

import re

from eidos_hooks.briefing.wording import WITH_FILES_TEXT
from eidos_hooks.items import Item

STAND_IN = "<root>"
LEAST_SAVING = 200  # Characters. Explaining the stand-in takes some too.
WORK_WITH_PATHS = ("command", "call", "failure", "unfinished", *WITH_FILES_TEXT)
CHANGE_OF_FOLDER = re.compile(r"(?<![\w-])(?:cd|pushd) +([^\s;&|)]+)")
CHANGE_TO_ROOT = re.compile(rf"""\Acd (["']?){STAND_IN}/?\1 *(?:&&|;|\n)\s*(?=\S)""")


def most_repeated(items: list[Item], folders: list[str]) -> str:
    """Return the one of these folders whose path takes the most room in the calls, or ""."""
    calls = "\n".join(item.text for item in items if item.kind in WORK_WITH_PATHS)
    savings = {folder: calls.count(folder) * (len(folder) - len(STAND_IN)) for folder in folders}
    best = max(savings, key=savings.__getitem__, default="")
    return best if best and savings[best] >= LEAST_SAVING else ""


def shortened(items: list[Item], root: str) -> list[Item]:
    """Return the items with STAND_IN for the root's path, and with no needless `cd` to it."""
    if not root:
        return items
    path = re.compile(rf"{re.escape(root)}(?<![\w.~-]{re.escape(root)})(?![\w-]|\.\w)")
    short_items = []
    is_at_root = True
    for item in items:
        if item.kind in WORK_WITH_PATHS:
            item = _with_stand_in(item, path)
        if item.kind in ("command", "failure"):
            targets = CHANGE_OF_FOLDER.findall(item.text)
            if is_at_root:
                item = item._replace(text=CHANGE_TO_ROOT.sub("", item.text))
            if targets:
                is_at_root = targets[-1].strip("\"'/") == STAND_IN
        short_items.append(item)
    return short_items


def _with_stand_in(item: Item, path: re.Pattern[str]) -> Item:
    text = path.sub(STAND_IN, item.text)
    if item.kind in WITH_FILES_TEXT and not item.text.startswith(("Grep", "Glob")):
        return item._replace(text=text)  # What a file holds stays as it is.
    output = path.sub(STAND_IN, item.output)
    unsaved_output = path.sub(STAND_IN, item.unsaved_output)
    return item._replace(text=text, output=output, unsaved_output=unsaved_output)
