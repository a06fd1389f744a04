"""Collects the items that a scan finds in a transcript, within a limit on memory."""

from __future__ import annotations

import json
from typing import NamedTuple

from eidos_hooks import Json, redact
from eidos_hooks.claude import value_at
from eidos_hooks.items import KINDS, UUID_IN_ID, Item
from eidos_hooks.util import fitting

# These limits are in characters.
TOTAL_LIMIT = 3_000_000  # The user's words, the model's, and the work may each take so much.
ITEM_LIMIT = 100_000
SHORTENED = 1000  # Once a total is reached, each text is cut to this.
OVERHEAD = 200  # An item counts so much towards a total, beyond its words.


class Place(NamedTuple):
    """Where an item stands: its row, that row's offset in the file, and its number as a step."""

    offset: int
    row: Json
    step: int = 0

    def of(self, item: Item, part: str = "0") -> Item:
        """Return the item as one of this place. `part` tells the items of one row apart."""
        row_id = value_at(self.row, str, "uuid")[-UUID_IN_ID:]
        if not row_id:
            row_id = f"{self.offset}-{fitting.digest(item.text[:100])}"
        return Item(
            kind=item.kind,
            text=item.text,
            about=item.about,
            output=item.output,
            id=f"{row_id}.{part}",
            time=value_at(self.row, str, "timestamp"),
            offset=self.offset,
            step=self.step,
            unsaved_output=item.unsaved_output,
            started=item.started,
        )


class ItemBuffer:
    """Holds the items of one transcript, and gives each step its number.

    Steps are numbered as they are met, whether or not they are kept or later rewound. A transcript
    only grows, so a step has the same number each time that the file is read.
    """

    def __init__(self, wanted_step: int = 0) -> None:
        self.last_step = 0
        self.wanted_step = wanted_step  # The step that is to be read with nothing cut from it.
        self.whole_step: Item | None = None  # That step, once it has been met.
        self._lists = {kind.whose: BoundedList() for kind in KINDS.values()}

    def next_place(self, offset: int, row: Json) -> Place:
        """Begin a new step at a row."""
        self.last_step += 1
        return Place(offset, row, self.last_step)

    def add(self, item: Item, whole: Item | None = None) -> None:
        """Keep an item. If it is a shortened one, `whole` is the same step as it was."""
        self._lists[KINDS[item.kind].whose].add(item)
        if self.is_wanted(item.step):
            self.whole_step = whole or item

    def is_wanted(self, step: int) -> bool:
        return bool(step) and step == self.wanted_step

    def items(self) -> list[Item]:
        return [item for bounded in self._lists.values() for item in bounded.items]

    def left_out(self) -> list[str]:
        """Say in words what lay past a limit."""
        losses = []
        if any(bounded.has_cut for bounded in self._lists.values()):
            losses.append("the middle of very long texts")
        if dropped := sum(bounded.dropped for bounded in self._lists.values()):
            losses.append(f"{dropped:,} texts and calls from the middle")
        return losses


class BoundedList:
    """A list of items that stays within TOTAL_LIMIT.

    When it first gets there, its long texts are cut. From then on, items go from its middle.
    """

    def __init__(self) -> None:
        self.items: list[Item] = []
        self.has_cut = False
        self.dropped = 0
        self._total = 0
        self._longest_text = ITEM_LIMIT

    def add(self, item: Item) -> None:
        item = self._shortened(item)
        self.items.append(item)
        self._total += _size(item)
        if self._total > TOTAL_LIMIT:
            self._make_room()

    def _make_room(self) -> None:
        if self._longest_text > SHORTENED:
            self._longest_text = SHORTENED
            self.items = [self._shortened(item) for item in self.items]
        else:
            middle_tenth = slice(len(self.items) * 4 // 10, len(self.items) // 2)
            self.dropped += len(self.items[middle_tenth])
            del self.items[middle_tenth]
        self._total = sum(map(_size, self.items))

    def _shortened(self, item: Item) -> Item:
        if len(item.text) <= self._longest_text:
            return item
        self.has_cut = True
        return item._replace(text=redact.without_middle(item.text, self._longest_text))


def _size(item: Item) -> int:
    return len(item.text) + len(item.output) + len(item.unsaved_output) + OVERHEAD


def in_quotes(text: str, room: int = 120) -> str:
    """Return somebody's text in a form that can stand inside a line of ours."""
    return json.dumps(fitting.one_line(redact.excerpt(text, room)), ensure_ascii=False)
