"""Lays the user's messages out on pages of fixed sizes, leaving out as little as possible."""

from __future__ import annotations

from eidos_hooks.handover.content import Utterance
from eidos_hooks.prose import smalltalk
from eidos_hooks.util import fitting

# When there is too much, long messages are cut to each of these lengths in turn.
LENGTHS = (8000, 4000, 2000, 1000)
CUT = "\n[… {count:,} characters left out here …]\n"


class Line:
    """A message as the model gets it."""

    def __init__(self, number: int, entry: Utterance, length: int) -> None:
        self.number = number
        self.entry = entry
        words = without_middle(entry.words, length)
        self.is_cut = words != entry.words
        lead_in = f"({entry.lead_in}) " if entry.lead_in else ""
        self.text = f"[{number}] {lead_in}{words}"
        self.size = fitting.size(self.text) + 1


class Selection:
    """The first page has the newest messages, since it is the only one that is sure to arrive.

    The other pages have the rest, from the oldest on.
    """

    def __init__(self, entries: list[Utterance], rooms: list[int]) -> None:
        self.pages: list[list[Line]] = []
        self.empty_words = 0  # How many acknowledgements and repeats were left out.
        self.middle = range(0)  # The numbers of the messages that were left out whole.
        self._rooms = rooms
        for length in LENGTHS:
            lines = [Line(number, entry, length) for number, entry in enumerate(entries, 1)]
            if self._lay_out(lines):
                return
        telling = _without_empty_words(lines)
        self.empty_words = len(lines) - len(telling)
        if not self._lay_out(telling):
            self._leave_out_middle(telling)

    def cut_count(self) -> int:
        return len({line.number for page in self.pages for line in page if line.is_cut})

    def _lay_out(self, lines: list[Line]) -> bool:
        """Fills the pages, and tells whether all of the lines have found room."""
        first_room, *other_rooms = self._rooms
        newest = _start_that_fits(lines[::-1], first_room)[::-1]
        rest = lines[: len(lines) - len(newest)]
        self.pages = [newest]
        for room in other_rooms:
            page = _start_that_fits(rest, room)
            self.pages.append(page)
            rest = rest[len(page) :]
        return not rest

    def _leave_out_middle(self, lines: list[Line]) -> None:
        """Keeps as many as fit: a third of them from the start, and the others from the end."""

        def ends(count: int) -> list[Line]:
            from_start = (count + 2) // 3
            return lines[:from_start] + lines[len(lines) - count + from_start :]

        fits = 0
        too_many = len(lines)
        while too_many - fits > 1:
            count = (fits + too_many) // 2
            if self._lay_out(ends(count)):
                fits = count
            else:
                too_many = count
        kept = ends(fits)
        self._lay_out(kept)
        numbers = sorted({line.number for line in lines} - {line.number for line in kept})
        self.middle = range(numbers[0], numbers[-1] + 1)


def without_middle(text: str, length: int) -> str:
    """What a person wants is mostly said before or after what they paste."""
    if fitting.size(text) <= length:
        return text
    half = (length - len(CUT)) // 2
    start = fitting.clip(text[:half], half, "")
    end = fitting.clip(text[-half:][::-1], half, "")[::-1]
    return start + CUT.format(count=len(text) - len(start) - len(end)) + end


def _start_that_fits(lines: list[Line], room: int) -> list[Line]:
    for count, line in enumerate(lines):
        room -= line.size
        if room < 0:
            return lines[:count]
    return lines


def _without_empty_words(lines: list[Line]) -> list[Line]:
    """Without bare acknowledgements. Of a repeat the last stays, as later words beat earlier."""
    last_of_each = {(line.entry.lead_in, line.entry.words): line for line in lines}
    return [
        line
        for line in sorted(last_of_each.values(), key=lambda line: line.number)
        if line.entry.lead_in or not smalltalk.is_acknowledgement(line.entry.words)
    ]
