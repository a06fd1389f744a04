"""Knows Claude Code: its events, calls, settings, sessions, tasks and transcripts.

Its JSON is read through the two functions here, which treat a missing or mistyped field as empty.
"""

from __future__ import annotations

from eidos_hooks import Json, T

TRANSCRIPT_LAG = 0.15  # The newest rows take so many seconds to reach the transcript.


def value_at(data: Json, kind: type[T], *path: str) -> T:
    """Return the value at a path of keys if it is of that kind, or else "", 0, False, [] or {}."""
    for key in path:
        if not isinstance(data, dict):
            return kind()
        data = data.get(key)
    return data if type(data) is kind else kind()


def objects_at(data: Json, *path: str) -> list[dict[str, Json]]:
    """Return the objects in the list at a path of keys, and skip its other items."""
    return [item for item in value_at(data, list, *path) if isinstance(item, dict)]
