"""Finds out whether prompts are missing from a transcript, as they are after a full disk."""

from __future__ import annotations

import json
import mmap

from eidos_hooks.claude import transcript


def count_missing(path: str, pieces: list[str]) -> int:
    """Count the pieces of text that stand nowhere in a transcript."""
    if not transcript.size(path):
        return len(pieces)
    as_written = [json.dumps(piece, ensure_ascii=False)[1:-1] for piece in pieces]
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return sum(data.rfind(piece.encode("utf-8", "ignore")) < 0 for piece in as_written)
