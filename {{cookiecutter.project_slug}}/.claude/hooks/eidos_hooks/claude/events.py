"""What Claude Code sends to a hook: one class for each kind of event.

A missing or mistyped field reads as empty. An event is never changed once it is parsed.
"""

from __future__ import annotations

import os
from typing import ClassVar, Final

from eidos_hooks import Json
from eidos_hooks.claude import objects_at, value_at, voices
from eidos_hooks.claude.calls import Call
from eidos_hooks.util import files

# A background task with one of these has ended.
ENDED = ("completed", "failed", "killed", "stopped")
# How Claude Code's own texts begin, for which a scheduled prompt may be only a placeholder.
TIMER_TEXTS = ("# Autonomous loop", "# /loop")


class Figures:
    """What an event says of the context window. Most events say nothing."""

    def __init__(self, data: Json) -> None:
        window = value_at(data, dict, "context_window")
        percent: Json = window.get("used_percentage")
        is_usable = type(percent) in (int, float) and 0 <= percent < 1e6
        self.model: Final = value_at(data, str, "model") or value_at(data, str, "model", "id")
        self.size: Final = max(value_at(window, int, "context_window_size"), 0)
        self.tokens: Final = max(value_at(data, int, "context_tokens"), 0)  # On resume and fork.
        self.percent: Final[float | None] = percent if is_usable else None


class Event:
    """What every kind of event holds."""

    NAME: ClassVar[str]  # Claude Code's name for the kind.
    HANDLER: ClassVar[str]  # The function that a feature has for it.

    def __init__(self, data: Json) -> None:
        self.session: Final = file_name(value_at(data, str, "session_id") or "unknown")
        self.transcript: Final = value_at(data, str, "transcript_path")
        self.cwd: Final = value_at(data, str, "cwd")
        self.agent: Final = value_at(data, str, "agent_id")  # Empty in the main conversation.
        self.agent_type: Final = value_at(data, str, "agent_type")  # Empty in a compaction.
        self.prompt_id: Final = value_at(data, str, "prompt_id")
        self.figures: Final = Figures(data)
        job = _job()
        self.headless: Final = _is_headless(was_moved=value_at(job, bool, "interactiveLineage"))
        # The session that the user has moved to the background, where it goes on as this one.
        # Only the first events say so.
        is_jobs = job.get("sessionId") == self.session
        self.moved_from: Final = (
            file_name(value_at(job, str, "movedFromSessionId")) if is_jobs else ""
        )
        self.named_task_list: Final = os.environ.get("CLAUDE_CODE_TASK_LIST_ID", "")


class Start(Event):
    """A session starts, is resumed or cleared, or goes on after a compaction."""

    NAME = "SessionStart"
    HANDLER = "on_start"

    def __init__(self, data: Json) -> None:
        super().__init__(data)
        source = value_at(data, str, "source")
        self.after_compaction: Final = source == "compact"
        self.after_clear: Final = source == "clear"
        self.is_new_conversation: Final = source in ("startup", "clear")
        self.is_continued: Final = source in ("resume", "fork")
        self.is_fork: Final = source == "fork"  # Old versions call a fork a resume.


class StartPart(Event):
    """The start after a compaction again, through a further entry. Each entry has its own room."""

    NAME = "SessionStart"
    HANDLER = "on_start"

    def __init__(self, data: Json, part: int) -> None:
        super().__init__(data)
        self.part: Final = part  # From 2.
        self.after_compaction: Final = value_at(data, str, "source") == "compact"


class End(Event):
    """The session is cleared, left for another, or quit."""

    NAME = "SessionEnd"
    HANDLER = "on_end"

    def __init__(self, data: Json) -> None:
        super().__init__(data)
        self.is_clear: Final = value_at(data, str, "reason") == "clear"


class Expansion(Event):
    """A slash command is about to be sent. It comes through several entries, one for each part."""

    NAME = "UserPromptExpansion"
    HANDLER = "on_expansion"

    def __init__(self, data: Json, part: int = 1) -> None:
        super().__init__(data)
        self.part: Final = part
        self.command: Final = without_plugins_name("/" + value_at(data, str, "command_name"))
        self.arguments: Final = voices.words(value_at(data, str, "command_args"))


class Prompt(Event):
    """A prompt is about to be sent. Not every prompt is the user's."""

    NAME = "UserPromptSubmit"
    HANDLER = "on_prompt"

    def __init__(self, data: Json) -> None:
        super().__init__(data)
        self._whole = value_at(data, str, "prompt")
        self.is_from_another: Final = voices.is_from_another(self._whole)
        # What was typed, without an editor's blocks. Empty if a task or an agent sent the prompt.
        typed = "" if self.is_from_another else voices.without_additions(self._whole)
        self.text: Final = voices.words(typed)
        first, *rest = self.text.split(None, 1) or [""]
        self.is_timers_text: Final = self.text.startswith(TIMER_TEXTS)
        self.first_word: Final = without_plugins_name(first)
        self.arguments: Final = "".join(rest)
        # Claude Code takes no command from the start of a paste.
        self.command: Final = self.first_word if typed.startswith(first) else ""

    def may_hide_command(self) -> bool:
        """Claude Code expands a command only at the start of a message's last block of text.

        The event has all blocks joined. Only an editor is known to send its own apart, and first.
        """
        typed = voices.without_additions(self._whole)
        has_apps_block = voices.without_additions(self._whole, voices.EDITOR_TAGS) != typed
        return has_apps_block or not self._whole.rstrip().endswith(typed)

    def reports_end(self, task: str) -> bool:
        """Whether this is the notification that a background task has ended."""
        return self.is_from_another and f">{task}<" in self._whole and "<status>" in self._whole

    def reports_failure(self, task: str) -> bool:
        return self.reports_end(task) and "<status>failed" in self._whole


