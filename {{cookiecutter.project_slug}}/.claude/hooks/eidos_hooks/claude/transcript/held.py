"""Holds the newest calls of a scan as they came, so that they can be shown in full at its end.

A few documents, such as a plan or a review to work off, are held at any age.
"""

from __future__ import annotations

from collections import deque
from typing import NamedTuple

from eidos_hooks.claude import transcript
from eidos_hooks.claude.transcript import results
from eidos_hooks.claude.transcript.buffer import Place
from eidos_hooks.claude.transcript.results import FinishedCall
from eidos_hooks.items import is_document

# No handover has room for more calls than this, or for more of their characters.
MOST_CALLS = 200
MOST_CHARACTERS = 300_000
MOST_DOCUMENTS = 10
# A row can hold an image or a whole file. So a call is let go once so many bytes have followed it.
HELD_BYTES = 10 << 20


class HeldCall(NamedTuple):
    finished: FinishedCall
    place: Place


class NewestCalls:
    """Keeps the last of the calls that it is given, and the documents among the earlier ones."""

    def __init__(self) -> None:
        self._calls: deque[HeldCall] = deque()
        self._documents: list[HeldCall] = []

    def add(self, finished: FinishedCall, place: Place) -> None:
        self._calls.append(HeldCall(finished, place))
        oldest_offset = place.offset - HELD_BYTES
        while len(self._calls) > MOST_CALLS or self._calls[0].place.offset < oldest_offset:
            self._let_go_of_oldest()

    def to_show_in_full(self) -> list[HeldCall]:
        """Return the documents, and as many of the newest calls as MOST_CHARACTERS allows."""
        characters = sum(map(_size, self._calls))
        while characters > MOST_CHARACTERS:
            characters -= _size(self._calls[0])
            self._let_go_of_oldest()
        return [*self._documents, *self._calls]

    def _let_go_of_oldest(self) -> None:
        """Drop the oldest call, unless it read or wrote a whole document.

        If there are too many of those, one goes from the middle: the first are often the task's.
        """
        held = self._calls.popleft()
        call = held.finished.call
        if (call.tool == "Read" or call.replaces_file) and is_document(call.file):
            self._documents.append(held)
            if len(self._documents) > MOST_DOCUMENTS:
                del self._documents[MOST_DOCUMENTS // 2]


def _size(held: HeldCall) -> int:
    """Return the characters that a call has read, written or returned, as far as they are kept."""
    call, result, _ = held.finished
    size_of_arguments = sum(len(str(value)) for value in call.arguments.values())
    size_of_result = len(transcript.text({"message": result}))
    return min(size_of_arguments + size_of_result, results.NEWEST.unsaved_output)
