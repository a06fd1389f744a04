"""One event in, the enabled features in turn, one reply out."""

from __future__ import annotations

import json
import os
import sys

from eidos_hooks import COMMAND, say
from eidos_hooks.claude import replies
from eidos_hooks.claude.events import Event
from eidos_hooks.claude.session import Hook
from eidos_hooks.config import Config
from eidos_hooks.core import state
from eidos_hooks.features import FEATURES, STATELESS
from eidos_hooks.project import store
from eidos_hooks.say import Say
from eidos_hooks.text import fitting

INPUT_LIMIT = 32 << 20
TOOL_BUDGET = 2000
MESSAGE_BUDGET = 1500
MOST_AGENTS = 100
SHOWN = ("start", "prompt", "stop")  # Where a message for the user is in place.
INSTRUCTIONS = ("checkpoint", "loop", "tasks", "nudge")  # The first that is due is sent.


def main(root: str, name: str) -> None:
    data = sys.stdin.buffer.read(INPUT_LIMIT + 1)
    while sys.stdin.buffer.read(1 << 20):
        pass
    if not data or not os.path.isdir(os.path.join(root, "eidos")):
        return
    try:
        if len(data) > INPUT_LIMIT:
            raise ValueError(f"the event is larger than {INPUT_LIMIT >> 20} MB")
        event = Event(name, json.loads(data.decode("utf-8", "replace").lstrip("\ufeff")))
        sys.stdout.buffer.write(respond(root, event).encode("utf-8", "replace"))
        sys.stdout.buffer.flush()
    except Exception as error:
        log(root, name, "dispatch", error)


def log(root: str, event: str, feature: str, error: Exception) -> None:
    problem = f"{type(error).__name__}: {error}"[:300]
    try:
        store.log(root, store.ERRORS, {"event": event, "feature": feature, "error": problem})
    except OSError:
        return  # The user hears of an unwritable .eidos/ in the reply.


def respond(root: str, event: Event) -> str:
    hook = Hook(root, event, Config(root, os.environ), state.State(root, event.session))
    budget = TOOL_BUDGET if event.kind == "tool" else replies.LIMIT - MESSAGE_BUDGET
    try:
        run_features(hook, budget)
        said = choose_block(hook) if event.kind == "stop" else pack_notes(hook)
        # PreCompact's reply cannot address the user, so its failure waits for the next event.
        failure = hook.state.session.pop("unsaved", "") if event.kind in SHOWN else ""
    finally:
        hook.state.save()
    if hook.state.error:
        said, failure = without_memory(hook), hook.state.error.strerror
    if failure and event.kind in SHOWN:
        first = store.first_failure(event.session)
        if first or (first is None and event.fresh_start):
            said.append(Say("show", say.text("unsaved", reason=failure, command=COMMAND)))
    if event.kind == "start":
        state.prune(root)

    def joined(kind: str, room: int, gap: str = "\n\n") -> str:
        return fitting.clip(gap.join(x.text for x in said if x.kind == kind and x.text), room)

    block = joined("hold", budget)
    return replies.render(
        event.name,
        block=block,
        context="" if block else joined("tell", budget),
        message=joined("show", MESSAGE_BUDGET, "\n"),
        confirm=joined("confirm", MESSAGE_BUDGET),
    )


def run_features(hook: Hook, budget: int) -> None:
    event = hook.event
    try:
        hook.follow()
    except Exception as error:
        log(hook.root, event.name, "session", error)
    hook.room = budget
    for name, keys, kinds in FEATURES:
        if event.kind not in kinds or not all(hook.config.is_on(x, default=True) for x in keys):
            continue
        held = any(x.kind == "hold" for x in hook.said)
        if held or (hook.state.session.get("paused") and name != "commands"):
            break
        try:
            module = __import__(f"eidos_hooks.features.{name}", fromlist=[event.kind])
            for said in getattr(module, "on_" + event.kind)(hook) or ():
                said.feature = name
                hook.said.append(said)
                hook.room -= fitting.size(said.text) + 2 if said.kind == "tell" else 0
        except Exception as error:
            log(hook.root, event.name, name, error)
            if isinstance(error, store.UnsavedError):
                hook.state.session["unsaved"] = str(error)


def choose_block(hook: Hook) -> list[Say]:
    """At most one block: the reading, and the first instruction that is due."""
    event = hook.event
    offers = {x.about: x for x in hook.said if x.kind == "ask" and not hook.overtaken}
    going_on = hook.answering != "reading" and ("loop" in offers or "tasks" in offers)
    due = [offers[x] for x in INSTRUCTIONS if x in offers and (going_on or not event.continued)]
    readings = [x for x in hook.said if x.kind == "reading"]
    shown = [x for x in hook.said if x.kind == "show"]
    if due:
        hook.state.turn["asked"] = due[0].about
        for scope, changes in due[0].then.items():
            getattr(hook.state, scope).update(changes)
        return [*shown, Say("hold", "\n\n".join(x.text for x in [*readings, due[0]]))]
    if readings and not event.continued:
        quiet = event.headless or hook.config.context_delivery == "quiet"
        readings[0].kind = "show" if quiet else "hold"
        if not quiet:
            hook.state.turn["asked"] = "reading"
        return [*shown, readings[0]]
    return shown


def pack_notes(hook: Hook) -> list[Say]:
    """Adds the notes that this agent has not had in their present form, as far as they fit."""
    notes = {x.about: x for x in hook.said if x.kind == "note"}
    if not notes:
        return hook.said
    agents = hook.state.session.setdefault("sent", {})
    sent = agents[hook.event.agent] = agents.pop(hook.event.agent, {})
    if len(agents) > MOST_AGENTS:
        del agents[next(iter(agents))]  # The one that has been quiet longest.
    new = {path: x.text for path, x in notes.items() if sent.get(path) != x.version}
    text, taken = fitting.pack(new, hook.room)
    sent.update({path: notes[path].version for path in taken})
    return [*hook.said, Say("tell", text)]


def without_memory(hook: Hook) -> list[Say]:
    """What cannot be remembered would be said for ever, so it is not said at all."""
    hook.said = [x for x in hook.said if x.feature in STATELESS]
    return choose_block(hook) if hook.event.kind == "stop" else hook.said
