"""Converts the records of releases 0.1 to 0.3 into today's items. The files stay as they are.

A checkpoint or a record of notes does not tell which release wrote it, so all those come here too.
"""

from __future__ import annotations

import re

from eidos_hooks import prose
from eidos_hooks.history import document, secrets, titles
from eidos_hooks.history.records import CHECKPOINT, Record, Records
from eidos_hooks.items import Item, of_kind
from eidos_hooks.util import fitting

# A snapshot of 0.1 has a choice of messages under these headings. Each heading is given with what
# its messages refer to, and the order here is the one in which they are handed over.
MESSAGE_HEADINGS = {
    "First request": "",
    "The user's answers, newest first": "your question, and then their answer",
    "Latest requests, newest first": "",
}
LAST_REPLY = "Last reply"  # Before 0.3, no other reply was saved.
PLACE_UNKNOWN = "in the last reply that was saved, which may answer an earlier message"
# In 0.2 the checkpoint stood first, and began with this line.
CHECKPOINT_LINE = r"Saved .+, with (\d+) message\(s\) after it, as .+"


def convert(records: Records, record: Record) -> tuple[list[Item], list[str]]:
    """Return a record's items, and in words what it lacks. They may still hold secrets."""
    if record.kind == CHECKPOINT:
        return [Item("checkpoint", record.body())], []
    entries = list(document.entries(record.body()))
    items = _chosen_messages(entries) + _other_items(entries)
    if not (record.header.get("complete") or of_kind(items, "checkpoint")):
        items += _checkpoint_before(records, record)
    left_out = [words for heading, words, _ in entries if heading == document.LEFT_OUT]
    return items, left_out


def title(records: Records, record: Record) -> str:
    """Make a title for a record of 0.1, whose header has none."""
    items = secrets.redacted(convert(records, record)[0])
    if record.is_snapshot:
        items = of_kind(items, "user")
    return titles.of_items(items)


def _chosen_messages(entries: list[tuple[str, str, str]]) -> list[Item]:
    """Return the user's messages in a snapshot of 0.1, the oldest under each heading first."""
    messages = []
    for wanted_heading, about in MESSAGE_HEADINGS.items():
        for heading, words, _ in reversed(entries):
            if heading == wanted_heading:
                messages.append(Item("user", words, about, id=_made_up_id(words)))
    return messages


def _other_items(entries: list[tuple[str, str, str]]) -> list[Item]:
    """Return the items under all other headings, with the checkpoint of 0.2 at its place."""
    items: list[Item] = []
    messages_after_checkpoint = None
    for heading, words, output in entries:
        kind = document.KIND_BY_HEADING.get(heading, "")
        first_line, _, text = words.partition("\n")
        if kind and (item := document.parse_entry(kind, words, output)):
            items.append(item)
        elif heading == LAST_REPLY:
            is_saved_elsewhere = of_kind(items, "reply") or prose.has_goal(words)
            if not is_saved_elsewhere:
                items.append(Item("reply", words, PLACE_UNKNOWN, id=_made_up_id(words)))
        elif kind == "checkpoint" and (line := re.fullmatch(CHECKPOINT_LINE, first_line)):
            if not items:
                messages_after_checkpoint = int(line[1])
            items.append(Item(kind, text))
        elif kind == "notes":
            items.append(Item(kind, text, about=first_line, id=_made_up_id(words)))
        elif kind:
            items.append(Item(kind, words))
    if messages_after_checkpoint is not None:
        _move_checkpoint(items, messages_after_checkpoint)
    return items


def _move_checkpoint(items: list[Item], messages_after: int) -> None:
    """Move the checkpoint from the front to the place where so many messages follow it."""
    messages = of_kind(items, "user")
    if messages_after < len(messages):
        checkpoint = items.pop(0)
        message_before = messages[-messages_after - 1]
        items.insert(items.index(message_before) + 1, checkpoint)


def _checkpoint_before(records: Records, record: Record) -> list[Item]:
    """Return the checkpoint that a snapshot would hold today, and that was then kept only apart."""
    checkpoint = records.checkpoint_of(record.session)
    if record.is_snapshot and checkpoint and checkpoint.saved <= record.saved:
        return [Item("checkpoint", checkpoint.body())]
    return []


def _made_up_id(words: str) -> str:
    return str(fitting.digest(words))
