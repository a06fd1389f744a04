"""Reads the entries in the records of releases 0.1 to 0.3 that have another form than today's."""

from __future__ import annotations

import re

from eidos_hooks import prose
from eidos_hooks.items import Item, of_kind
from eidos_hooks.util import fitting

# The snapshots of 0.1 hold a choice of messages: each heading, with what its messages refer to.
OF_FIRST_RELEASE = {
    "First request": "",
    "The user's answers, newest first": "your question, and then their answer",
    "Latest requests, newest first": "",
}
LAST_REPLY = "Last reply"  # Before 0.3 it was the only one.
PLACE_UNKNOWN = "in the last reply that was saved, which may answer an earlier message"
CHECKPOINT_LINE = r"Saved .+, with (\d+) message\(s\) after it, as .+"


def add(items: list[Item], heading: str, kind: str, words: str) -> None:
    """Adds an entry to the items before it. `kind` is that of its heading, if it has one today."""
    first_line, _, text = words.partition("\n")
    made_id = str(fitting.digest(words))
    if heading in OF_FIRST_RELEASE:
        # They came newest first. Until `in_order`, the offset says under which heading.
        place = list(OF_FIRST_RELEASE).index(heading) + 1
        index = next((n for n, item in enumerate(items) if item.offset >= place), len(items))
        items.insert(index, Item("user", words, OF_FIRST_RELEASE[heading], "", made_id, "", place))
    elif heading == LAST_REPLY and not (of_kind(items, "reply") or prose.has_goal(words)):
        items.append(Item("reply", words, PLACE_UNKNOWN, id=made_id))
    elif kind == "checkpoint" and (found := re.fullmatch(CHECKPOINT_LINE, first_line)):
        items.append(Item(kind, text, offset=int(found[1])))  # The messages after it.
    elif kind == "notes":
        items.append(Item(kind, text, first_line, id=made_id))
    elif kind:
        items.append(Item(kind, words))


def in_order(items: list[Item]) -> list[Item]:
    """In 0.2 the checkpoint came first, with a count of the messages after it."""
    if items and items[0].kind == "checkpoint" and not items[0].id:
        messages = of_kind(items, "user")
        if (after := items[0].offset) < len(messages):
            checkpoint = items.pop(0)
            items.insert(items.index(messages[-after - 1]) + 1, checkpoint)
    return items
