"""Recognises the rows that a transcript holds a second time."""

from __future__ import annotations

from eidos_hooks import Json
from eidos_hooks.claude import transcript, value_at

# Only rows that are still in the context can be written again, and memory has to be bounded.
MOST_REMEMBERED = 50_000


class Repeats:
    """Tells which of a transcript's rows repeat an earlier one. It must get the rows in order.

    Some versions write a row again under its own uuid, on resuming or at a later compaction. And
    when another mod answers a compaction, the messages that it keeps are written under new uuids.
    """

    def __init__(self) -> None:
        self._uuids: set[int] = set()  # Hashes take less memory than the uuids.
        self._older_uuids: set[int] = set()
        self._has_had_reply = False
        self._compacted_at = ""  # The timestamp of a compaction, while its copies may be coming.

    def is_repeat(self, row: Json, uuid: str) -> bool:
        if uuid and self._is_known(uuid):
            return True
        if uuid:
            self._remember(uuid)
        return self._is_known_copy(row) or self._is_kept_by_mod(row)

    def _is_known(self, uuid: str) -> bool:
        return hash(uuid) in self._uuids or hash(uuid) in self._older_uuids

    def _remember(self, uuid: str) -> None:
        if len(self._uuids) >= MOST_REMEMBERED:
            self._older_uuids = self._uuids
            self._uuids = set()
        self._uuids.add(hash(uuid))

    def _is_known_copy(self, row: Json) -> bool:
        """Tell whether the row names its original. A fork can have the copy without that."""
        return "copyOf" in row and self._is_known(value_at(row, str, "copyOf"))

    def _is_kept_by_mod(self, row: Json) -> bool:
        """Tell whether the row is a copy that names no original.

        Such copies follow the compaction in place of its summary, and are no newer than it is.
        """
        kind = row.get("type")
        if kind == "system" and transcript.is_boundary(row) and self._has_had_reply:
            self._compacted_at = value_at(row, str, "timestamp")
        self._has_had_reply |= kind == "assistant"
        if not self._compacted_at or kind not in ("user", "assistant"):
            return False
        is_older = "" < value_at(row, str, "timestamp") <= self._compacted_at
        if row.get("isCompactSummary") or not is_older:
            self._compacted_at = ""
        return bool(self._compacted_at)
