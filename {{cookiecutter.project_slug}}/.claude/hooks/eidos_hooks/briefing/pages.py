"""Lays a handover out on pages, one for each hook entry.

Each page says how to read it, since another may be lost.
"""

from __future__ import annotations

import collections
import functools
import itertools
from typing import NamedTuple

from eidos_hooks.briefing import allowances, paths, wording
from eidos_hooks.briefing.wording import GAP, Length
from eidos_hooks.claude.transcript import marks
from eidos_hooks.core import outputs
from eidos_hooks.history.handover import Handover
from eidos_hooks.items import KINDS, Item
from eidos_hooks.util import fitting, numbers

BYTES_PER_TOKEN = 4
WINDOW_SHARE = 0.05  # A handover takes so much of the window beside a summary.
WINDOW_SHARE_ALONE = 0.08  # It takes so much where there is no summary.
LEAST_BYTES = 4000
LEFT_OUT_ROOM = 300  # The closing may take so many characters to say what was left out.
LEAST_PIECE = 200  # With less room left on a page, a long line is not begun there.
PAGE_BREAK_COST = LEAST_PIECE + 200  # The room left unused, and an opener that comes again.
GOES_ON = " (continued):"
# The user and the model are told how many there are of these. Each has its singular and plural.
COUNTED = {
    "user": ("message", "messages"),
    "reply": ("reply", "replies"),
    "work": ("step of work", "steps of work"),
}


class Briefing(NamedTuple):
    pages: list[str]
    news: str  # This tells the user how much has found room.


class Room(NamedTuple):
    """Measures the space for the items. The pages limit its characters, the window its bytes."""

    characters: float
    bytes: float

    def cost_of(self, text: str) -> float:
        """Return a text's characters, or more in proportion where the bytes would run out first."""
        size_in_bytes = len(text.encode("utf-8", "replace"))
        return max(fitting.size(text), size_in_bytes * self.characters / self.bytes)

    @property
    def spare(self) -> float:
        """Return the cost of what would fit on the pages that the limit on bytes leaves empty."""
        return max(self.characters / self.bytes - 1, 0) * self.characters


def lay_out(
    handover: Handover,
    opening: str,
    page_sizes: list[int],
    window: int,
    command: str,
    window_share: float = WINDOW_SHARE,
) -> Briefing:
    """Fit a handover on at most as many pages as there are sizes, and into its share of the window.

    `page_sizes` are in characters, and `window` is in tokens. `command` runs eidos.py.
    """
    items = handover.earlier + handover.newest
    root = paths.most_repeated(items, handover.source.folders)
    items = paths.shortened(items, root)
    heads = _heads(opening, root, len(page_sizes))
    closing_size = fitting.size(_closing(handover, "", command)) + LEFT_OUT_ROOM
    room = _room(page_sizes, heads, closing_size, window * window_share)
    lines_by_index = _chosen_lines(items, len(handover.earlier), room)

    total = _counts([*handover.too_old, *items])
    shown = _counts([items[index] for index in lines_by_index])
    has_gaps = any(GAP in lines for lines in lines_by_index.values())
    left_out = _left_out(total - shown, has_gaps, handover.source.left_out)
    blocks = [*_blocks(items, lines_by_index), "\n" + _closing(handover, left_out, command)]
    pages = _paginate(blocks, heads, page_sizes, may_split=False)
    pages = pages or _paginate(blocks, heads, page_sizes, may_split=True)
    return Briefing(pages, _news(total, shown, pages))


def _heads(opening: str, root: str, count: int) -> list[str]:
    """Return the text with which each page begins."""
    how_to_read = outputs.text("dialogue")
    if root:
        how_to_read += " " + outputs.text("root", stand_in=paths.STAND_IN, root=root)
    later = [outputs.text("dialogue-part", number=number) for number in range(2, count + 1)]
    return [f"{head}\n" for head in (f"{opening}\n\n{how_to_read}", *later)]


