"""The events that Claude Code sends to a hook, with one class for each kind.

A missing or mistyped field reads as empty. An event is never changed once it is parsed.
"""

from __future__ import annotations

import os
import re
from typing import ClassVar, Final

from eidos_hooks import Json
from eidos_hooks.claude import environment, objects_at, value_at, voices
from eidos_hooks.claude.calls import Call
from eidos_hooks.util import files

# A background task with one of these statuses has ended.
ENDED = ("completed", "failed", "killed", "stopped")
# A scheduled prompt may be a placeholder for a text of Claude Code's, which begins like this.
TIMER_TEXTS = ("# Autonomous loop", "# /loop")


class WindowInfo:
    """Holds what an event itself says of the context window. Most events say nothing."""

    def __init__(self, data: Json) -> None:
        window = value_at(data, dict, "context_window")
        percent: Json = window.get("used_percentage")
        is_usable = type(percent) in (int, float) and 0 <= percent < 1e6
        self.model: Final = value_at(data, str, "model") or value_at(data, str, "model", "id")
        # This is the model's size in tokens. The window that /context shows can be smaller.
        self.model_size: Final = max(value_at(window, int, "context_window_size"), 0)
        # Only the start of a resumed or forked session gives the tokens in use.
        self.tokens: Final = max(value_at(data, int, "context_tokens"), 0)
        self.percent: Final[float | None] = percent if is_usable else None


class Event:
    """What every kind of event holds."""

    NAME: ClassVar[str]  # This is Claude Code's name for the kind.
    HANDLER: ClassVar[str]  # A feature's function for the kind has this name.

    def __init__(self, data: Json) -> None:
        self.session: Final = file_name(value_at(data, str, "session_id") or "unknown")
        self.transcript: Final = value_at(data, str, "transcript_path")
        self.cwd: Final = value_at(data, str, "cwd")
        self.agent: Final = value_at(data, str, "agent_id")  # Only a subagent has an id.
        self.agent_type: Final = value_at(data, str, "agent_type")  # The summariser has no type.
        self.prompt_id: Final = value_at(data, str, "prompt_id")
        self.window_info: Final = WindowInfo(data)
        job = _background_job()
        self.headless: Final = _is_headless(job)
        # The user has moved the session with this id to the background, where it goes on as this
        # one. Only the first events say so.
        self.moved_from: Final = _moved_from(job, self.session)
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
    """The start after a compaction, as a further entry gets it. Each entry has its own room."""

    NAME = "SessionStart"
    HANDLER = "on_start"

    def __init__(self, data: Json, part: int) -> None:
        super().__init__(data)
        self.part: Final = part  # The first further entry has the number 2.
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
        self._whole_prompt = value_at(data, str, "prompt")
        # A task, an agent or another program has sent the prompt, and not the user.
        self.is_from_another: Final = voices.is_from_another(self._whole_prompt)
        typed = "" if self.is_from_another else voices.without_additions(self._whole_prompt)
        # These are the user's words, without an editor's blocks. Another sender leaves it empty.
        self.text: Final = voices.words(typed)
        self.in_plan_mode: Final = value_at(data, str, "permission_mode") == "plan"
        self.is_timers_text: Final = self.text.startswith(TIMER_TEXTS)
        first_word, *rest = self.text.split(maxsplit=1) or [""]
        self.first_word: Final = without_plugins_name(first_word)
        self.arguments: Final = "".join(rest)
        # Claude Code takes no command from the start of a paste.
        begins_with_paste = not typed.startswith(first_word)
        self.command: Final = "" if begins_with_paste else self.first_word

    def may_hide_command(self) -> bool:
        """Tell whether Claude Code may fail to expand a slash command in this prompt.

        It expands one only at the start of a message's last block of text, but the event has all
        blocks joined. Only an editor is known to send its own block apart, and first.
        """
        typed = voices.without_additions(self._whole_prompt)
        without_editors_blocks = voices.without_additions(self._whole_prompt, voices.EDITOR_TAGS)
        has_apps_block = without_editors_blocks != typed
        has_block_at_end = not self._whole_prompt.rstrip().endswith(typed)
        return has_apps_block or has_block_at_end

    def reports_end(self, task: str) -> bool:
        """Tell whether this is the notification that the background task with an id has ended."""
        names_task = f">{task}<" in self._whole_prompt
        return self.is_from_another and names_task and "<status>" in self._whole_prompt

    def reports_failure(self, task: str) -> bool:
        return self.reports_end(task) and "<status>failed" in self._whole_prompt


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
        # The reply answers a Stop hook that sent the model on, by a block or by context.
        self.follows_block: Final = bool(value_at(data, dict).get("stop_hook_active"))
        # After a compaction, the versions that set CLAUDE_PID send a block again, as the last
        # thing that the model reads.
        self.block_outlives_compaction: Final = "CLAUDE_PID" in os.environ
        # Old versions do not list the scheduled prompts.
        self.lists_schedule: Final = "session_crons" in value_at(data, dict)
        # Context sends the model on as a block does, but is not shown as a problem. Old versions
        # ignore it. The number alone is no proof, as one can inherit it from a newer version.
        self.takes_context: Final = self.lists_schedule and _version() >= (2, 1, 300)
        self.in_plan_mode: Final = value_at(data, str, "permission_mode") == "plan"
        self.running_tasks: Final = _running_tasks(data)
        crons = objects_at(data, "session_crons")
        self.scheduled_prompts: Final = [value_at(cron, str, "prompt") for cron in crons]


