"""Writes items as the Markdown body of a record, and parses that into items again.

A heading names the kind, and comes again whenever the kind changes. An item is an entry of a list:

    - rejecting "Bash dropdb old" <!-- its id@its time step:its number -->
      Its text, indented, so that none can pass for a heading or an entry.
     | Its output.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from eidos_hooks.claude.voices import PASTE_EDGE
from eidos_hooks.items import KINDS, Item, is_saved

KIND_BY_HEADING = {kind.heading: name for name, kind in KINDS.items() if kind.heading}
LEFT_OUT = "Left out"  # Under this heading, a record says in words what it lacks.
# This matches an entry's first line. `pastes` are the places in its text where one begins or ends.
FIRST_LINE = re.compile(
    r"(?:\d+\. ?)?(?P<about>.*?) ?<!-- ?(?!pastes:)(?P<id>[^\s@]*)@?(?P<time>\S*) "
    r"(?:step:(?P<step>\d{1,9}) )?(?:pastes:(?P<pastes>\d{1,9}(?:,\d{1,9})*) )?-->"
)
TEXT_LINE = "\n  "
OUTPUT_LINE = "\n | "
# The Grep tool hides a line of over 500 bytes. So a long line that is not the user's is folded,
# and goes on after a tab.
FOLD = "\n\t"
WIDTH = 450  # Bytes.
UP_TO_LAST_SENTENCE = r"(?s).*[.!?:;](?= )|.*[。！？]"
UP_TO_LAST_WORD = r"(?s).*\S(?= )"


def write(items: list[Item], left_out: list[str]) -> Iterator[str]:
    """Yield the lines of a record's body. No read is in it, and no item's `unsaved_output`."""
    for kind, group in itertools.groupby(filter(is_saved, items), key=lambda item: item.kind):
        yield f"\n## {KINDS[kind].heading}\n"
        yield from map(_entry, group)
    if left_out:
        yield f"\n## {LEFT_OUT}\n"
        yield from (f"- {what}" for what in left_out)


def _entry(item: Item) -> str:
    pieces = re.sub(r"\r\n?", "\n", item.text).split(PASTE_EDGE)
    facts = f"{item.id}@{item.time}" if item.time else item.id
    if item.step:
        facts += f" step:{item.step}"
    if len(pieces) > 1:
        paste_edges = itertools.accumulate(len(piece) for piece in pieces[:-1])
        facts += f" pastes:{','.join(map(str, paste_edges))}"
    lines = "".join(pieces).split("\n") if item.text else []
    if KINDS[item.kind].whose in ("model", "work"):
        lines = [_folded(line) for line in lines]
    first_line = f"{item.about} <!-- {facts} -->".lstrip()
    text = "".join(TEXT_LINE + line for line in lines)
    output = "".join(OUTPUT_LINE + _folded(line) for line in item.output.splitlines())
    return f"- {first_line}{text}{output}"


def _folded(line: str) -> str:
    """Fold a line into pieces of about WIDTH bytes, after a sentence or a word if possible."""
    most_characters = WIDTH
    if not line.isascii():
        most_characters = WIDTH * len(line) // len(line.encode("utf-8", "replace"))
    pieces = []
    start = 0
    while len(line) - start > most_characters:
        ahead = line[start : start + most_characters]
        fitting = ahead.encode("utf-8", "replace")[:WIDTH].decode("utf-8", "ignore")
        good_piece = re.match(UP_TO_LAST_SENTENCE, fitting) or re.match(UP_TO_LAST_WORD, fitting)
        length = good_piece.end() if good_piece else len(fitting)
        pieces.append(line[start : start + length])
        start += length
    return FOLD.join([*pieces, line[start:]])


def parse(body: str) -> tuple[list[Item], list[str]]:
    """Return the items in a record's body, and in words what the record lacks."""
    items = []
    left_out = []
    for heading, words, output in entries(body):
        if heading == LEFT_OUT:
            left_out.append(words)
        elif kind := KIND_BY_HEADING.get(heading):
            # A person who edits a record may write an entry without our first line.
            items.append(parse_entry(kind, words, output) or Item(kind, words))
    return items, left_out


def entries(body: str) -> Iterator[tuple[str, str, str]]:
    """Yield each entry's heading, its words from the first line on, and its output."""
    for section in f"\n{body}".split("\n## ")[1:]:
        heading, _, listing = section.partition("\n")
        for entry in f"\n{listing}".split("\n- ")[1:]:
            words, _, output = entry.replace(FOLD, "").partition(OUTPUT_LINE)
            words = words.replace(TEXT_LINE, "\n").rstrip()
            output = output.replace(OUTPUT_LINE, "\n").rstrip()
            yield heading.strip(), words, output


def parse_entry(kind: str, words: str, output: str) -> Item | None:
    """Return the item in an entry, or None if its first line has not the form that we write."""
    first_line, _, text = words.partition("\n")
    facts = FIRST_LINE.fullmatch(first_line) if first_line.endswith("-->") else None
    if facts is None:
        return None
    text = _with_paste_edges(text, facts["pastes"])
    step = int(facts["step"] or 0)
    return Item(kind, text, facts["about"], output, facts["id"], facts["time"], step=step)


def _with_paste_edges(text: str, positions: str | None) -> str:
    if not positions:
        return text
    edges = [int(position) for position in positions.split(",")]
    spans = zip([0, *edges], [*edges, len(text)])
    return PASTE_EDGE.join(text[start:end] for start, end in spans)
