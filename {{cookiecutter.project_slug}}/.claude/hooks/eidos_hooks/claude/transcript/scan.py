"""One pass over one transcript file. conversation.py makes sense of what it finds."""

from __future__ import annotations

import collections
import re
import sys
from array import array

from eidos_hooks import Json, redact
from eidos_hooks.claude import field, transcript
from eidos_hooks.claude.calls import Call
from eidos_hooks.claude.transcript import messages, rewinds
from eidos_hooks.claude.transcript.lines import Lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection

    Watcher = Callable[[int, dict[str, Json]], None]

MESSAGE_LIMIT = 100_000  # Characters of one message.
TOTAL_LIMIT = 2_000_000  # Characters of all, past which pastes are cut and then the middle goes.
PASTE = 1000
OVERHEAD = 100  # What a message counts towards the total beyond its words.
RECENT_CALLS = 100

# Most of a transcript is tool output, and only lines with certain signs are worth parsing.
# A result's are: an error, answers, a subagent, and a further block such as {"type":"text".
RESULT_SIGNS = (b'"is_error":true', b'"answers"', b'"agentId"', b'},{"t')
WRITING_CALL = re.compile(rb'"name": ?"\w*(?:Edit|Write)"')
OTHER_SIGNS = (b"queued_command", b"_boundary", b"hook_additional_context", b'"subtype"')
UUID = re.compile(rb'"uuid": ?"([^"]+)"')
NAMED_TRANSCRIPT = r"read the full transcript at: (.+\.jsonl)"