class Compact(Event):
    """A compaction is about to begin."""

    NAME = "PreCompact"
    HANDLER = "on_compact"

    def __init__(self, data: Json) -> None:
        super().__init__(data)
        self.is_manual: Final = value_at(data, str, "trigger") == "manual"


class CompactOffer(Event):
    """The bridge offers to make a compaction a quick one. It sends this event itself."""

    NAME = "CompactOffer"
    HANDLER = "on_offer"

    def __init__(self, data: Json) -> None:
        transcript = environment.transcript_of(file_name(value_at(data, str, "session_id")))
        super().__init__({**value_at(data, dict), "transcript_path": transcript})
        self.made_at: Final = value_at(data, int, "made_at") / 1000  # In seconds since the epoch.
        numbers = re.findall(r"\d{1,9}", value_at(data, str, "version"))
        self.version: Final = tuple(map(int, numbers))
        self.is_interactive: Final = value_at(data, bool, "is_interactive")
        self.is_manual: Final = value_at(data, str, "trigger") == "manual"
        self.is_from_plugin: Final = value_at(data, str, "trigger") == "plugin"
        self.has_instructions: Final = bool(value_at(data, str, "instructions").strip())
        self.last_call: Final = value_at(data, str, "last_call")  # It has the newest result.
        groups_after = objects_at(data, "hooks", "PostCompact")
        self.has_hook_after: Final = any(group.get("hooks") for group in groups_after)


class AgentStart(Event):
    """A subagent starts."""

    NAME = "SubagentStart"
    HANDLER = "on_agent_start"


class AgentStop(Event):
    """A subagent, or one of Claude Code's own side agents, has finished."""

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
    """The input of the status line's command, which is no hook. No feature gets this event."""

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
        CompactOffer,
        AgentStart,
        AgentStop,
        Failure,
    )
}


def parse(name: str, data: Json, part: str = "") -> Event:
    """Make an event of a hook's input. `name` and `part` come from the entry's command."""
    if part and name == Start.NAME:
        return StartPart(data, int(part))
    if part and name == Expansion.NAME:
        return Expansion(data, int(part))
    return KINDS[name](data)


def without_plugins_name(command: str) -> str:
    """Turn /eidos:eidos-resume, which is the plugin's name for the command, into /eidos-resume."""
    if command.startswith("/eidos:eidos-"):
        return "/" + command.removeprefix("/eidos:")
    return command


def file_name(session_id: str) -> str:
    """Return a session's id with nothing in it that could lead out of a folder."""
    return re.sub(r"[^A-Za-z0-9]", "-", session_id[:100])


def _background_job() -> dict[str, Json]:
    """Read what Claude Code notes of a session in the background. It is empty for any other."""
    folder = os.environ.get("CLAUDE_JOB_DIR")
    return files.read_object(os.path.join(folder, "state.json")) if folder else {}


def _moved_from(job: dict[str, Json], session: str) -> str:
    """Return the id of the session that became this one by moving to the background, or ""."""
    if job.get("sessionId") != session:  # A nested `claude` inherits the job's variable.
        return ""
    return file_name(value_at(job, str, "movedFromSessionId"))


def _is_headless(job: dict[str, Json]) -> bool:
    """Tell whether the session runs with no user at a terminal.

    Claude Code calls no session in the background attended, even while the user is attached. So
    for one that the user has moved there, as on versions before 2.1.300, the entry point decides.
    """
    attended = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED")
    was_moved = value_at(job, bool, "interactiveLineage")
    if attended and not was_moved:
        return attended == "0"
    return os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk-")


def _version() -> tuple[int, ...]:
    """Return Claude Code's version from a value such as claude-code_2-1-358_harness, or ()."""
    match = re.match(r"claude-code_(\d+)-(\d+)-(\d+)", os.environ.get("AI_AGENT", ""))
    return tuple(int(number) for number in match.groups()) if match else ()


def _running_tasks(data: Json) -> dict[str, str] | None:
    """Return each running background task's command by its id, or None on an old version.

    Only a shell has a command. For any other task it is empty.
    """
    if "background_tasks" not in value_at(data, dict):
        return None
    commands = {}
    for task in objects_at(data, "background_tasks"):
        # A teammate is listed as running for as long as it exists, even while it is idle.
        if task.get("type") != "teammate" and task.get("status") not in ENDED:
            commands[value_at(task, str, "id")] = value_at(task, str, "command")
    return commands
