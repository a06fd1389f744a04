"""What Claude Code sends to a hook. A missing or mistyped field reads as empty."""

from __future__ import annotations

import os

from eidos_hooks import Json
from eidos_hooks.claude.fields import field, objects

# Claude Code's events: (our name, seconds that the hook may take)
EVENTS = {
    "SessionStart": ("start", 10),
    "UserPromptSubmit": ("prompt", 5),
    "PreToolUse": ("tool", 5),
    "PostToolBatch": ("results", 5),
    "Stop": ("stop", 10),
    "PreCompact": ("compact", 10),
    "SubagentStart": ("agent_start", 5),
    "SubagentStop": ("agent_stop", 5),
    "StopFailure": ("failure", 5),
}
WRITERS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
# A result has no flag for success, and a refusal can say anything, so these are the successes.
DONE = ("The file ", "File created", "File unchanged", "<system-reminder>", "Todos have been")
DONE_IN_NOTEBOOK = ("Updated cell", "Inserted cell", "Deleted cell")
REJECTED_EDITS = {
    "String to replace not found": "the text to replace was not found",
    "Found ": "the text to replace was found several times",
    "No changes to make": "it would change nothing",
}


def is_notification(prompt: str) -> bool:
    """Background tasks report through prompts that the user did not type."""
    return prompt.lstrip().startswith("<") and "<task-notification>" in prompt


class Call:
    """A tool call, with its result if it has run."""

    def __init__(self, data: Json) -> None:
        self.id: str = field(data, str, "tool_use_id")
        self.tool: str = field(data, str, "tool_name")
        self.input = given = field(data, dict, "tool_input")
        self.result = data.get("tool_response")
        self.file: str = field(given, str, "file_path") or field(given, str, "notebook_path")
        self.target: str = self.file or field(given, str, "path")
        self.url: str = field(given, str, "url")
        self.command: str = field(given, str, "command")
        self.writes = self.tool in WRITERS
        self.replaces = self.tool == "Write"
        self.in_background = given.get("run_in_background") is True

    def new_text(self) -> str:
        parts = [self.input, *objects(self.input, "edits")]
        keys = ("content", "new_string", "new_source")
        return "\n".join(filter(None, (field(part, str, key) for part in parts for key in keys)))

    def succeeded(self) -> bool:
        """For tools that read or write a file or the task list. A Read starts with a number."""
        if not isinstance(self.result, str):
            return bool(self.result)
        return self.result.startswith(DONE + DONE_IN_NOTEBOOK) or self.result.lstrip()[:1].isdigit()

    def rejection(self) -> str:
        """Why an Edit was rejected, if it was for one of the known reasons."""
        result = self.result if self.writes and isinstance(self.result, str) else ""
        known = REJECTED_EDITS.items()
        return next(
            (why for text, why in known if result.startswith(f"<tool_use_error>{text}")), ""
        )


class Event:
    def __init__(self, name: str, data: Json) -> None:
        self.name, self.kind = name, EVENTS[name][0]
        session = field(data, str, "session_id")[:100] or "unknown"
        self.session = "".join(c if c.isascii() and c.isalnum() else "-" for c in session)
        self.transcript: str = field(data, str, "transcript_path")
        self.cwd: str = field(data, str, "cwd")
        self.agent: str = field(data, str, "agent_id")
        self.agent_type: str = field(data, str, "agent_type")  # Empty for the compaction agent.
        self.model: str = field(data, str, "model") or field(data, str, "model", "id")
        self.size: int = max(field(data, int, "context_window", "context_window_size"), 0)
        given: Json = field(data, dict, "context_window").get("used_percentage")
        self.percent = given if type(given) in (int, float) and 0 <= given < 1e6 else None
        self.usage = field(data, dict, "context_window", "current_usage")  # The status line's.
        self.compacted = field(data, str, "source") == "compact"
        self.fresh_start = field(data, str, "source") in ("startup", "clear")
        self.manual = field(data, str, "trigger") == "manual"
        self.prompt: str = field(data, str, "prompt")
        self.prompt_id: str = field(data, str, "prompt_id")
        self.typed = self.kind == "prompt" and not is_notification(self.prompt)
        self.word = self.prompt.split(None, 1)[0] if self.typed and self.prompt.strip() else ""
        self.rest = self.prompt.strip()[len(self.word) :].strip()
        self.call = Call(data)
        self.calls = [Call(call) for call in objects(data, "tool_calls")]
        self.reply: str = field(data, str, "last_assistant_message")
        self.continued = bool(data.get("stop_hook_active"))
        self.planning = data.get("permission_mode") == "plan"
        self.background: list[str] | None = None  # Old versions do not say what is running.
        if "background_tasks" in data:
            tasks = objects(data, "background_tasks")
            ended = ("completed", "failed", "killed", "stopped")
            self.background = [field(t, str, "id") for t in tasks if t.get("status") not in ended]
        attended = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED")  # From 2.1.300.
        entry = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "")
        self.headless = attended == "0" if attended else entry.startswith("sdk-")

    def reports(self, task: str, status: str = "") -> bool:
        """Whether this is the notification that a background task has ended."""
        return not self.typed and f">{task}<" in self.prompt and f"<status>{status}" in self.prompt
