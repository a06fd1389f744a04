"""Asks the model for a checkpoint, and saves the reply that follows."""

from __future__ import annotations

import time

from eidos_hooks import Json, say
from eidos_hooks.claude.session import Hook
from eidos_hooks.say import Say, Says
from eidos_hooks.text import fitting

GROWTH = 5  # Points of use between two requests at the threshold.


def on_prompt(hook: Hook) -> Says:
    if hook.event.word != "/eidos-checkpoint":
        return
    if hook.event.headless:
        yield Say("hold", "A headless run takes no checkpoints. It relies on snapshots.")
        return
    hook.state.turn["asked"] = "checkpoint"
    note = f" Their note: {fitting.clip(hook.event.rest, 2000)}" if hook.event.rest else ""
    yield Say("tell", say.text("checkpoint", why=f"The user asks for a checkpoint.{note}"))


def on_stop(hook: Hook) -> Says:
    if hook.answering == "checkpoint":
        yield from _save(hook)
    elif hook.worked:
        hook.state.stretch.pop("all_saved", None)
        hook.state.session["last_work"] = fitting.digest(hook.event.reply)
        if not hook.event.headless:
            yield from _ask(hook)


def _ask(hook: Hook) -> Says:
    """Triggers that coincide make one request."""
    reading, now = hook.reading(), time.time()
    asked: dict[str, Json] = dict(hook.state.stretch.get("triggers", {}))

    def rested(trigger: str) -> bool:
        return trigger not in asked or now - asked[trigger] >= hook.config.checkpoint_cooldown

    reasons = []
    if (
        reading
        and reading.reached(hook.config.checkpoint_threshold)
        and reading.percent >= asked.get("percent", -GROWTH) + GROWTH
        and rested("threshold")
    ):
        asked.update(threshold=now, percent=reading.percent)
        used = f"{reading.tokens:,} of {reading.window.tokens:,} tokens"
        reasons.append(f"The context is {reading.percent}% full ({used}).")
    if hook.config.semantic_checkpoints:
        from eidos_hooks.text import prose

        if moment := next(filter(rested, prose.moments(hook.event.reply)), None):
            asked[moment] = now
            reasons.append(f"Your reply marks a turning point: {moment}.")
    if reasons:
        text = say.text("checkpoint", why=" ".join(reasons))
        yield Say("ask", text, "checkpoint", stretch={"triggers": asked})


def _save(hook: Hook) -> Says:
    from eidos_hooks.project import records
    from eidos_hooks.text import prose

    reply, stretch = hook.event.reply, hook.state.stretch
    # After an empty answer, Claude Code repeats the reply before it.
    if not prose.has_goal(reply) or fitting.digest(reply) == hook.state.session.get("last_work"):
        if not hook.event.continued:
            yield Say("show", "eidos: no checkpoint was saved, as the reply has no `## Goal`.")
        return
    path = records.save(hook.root, "checkpoint", hook.event.session, reply)
    stretch.update(saved_at=time.time(), all_saved=True)
    reading = hook.reading()
    if reading and reading.reached(hook.config.checkpoint_threshold):
        stretch.setdefault("triggers", {}).update(threshold=time.time(), percent=reading.percent)
    if not hook.event.continued:
        yield Say("show", f"eidos: checkpoint saved as {path}")
