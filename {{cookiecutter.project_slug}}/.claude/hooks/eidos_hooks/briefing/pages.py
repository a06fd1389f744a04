"""Lays a handover out on pages, one for each hook entry.

Each page says how to read it, since another may be lost.
"""

from __future__ import annotations

import collections
import functools
import itertools
from typing import NamedTuple

from eidos_hooks.briefing import ladder, wording
from eidos_hooks.briefing.wording import GAP, Length
from eidos_hooks.core import outputs
from eidos_hooks.history.handover import Handover
from eidos_hooks.items import KINDS, Item
from eidos_hooks.util import fitting, numbers

BYTES_PER_TOKEN = 4
WINDOW_SHARE = 0.05
LEAST_BYTES = 4000
LEFT_OUT_ROOM = 300
LEAST_PIECE = 200  # With less room left on a page, a long line is not begun there.
SLACK = LEAST_PIECE + 200  # What a break between two pages can cost.
GOES_ON = " (continued):"
# What is counted for the user and the model, by kind: one of them, and several.
COUNTED = {
    "user": ("message", "messages"),
    "reply": ("reply", "replies"),
    "work": ("step of work", "steps of work"),
}


class Briefing(NamedTuple):
    pages: list[str]
    news: str  # How much has found room, for the user.


def lay_out(handover: Handover, opening: str, rooms: list[int], window: int) -> Briefing:
    """`rooms` are the characters of each page that there can be, and `window` is in tokens."""
    items = handover.earlier + handover.newest
    numbers_of = list(itertools.accumulate(int(x.kind in ("user", "headless")) for x in items))
    most_bytes = max(int(window * WINDOW_SHARE * BYTES_PER_TOKEN), LEAST_BYTES)
    heads = [f"{opening}\n\n{outputs.text('dialogue')}\n"]
    heads += [outputs.text("dialogue-part", number=n + 1) + "\n" for n in range(1, len(rooms))]
    closing = _closing(handover, "{left_out}")
    fixed = fitting.size(closing) + LEFT_OUT_ROOM
    room = sum(x - fitting.size(head) - SLACK for x, head in zip(rooms, heads)) + SLACK - fixed
    byte_room = most_bytes - fixed - sum(map(len, heads[: 1 + most_bytes // max(rooms)]))

    def cost(index: int, size: Length) -> float:
        # Past the item's own length, a larger one changes nothing, and need not be worded again.
        whole = len(items[index].text) + len(items[index].output)
        return cost_of(index, Length(min(size.words, whole), min(size.bulk, whole)))

    @functools.cache
    def cost_of(index: int, size: Length) -> float:
        """In characters, or more where bytes run out before the pages do."""
        text = "\n".join(wording.lines(items[index], size, numbers_of[index])) + "\n"
        return max(fitting.size(text), len(text.encode("utf-8", "replace")) * room / byte_room)

    spare = max(room / byte_room - 1, 0) * room  # On pages that the bytes leave empty.
    sizes = ladder.choose(items, len(handover.earlier), room, spare, cost)
    blocks: list[list[str]] = []
    for index in sorted(sizes):
        lines = wording.lines(items[index], sizes[index], numbers_of[index])
        is_listed = items[index].kind == "edit" or KINDS[items[index].kind].whose == "list"
        if is_listed and blocks and blocks[-1][0] == lines[0]:
            is_repeat = items[index].kind == "edit" and lines[-1] in blocks[-1]
            blocks[-1] += [] if is_repeat else lines[1:]
        else:
            blocks.append(lines)
    total = _counts(items)
    shown = _counts([items[index] for index in sizes])
    left_out = _left_out(total - shown, blocks, handover.source.left_out)
    texts = ["\n".join(lines) for lines in blocks] + ["\n" + _closing(handover, left_out)]
    pages = _pages(texts, heads, rooms, may_split=False)
    return Briefing(pages or _pages(texts, heads, rooms, may_split=True), _news(total, shown))


def _closing(handover: Handover, left_out: str) -> str:
    source = handover.source
    places = []
    if source.is_saved:
        has_work = "covers" in source.record.header  # Older records and notes have none.
        name = "in-record" if has_work else "in-plain-record"
        places.append(outputs.text(name, path=source.record.path))
    if source.transcript:
        name = "rest-in-transcript" if source.is_saved else "in-transcript"
        places.append(outputs.text(name, path=source.transcript))
    return outputs.text("dialogue-end", left_out=left_out, places=" ".join(places))


def _counts(items: list[Item]) -> collections.Counter[str]:
    """A report that came twice counts once."""
    counts = collections.Counter(item.kind for item in items)
    counts["report"] = len({item.output for item in items if item.kind == "report"})
    work = [name for name, kind in KINDS.items() if kind.whose == "work" or name == "step"]
    counts["work"] = sum(counts[name] for name in work)
    return collections.Counter({name: counts[name] for name in COUNTED})


def _left_out(
    lacking: collections.Counter[str], blocks: list[list[str]], unsaved: list[str]
) -> str:
    for_room = [numbers.counted(count, *COUNTED[name]) for name, count in lacking.items()]
    if any(GAP in lines for lines in blocks):
        for_room.append(f"text at each {GAP}")
    text = f" Left out for lack of room: {', '.join(for_room)}." if for_room else ""
    text += f" Not saved: {'; '.join(unsaved)}." if unsaved else ""
    return fitting.clip(text, LEFT_OUT_ROOM)


def _news(total: collections.Counter[str], shown: collections.Counter[str]) -> str:
    counts = [
        (f"{shown[name]:,} of " if shown[name] < count else "")
        + numbers.counted(count, *COUNTED[name])
        for name, count in total.items()
        if count
    ]
    return " and ".join(filter(None, [", ".join(counts[:-1]), *counts[-1:]])) or "its notes"


def _pages(blocks: list[str], heads: list[str], rooms: list[int], *, may_split: bool) -> list[str]:
    """As many as are needed. Empty if they run out."""
    pages = [[heads[0]]]
    room = rooms[0] - fitting.size(heads[0])
    for block in blocks:
        while fitting.size(block) >= room:
            if may_split and room > LEAST_PIECE:
                start, block = _split(block, room - 1)
                pages[-1] += filter(None, [start])
            if len(pages) == len(rooms):
                return []
            room = rooms[len(pages)] - fitting.size(heads[len(pages)])
            pages.append([heads[len(pages)]])
        pages[-1].append(block)
        room -= fitting.size(block) + 1
    return ["\n".join(page) for page in pages]


def _split(block: str, room: int) -> tuple[str, str]:
    """The start that fits the room, which may be empty, and the rest under the same opener."""
    opener = block.partition("\n")[0]
    start = fitting.clip(block[:room], room, "")
    lines, _, last_line = start.rpartition("\n")
    if len(last_line) > LEAST_PIECE and lines:  # That line goes on, too.
        last_space = last_line.rfind(" ")
        if last_space > len(last_line) - LEAST_PIECE // 2:  # Some scripts have few spaces.
            start = f"{lines}\n{last_line[:last_space]}"
        rest = last_line[:2] + block[len(start) :].removeprefix(" ")
    else:
        start = lines
        rest = block[len(start) + 1 :]
    if "\n" not in start or not opener:
        return "", block
    opener = fitting.clip(opener.removesuffix(GOES_ON).removesuffix(":"), 150)
    return start, f"{opener}{GOES_ON}\n{rest}"
