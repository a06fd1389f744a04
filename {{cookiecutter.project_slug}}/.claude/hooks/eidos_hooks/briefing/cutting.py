"""Cuts a text to a length. What stays is returned as the stretches between the gaps."""

from __future__ import annotations

import functools
import re

GAP_COST = 40  # A text that is only so much too long is not cut.
LEAST_WITH_BOTH_ENDS = 200  # Of a shorter cut, only one end stays.
LONGEST_PATH = 300
START_SHARE = 2 / 3  # The start of a text gets this share of the room, and its end the rest.
GAP_IN_OUTLINE = "\0"


def to_ends(text: str, room: int, start_share: float = START_SHARE) -> list[str]:
    """Return the text if it fits, and otherwise its start and its end. Either may be empty."""
    is_path = len(text) <= LONGEST_PATH and " " not in text and "/" in text
    if len(text) <= room + GAP_COST or is_path:
        return [text]
    if room < LEAST_WITH_BOTH_ENDS:
        start_share = round(start_share)
    start_size = int(room * start_share)
    start = text[:start_size]
    end = text[len(text) - (room - start_size) :]
    return [_whole_words(start), _whole_words(end[::-1])[::-1]]


def to_outline(text: str, room: int) -> list[str]:
    """Cut a file by leaving out its most deeply indented lines first.

    So source code keeps its definitions. If even the lines at the left edge are too many, their
    start and their end stay.
    """
    if len(text) <= room + GAP_COST:
        return [text]
    outlines = _outlines(text)
    # The shortest outline that still fills the room loses a little more from its middle.
    outline = next((each for each in reversed(outlines) if len(each) >= room), outlines[0])
    cut = GAP_IN_OUTLINE.join(to_ends(outline, room))
    return [stretch.strip("\n") for stretch in re.split(rf"(?:\n?{GAP_IN_OUTLINE}\n?)+", cut)]


def fair_room(pieces: list[str], total: int) -> int:
    """Return the room that each of the longer pieces gets, when the shorter ones are whole."""
    room = total
    pieces_left = len(pieces)
    for size in sorted(map(len, pieces)):
        room = total // pieces_left
        if size > room:
            break
        total -= size
        pieces_left -= 1
    return room


@functools.lru_cache(maxsize=300)  # The same text is cut again at each scale that is tried.
def _outlines(text: str) -> list[str]:
    """Return the text down to each of its three shallowest depths, after the whole of it."""
    lines = text.replace(GAP_IN_OUTLINE, "").split("\n")
    depths = _depths(lines)
    outlines = ["\n".join(lines)]
    for deepest in reversed(sorted(set(depths))[:-1][:3]):
        kept = [line if depth <= deepest else GAP_IN_OUTLINE for line, depth in zip(lines, depths)]
        outlines.append(re.sub(rf"(?:\n{GAP_IN_OUTLINE})+", f"\n{GAP_IN_OUTLINE}", "\n".join(kept)))
    return outlines


def _depths(lines: list[str]) -> list[int]:
    """Return each line's indentation. One without a word, such as a brace, goes with the last."""
    depths: list[int] = []
    for line in lines:
        depth = len(line) - len(line.lstrip())
        has_word = any(map(str.isalnum, line))
        depths.append(depth if has_word or not depths else depths[-1])
    return depths


def _whole_words(start: str) -> str:
    """Drop the line, or else the word, that a cut has fallen into, if little is lost by that."""
    for separator, most_lost in (("\n", len(start) // 4), (" ", 30)):
        kept, has_separator, lost = start.rpartition(separator)
        if has_separator and len(lost) <= most_lost:
            return kept
    return start
