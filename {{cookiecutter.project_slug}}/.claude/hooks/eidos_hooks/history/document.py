"""Items as the Markdown of a record, and back.

A heading names the kind, and comes again whenever that changes. An item is an entry of a list:

    - rejecting "Bash dropdb old" <!-- its id@its time step:its number -->
      Its text, indented, so that none can pass for a heading or an entry.
     | Its output.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from eidos_hooks.claude.voices import PASTE_EDGE
from eidos_hooks.history import older
from eidos_hooks.history.records import CHECKPOINT, Record
from eidos_hooks.items import KINDS, Item, is_saved

KIND_BY_HEADING = {kind.heading: name for name, kind in KINDS.items() if kind.heading}
LEFT_OUT = "Left out"
# The first line of an entry. `pastes` are the positions in its text at which one begins or ends.
FIRST_LINE = re.compile(
    r"(?:\d+\. ?)?(?P<about>.*?) ?<!-- ?(?!pastes:)(?P<id>[^\s@]*)@?(?P<time>\S*) "
    r"(?:step:(?P<step>\d{1,9}) )?(?:pastes:(?P<pastes>\d{1,9}(?:,\d{1,9})*) )?-->"
)
TEXT_LINE = "\n  "
OUTPUT_LINE = "\n | "
# The Grep tool hides a line of over 500 bytes. So a long line that is not the user's is folded,
# after a sentence if possible, and goes on after a tab.
FOLD = "\n\t"
WIDTH = 450
FOLD_AFTER = (r"(?s).*[.!?:;](?= )|.*[。！？]", r"(?s).*\S(?= )")


def write(items: list[Item], left_out: list[str]) -> Iterator[str]:
    """Yield the lines of a record's body. No read is in it, and no item's `unsaved_output`."""
    for kind, group in itertools.groupby(filter(is_saved, items), key=lambda item: item.kind):
        yield f"\n## {KINDS[kind].heading}\n"
        yield from map(_entry, group)
    if left_out:
        yield from (f"\n## {LEFT_OUT}\n", *(f"- {what}" for what in left_out))


def _entry(item: Item) -> str:
    pieces = re.sub(r"\r\n?", "\n", item.text).split(PASTE_EDGE)
    facts = f"{item.id}@{item.time}" if item.time else item.id
    if item.step:
        facts += f" step:{item.step}"
    if len(pieces) > 1:
        facts += f" pastes:{','.join(map(str, itertools.accumulate(map(len, pieces[:-1]))))}"
    lines = "".join(pieces).split("\n") if item.text else []
    if KINDS[item.kind].whose in ("model", "work"):
        lines = [_folded(line) for line in lines]
    return "".join(
        [
            "- " + f"{item.about} <!-- {facts} -->".lstrip(),
            *(TEXT_LINE + line for line in lines),
            *(OUTPUT_LINE + _folded(line) for line in item.output.splitlines()),
        ]
    )


def _folded(line: str) -> str:
    width = WIDTH if line.isascii() else WIDTH * len(line) // len(line.encode("utf-8", "replace"))
    pieces = []
    start = 0
    while len(line) - start > width:
        window = line[start : start + width].encode("utf-8", "replace")[:WIDTH]
        fitting_text = window.decode("utf-8", "ignore")
        found = (re.match(pattern, fitting_text) for pattern in FOLD_AFTER)
        length = next((match.end() for match in found if match), len(fitting_text))
        pieces.append(line[start : start + length])
        start += length
    return FOLD.join([*pieces, line[start:]])


def read(record: Record) -> tuple[list[Item], list[str]]:
    """Its items, and in words what it lacks."""
    if record.kind == CHECKPOINT:
        return [Item("checkpoint", record.body())], []
    return parse(record.body())


def parse(body: str) -> tuple[list[Item], list[str]]:
    items = []
    left_out = []
    for heading, entry in _entries(body):
        words, _, output = entry.replace(FOLD, "").partition(OUTPUT_LINE)
        words = words.replace(TEXT_LINE, "\n").rstrip()
        first_line, _, text = words.partition("\n")
        kind = KIND_BY_HEADING.get(heading, "")
        if heading == LEFT_OUT:
            left_out.append(words)
        elif kind and first_line.endswith("-->") and (found := FIRST_LINE.fullmatch(first_line)):
            text = _with_paste_edges(text, found["pastes"])
            output = output.replace(OUTPUT_LINE, "\n").rstrip()
            item = Item(kind, text, found["about"], output, found["id"], found["time"])
            items.append(item._replace(step=int(found["step"] or 0)))
        else:
            older.add(items, heading, kind, words)
    return older.in_order(items), left_out


def _with_paste_edges(text: str, positions: str | None) -> str:
    if not positions:
        return text
    edges = [int(edge) for edge in positions.split(",")]
    return PASTE_EDGE.join(text[a:b] for a, b in zip([0, *edges], [*edges, len(text)]))


def _entries(body: str) -> Iterator[tuple[str, str]]:
    """Each entry of a list, with the heading above it."""
    for section in f"\n{body}".split("\n## ")[1:]:
        heading, _, rest = section.partition("\n")
        for entry in f"\n{rest}".split("\n- ")[1:]:
            yield heading.strip(), entry
