"""The lines for one item. Each line of a text is quoted, so that only we can begin one."""

from __future__ import annotations

import re
from typing import NamedTuple

from eidos_hooks.claude.voices import PASTE_EDGE
from eidos_hooks.items import KINDS, Item

GAP = "[…]"
GAP_COST = 40  # A text that is only so much too long is not cut.
LEAST_WITH_END = 300  # Of a shorter cut, only the start stays.
# Claude Code wraps what a hook says in such a tag.
HOSTS_TAG = re.compile(r"<(?=/?system-reminder)")


class Length(NamedTuple):
    """The characters that an item may have."""

    words: int
    bulk: int  # For its pastes together, and for its output.


def lines(item: Item, size: Length, number: int) -> list[str]:
    """The first is its opener. `number` is that of the message, if it is one."""
    comma = ", " if item.about else ""
    found = [KINDS[item.kind].opener.format(number=number, comma=comma, about=item.about)]
    pieces = item.text.split(PASTE_EDGE)  # What was typed and what was pasted, in turns.
    rooms = (_fair_room(pieces[0::2], size.words), _fair_room(pieces[1::2], size.bulk))
    parts = [""]
    for index, piece in enumerate(pieces):
        start, *end = _cut(piece, rooms[index % 2], start_share=2 / 3)
        parts[-1] += start
        parts += end
    found += _with_gaps(parts, ">")
    if item.output and size.bulk:
        output = re.sub(r"\n\s*\n", "\n", item.output)
        if item.kind == "command":  # Its last lines say how it went.
            found += quoted(_cut(output, size.bulk, start_share=0)[-1].strip(), "|")
        else:
            share = 1 / 4 if item.kind == "failure" else 2 / 3
            found += _with_gaps(_cut(output, size.bulk, start_share=share), "|")
    return found


def quoted(text: str, mark: str = ">") -> list[str]:
    """Whatever a reader might take for the end of a line counts as one."""
    lines = HOSTS_TAG.sub("&lt;", text).splitlines()
    return [f"{mark} {line}" if line else mark for line in lines]


def _with_gaps(parts: list[str], mark: str) -> list[str]:
    found = quoted(parts[0], mark)
    for part in parts[1:]:
        found += [GAP, *quoted(part, mark)]
    return found


def _fair_room(pieces: list[str], total: int) -> int:
    """For each of the longer pieces, when the shorter ones are whole."""
    room = total
    for remaining, length in zip(range(len(pieces), 0, -1), sorted(map(len, pieces))):
        room = total // remaining
        if length > room:
            break
        total -= length
    return room


def _cut(text: str, room: int, *, start_share: float) -> list[str]:
    """The text, or its start and its end."""
    if len(text) <= room + GAP_COST:
        return [text]
    if start_share > 1 / 2 and room < LEAST_WITH_END:
        start_share = 1
    start = int(room * start_share)
    end = text[len(text) - (room - start) :]
    return [_whole_words(text[:start]), _whole_words(end[::-1])[::-1]]


def _whole_words(start: str) -> str:
    """Without the line, or else the word, that a cut has fallen into, if that is short."""
    for gap, most in (("\n", len(start) // 4), (" ", 30)):
        kept, found, rest = start.rpartition(gap)
        if found and len(rest) <= most:
            return kept
    return start
