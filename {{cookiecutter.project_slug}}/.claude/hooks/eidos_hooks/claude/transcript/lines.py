"""Reads a transcript from its start, in little memory however long its lines are."""

from __future__ import annotations

from collections.abc import Iterator
from typing import BinaryIO

from eidos_hooks import Json
from eidos_hooks.claude import transcript

LONG_LINE = 1 << 20  # From here on, a line's long strings lose their middle.
LINE_LIMIT = 6 << 20  # A line that is longer even then is skipped.
PIECE = 1 << 16
CUT = " […] ".encode()
BACKSLASH = b"\\"
LONGEST_ESCAPE = len(r"\u00e9")


class Lines:
    """Reads the rows of one file. A row's offset serves as its place in the session."""

    def __init__(self, path: str, *, of_subagent: bool = False) -> None:
        self._path = path
        self._of_subagent = of_subagent
        self.skipped = 0  # So many lines were past the limit.
        self.position = 0  # The end of the last line that was read.

    def rows(self, start: int, end: int) -> Iterator[tuple[int, dict[str, Json]]]:
        """Yield the row of each line that begins in this range, with its offset."""
        if start >= end:  # There may be no file.
            return
        with open(self._path, "rb", buffering=PIECE) as file:
            offset = file.seek(start)
            while offset < end and (line := file.readline(LONG_LINE)):
                self.position = offset + len(line)
                if len(line) == LONG_LINE and not line.endswith(b"\n"):
                    line = self._shortened(file, line)
                    self.position = file.tell()
                yield offset, transcript.parse(line, of_subagent=self._of_subagent)
                offset = self.position

    def _shortened(self, file: BinaryIO, start: bytes) -> bytes:
        """Read the rest of a long line, and return it without the middles of its long strings.

        Such a line is nearly all one string, such as an image, and so it stays valid JSON.
        """
        kept = bytearray(start)
        newest = b""  # The last piece that lay within one string. Those before it are dropped.
        pieces_within = 0
        while piece := file.readline(PIECE):
            if _is_within_string(piece):
                pieces_within += 1
                newest = piece
                if pieces_within == 1 and len(kept) < LINE_LIMIT:
                    kept += piece
                continue
            if len(kept) < LINE_LIMIT:
                _close_gap(kept, newest, pieces_within)
                kept += piece
            pieces_within = 0
            if piece.endswith(b"\n"):
                break
        if len(kept) >= LINE_LIMIT:
            self.skipped += 1
            return b"\n"
        return bytes(kept)


def _is_within_string(piece: bytes) -> bool:
    """Tell whether all quotes in a piece are escaped. In doubt it says no, and the piece stays."""
    is_whole = len(piece) == PIECE and not piece.endswith((b"\n", BACKSLASH))
    escaped_quote = BACKSLASH + b'"'
    is_doubtful = piece.startswith(escaped_quote) or BACKSLASH + escaped_quote in piece
    return is_whole and not is_doubtful and piece.count(b'"') == piece.count(escaped_quote)


def _close_gap(kept: bytearray, last: bytes, pieces: int) -> None:
    """Add the last of a run of pieces to the first, with no half of an escape on either side."""
    if pieces == 2:
        kept += last
    elif pieces > 2:
        escape = kept.rfind(BACKSLASH, -LONGEST_ESCAPE)
        if escape >= 0:
            kept[:] = kept[:escape].rstrip(BACKSLASH)
        kept += CUT + last.lstrip(b'\\"')
