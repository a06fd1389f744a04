"""Writes one item as text for the model.

Each line of the item is quoted, so that nothing in it can pass for a line of ours.
"""

from __future__ import annotations

import functools
import re
from typing import NamedTuple

from eidos_hooks.briefing import cutting
from eidos_hooks.claude.voices import PASTE_EDGE
from eidos_hooks.items import KINDS, Item

GAP = "[…]"
WITH_FILES_TEXT = ("read", "edit")  # The output of these kinds is a part of a file.
# The start of a cut output gets this share of its room. The last lines say how a command went.
START_SHARE_OF_OUTPUT = {"command": 1 / 3, "failure": 1 / 4}
HOSTS_TAG = re.compile(r"<(?=/?system-reminder)")  # Claude Code wraps what a hook says in this.
EMPTY_LINES = re.compile(r"\n\s*\n")
PADDING = re.compile(r"([ =*─-])\1{3,}")  # It lines up a table, or draws a rule.


class Length(NamedTuple):
    """The characters that an item may have."""

    words: int
    bulk: int  # Its pastes may have so many together, and so may its output.


def lines(item: Item, length: Length, message_number: int) -> list[str]:
    """Return an item's opener, and below it the quoted text and output, cut to a length."""
    body = _with_gaps(_cut_text(item.text, length), ">")
    output = item.unsaved_output or item.output
    if output and length.bulk:
        output_lines = _with_gaps(_cut_output(item.kind, output, length.bulk), "|")
        body += output_lines[1:] if body[-1:] == output_lines[:1] == [GAP] else output_lines
    has_more = KINDS[item.kind].whose == "work" or GAP in body
    return [_opener(item, message_number, with_step=has_more), *body]


def whole_lines(item: Item) -> list[str]:
    """Return the lines of an item with nothing cut, and with no number of a message."""
    heading = _opener(item, 0, with_step=True).replace("[0] ", "", 1)
    text = quoted(item.text.replace(PASTE_EDGE, ""))
    return [heading, *text, *quoted(item.unsaved_output or item.output, "|")]


def _opener(item: Item, message_number: int, *, with_step: bool) -> str:
    """Return the line that says whose an item is, and `with_step` by what number it is shown."""
    comma = ", " if item.about else ""
    line = KINDS[item.kind].opener.format(number=message_number, comma=comma, about=item.about)
    return f"#{item.step} {line}" if with_step and item.step else line


def quoted(text: str, mark: str = ">") -> list[str]:
    """Quote each line of a text. Whatever a reader might take for a line's end counts as one."""
    text_lines = HOSTS_TAG.sub("&lt;", text).splitlines()
    return [f"{mark} {line}" if line else mark for line in text_lines]


def _cut_text(text: str, length: Length) -> list[str]:
    """Return what stays of a text, as the stretches between its gaps.

    What was typed shares `length.words`, and what was pasted shares `length.bulk`.
    """
    pieces = text.split(PASTE_EDGE)  # Typed and pasted pieces take turns.
    typed_room = cutting.fair_room(pieces[0::2], length.words)
    pasted_room = cutting.fair_room(pieces[1::2], length.bulk)
    stretches = [""]
    for index, piece in enumerate(pieces):
        start, *end = cutting.to_ends(piece, pasted_room if index % 2 else typed_room)
        stretches[-1] += start
        stretches += end
    return stretches


def _cut_output(kind: str, output: str, room: int) -> list[str]:
    """Return what stays of an output. One that is too long first loses its padding."""
    if len(output) > room:
        output = _without_padding(output, keeps_indentation=kind in WITH_FILES_TEXT)
    if kind in WITH_FILES_TEXT:
        return cutting.to_outline(output, room)
    return cutting.to_ends(output, room, START_SHARE_OF_OUTPUT.get(kind, cutting.START_SHARE))


@functools.lru_cache(maxsize=1000)  # The same output is cut again at each scale that is tried.
def _without_padding(output: str, *, keeps_indentation: bool) -> str:
    output = EMPTY_LINES.sub("\n", output)
    return output if keeps_indentation else PADDING.sub(r"\1\1", output)


def _with_gaps(stretches: list[str], mark: str) -> list[str]:
    quoted_lines = quoted(stretches[0], mark)
    for stretch in stretches[1:]:
        quoted_lines += [GAP, *quoted(stretch, mark)]
    return quoted_lines
