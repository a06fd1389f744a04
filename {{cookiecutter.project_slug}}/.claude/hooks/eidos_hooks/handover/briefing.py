"""A handover as the model gets it: in parts, one for each hook entry.

The parts arrive in any order, and older wiring has only the first. So each stands alone.
"""

from __future__ import annotations

import re

from eidos_hooks.claude import replies
from eidos_hooks.core import outputs
from eidos_hooks.handover.content import Checkpoint, Handover
from eidos_hooks.handover.selection import Line, Selection
from eidos_hooks.text import fitting
from eidos_hooks.text.fitting import GAP

PARTS = 4
# What the first part can count on, beside what other features say at the same event.
FIRST_ROOM = replies.LIMIT * 6 // 10
CHECKPOINT_ROOM = 3300
TASKS_ROOM = 1000
# For the sentences around the messages or the notes of one part, without the path in them.
FRAME = 750


def parts(handover: Handover, opening: str, path: str) -> list[str]:
    """The texts of all parts, some of them empty. `path` is the file that has all of it."""
    first = [opening]
    if handover.checkpoint:
        first.append(_checkpoint(handover.checkpoint))
    if handover.tasks:
        tasks = "\n".join(f"- {task}" for task in handover.tasks)
        first.append(fitting.clip(f"# Open tasks{GAP}{tasks}", TASKS_ROOM))
    rooms = [FIRST_ROOM - fitting.size(GAP.join(first))] + [replies.LIMIT] * (PARTS - 1)
    rooms = [room - FRAME - fitting.size(path) for room in rooms]
    if not handover.notes:
        pages = _words(handover, rooms, path)
    elif handover.entries:
        pages = _words(handover, rooms[:-1], path) + _notes(handover, rooms[-1:], path)
    else:
        pages = _notes(handover, rooms, path)
    return [GAP.join(filter(None, [*first, pages[0]])), *pages[1:]]


def _checkpoint(checkpoint: Checkpoint) -> str:
    introduction = outputs.text(
        "recall-checkpoint",
        time=checkpoint.saved,
        count=checkpoint.messages_after,
        path=checkpoint.path,
    )
    sections = re.split(r"\n+(?=## )", checkpoint.text, maxsplit=12)
    room = CHECKPOINT_ROOM - fitting.size(introduction)
    return GAP.join([introduction, *fitting.share(sections, room, "… (cut)")])


def _words(handover: Handover, rooms: list[int], path: str) -> list[str]:
    if not handover.entries:
        return [""] * len(rooms)
    selection = Selection(handover.entries, rooms)
    total = len(handover.entries)
    if not selection.pages[0]:  # The newest is whole on another page, which may not arrive.
        selection.pages[0] = [Line(total, handover.entries[-1], max(rooms[0] - 450, 200))]
    texts = []
    for page in selection.pages:
        if not page:
            texts.append("")
            continue
        text = outputs.text(
            "recall-words",
            which=_which(page, total),
            messages="\n".join(line.text for line in page),
            left_out=_left_out(handover, selection) if not texts else "",
            path=path,
        )
        texts.append(text)
    return texts


def _which(page: list[Line], total: int) -> str:
    if len(page) == total:
        return f"all {total} message(s)"
    return f"messages {page[0].number} to {page[-1].number} of {total}"


def _left_out(handover: Handover, selection: Selection) -> str:
    for_room = []
    if count := selection.cut_count():
        for_room.append(f"the middle of {count} long message(s)")
    if selection.empty_words:
        for_room.append(f"{selection.empty_words} bare acknowledgement(s) and repeat(s)")
    if selection.middle:
        for_room.append(f"messages {selection.middle[0]} to {selection.middle[-1]}")
    text = ""
    if for_room:
        text += f" Left out for lack of room: {'; '.join(for_room)}."
    if handover.left_out:
        text += fitting.clip(f" Not saved: {'; '.join(handover.left_out)}.", 160)
    return text


def _notes(handover: Handover, rooms: list[int], path: str) -> list[str]:
    """Quoted line by line, so that nothing in them can end the quotation. The newest come first."""
    lines = []
    for source, text in reversed(handover.notes.items()):
        for line in f"From {source}:\n{text}".splitlines():
            lines += [f"> {line[at : at + 1000]}" for at in range(0, len(line) or 1, 1000)]
    texts = []
    first = 1
    for room in rooms:
        page = []
        while lines and room > fitting.size(lines[0]):
            room -= fitting.size(lines[0]) + 1
            page.append(lines.pop(0))
        which = f"lines {first} to {first + len(page) - 1} of {first + len(page) + len(lines) - 1}"
        first += len(page)
        text = outputs.text("recall-notes", which=which, notes="\n".join(page), path=path)
        texts.append(text if page else "")
    return texts
