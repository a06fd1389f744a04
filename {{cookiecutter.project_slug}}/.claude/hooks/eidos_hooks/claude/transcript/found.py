"""The items that have been found in a transcript, within a limit on memory."""

from __future__ import annotations

import json

from eidos_hooks import Json, redact
from eidos_hooks.claude import value_at
from eidos_hooks.items import KINDS, Item
from eidos_hooks.util import fitting

# In characters.
TOTAL_LIMIT = 3_000_000  # For the user's words, for the model's, and for the work, each.
ITEM_LIMIT = 100_000
SHORTENED = 1000
OVERHEAD = 200  # What an item counts towards a total beyond its words.


class Found:
    def __init__(self) -> None:
        self._by_whose = {kind.whose: Bounded() for kind in KINDS.values()}

    def add(self, item: Item) -> None:
        self._by_whose[KINDS[item.kind].whose].add(item)

    def in_order(self) -> list[Item]:
        items = [item for each in self._by_whose.values() for item in each.items]
        return sorted(items, key=lambda item: item.offset)

    def left_out(self) -> list[str]:
        """In words, what lay past a limit."""
        lists = self._by_whose.values()
        found = ["the middle of very long texts"] if any(x.has_cut for x in lists) else []
        if dropped := sum(each.dropped for each in lists):
            found.append(f"{dropped:,} texts and calls from the middle")
        return found


class Bounded:
    """Past its limit long texts are cut, and then items go from the middle."""

    def __init__(self) -> None:
        self.items: list[Item] = []
        self.has_cut = False
        self.dropped = 0
        self._total = 0
        self._longest = ITEM_LIMIT

    def add(self, item: Item) -> None:
        self.items.append(self._shortened(item))
        self._total += _size(self.items[-1])
        if self._total <= TOTAL_LIMIT:
            return
        if self._longest > SHORTENED:
            self._longest = SHORTENED
            self.items = [self._shortened(earlier) for earlier in self.items]
        else:
            middle = slice(len(self.items) * 4 // 10, len(self.items) // 2)
            self.dropped += len(self.items[middle])
            del self.items[middle]
        self._total = sum(map(_size, self.items))

    def _shortened(self, item: Item) -> Item:
        if len(item.text) <= self._longest:
            return item
        self.has_cut = True
        return item._replace(text=redact.without_middle(item.text, self._longest))


def _size(item: Item) -> int:
    return len(item.text) + len(item.output) + OVERHEAD


def placed(item: Item, offset: int, row: Json, part: str = "0") -> Item:
    """The item with the id and the time of its row. `part` tells one row's items apart."""
    name = value_at(row, str, "uuid")[-17:] or f"{offset}-{fitting.digest(item.text[:100])}"
    time = value_at(row, str, "timestamp")
    return Item(item.kind, item.text, item.about, item.output, f"{name}.{part}", time, offset)


def in_quotes(text: str, room: int = 120) -> str:
    """Somebody's text, in a form that can stand inside a line of ours."""
    return json.dumps(fitting.one_line(redact.excerpt(text, room)), ensure_ascii=False)
