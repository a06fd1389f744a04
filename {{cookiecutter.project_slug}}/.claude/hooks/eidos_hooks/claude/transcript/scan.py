"""One pass over one transcript file. conversation.py makes sense of what it finds."""

from __future__ import annotations

import re
from array import array
from collections.abc import Callable

from eidos_hooks import Json, prose
from eidos_hooks.claude import objects_at, transcript, value_at
from eidos_hooks.claude.events import without_plugins_name
from eidos_hooks.claude.transcript import turns, typed
from eidos_hooks.claude.transcript.found import Found, placed
from eidos_hooks.claude.transcript.lines import Lines
from eidos_hooks.claude.transcript.rewinds import Rewinds
from eidos_hooks.claude.transcript.work import Work
from eidos_hooks.items import Item

Watcher = Callable[[int, dict[str, Json]], None]

# Only rows that are still in the context can be written again, and memory has to be bounded.
MOST_REMEMBERED = 50_000
NAMED_TRANSCRIPT = r"read the full transcript at: (.+\.jsonl)"
# The line with which texts/resume.md names a row, and the id of the last item that was in it.
RESUMED_RECORD = (
    r"(?m)^The user resumes .*\b([a-z]+-\d{8}-\d{6}-\d{6}\.md)(?: up to its entry (\S+?),)?"
)


class Branch:
    """The git branch on which the session has last worked."""

    def __init__(self) -> None:
        self.name = ""
        self._worktree: dict[str, Json] = {}
        self._has_just_left_it = False  # As on quitting, whose rows name the main branch.

    def see(self, row: Json) -> None:
        if "worktreeSession" in row:
            self._worktree = value_at(row, dict, "worktreeSession")
            self._has_just_left_it = not self._worktree
        elif row.get("type") == "assistant":
            self._has_just_left_it = False
        name = row.get("gitBranch")
        if type(name) is not str or name in ("", "HEAD") or self._has_just_left_it:
            return
        # In a worktree, 2.1.119 often goes on naming the branch from which it came.
        is_outdated = name == self._worktree.get("originalBranch")
        self.name = value_at(self._worktree, str, "worktreeBranch") if is_outdated else name


