"""A handover as the Markdown of a record, and back.

Every text of a user's or a model's is indented, so that none can pass for a heading or an item.
"""

from __future__ import annotations

import re

from eidos_hooks.handover.content import Checkpoint, Handover, Utterance
from eidos_hooks.util.fitting import one_line

CHECKPOINT = "Checkpoint"
WORDS = "What the user said"
TASKS = "Open tasks"
NOTES = "Notes from files"
LEFT_OUT = "Left out"
# The line that opens an item. Its text follows on the next lines.
CHECKPOINT_LINE = r"Saved (.+), with (\d+) message\(s\) after it, as (.+)"
ENTRY_LINE = r"\d+\. ?(.*?) ?<!-- (\S*) -->"


def write(handover: Handover, more: dict[str, list[str]]) -> str:
    """`more` has further sections, each a list of texts, which `parse` does not read back."""
    sections: dict[str, list[str]] = {CHECKPOINT: [], WORDS: []}
    if checkpoint := handover.checkpoint:
        after = f"with {checkpoint.messages_after} message(s) after it"
        line = f"Saved {checkpoint.saved}, {after}, as {checkpoint.path}"
        sections[CHECKPOINT].append(f"{line}\n{checkpoint.text}")
    for number, entry in enumerate(handover.entries, 1):
        line = one_line(f"{number}. {entry.lead_in} <!-- {entry.id} -->")
        sections[WORDS].append(f"{line}\n{entry.words}")
    sections[TASKS] = handover.tasks
    sections[NOTES] = [f"{one_line(path)}\n{text}" for path, text in handover.notes.items()]
    sections.update(more)
    sections[LEFT_OUT] = handover.left_out
    parts = []
    for heading, items in sections.items():
        if items:
            parts.append(f"## {heading}\n\n" + "\n".join(map(_item, items)))
    return "\n\n".join(parts) or "Nothing has happened yet."


def parse(body: str) -> Handover:
    sections = _sections(body)
    handover = Handover()
    for item in sections.get(CHECKPOINT, []):
        line, _, text = item.partition("\n")
        if found := re.fullmatch(CHECKPOINT_LINE, line):
            handover.checkpoint = Checkpoint(text, found[1], int(found[2]), found[3])
    for item in sections.get(WORDS, []):
        line, _, words = item.partition("\n")
        if found := re.fullmatch(ENTRY_LINE, line):
            handover.entries.append(Utterance(found[2], words, found[1]))
    handover.entries += _entries_of_first_release(sections)
    for item in sections.get(NOTES, []):
        path, _, text = item.partition("\n")
        handover.notes[path] = text
    handover.tasks = sections.get(TASKS, [])
    handover.left_out = sections.get(LEFT_OUT, [])
    return handover


def _entries_of_first_release(sections: dict[str, list[str]]) -> list[Utterance]:
    """The snapshots of version 0.1 hold a choice of messages, under other headings."""
    from eidos_hooks.redact import redact
    from eidos_hooks.util.fitting import digest

    entries = []
    for heading, lead_in in (
        ("First request", ""),
        ("The user's answers, newest first", "your question, and then their answer"),
        ("Latest requests, newest first", ""),
    ):
        for words in reversed(sections.get(heading, [])):
            entries.append(Utterance(str(digest(words)), redact(words), lead_in))
    return entries


def _item(text: str) -> str:
    return "- " + re.sub(r"\r\n|\r|\n", "\n  ", text)


def _sections(body: str) -> dict[str, list[str]]:
    """The items below each heading."""
    sections: dict[str, list[list[str]]] = {}
    items: list[list[str]] = []
    for line in body.split("\n"):
        if line.startswith("## "):
            items = sections.setdefault(line.removeprefix("## ").strip(), [])
        elif line.startswith("- "):
            items.append([line.removeprefix("- ")])
        elif items:
            items[-1].append(line.removeprefix("  "))
    return {name: ["\n".join(x).rstrip() for x in found] for name, found in sections.items()}
