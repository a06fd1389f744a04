"""Snapshots, which cost no request: at the guardian's threshold and before every compaction."""

from __future__ import annotations

import time

from eidos_hooks import say
from eidos_hooks.claude.session import Hook
from eidos_hooks.say import Say, Says

LAG = 0.15  # For the newest request to reach the transcript.


def on_prompt(hook: Hook) -> Says:
    reading, session = hook.reading(), hook.state.session
    armed = hook.event.typed and session.get("guarded_start") != session.get("starts", 0)
    if armed and reading and reading.reached(hook.config.guardian_threshold):
        session["guarded_start"] = session.get("starts", 0)
        path = _save(hook, "guardian")
        yield Say("tell", say.text("guardian", label=reading.label, room=reading.room, path=path))


def on_compact(hook: Hook) -> Says:
    if not hook.event.agent:
        yield Say("tell", say.text("summariser"))
        time.sleep(LAG)
        _save(hook, "snapshot")


def _save(hook: Hook, kind: str) -> str:
    from eidos_hooks.claude import history, tasks
    from eidos_hooks.project import records

    past = history.History(hook.event.transcript, hook.event.prompt)

    def line(text: str, room: int) -> str:
        return "- " + records.excerpt(text, room).replace("\n", "\n  ")

    located = [(hook.locate(path), path) for path in past.changed]
    sections = {
        "First request": [line(past.first, 1000)] if past.first else [],
        "Latest requests, newest first": [line(text, 1000) for text in past.requests],
        "The user's answers, newest first": [line(text, 300) for text in past.answers[:10]],
        "Open tasks": [line(task.subject, 150) for task in tasks.unfinished(hook, past.todos)[:20]],
        "Files changed": [line(name if top else path, 200) for (top, name), path in located],
        "Last reply": [line(past.reply, 1000)] if past.reply else [],
        "Git branch": [line(past.branch, 200)] if past.branch else [],
        "Left out": [] if past.whole else ["- The early part of this very long transcript."],
    }
    body = "\n\n".join(f"## {name}\n\n" + "\n".join(x) for name, x in sections.items() if x)
    return records.save(hook.root, kind, hook.event.session, body or "Nothing has happened yet.")
