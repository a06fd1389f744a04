"""Tells the main agent of a subagent that returned nothing, failed, or has gone silent."""

from __future__ import annotations

import time

from eidos_hooks import Json, say
from eidos_hooks.claude.session import Hook
from eidos_hooks.say import Say, Says

SILENCE, REST = 120, 300
REPORTS = 3  # An interrupted subagent sends no last event, so it has to be forgotten.


def _note(hook: Hook, **facts: Json) -> None:
    if hook.event.agent and hook.event.agent_type:
        agent = hook.state.session.setdefault("watched", {}).setdefault(hook.event.agent, {})
        agent.update({"name": hook.event.agent_type, "at": time.time(), "busy": False, **facts})


def on_agent_start(hook: Hook) -> None:
    _note(hook, ended=False, trouble="")


def on_agent_stop(hook: Hook) -> None:
    _note(hook, ended=True, trouble="" if hook.event.reply.strip() else "returned nothing")


def on_failure(hook: Hook) -> None:
    _note(hook, ended=True, trouble="ended in an error")


def on_stop(hook: Hook) -> None:
    for key, agent in hook.state.session.get("watched", {}).items():
        if hook.event.background is not None and key not in hook.event.background:
            agent["ended"] = True


def on_prompt(hook: Hook) -> Says:
    if hook.event.agent:
        _note(hook, busy=hook.event.kind == "tool", ended=False)
        return
    watched, now = hook.state.session.get("watched", {}), time.time()
    for key, agent in list(watched.items()):
        if hook.event.reports(key):
            agent["ended"] = True
        if hook.event.reports(key, "failed") and not agent.get("trouble"):
            agent["trouble"] = "ended in an error"
        quiet = now - agent["at"]
        silent = quiet >= SILENCE and not (agent["busy"] or agent.get("ended"))
        trouble = agent.pop("trouble", "") or (
            silent and f"has been silent for {quiet:.0f} seconds"
        )
        if now - agent.get("told", 0) < REST:
            continue
        if trouble:
            agent.update(told=now, reports=agent.get("reports", 0) + 1)
            yield Say("tell", say.text("subagent", name=agent["name"], id=key, trouble=trouble))
        if (agent.get("ended") and not trouble) or agent.get("reports", 0) >= REPORTS:
            del watched[key]


on_tool = on_results = on_prompt
