"""Describes a tool call, whether it comes from an event or from a transcript."""

from __future__ import annotations

import time
from typing import Final

from eidos_hooks import Json
from eidos_hooks.claude import objects_at, value_at

WRITERS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
SEARCHES = ("Grep", "Glob")
COMMON_TOOLS = (
    *WRITERS,
    *SEARCHES,
    *("Read", "Bash", "PowerShell", "WebFetch", "WebSearch", "Agent", "Task", "Skill"),
    *("TodoWrite", "TaskCreate", "TaskUpdate", "TaskList", "TaskGet", "TaskStop", "TaskOutput"),
    *("ToolSearch", "CronCreate", "AskUserQuestion"),
)
# A result has no flag for success, and a refusal can say anything, so these are the successes.
SUCCESSES = (
    "The file ",
    "File created",
    "File unchanged",
    "<system-reminder>",
    "Todos have been",
    "Updated cell",
    "Inserted cell",
    "Deleted cell",
)
# A rejected Edit's result starts with one of these, and has this reason.
REJECTED_EDITS = {
    "String to replace not found": "the text to replace was not found",
    "Found ": "the text to replace was found several times",
    "No changes to make": "it would change nothing",
}

WITHOUT_PATH = ("WebFetch", "WebSearch", "Agent", "Task", "Skill", "AskUserQuestion")
WITHOUT_TEXT = ("Read", *WITHOUT_PATH)  # These have no command, new text or search.


class Call:
    """A tool call, with its result if it has run. What does not apply to the tool is empty."""

    def __init__(self, call_id: str, tool: str, given: dict[str, Json], result: Json) -> None:
        self.arguments: Final = given
        self._result = result
        self.id: Final = call_id
        self.tool: Final = tool
        self.writes: Final = tool in WRITERS
        self.replaces_file: Final = tool == "Write"
        self.has_windows_paths: Final = tool == "PowerShell"  # They stand in its command.

    @classmethod
    def from_event(cls, data: Json) -> Call:
        return cls(
            value_at(data, str, "tool_use_id"),
            value_at(data, str, "tool_name"),
            value_at(data, dict, "tool_input"),
            value_at(data, dict).get("tool_response"),
        )

    @classmethod
    def from_transcript(cls, block: Json) -> Call:
        given = value_at(block, dict, "input")
        return cls(value_at(block, str, "id"), value_at(block, str, "name"), given, None)

    @property
    def file(self) -> str:
        return self.given("file_path") or self.given("notebook_path")

    @property
    def target(self) -> str:
        """Return the call's file, or the place where it searches."""
        return self.file or self.given("path")

    @property
    def url(self) -> str:
        return self.given("url")

    @property
    def command(self) -> str:
        return self.given("command")

    @property
    def search(self) -> str:
        return self.given("pattern") if self.tool in SEARCHES else ""

    @property
    def file_filter(self) -> str:
        """Return the glob for the files that a search is limited to."""
        return self.given("glob")

    @property
    def in_background(self) -> bool:
        return value_at(self.arguments, bool, "run_in_background")

    def describe(self) -> str:
        """Return the tool's name, and what it is used on."""
        subject = self.command or self.search or self.target or self.url
        return f"{self.tool} {subject}".strip() or "a tool call"

    def given(self, key: str) -> str:
        """Return an argument that is a text, or "" if there is none of that name."""
        value = self.arguments.get(key)
        return value if isinstance(value, str) else ""

    def new_text(self) -> str:
        """Return what the call would put into its file."""
        texts = []
        for part in (self.arguments, *objects_at(self.arguments, "edits")):
            texts += [value_at(part, str, key) for key in ("content", "new_string", "new_source")]
        return "\n".join(text for text in texts if text)

    def todos(self) -> list[dict[str, Json]] | None:
        """Return the task list that the call writes, on versions that have TodoWrite."""
        if self.tool != "TodoWrite":
            return None
        return objects_at(self.arguments, "todos")

    def scheduled_prompt(self) -> str:
        """Return the prompt that the call has Claude Code send later."""
        is_refused = isinstance(self._result, str) and self._result.startswith("<tool_use_error>")
        if self.tool not in ("CronCreate", "ScheduleWakeup") or is_refused:
            return ""
        return value_at(self.arguments, str, "prompt")

    def schedules_wake_up(self) -> bool:
        """Tell whether the model waits for the scheduled prompt: it comes today, or hourly."""
        if not self.scheduled_prompt():
            return False
        if self.tool == "ScheduleWakeup":
            return True
        today = time.localtime()
        hour_day_month = value_at(self.arguments, str, "cron").split()[1:4]
        is_today = hour_day_month[1:] == [str(today.tm_mday), str(today.tm_mon)]
        return is_today or hour_day_month == ["*", "*", "*"]

    def succeeded(self) -> bool:
        """Tell whether a call that reads or writes a file or the task list has succeeded."""
        if not isinstance(self._result, str):
            return bool(self._result)
        starts_with_line_number = self._result.lstrip()[:1].isdigit()
        return starts_with_line_number or self._result.startswith(SUCCESSES)

    def rejection(self) -> str:
        """Return why an Edit was rejected, if it was for one of the known reasons."""
        if self.writes and isinstance(self._result, str):
            for start, reason in REJECTED_EDITS.items():
                if self._result.startswith(f"<tool_use_error>{start}"):
                    return reason
        return ""
