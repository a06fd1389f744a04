"""Finds in a transcript what the bridge's note of a rewind is about."""

from __future__ import annotations

from eidos_hooks import Json
from eidos_hooks.claude import field, transcript


def offsets(path: str, note: Json) -> range:
    """From the first prompt after the last message that was kept, to the time of the note."""
    start = end = transcript.size(path)
    offset = end + 1
    for line in transcript.backwards(path, end):
        offset -= len(line) + 1
        record = transcript.parse(line)
        if "uuid" not in record:
            continue
        if field(record, str, "timestamp") > field(note, str, "time"):
            if transcript.is_reply(record):
                return range(0)
            start = end = offset
        elif _was_kept(record, note):
            return range(start, end)
        elif record.get("type") == "user" and not transcript.blocks(record, "tool_result"):
            start = offset
    is_back_at_start = not note.get("last") and not note.get("tokens")
    return range(start, end) if is_back_at_start else range(0)


def _was_kept(record: Json, note: Json) -> bool:
    """Early versions name no message. Their count of tokens is that of the last reply, if any."""
    if note.get("last"):
        return bool(record["uuid"] == note["last"])
    if note.get("tokens"):
        return transcript.is_reply(record) and transcript.Reply(record).tokens == note["tokens"]
    return bool(record.get("isCompactSummary"))