def _room(page_sizes: list[int], heads: list[str], closing_size: int, tokens: float) -> Room:
    breaks = PAGE_BREAK_COST * (len(page_sizes) - 1)
    characters = sum(page_sizes) - sum(map(fitting.size, heads)) - breaks - closing_size
    most_bytes = max(int(tokens * BYTES_PER_TOKEN), LEAST_BYTES)
    heads_in_use = heads[: 1 + most_bytes // max(page_sizes)]
    return Room(characters, most_bytes - sum(map(len, heads_in_use)) - closing_size)


def _chosen_lines(items: list[Item], first_newest: int, room: Room) -> dict[int, list[str]]:
    """Return the lines of each item that finds room, by its index and in order."""
    is_message = [int(item.kind in ("user", "headless")) for item in items]
    message_numbers = list(itertools.accumulate(is_message))

    def lines_of(index: int, length: Length) -> list[str]:
        return wording.lines(items[index], length, message_numbers[index])

    @functools.cache
    def exact_cost(index: int, length: Length) -> float:
        return room.cost_of("\n".join(lines_of(index, length)) + "\n")

    def cost(index: int, length: Length) -> float:
        # Past the item's own length, a larger one changes nothing, and need not be worded again.
        item = items[index]
        words = min(length.words, len(item.text))
        bulk = min(length.bulk, len(item.unsaved_output or item.output) + len(item.text))
        return exact_cost(index, Length(words, bulk))

    lengths = allowances.choose(items, first_newest, room.characters, room.spare, cost)
    return {index: lines_of(index, lengths[index]) for index in sorted(lengths)}


def _blocks(items: list[Item], lines_by_index: dict[int, list[str]]) -> list[str]:
    """Return a text for each item. The entries of a list stand together under one opener."""
    blocks: list[list[str]] = []
    for index, (opener, *body) in lines_by_index.items():
        is_listed = KINDS[items[index].kind].whose == "list"
        if is_listed and blocks and blocks[-1][0] == opener:
            blocks[-1] += body
        else:
            blocks.append([opener, *body])
    return ["\n".join(block) for block in blocks]


def _closing(handover: Handover, left_out: str, command: str) -> str:
    """Return the last lines, which say what was left out and where all of it can be had."""
    source = handover.source
    last_step = max((item.step for item in handover.earlier + handover.newest), default=0)
    places = []
    if last_step:
        places.append(outputs.text("show-step", command=command))
    if source.is_saved:
        places.append(outputs.text("in-record", path=source.record.path))
    elif source.transcript:
        places.append(outputs.text("in-transcript", path=source.transcript))
    closing = outputs.text("dialogue-end", left_out=left_out, places="\n".join(places))
    return f"{closing}\n{marks.for_steps(last_step)}"


def _counts(items: list[Item]) -> collections.Counter[str]:
    """Count the items for each name in COUNTED. Reads do not count, nor does a report twice."""
    counts = collections.Counter(item.kind for item in items)
    counts["report"] = len({item.output for item in items if item.kind == "report"})
    work_kinds = [name for name, kind in KINDS.items() if kind.whose == "work" and name != "read"]
    counts["work"] = counts["remark"] + sum(counts[name] for name in work_kinds)
    return collections.Counter({name: counts[name] for name in COUNTED})


def _left_out(lacking: collections.Counter[str], has_gaps: bool, unsaved: list[str]) -> str:
    """Return the sentences that tell the model what it does not get."""
    for_room = [numbers.counted(count, *COUNTED[name]) for name, count in lacking.items()]
    if has_gaps:
        for_room.append(f"text at each {GAP}")
    text = f" Left out for lack of room: {', '.join(for_room)}." if for_room else ""
    if unsaved:
        text += f" Not saved: {'; '.join(unsaved)}."
    return fitting.clip(text, LEFT_OUT_ROOM)


def _news(
    total: collections.Counter[str], shown: collections.Counter[str], pages: list[str]
) -> str:
    """Return words such as "3 messages and 10 of 12 replies, in about 2,100 tokens"."""
    counts = []
    for name, count in total.items():
        if count:
            share = f"{shown[name]:,} of " if shown[name] < count else ""
            counts.append(share + numbers.counted(count, *COUNTED[name]))
    listing = f"{', '.join(counts[:-1])} and {counts[-1]}" if counts[1:] else "".join(counts)
    tokens = len("".join(pages).encode("utf-8", "replace")) // BYTES_PER_TOKEN
    return f"{listing or 'its notes'}, in about {max(round(tokens, -2), 100):,} tokens"


def _paginate(
    blocks: list[str], heads: list[str], page_sizes: list[int], *, may_split: bool
) -> list[str]:
    """Return as many pages as the blocks need, or none if there are too few."""
    pages = [[heads[0]]]
    room = page_sizes[0] - fitting.size(heads[0])
    for block in blocks:
        while fitting.size(block) >= room:
            if may_split and room > LEAST_PIECE:
                start, block = _split(block, room - 1)
                if start:
                    pages[-1].append(start)
            if len(pages) == len(page_sizes):
                return []
            head = heads[len(pages)]
            room = page_sizes[len(pages)] - fitting.size(head)
            pages.append([head])
        pages[-1].append(block)
        room -= fitting.size(block) + 1
    return ["\n".join(page) for page in pages]


def _split(block: str, room: int) -> tuple[str, str]:
    """Return the start of a block that fits the room, and the rest under the same opener.

    The start is empty if not even one quoted line fits.
    """
    opener = block.partition("\n")[0]
    start = fitting.clip(block[:room], room, "")
    whole_lines, _, last_line = start.rpartition("\n")
    if len(last_line) > LEAST_PIECE and whole_lines:  # That line goes on, too.
        last_space = last_line.rfind(" ")
        if last_space > len(last_line) - LEAST_PIECE // 2:  # Some scripts have few spaces.
            start = f"{whole_lines}\n{last_line[:last_space]}"
        quote_mark = last_line[:2]
        rest = quote_mark + block[len(start) :].removeprefix(" ")
    else:
        start = whole_lines
        rest = block[len(start) + 1 :]
    if "\n" not in start or not opener:
        return "", block
    opener = fitting.clip(opener.removesuffix(GOES_ON).removesuffix(":"), 150)
    return start, f"{opener}{GOES_ON}\n{rest}"
