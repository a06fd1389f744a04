"""Snapshots, which cost no request: at the guardian's threshold and before every compaction."""

from __future__ import annotations

import time

from eidos_hooks.claude.events import Compact, Event, Prompt
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Tell
from eidos_hooks.core.state import Field, Session
from eidos_hooks.text.excerpts import excerpt

LAG = 0.15  # For the newest request to reach the transcript.


class Memory(Session):
    guarded_start = Field(-1)  # The value of `starts` when the guardian last spoke.


def on_prompt(event: Prompt, context: Context) -> Outputs:
    memory = Memory.of(context.state)
    if not context.position.user_typed or memory.guarded_start == memory.starts:
        return
    measurement = context.measure()
    if measurement and measurement.reached(context.config.guardian_threshold):
        memory.guarded_start = memory.starts
        path = _save(event, context, "guardian", event.text)
        left = measurement.describe_tokens_left()
        yield Tell(outputs.text("guardian", label=measurement.label, left=left, path=path))


def on_compact(event: Compact, context: Context) -> Outputs:
    if not context.in_subagent:
        yield Tell(outputs.text("summariser"))
        time.sleep(LAG)
        _save(event, context, "snapshot")


def _save(event: Event, context: Context, kind: str, prompt: str = "") -> str:
    from eidos_hooks.claude import history, tasks
    from eidos_hooks.project import records

    past = history.History(event.transcript, prompt)

    def line(text: str, room: int) -> str:
        return "- " + excerpt(text, room).replace("\n", "\n  ")

    located = [(context.locate(path), path) for path in past.changed]
    sections = {
        "First request": [line(past.first, 1000)] if past.first else [],
        "Latest requests, newest first": [line(text, 1000) for text in past.requests],
        "The user's answers, newest first": [line(text, 300) for text in past.answers[:10]],
        "Open tasks": [
            line(task.subject, 150) for task in tasks.unfinished(event.session, past.todos)[:20]
        ],
        "Files changed": [line(x.path if x.checkout else path, 200) for x, path in located],
        "Last reply": [line(past.reply, 1000)] if past.reply else [],
        "Git branch": [line(past.branch, 200)] if past.branch else [],
        "Left out": [] if past.whole else ["- The early part of this very long transcript."],
    }
    body = "\n\n".join(f"## {name}\n\n" + "\n".join(x) for name, x in sections.items() if x)
    return records.save(context.root, kind, event.session, body or "Nothing has happened yet.")
