"""A short session in the shapes that Claude Code sends, with the reply that each event must get."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

READING = "[context used: 42%]"


class Sample(NamedTuple):
    event: str
    claim: str
    data: dict[str, Any]
    accepts: Callable[[str], bool]


def session(folder: Path, delivery: str) -> list[Sample]:
    message = {"content": "Done.", "model": "sample", "usage": {"cache_read_input_tokens": 84_000}}
    transcript = folder / "transcript.jsonl"
    transcript.write_text(json.dumps({"type": "assistant", "message": message}) + "\n")
    size = {"context_window_size": 200_000}
    common = {"session_id": "check", "transcript_path": str(transcript), "cwd": str(folder)}

    def sample(event: str, claim: str = "", *expected: str, **data: Any) -> Sample:
        def accepts(output: str) -> bool:
            return all(part in output for part in expected) if expected else not output

        data = {**common, "hook_event_name": event, "context_window": size, **data}
        return Sample(event, claim or "runs", data, accepts)

    quiet = delivery == "quiet"
    first = {"systemMessage": READING} if quiet else {"decision": "block", "reason": READING}
    context = '"additionalContext": "'
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(folder / "a.txt")}}
    rejected = {**edit, "tool_response": "<tool_use_error>No changes to make</tool_use_error>"}
    agent = {"agent_id": "a", "agent_type": "sample", "last_assistant_message": "Done."}
    usage = {**size, "used_percentage": 42, "current_usage": message["usage"]}
    return [
        sample("SessionStart", "gives the guidance", context, "[context used: X%]"),
        sample("Stop", f"reports {READING}", json.dumps(first)),
        sample("Stop", "is silent the second time", stop_hook_active=True, session_id="second"),
        sample("UserPromptSubmit", "passes on the reading" * quiet, *[context + READING] * quiet),
        sample("PreToolUse", "", **edit),
        sample("PostToolBatch", "explains a rejected Edit", context, tool_calls=[rejected]),
        sample("PreCompact", "briefs the summariser", "summary", trigger="auto"),
        sample("SubagentStart", **agent),
        sample("SubagentStop", **agent),
        sample("StopFailure", **agent),
        sample("statusLine", "shows the meter", "42%", context_window=usage),
    ]
