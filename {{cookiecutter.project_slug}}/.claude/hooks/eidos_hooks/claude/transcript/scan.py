"""One pass over one transcript file. conversation.py makes sense of what it finds."""

from __future__ import annotations

import collections
import re
import sys
from array import array

from eidos_hooks import Json
from eidos_hooks.claude import field, transcript
from eidos_hooks.claude.calls import Call
from eidos_hooks.claude.transcript import messages, rewinds
from eidos_hooks.claude.transcript.lines import Lines
from eidos_hooks.claude.transcript.replies import Replies

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Watcher = Callable[[int, dict[str, Json]], None]

TOTAL_LIMIT = 2_000_000  # Characters of all of the user's messages.
RECENT_CALLS = 100

# Most of a transcript is tool output, and only lines with certain signs are worth parsing.
# A result's are: an error, answers, a subagent, and a further block such as {"type":"text".
RESULT_SIGNS = (b'"is_error":true', b'"answers"', b'"agentId"', b'},{"t')
TELLING_CALL = re.compile(rb'"name": ?"\w*(?:Edit|Write|PlanMode)"')
OTHER_SIGNS = (
    b"queued_command",
    b"_boundary",
    b"hook_additional_context",
    b'"subtype"',
    b"worktreeSession",
)
NAMED_TRANSCRIPT = r"read the full transcript at: (.+\.jsonl)"


class Branch:
    """The git branch on which the session has last worked."""

    def __init__(self) -> None:
        self.name = ""
        self._worktree: dict[str, Json] = {}
        self._has_just_left_it = False  # As on quitting, whose records name the main branch.

    def see(self, record: Json) -> None:
        if "worktreeSession" in record:
            self._worktree = field(record, dict, "worktreeSession")
            self._has_just_left_it = not self._worktree
        name = field(record, str, "gitBranch")
        if name in ("", "HEAD") or self._has_just_left_it:
            return
        # In a worktree, 2.1.119 often goes on naming the branch from which it came.
        is_outdated = name == self._worktree.get("originalBranch")
        self.name = field(self._worktree, str, "worktreeBranch") if is_outdated else name

    def see_reply(self, record: Json) -> None:
        self._has_just_left_it = False
        self.see(record)


