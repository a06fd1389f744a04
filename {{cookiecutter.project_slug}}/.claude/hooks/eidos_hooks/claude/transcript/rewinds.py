"""Finds what /rewind has undone. Everything that knows how a rewind shows is in this module.

A transcript keeps everything, and the prompt after a rewind has the same parent as the first
prompt that was undone. So only such siblings undo anything. Following the chain of parents
instead would lose all that lies before a gap, and the results of parallel tool calls.

Until that prompt is typed, no row shows the rewind. Only the bridge knows of it, and leaves a note.
"""

from __future__ import annotations

import bisect

from eidos_hooks import Json
from eidos_hooks.claude import transcript, value_at
from eidos_hooks.claude.transcript.lines import Lines

MOST_PROMPTS = 10_000  # Nobody rewinds half as far, and memory has to be bounded.
NOTHING = range(0)


class Undone:
    """A set of offsets in a transcript: those of the branches that were taken back."""

    def __init__(self, branches: list[range]) -> None:
        self._branches: list[range] = []  # They are in order, and do not overlap.
        for branch in sorted(filter(None, branches), key=lambda branch: branch.start):
            if self._branches and branch.start < self._branches[-1].stop:
                last = self._branches.pop()
                branch = range(last.start, max(last.stop, branch.stop))
            self._branches.append(branch)
        self._starts = [branch.start for branch in self._branches]

    def __contains__(self, offset: int) -> bool:
        return bool(self.branch_at(offset))

    def branch_at(self, offset: int) -> range:
        """Return the undone branch that holds an offset, or an empty range."""
        index = bisect.bisect(self._starts, offset) - 1
        return self._branches[index] if index >= 0 and offset in self._branches[index] else NOTHING


class Rewinds:
    """Collects the branches of a transcript that were undone. It must get the rows in order."""

    def __init__(self) -> None:
        self._prompts: dict[str, int] = {}  # The offset of the first prompt below each parent.
        self._undone: dict[str, range] = {}  # Offsets, by the uuid of the last row among them.

    def see(self, offset: int, row: Json, previous: str) -> None:
        """Look at one row. `previous` is the uuid of the last row before it that has one."""
        if not _may_follow_rewind(row):
            return
        parent = _parent(row)
        # If the old branch goes on, it was not undone: the session is open in two terminals.
        self._undone.pop(parent, None)
        if parent in self._prompts:
            self._undone[previous or str(offset)] = range(self._prompts.pop(parent), offset)
        if parent and _is_prompt(row):
            self._prompts[parent] = offset
        if len(self._prompts) > MOST_PROMPTS:
            self._prompts = dict(list(self._prompts.items())[MOST_PROMPTS // 2 :])

    def undone(self) -> list[range]:
        return list(self._undone.values())


class Search:
    """Looks from an offset on for a prompt or a compaction that does not follow the row before.

    That is much quicker than finding what was undone, and without such a jump nothing was.
    """

    def __init__(self, path: str, start: int) -> None:
        self.has_found_jump = False
        self.end_of_last_prompt = start
        earlier = (transcript.parse(line).get("uuid") for line in transcript.backwards(path, start))
        previous = next(filter(None, earlier), "")
        lines = Lines(path)
        for _, row in lines.rows(start, transcript.size(path)):
            if _may_follow_rewind(row):
                self.end_of_last_prompt = lines.position
                self.has_found_jump |= _parent(row) != previous
            previous = row.get("uuid") or previous


def _is_prompt(row: Json) -> bool:
    is_users = row.get("type") == "user" and not row.get("isCompactSummary")
    return is_users and not transcript.blocks(row, "tool_result")


def _may_follow_rewind(row: Json) -> bool:
    """Tell whether the row can be the first that is written after a rewind."""
    if transcript.is_boundary(row):
        facts = value_at(row, dict, "compactMetadata")
        # A summary of a part of the conversation also goes back to a row, but undoes nothing.
        return facts.get("trigger") == "manual" and "messagesSummarized" not in facts
    return _is_prompt(row) or row.get("subtype") in ("local_command", "scheduled_task_fire")


def _parent(row: Json) -> str:
    """Return the uuid of a row's parent. All first prompts of a conversation share one name."""
    parent = value_at(row, str, "parentUuid") or value_at(row, str, "logicalParentUuid")
    if not parent and value_at(row, int, "turnPosition", "turnIndex") == 1:
        return "the start"
    return parent


def noted_by_bridge(path: str, note: Json) -> range:
    """Return the offsets that the bridge's note of a rewind is about.

    They run from the first prompt after the last message that was kept, to the time of the note.
    Once the model has replied again, the note no longer counts, and the rows tell.
    """
    start = end = transcript.size(path)
    offset = end + 1
    for line in transcript.backwards(path, end):
        offset -= len(line) + 1
        row = transcript.parse(line)
        if "uuid" not in row:
            continue
        if value_at(row, str, "timestamp") > value_at(note, str, "time"):
            if transcript.is_reply(row):
                return NOTHING
            start = end = offset
        elif _was_kept(row, note):
            return range(start, end)
        elif row.get("type") == "user" and not transcript.blocks(row, "tool_result"):
            start = offset
    is_back_at_start = not note.get("last") and not note.get("tokens")
    return range(start, end) if is_back_at_start else NOTHING


def _was_kept(row: Json, note: Json) -> bool:
    """Tell whether a row is the last that the rewind has kept.

    On early versions the note names no message, and has only the tokens of the last reply.
    """
    if note.get("last"):
        return bool(row["uuid"] == note["last"])
    if note.get("tokens"):
        return transcript.is_reply(row) and transcript.Reply(row).tokens == note["tokens"]
    return bool(row.get("isCompactSummary"))