class ToolCall(Event):
    """A tool is about to run."""

    NAME = "PreToolUse"
    HANDLER = "on_tool"

    def __init__(self, data: Json) -> None:
        super().__init__(data)
        self.call: Final = Call.from_event(data)


class ToolResults(Event):
    """The tool calls of one reply have run, or were rejected."""

    NAME = "PostToolBatch"
    HANDLER = "on_results"

    def __init__(self, data: Json) -> None:
        super().__init__(data)
        self.calls: Final = [Call.from_event(call) for call in objects_at(data, "tool_calls")]


class Stop(Event):
    """The model has finished its reply."""

    NAME = "Stop"
    HANDLER = "on_stop"

    def __init__(self, data: Json) -> None:
        super().__init__(data)
        self.reply: Final = value_at(data, str, "last_assistant_message")
        self.follows_block: Final = bool(value_at(data, dict).get("stop_hook_active"))
        # The versions that name their process send a block again after a compaction, as the last
        # thing that the model reads.
        self.block_outlives_compaction: Final = "CLAUDE_PID" in os.environ
        self.lists_schedule: Final = "session_crons" in value_at(data, dict)  # Old versions do not.
        # Context sends the model on as a block does, but is not shown as a problem. Old versions
        # ignore it, and one that a newer has started may have inherited that one's number.
        self.takes_context: Final = self.lists_schedule and _version() >= (2, 1, 300)
        self.in_plan_mode: Final = value_at(data, str, "permission_mode") == "plan"
        self.running_tasks: Final = _running_tasks(data)  # None on versions that do not say.
        crons = objects_at(data, "session_crons")
        self.scheduled_prompts: Final = [value_at(cron, str, "prompt") for cron in crons]


class Compact(Event):
    """A compaction is about to begin."""

    NAME = "PreCompact"
    HANDLER = "on_compact"

    def __init__(self, data: Json) -> None:
        super().__init__(data)
        self.is_manual: Final = value_at(data, str, "trigger") == "manual"


class AgentStart(Event):
    NAME = "SubagentStart"
    HANDLER = "on_agent_start"


class AgentStop(Event):
    NAME = "SubagentStop"
    HANDLER = "on_agent_stop"

    def __init__(self, data: Json) -> None:
        super().__init__(data)
        self.reply: Final = value_at(data, str, "last_assistant_message")


class Failure(Event):
    """A turn, or a subagent, has ended in an error of the API."""

    NAME = "StopFailure"
    HANDLER = "on_failure"


class Status(Event):
    """The input of the status line's command. It is no hook, and no feature gets it."""

    NAME = "statusLine"

    def __init__(self, data: Json) -> None:
        super().__init__(data)
        self.usage: Final = value_at(data, dict, "context_window", "current_usage")


KINDS: dict[str, type[Event]] = {
    kind.NAME: kind
    for kind in (
        Start,
        End,
        Expansion,
        Prompt,
        ToolCall,
        ToolResults,
        Stop,
        Compact,
        AgentStart,
        AgentStop,
        Failure,
    )
}


def parse(name: str, data: Json, part: str = "") -> Event:
    """`name` and `part` are the words after `hook` in the entry's command."""
    if part and name == Start.NAME:
        return StartPart(data, int(part))
    if part and name == Expansion.NAME:
        return Expansion(data, int(part))
    return KINDS[name](data)


def without_plugins_name(command: str) -> str:
    """The plugin's /eidos-resume can also be typed as /eidos:eidos-resume."""
    return command.replace("/eidos:", "/", 1) if command.startswith("/eidos:eidos-") else command


def file_name(session_id: str) -> str:
    """A session's id with nothing in it that could lead out of a folder."""
    return "".join(sign if sign.isascii() and sign.isalnum() else "-" for sign in session_id[:100])


def _job() -> dict[str, Json]:
    """What Claude Code notes of a session in the background."""
    folder = os.environ.get("CLAUDE_JOB_DIR")
    return files.read_object(os.path.join(folder, "state.json")) if folder else {}


def _is_headless(*, was_moved: bool) -> bool:
    """Claude Code calls no session in the background attended, even while the user is attached."""
    attended = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED")  # From 2.1.300.
    if attended and not was_moved:
        return attended == "0"
    return os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk-")


def _version() -> tuple[int, ...]:
    """From a value such as claude-code_2-1-358_harness. Empty if Claude Code does not say."""
    name, _, rest = os.environ.get("AI_AGENT", "").partition("_")
    parts = rest.partition("_")[0].split("-") if name == "claude-code" else []
    return tuple(int(part) for part in parts if part.isdecimal())


def _running_tasks(data: Json) -> dict[str, str] | None:
    """The command of each by its id. Only a shell has one."""
    if "background_tasks" not in value_at(data, dict):
        return None
    tasks = objects_at(data, "background_tasks")
    # A teammate counts as running for as long as it exists, even while it is idle.
    work = [task for task in tasks if task.get("type") != "teammate"]
    running = [task for task in work if task.get("status") not in ENDED]
    return {value_at(task, str, "id"): value_at(task, str, "command") for task in running}
