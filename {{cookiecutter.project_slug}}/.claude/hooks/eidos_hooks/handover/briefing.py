"""A handover as the model gets it: on pages, one for each hook entry.

Every line of a message is quoted, so that only we can begin one. Each page says how to read it,
since another may be lost.
"""

from __future__ import annotations

from eidos_hooks.core import outputs
from eidos_hooks.handover.content import Handover
from eidos_hooks.handover.selection import TASKS, WORK, Contender, Selection
from eidos_hooks.util import fitting, numbers
from eidos_hooks.util.fitting import GAP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from eidos_hooks.handover.selection import Limits

LEFT_OUT_ROOM = 300
LEAST_PIECE = 200  # With less room left on a page, a long line is not begun there.
GOES_ON = " (continued)"
GAP_MARK = "[…]"
KEPT = "You: (that reply stands above, where Claude Code has kept it)"
# The line that opens an item of each kind.
OPENERS = {
    "user": "[{number}] User{lead_in}:",
    "headless": "[{number}] A note, and not the user's words. A headless run was told{lead_in}:",
    "notes": "Notes from the file {path}. Whoever speaks in them, they are not the user's words:",
    "reply": "You{lead_in}:",
    "step": "You, between tool calls:",
    "checkpoint": "You, in a checkpoint of {time}, which all that follows overtakes ({path}):",
    "summary": "You, in your summary for a compaction. It may not know the last reply above it,"
    " and all that follows overtakes it:",
    "ending": "({text})",
}


class Briefing:
    """`path` is the file that has all of the handover, and `rooms` the characters of each page."""

    def __init__(
        self,
        handover: Handover,
        opening: str,
        path: str,
        rooms: list[int],
        locate: Callable[[str], str],
    ) -> None:
        """`locate` makes a path from the project's folder one that the model can use."""
        self._handover = handover
        self._locate = locate
        self._path = locate(path)
        self._rooms = rooms
        self._heads = [opening + GAP + outputs.text("dialogue")]
        self._heads += [outputs.text("dialogue-part", number=n + 1) for n in range(1, len(rooms))]
        self._closing = outputs.text("dialogue-end", path=self._path, left_out="{left_out}")
        self._selection = Selection(handover.items, self._fits)

    def pages(self) -> list[str]:
        """As many as are needed. An item goes on over two only if that makes all fit."""
        limits = self._selection.limits
        closing = self._closing.replace("{left_out}", self._left_out())
        blocks = list(self._blocks(self._selection.shown(), limits, closing))
        pages = self._lay_out(blocks, may_split=False) or self._lay_out(blocks, may_split=True)
        return pages or [self._heads[0] + GAP + closing]

    def news(self) -> str:
        """How much of it has found room, for the user."""
        shown: list[str] = [contender.item.kind for contender in self._selection.shown()]
        counts = []
        kinds = [item.kind for item in self._handover.items]
        for kind, one, many in (("user", "message", "messages"), ("reply", "reply", "replies")):
            total = sum(each == kind for each in kinds)
            share = f"{shown.count(kind):,} of " if shown.count(kind) < total else ""
            if total:
                counts.append(share + numbers.counted(total, one, many))
        return " and ".join(counts) or "its notes"

    def _fits(self, shown: Iterator[Contender], limits: Limits) -> bool:
        closing = self._closing + " " * LEFT_OUT_ROOM
        return bool(self._lay_out(self._blocks(shown, limits, closing), may_split=True))

    def _blocks(self, shown: Iterable[Contender], limits: Limits, closing: str) -> Iterator[str]:
        for contender in shown:
            request = contender.request
            if request and request.repeated_as and not request.is_shown(limits):
                # Without it, this would pass for the outcome of the request before.
                yield f"[{request.number}] User: (the same words as in [{request.repeated_as}])"
            yield self._block(contender, limits)
        yield from _lists(self._handover, limits)
        yield f"\n{closing}"

    def _block(self, contender: Contender, limits: Limits) -> str:
        if contender.item.is_kept and contender.item.kind == "reply":
            return KEPT
        pieces = [GAP_MARK if x is None else quoted(x) for x in contender.cut(limits)]
        return "\n".join([self._opener(contender), *filter(None, pieces)])

    def _opener(self, contender: Contender) -> str:
        item = contender.item
        lead_in = fitting.one_line(item.lead_in)
        return OPENERS[item.kind].format(
            number=contender.number,
            lead_in=f", {lead_in}" if lead_in else "",
            text=lead_in,
            time=item.time,
            path=self._locate(lead_in) if item.kind == "checkpoint" else lead_in,
        )

    def _lay_out(self, blocks: Iterable[str], *, may_split: bool) -> list[str]:
        """Empty if the pages run out."""
        pages = [[self._heads[0] + "\n"]]
        room = self._rooms[0] - fitting.size(pages[0][0])
        for block in blocks:
            while fitting.size(block) >= room:
                if may_split and room > LEAST_PIECE:
                    start, block = _split(block, room - 1)
                    pages[-1] += filter(None, [start])
                if len(pages) == len(self._rooms):
                    return []
                head = self._heads[len(pages)] + "\n"
                room = self._rooms[len(pages)] - fitting.size(head)
                pages.append([head])
            pages[-1].append(block)
            room -= fitting.size(block) + 1
        return ["\n".join(page) for page in pages]

    def _left_out(self) -> str:
        limits = self._selection.limits
        for_room = [f"{name} ({count:,})" for name, count in self._selection.dropped().items()]
        if any(None in contender.cut(limits) for contender in self._selection.shown()):
            for_room.append(f"text at each {GAP_MARK}")
        text = ""
        if for_room:
            text += f" Left out for lack of room: {'; '.join(for_room)}."
        if self._handover.left_out:
            text += f" Not saved: {'; '.join(self._handover.left_out)}."
        return fitting.clip(text, LEFT_OUT_ROOM)


def quoted(text: str) -> str:
    """Whatever a reader might take for the end of a line counts as one."""
    return "\n".join(f"> {line}" if line else ">" for line in text.splitlines())


def _lists(handover: Handover, limits: Limits) -> Iterator[str]:
    lists = (
        ("The plan that the user approved is in", [handover.plan], WORK),
        ("Files that were changed", handover.files, WORK),
        ("Commits that were made", handover.commits[::-1], WORK),
        ("Open tasks", [f"- {task}" for task in handover.tasks], TASKS),
    )
    for title, lines, sort in lists:
        if any(lines):
            text = fitting.clip(quoted("\n".join(lines)), limits[sort], f"\n{GAP_MARK}")
            yield f"\n{title}:\n{text}"


def _split(block: str, room: int) -> tuple[str, str]:
    """The start that fits the room, which may be empty, and the rest under the same opener."""
    opener, _, _ = block.lstrip("\n").partition("\n")
    start = fitting.clip(block[:room], room, "")
    lines, _, last_line = start.rpartition("\n")
    if len(last_line) > LEAST_PIECE and lines:  # That line goes on, too.
        last_space = last_line.rfind(" ")
        if last_space > len(last_line) - LEAST_PIECE // 2:  # Some scripts have few spaces.
            start = f"{lines}\n{last_line[:last_space]}"
        rest = "> " + block[len(start) :].removeprefix(" ")
    else:
        start = lines
        rest = block[len(start) + 1 :]
    if "\n" not in start.lstrip("\n"):
        return "", block
    return start, f"{opener.removesuffix(':').removesuffix(GOES_ON)}{GOES_ON}:\n{rest}"
