"""Finds what /rewind has undone.

A transcript keeps everything, and the prompt after a rewind has the same parent as the first
prompt that was undone. So only such siblings undo anything. Following the chain of parents
instead would lose all that lies before a gap, and the results of parallel tool calls.
"""

from __future__ import annotations

from eidos_hooks import Json
from eidos_hooks.claude import field, transcript
from eidos_hooks.claude.transcript.lines import Lines

MOST_PROMPTS = 10_000  # Nobody rewinds half as far, and memory has to be bounded.


class Rewinds:
    """Is shown a transcript's records in order."""

    def __init__(self) -> None:
        self._prompts: dict[str, int] = {}  # The offset of the first prompt below each parent.
        self._undone: dict[str, range] = {}  # Offsets, by the uuid of the last record among them.

    def see(self, offset: int, record: Json, previous: str) -> None:
        """`previous` is the uuid of the last record before it that has one."""
        if not _may_follow_rewind(record):
            return
        parent = _parent(record)
        # If the old branch goes on, it was not undone: the session is open in two terminals.
        self._undone.pop(parent, None)
        if parent in self._prompts:
            self._undone[previous or str(offset)] = range(self._prompts.pop(parent), offset)
        if parent and _is_prompt(record):
            self._prompts[parent] = offset
        if len(self._prompts) > MOST_PROMPTS:
            self._prompts = dict(list(self._prompts.items())[MOST_PROMPTS // 2 :])

    def undone(self) -> list[range]:
        return list(self._undone.values())


class Search:
    """Looks from an offset on for a prompt or a compaction that does not follow the record before.

    That is much quicker than finding what was undone, and without such a jump nothing was.
    """

    def __init__(self, path: str, start: int) -> None:
        self.has_found_jump = False
        self.end_of_last_prompt = start
        earlier = (transcript.parse(line).get("uuid") for line in transcript.backwards(path, start))
        previous = next(filter(None, earlier), "")
        lines = Lines(path)
        for _, record in lines.records(start, transcript.size(path)):
            if _may_follow_rewind(record):
                self.end_of_last_prompt = lines.position
                self.has_found_jump |= _parent(record) != previous
            previous = record.get("uuid") or previous


def _is_prompt(record: Json) -> bool:
    is_users = record.get("type") == "user" and not record.get("isCompactSummary")
    return is_users and not transcript.blocks(record, "tool_result")


def _may_follow_rewind(record: Json) -> bool:
    """Whether the record can be the first that is written after a rewind."""
    if transcript.is_boundary(record):
        facts = field(record, dict, "compactMetadata")
        # A summary of a part of the conversation also goes back to a record, but undoes nothing.
        return facts.get("trigger") == "manual" and "messagesSummarized" not in facts
    return _is_prompt(record) or record.get("subtype") in ("local_command", "scheduled_task_fire")


def _parent(record: Json) -> str:
    """Empty if it has none, unless Claude Code says that it is a conversation's first prompt."""
    parent = field(record, str, "parentUuid") or field(record, str, "logicalParentUuid")
    if not parent and field(record, int, "turnPosition", "turnIndex") == 1:
        return "the start"
    return parent