class Scan:
    """Everything that it finds comes with the offset of its line."""

    def __init__(self, lines: Lines, anchors: Collection[str], *, of_subagent: bool) -> None:
        self.lines = lines
        self.rewinds = rewinds.Rewinds()
        self.messages: list[messages.Message] = []
        self.turns = array("q")  # Where a prompt stands, whoever sent it.
        self.compactions: dict[int, Json] = {}
        self.replies = array("q")
        self.asides: set[int] = set()  # The replies that answer a Stop hook with no tool call.
        self.writes: dict[str, tuple[int, str]] = {}  # The offset and the file, by call.
        self.todo_lists: dict[str, tuple[int, list[Json]]] = {}
        self.subagents: dict[str, int] = {}
        self.places: dict[str, int] = {}  # Of the anchors.
        self.branch = ""
        self.began = ""
        self.copied_from: set[str] = set()  # The sessions of which this one is a fork.
        self.continues = ""  # The transcript that its first prompt names, if a summary or a plan.
        self.opens_with_plan = False
        self._cut_messages = 0
        self._dropped_messages = 0
        self._anchors = anchors
        self._of_subagent = of_subagent
        self._recent_calls: collections.deque[int] = collections.deque(maxlen=RECENT_CALLS)
        self._after_block = False
        self._total = 0
        self._message_limit = MESSAGE_LIMIT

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
                if watcher:
                    watcher(offset, record)
            if rewinds.is_in_chain(line):
                previous_line = line
        self._take_setting(transcript.parse(previous_line))
        return False

    def left_out(self) -> list[str]:
        """In words, what lay past a limit."""
        found = []
        if self._cut_messages:
            found.append("the middle of very long messages")
        if self._dropped_messages:
            found.append(f"{self._dropped_messages:,} messages from the middle")
        if self.lines.skipped:
            found.append("records of the transcript that are too large to read")
        return found

    def _skim(self, offset: int, line: bytes) -> bool:
        """Notes what needs no parsing, and tells whether the line does."""
        if line.startswith(b'{"type":"api-request'):  # Copies of whole requests.
            return False
        start = line[:400]
        if b'"tool_result"' in start:
            is_compact = b'"type":"tool_result"' in start  # As Claude Code writes it.
            return not is_compact or _has_any(line, RESULT_SIGNS)
        if b'"role":"assistant"' in start:
            return self._skim_reply(offset, line)
        if b'"assistant"' in start and not transcript.is_users(start):  # Written in another way.
            return self._skim_reply(offset, line)
        return transcript.is_users(line) or _has_any(line, OTHER_SIGNS)

    def _skim_reply(self, offset: int, line: bytes) -> bool:
        if b'"text"' in line:
            self.replies.append(offset)
            if self._after_block:
                self.asides.add(offset)
            found = UUID.match(line, line.rfind(rewinds.UUID_KEY))
            if found and (uuid := found[1].decode("ascii", "replace")) in self._anchors:
                self.places[uuid] = offset
        if b'"tool_use"' not in line:
            return False
        self._after_block = False
        self._recent_calls.append(offset)
        return bool(WRITING_CALL.search(line))

    def _take(self, offset: int, record: dict[str, Json]) -> None:
        if record.get("type") == "assistant":
            self._take_calls(offset, record)
            return
        self._take_setting(record)
        if transcript.is_boundary(record):
            self.compactions[offset] = record
        elif results := transcript.blocks(record, "tool_result"):
            self._take_results(offset, record, results)
        elif record.get("type") == "user":
            self._take_prompt(offset, record)
        elif field(record, str, "attachment", "type") == "hook_additional_context":
            self._find_anchors(offset, str(record["attachment"].get("content")))
        for number, message in enumerate(messages.messages(record, self._find_call)):
            message.id = f"{field(record, str, 'uuid')[-17:] or offset}.{number}"
            message.offset = offset
            message.timestamp = field(record, str, "timestamp")
            self._keep(message)

    def _take_setting(self, record: dict[str, Json]) -> None:
        self.began = self.began or field(record, str, "timestamp")
        branch = field(record, str, "gitBranch")
        if branch not in ("", "HEAD"):
            self.branch = branch
        origin = field(record, str, "forkedFrom", "sessionId") or field(record, str, "session_id")
        if origin and origin != record.get("sessionId"):
            self.copied_from.add(origin)

    def _take_calls(self, offset: int, record: Json) -> None:
        for call in _calls(record):
            todos = call.todos()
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

    def _take_prompt(self, offset: int, record: Json) -> None:
        self.turns.append(offset)
        if not record.get("isCompactSummary"):  # One can come between a block and its answer.
            self._after_block = messages.is_block_feedback(record)
        is_plan = bool(record.get("planContent"))
        is_opening = not (self.continues or self.messages)
        if is_opening and (is_plan or record.get("isCompactSummary")):
            # The last mention is Claude Code's. Any before it is the model's.
            named = re.findall(NAMED_TRANSCRIPT, transcript.text(record))
            self.continues = "".join(named[-1:])
            self.opens_with_plan = is_plan

    def _find_anchors(self, offset: int, text: str) -> None:
        for anchor in self._anchors:
            if anchor in text:
                self.places.setdefault(anchor, offset)

    def _find_call(self, call_id: str) -> Call | None:
        for offset in reversed(self._recent_calls):
            for call in _calls(self.lines.record_at(offset, of_subagent=self._of_subagent)):
                if call.id == call_id:
                    return call
        return None

    def _keep(self, message: messages.Message) -> None:
        """Adds a message, within the limits on memory."""
        self._shorten(message)
        self.messages.append(message)
        self._total += len(message.words) + OVERHEAD
        if self._total <= TOTAL_LIMIT:
            return
        if self._message_limit > PASTE:
            self._message_limit = PASTE
            for earlier in self.messages:
                self._shorten(earlier)
        else:
            middle = slice(len(self.messages) * 4 // 10, len(self.messages) // 2)
            self._dropped_messages += len(self.messages[middle])
            del self.messages[middle]
        self._total = sum(len(kept.words) + OVERHEAD for kept in self.messages)

    def _shorten(self, message: messages.Message) -> None:
        if len(message.words) > self._message_limit:
            message.words = redact.without_middle(message.words, self._message_limit)
            self._cut_messages += 1


def _has_any(line: bytes, signs: tuple[bytes, ...]) -> bool:
    for sign in signs:  # noqa: SIM110 (any() takes twice as long, and this runs for every line)
        if sign in line:
            return True
    return False


def _calls(record: Json) -> list[Call]:
    return [Call.from_transcript(block) for block in transcript.blocks(record, "tool_use")]
