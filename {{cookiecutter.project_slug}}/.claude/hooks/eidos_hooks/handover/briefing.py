"""A handover as the model gets it: in parts, one for each hook entry.

The parts arrive in any order, and older wiring has only the first. So each stands alone.
"""

from __future__ import annotations

import re

from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.handover.content import Checkpoint, Handover
from eidos_hooks.handover.selection import Line, Selection
from eidos_hooks.util import fitting
from eidos_hooks.util.fitting import GAP

CHECKPOINT_ROOM = 3300
TASKS_ROOM = 1000
FRAME = 750  # For the sentences around the messages or the notes of one part, without the path.
PREVIEW = 400  # Characters of the newest message, if the first part has no room for all of it.
NOTES_LINE = 1000


class Briefing:
    """`path` is the file that has all of the handover."""

    def __init__(self, context: Context, handover: Handover, opening: str, path: str) -> None:
        self._context = context
        self._handover = handover
        self._opening = opening
        self._path = context.path_for_model(path)

    def parts(self, rooms: list[int]) -> list[str]:
        """A text for each of these numbers of characters. Those that are not needed are empty."""
        handover = self._handover
        first = [self._opening]
        if handover.checkpoint:
            first.append(self._checkpoint(handover.checkpoint))
        if handover.tasks:
            tasks = "\n".join(f"- {task}" for task in handover.tasks)
            first.append(fitting.clip(f"# Open tasks{GAP}{tasks}", TASKS_ROOM))
        rooms = [room - FRAME - fitting.size(self._path) for room in rooms]
        rooms[0] -= fitting.size(GAP.join(first))
        pages = self._pages(rooms)
        return [GAP.join(filter(None, [*first, pages[0]])), *pages[1:]]

    def _pages(self, rooms: list[int]) -> list[str]:
        if not self._handover.entries:
            return _notes(self._handover, rooms, self._path)
        if not self._handover.notes or len(rooms) == 1:
            return self._words(rooms)
        return self._words(rooms[:-1]) + _notes(self._handover, rooms[-1:], self._path)

    def _checkpoint(self, checkpoint: Checkpoint) -> str:
        introduction = outputs.text(
            "recall-checkpoint",
            time=checkpoint.saved,
            count=checkpoint.messages_after,
            path=self._context.path_for_model(checkpoint.path),
        )
        sections = re.split(r"\n+(?=## )", checkpoint.text, maxsplit=12)
        room = CHECKPOINT_ROOM - fitting.size(introduction)
        return GAP.join([introduction, *fitting.share(sections, room, "… (cut)")])

    def _words(self, rooms: list[int]) -> list[str]:
        entries = self._handover.entries
        selection = Selection(entries, rooms)
        texts = [self._page(page, _which(page, len(entries))) for page in selection.pages]
        first = selection.pages[0]
        which = _which(first, len(entries))
        if not first:
            first = [Line(len(entries), entries[-1], PREVIEW)]
            which = f"a preview of the newest of {len(entries)} message(s)"
        return [self._page(first, which, _left_out(self._handover, selection)), *texts[1:]]

    def _page(self, lines: list[Line], which: str, left_out: str = "") -> str:
        if not lines:
            return ""
        messages = "\n".join(line.text for line in lines)
        return outputs.text(
            "recall-words", which=which, messages=messages, left_out=left_out, path=self._path
        )


def _which(page: list[Line], total: int) -> str:
    if not page:
        return ""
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
            starts = range(0, len(line) or 1, NOTES_LINE)
            lines += [f"> {line[at : at + NOTES_LINE]}" for at in starts]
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
