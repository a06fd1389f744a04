"""Cuts the text of one item to some limits.

The text is in pieces, each of a sort, such as a log or typed words. An item's pieces of one sort
share that sort's limit, so that no item is too large to show, however many pieces it has.
"""

from __future__ import annotations

import collections
import re

from eidos_hooks.handover.content import Item
from eidos_hooks.prose import logs
from eidos_hooks.util import fitting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    Piece = tuple[str, str]  # A sort and a text.

LOG = "log"
PASTE = "paste"
HUGE_PASTE = "paste that could never be whole"
TYPED = "typed"
OPENING = "older reply"  # It keeps only its start. The others keep both ends.
NEEDED_REPLY = "reply that is referred to, or step"
CHOSEN = "item of a list that the user has chosen"
NEWEST = "newest reply, or summary"
CHECKPOINT = "checkpoint"

HUGE = 30_000
# Where pastes are not marked, so many characters, or fewer in many lines, are one.
SURELY_PASTED = 4000
LIKELY_PASTED = 1500
MANY_LINES = 12
GAP_COST = 40  # The mark of a gap takes room too.


def of_message(item: Item, *, host_marks_pastes: bool) -> Iterator[Piece]:
    has_marks = len(item.pieces) > 1
    for index, text in enumerate(item.pieces):
        for is_log, run in logs.split(text):
            is_pasted = index % 2 == 1 if has_marks else _looks_pasted(run, host_marks_pastes)
            if is_log:
                yield LOG, run
            elif is_pasted:
                yield sort_of_paste(run), run
            else:
                yield TYPED, run


def _looks_pasted(text: str, host_marks_pastes: bool) -> bool:
    """Where the host would have marked a paste, many lines may well be a typed list."""
    lines_suggest_it = text.count("\n") >= MANY_LINES and not host_marks_pastes
    return len(text) > (LIKELY_PASTED if lines_suggest_it else SURELY_PASTED)


def sort_of_paste(text: str) -> str:
    return HUGE_PASTE if len(text) > HUGE else PASTE


def around_chosen(text: str, sort: str, chosen: list[range]) -> Iterator[Piece]:
    done = 0
    for span in sorted(set(chosen), key=lambda span: span.start):
        yield sort, text[done : span.start]
        yield CHOSEN, text[span.start : span.stop]
        done = span.stop
    yield sort, text[done:]


def cut(pieces: list[Piece], limit_of: Callable[[str], int]) -> list[str | None]:
    """What is left of them. None stands for a gap."""
    lengths = collections.defaultdict(list)
    for sort, text in pieces:
        lengths[sort].append(len(text))
    rooms = {sort: _fair_room(each, limit_of(sort)) for sort, each in lengths.items()}
    left: list[str | None] = [""]
    for sort, text in pieces:
        start, *rest = _shortened(text, sort, rooms[sort])
        left[-1] = f"{left[-1]}{start}"
        left += rest
    return left


def _fair_room(lengths: list[int], total: int) -> int:
    """For each of the longer pieces, when the shorter ones are whole."""
    room = total
    for remaining, length in zip(range(len(lengths), 0, -1), sorted(lengths)):
        room = total // remaining
        if length > room:
            break
        total -= length
    return room


def _shortened(text: str, sort: str, room: int) -> list[str | None]:
    """What a person wants is mostly said before or after what they paste."""
    if len(text) <= room + GAP_COST:
        return [text]
    if sort == CHECKPOINT:  # It keeps the start of each of its sections.
        sections = re.split(r"\n+(?=## )", text, maxsplit=12)
        return [fitting.GAP.join(fitting.share(sections, room, "… (cut)"))]
    if sort == OPENING:
        return [_whole_words(text[:room]), None]
    end = _whole_words(text[len(text) - room // 2 :][::-1])[::-1]
    return [_whole_words(text[: room // 2]), None, end]


def _whole_words(start: str) -> str:
    """Without the line, or else the word, that a cut has fallen into, if that is short."""
    for gap, most in (("\n", len(start) // 4), (" ", 30)):
        kept, found, rest = start.rpartition(gap)
        if found and len(rest) <= most:
            return kept
    return start
