"""A short session in the shapes that Claude Code sends, with the reply that each event must get."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, NamedTuple

from eidos_hooks.claude.entries import ENTRIES

READING = "[context used: 42%]"
CONTEXT = '"additionalContext": "'
STATUS_LINE = "statusLine"
SIZE = {"context_window_size": 200_000}
USAGE = {"cache_read_input_tokens": 84_000}


class Sample(NamedTuple):
    event: str  # The words of the entry that it is for, or STATUS_LINE.
    data: dict[str, Any]
    claim: str = "runs"
    expected: tuple[str, ...] = ()  # What the output must hold. With none, it must be empty.

    @property
    def session(self) -> str:
        return str(self.data["session_id"])

    def accepts(self, output: str) -> bool:
        if self.expected:
            return all(text in output for text in self.expected)
        return not output


def session(project: Path, delivery: str) -> list[Sample]:
    """The samples in their order. The transcript that they name is written into the project."""
    message = {"content": "Done.", "model": "sample", "usage": USAGE}
    transcript = project / "transcript.jsonl"
    transcript.write_text(json.dumps({"type": "assistant", "message": message}) + "\n")
    common = {
        "session_id": "check",
        "transcript_path": str(transcript),
        "cwd": str(project),
        "context_window": SIZE,
    }
    samples = [*_further_parts(), *_turn(delivery), *_work(project), *_ending()]
    return [sample._replace(data={**common, **sample.data}) for sample in samples]


def environment(project: Path, claude_folder: Path) -> dict[str, str]:
    """The variables by which Claude Code would name these folders to a hook."""
    return {"CLAUDE_PROJECT_DIR": project.as_posix(), "CLAUDE_CONFIG_DIR": str(claude_folder)}


def _further_parts() -> list[Sample]:
    """They come first, in a session of their own, while there is nothing to recall."""
    data = {"session_id": "parts", "source": "compact", "command_name": "other"}
    return [Sample(entry.words, data) for entry in ENTRIES if entry.matcher]


def _turn(delivery: str) -> list[Sample]:
    reading = {"decision": "block", "reason": READING}
    prompt = Sample("UserPromptSubmit", {})
    if delivery == "quiet":
        reading = {"systemMessage": READING}
        prompt = Sample("UserPromptSubmit", {}, "passes on the reading", (CONTEXT + READING,))
    continued = {"stop_hook_active": True, "session_id": "second"}
    return [
        Sample("SessionStart", {}, "gives the guidance", (CONTEXT, "[context used: X%]")),
        Sample("Stop", {}, f"reports {READING}", (json.dumps(reading),)),
        Sample("Stop", continued, "is silent the second time"),
        prompt,
    ]


def _work(project: Path) -> list[Sample]:
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(project / "a.txt")}}
    rejected = {**edit, "tool_response": "<tool_use_error>No changes to make</tool_use_error>"}
    agent = {"agent_id": "a", "agent_type": "sample", "last_assistant_message": "Done."}
    return [
        Sample("PreToolUse", edit),
        Sample("PostToolBatch", {"tool_calls": [rejected]}, "explains a rejected Edit", (CONTEXT,)),
        # With a transcript it would wait for that to catch up. SessionEnd reads one instead.
        Sample(
            "PreCompact",
            {"trigger": "auto", "transcript_path": ""},
            "briefs the summariser",
            ("summary",),
        ),
        Sample("SubagentStart", agent),
        Sample("SubagentStop", agent),
        Sample("StopFailure", agent),
    ]


def _ending() -> list[Sample]:
    figures = {**SIZE, "used_percentage": 42, "current_usage": USAGE}
    return [
        Sample(STATUS_LINE, {"context_window": figures}, "shows the meter", ("42%",)),
        Sample("SessionEnd", {"reason": "other"}),
    ]