class Scan:
    """Everything that it finds comes with the offset of its line."""

    def __init__(self, lines: Lines, sought: str, *, of_subagent: bool) -> None:
        """`sought` is an expression for anchors in the texts of hooks, as its first group."""
        self.lines = lines
        self.rewinds = rewinds.Rewinds()
        self.said = messages.BoundedList(TOTAL_LIMIT)  # By the user.
        self.turns = array("q")  # Where a prompt stands, whoever sent it.
        self.compactions: dict[int, Json] = {}
        self.replies = Replies()
        self.writes: dict[str, tuple[int, str]] = {}  # The offset and the file, by call.
        self.todo_lists: dict[str, tuple[int, list[Json]]] = {}
        self.subagents: dict[str, int] = {}
        self.places: dict[str, int] = {}  # Of the anchors.
        self.branch = Branch()
        self.began = ""
        self.copied_from: set[str] = set()  # The sessions of which this one is a fork.
        self.continues = ""  # The transcript that its first prompt names, if a summary or a plan.
        self.opens_with_plan = False
        self.plans: dict[int, str] = {}  # The files of the plans that the user has approved.
        self.last_written: Json = {}  # The newest record with a version, of those that were parsed.
        self._sought = sought
        self._awaits_plan = False  # The last call asks the user to approve one.
        self._follows_wake_up = False
        self._of_subagent = of_subagent
        self._recent_calls: collections.deque[int] = collections.deque(maxlen=RECENT_CALLS)

    def read(self, start: int, end: int, watcher: Watcher | None = None, until: str = "") -> bool:
        """Reads a range. Stops before the compaction with the uuid `until`, and says if it has."""
        previous_line = b""
        for offset, line in self.lines.between(start, end):
            if self._skim(offset, line) or watcher:
                record = transcript.parse(line, of_subagent=self._of_subagent)
                self.rewinds.see(offset, record, previous_line)
                if until and record.get("uuid") == until:
                    return True
                self._take(offset, record)
                if "version" in record:
                    self.last_written = record
                if watcher:
                    watcher(offset, record)
            if rewinds.is_in_chain(line):
                previous_line = line
        self._take_setting(transcript.parse(previous_line))
        return False

    def left_out(self) -> list[str]:
        """In words, what lay past a limit."""
        found = []
        if self.said.cut or self.replies.said.cut:
            found.append("the middle of very long messages")
        if self.said.dropped:
            found.append(f"{self.said.dropped:,} messages from the middle")
        if self.replies.said.dropped:
            found.append(f"{self.replies.said.dropped:,} of the model's texts from the middle")
        if self.lines.skipped:
            found.append("records of the transcript that are too large to read")
        return found

    def _skim(self, offset: int, line: bytes) -> bool:
        """Notes what needs no parsing, and tells whether the line does."""
        if line.startswith(b'{"type":"api-request'):  # Copies of whole requests.
            return False
        start = line[:400]
        if b'"tool_result"' in start:
            self.replies.see_result()
            is_compact = b'"type":"tool_result"' in start  # As Claude Code writes it.
            return not is_compact or self._awaits_plan or _has_any(line, RESULT_SIGNS)
        if b'"role":"assistant"' in start:
            return self._skim_reply(offset, line)
        if b'"assistant"' in start and not transcript.is_users(start):  # Written in another way.
            return self._skim_reply(offset, line)
        return transcript.is_users(line) or _has_any(line, OTHER_SIGNS)

    def _skim_reply(self, offset: int, line: bytes) -> bool:
        if line.find(b'"isSidechain":true', 0, 100) >= 0 and not self._of_subagent:
            return False
        self.replies.see_response(offset)
        has_call = b'"tool_use"' in line
        if has_call:
            self._recent_calls.append(offset)
        if b'"text"' in line and not self._of_subagent:
            return True
        if has_call:
            self.replies.see_call()
        return has_call and bool(TELLING_CALL.search(line))

    def _take(self, offset: int, record: dict[str, Json]) -> None:
        if record.get("type") == "assistant":
            self._take_reply(offset, record)
            return
        self._take_setting(record)
        said = messages.of_user(record, self._find_call)
        if transcript.is_boundary(record):
            self.compactions[offset] = record
        elif results := transcript.blocks(record, "tool_result"):
            self._take_results(offset, record, results)
        elif record.get("type") == "user":
            # On some versions, a wake-up that the model has scheduled has no mark of its own.
            if self._follows_wake_up and not messages.is_marked_human(record):
                said = []
            self._follows_wake_up = False
            self._take_prompt(offset, record)
            self.replies.see_prompt(offset, record, is_typed=bool(said))
        elif record.get("subtype") == "scheduled_task_fire":
            self._follows_wake_up = True
        elif field(record, str, "attachment", "type") == "hook_additional_context":
            self._find_anchors(offset, field(record, list, "attachment", "content"))
            if field(record, str, "attachment", "hookEvent") == "Stop":
                self.replies.see_request("\n".join(field(record, list, "attachment", "content")))
        for number, message in enumerate(said):
            self.said.add(message.stand_at(offset, record, number))

    def _take_reply(self, offset: int, record: Json) -> None:
        self._follows_wake_up = False
        self.branch.see_reply(record)
        calls = _calls(record)
        has_only_calls = calls and len(calls) == len(record["message"]["content"])
        if not (self._of_subagent or has_only_calls):
            self.replies.see_text(offset, record)
        if calls:
            self.replies.see_call()
        for call in calls:
            self._take_call(offset, call)

    def _take_setting(self, record: dict[str, Json]) -> None:
        self.began = self.began or field(record, str, "timestamp")
        self.branch.see(record)
        origin = field(record, str, "forkedFrom", "sessionId") or field(record, str, "session_id")
        if origin and origin != record.get("sessionId"):
            self.copied_from.add(origin)

    def _take_call(self, offset: int, call: Call) -> None:
        todos = call.todos()
        self._awaits_plan = call.tool == "ExitPlanMode"
        if call.writes and call.file:
            self.writes[call.id] = (offset, sys.intern(call.file))
        elif todos is not None:
            self.todo_lists[call.id] = (offset, todos)
            if len(self.todo_lists) > RECENT_CALLS:
                del self.todo_lists[next(iter(self.todo_lists))]

    def _take_results(self, offset: int, record: Json, results: list[dict[str, Json]]) -> None:
        for result in results:
            if result.get("is_error"):
                self.writes.pop(field(result, str, "tool_use_id"), None)
                self.todo_lists.pop(field(result, str, "tool_use_id"), None)
        if agent := field(record, str, "toolUseResult", "agentId"):
            self.subagents.setdefault(agent, offset)
        if self._awaits_plan and "plan" in field(record, dict, "toolUseResult"):
            self.plans[offset] = field(record, str, "toolUseResult", "filePath")
            self._awaits_plan = False

    def _take_prompt(self, offset: int, record: Json) -> None:
        self.turns.append(offset)
        is_plan = bool(record.get("planContent"))
        is_opening = not (self.continues or self.said.messages)
        if is_opening and (is_plan or record.get("isCompactSummary")):
            # The last mention is Claude Code's. Any before it is the model's.
            named = re.findall(NAMED_TRANSCRIPT, transcript.text(record))
            self.continues = "".join(named[-1:])
            self.opens_with_plan = is_plan

    def _find_anchors(self, offset: int, texts: list[Json]) -> None:
        if self._sought:
            for anchor in re.findall(self._sought, "\n".join(map(str, texts))):
                self.places.setdefault(anchor, offset)

    def _find_call(self, call_id: str) -> Call | None:
        for offset in reversed(self._recent_calls):
            for call in _calls(self.lines.record_at(offset, of_subagent=self._of_subagent)):
                if call.id == call_id:
                    return call
        return None


def _has_any(line: bytes, signs: tuple[bytes, ...]) -> bool:
    """It runs for every line. With any() and `in` it would take several times as long."""
    for sign in signs:  # noqa: SIM110
        if line.rfind(sign) >= 0:
            return True
    return False


def _calls(record: Json) -> list[Call]:
    return [Call.from_transcript(block) for block in transcript.blocks(record, "tool_use")]