class Scan:
    """Everything that it finds comes with the offset of its line."""

    def __init__(self, path: str, *, of_subagent: bool = False) -> None:
        self.lines = Lines(path, of_subagent=of_subagent)
        self.found = Found()
        self.turns = turns.Turns(self.found)
        self.work = Work(self.found)
        self.rewinds = Rewinds()
        self.branch = Branch()
        self.began = ""  # A timestamp.
        self.is_headless = False  # Programs have sent it prompts, and no person has.
        self.compactions: dict[int, str] = {}  # Their uuids.
        self.prompts = array("q")  # Where each stands, whoever sent it.
        self.unanswered = -1  # The last prompt, if Escape may have withdrawn it.
        self.opening: Json = {}  # The first prompt, if that is a summary or a plan.
        self._has_prompt = False
        self._follows_wake_up = False
        self._uuids: set[int] = set()
        self._older_uuids: set[int] = set()

    def read(self, start: int, end: int, watcher: Watcher | None = None, until: str = "") -> bool:
        """Reads a range. Stops before the row with the uuid `until`, and says if it has."""
        previous = ""
        for offset, row in self.lines.rows(start, end):
            uuid = value_at(row, str, "uuid")
            if until and uuid == until:
                return True
            if not (uuid and self._is_written_again(uuid)):
                self._take(offset, row, previous)
                if watcher:
                    watcher(offset, row)
            previous = uuid or previous
        return False

    def items(self) -> list[Item]:
        """For when all is read."""
        self.turns.take_answers()
        self.work.give_up_waiting()
        return self.found.in_order()

    def continued_transcript(self) -> str:
        """The last mention in the opening is Claude Code's. Any before it is the model's."""
        return "".join(re.findall(NAMED_TRANSCRIPT, transcript.text(self.opening))[-1:])

    def _is_written_again(self, uuid: str) -> bool:
        """Some versions do so on resuming, and at a later compaction."""
        key = hash(uuid)
        if key in self._uuids or key in self._older_uuids:
            return True
        if len(self._uuids) >= MOST_REMEMBERED:
            self._older_uuids = self._uuids
            self._uuids = set()
        self._uuids.add(key)
        return False

    def _take(self, offset: int, row: dict[str, Json], previous: str) -> None:
        self.began = self.began or value_at(row, str, "timestamp")
        self.branch.see(row)
        kind = row.get("type")
        if kind == "assistant":
            self._take_response(offset, row)
        elif kind == "user" and (results := transcript.blocks(row, "tool_result")):
            for result in results:
                self._add_words(offset, row, self.work.see_result(offset, row, result))
        elif kind == "user":
            self.rewinds.see(offset, row, previous)
            self._take_prompt(offset, row)
        elif kind == "attachment":
            self._take_attachment(offset, row)
        elif kind == "system":
            self.rewinds.see(offset, row, previous)
            self._follows_wake_up |= row.get("subtype") == "scheduled_task_fire"
            if transcript.is_boundary(row):
                self.compactions[offset] = value_at(row, str, "uuid")

    def _take_response(self, offset: int, row: Json) -> None:
        self.unanswered = -1
        self._follows_wake_up = False
        calls = transcript.blocks(row, "tool_use")
        has_only_calls = calls and len(calls) == len(row["message"]["content"])
        if not has_only_calls and (text := transcript.text(row)):
            self.turns.see_text(offset, row, text)
        for block in calls:
            self.turns.see_call(offset)
            self.work.see_call(offset, row, block)

    def _take_prompt(self, offset: int, row: Json) -> None:
        """For whatever stands in the user's place, other than a tool's result."""
        self.prompts.append(offset)
        text = "" if typed.is_marked_human(row) else transcript.text(row)
        if not self._has_prompt and (row.get("isCompactSummary") or row.get("planContent")):
            self.opening = self.opening or row
        # On some versions, a wake-up that the model has scheduled has no mark of its own.
        is_wake_up = self._follows_wake_up and not typed.is_marked_human(row)
        self._follows_wake_up = False
        if row.get("isCompactSummary"):
            self.turns.see_summary(offset, row)
        elif row.get("planContent"):
            self._add_words(offset, row, [typed.on_plan(row)])
        elif text.startswith(typed.BLOCK_FEEDBACK):
            self.turns.see_request(text)
        elif text.startswith(typed.INTERRUPTION):
            self.unanswered = -1
            self.turns.end(turns.INTERRUPTED, offset, row)
        elif not is_wake_up and (words := typed.in_prompt(row)):
            self._begin_turn(offset, row, words)
        elif not row.get("isMeta") or "<task-notification>" in text:
            self.turns.see_prompt()
            self.work.see_notice(offset, row, text)
        else:  # The text of a command or a skill, or a scheduled prompt.
            self.turns.take_answers()

    def _begin_turn(self, offset: int, row: Json, words: str) -> None:
        self.work.give_up_waiting()
        if self.turns.last_call >= 0:
            # It belongs to the turn before, which a rewind of this prompt leaves standing.
            self.turns.end(turns.CUT_OFF, offset - 1, row)
        first_word, *rest = words.split(None, 1) or [""]
        command = without_plugins_name(first_word)
        self.turns.see_prompt(asks_for_checkpoint=command == "/eidos-checkpoint")
        had_no_person = self.is_headless or not self._has_prompt
        self.is_headless = had_no_person and transcript.is_from_program(row)
        self._has_prompt = True
        self.unanswered = offset if typed.can_be_withdrawn(row) else -1
        said = _without_steering(words, command, "".join(rest))
        self._add_words(offset, row, [Item("user", said)])

    def _take_attachment(self, offset: int, row: Json) -> None:
        attachment = value_at(row, dict, "attachment")
        if attachment.get("type") == "queued_command":
            prompt = attachment.get("prompt")
            if words := typed.in_prompt(row):
                self._add_words(offset, row, [Item("user", words)])
            else:
                blocks = [value_at(block, str, "text") for block in objects_at(prompt)]
                self.work.see_notice(offset, row, value_at(prompt, str) or "\n".join(blocks))
        elif attachment.get("type") == "hook_additional_context":
            texts = list(map(str, value_at(attachment, list, "content")))
            for text in texts if attachment.get("hookEvent") == "Stop" else ():
                self.turns.see_request(text)
            for name, last in re.findall(RESUMED_RECORD, "\n".join(texts)):
                self.found.add(placed(Item("resumed", last, name), offset, row, name))

    def _add_words(self, offset: int, row: Json, said: list[Item]) -> None:
        for number, item in enumerate(said):
            if transcript.is_headless(row):
                item = item._replace(kind="headless")
            if item.text.strip():
                self.found.add(placed(item, offset, row, str(number)))


def _without_steering(words: str, command: str, arguments: str) -> str:
    """A command that only steers eidos says nothing. An instruction after a resume does."""
    if command == "/eidos-resume":
        first, *rest = arguments.split(None, 1) or [""]
        if first == "--":
            return "".join(rest)
        return arguments if prose.is_follow_up(arguments) else ""
    if command == "/eidos-fresh" or (command == "/eidos-checkpoint" and not arguments):
        return ""
    return words
