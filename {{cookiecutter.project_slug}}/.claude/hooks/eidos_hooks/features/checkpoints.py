"""Asks the model for a checkpoint, and saves the reply that follows."""

from __future__ import annotations

import time
from collections.abc import Mapping

from eidos_hooks import Json
from eidos_hooks.claude.events import Prompt, Stop
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Ask, Hold, Outputs, Show
from eidos_hooks.core.state import Field, Session, SinceCompaction
from eidos_hooks.meter import current
from eidos_hooks.util import fitting

LIMIT = 200_000  # Characters.
GROWTH = 15  # Points of use between two requests at the threshold.
FALL = 10
THRESHOLD = "threshold"


class LastWork(Session):
    digest = Field(0, stored_as="last_work")  # Of the newest reply that was work.


class Memory(SinceCompaction):
    triggers: Field[Mapping[str, Json]] = Field({})


class Triggers:
    """When each trigger last asked, and at what percentage the threshold did."""

    def __init__(self, context: Context) -> None:
        self._memory = Memory.of(context.state)
        self._cooldown = context.config.checkpoint_cooldown
        self._fired = dict(self._memory.triggers)

    def has_rested(self, trigger: str) -> bool:
        return trigger not in self._fired or time.time() - self._fired[trigger] >= self._cooldown

    def has_grown(self, percent: int) -> bool:
        return "percent" not in self._fired or percent >= self._fired["percent"] + GROWTH

    def follow_fall(self, percent: int) -> None:
        """After /rewind, or with a larger window, the threshold is ahead again."""
        if percent <= self._fired.get("percent", 0) - FALL:
            del self._fired["percent"]
            self.store()

    def fire(self, trigger: str) -> None:
        self._fired[trigger] = time.time()

    def fire_threshold(self, percent: int) -> None:
        self.fire(THRESHOLD)
        self._fired["percent"] = percent

    def store(self) -> None:
        self._memory.triggers = dict(self._fired)


def on_prompt(event: Prompt, context: Context) -> Outputs:
    if event.command != "/eidos-checkpoint":
        return
    if event.headless:
        yield Hold("A headless run takes no checkpoints. It relies on snapshots.")
        return
    why = "The user asks for a checkpoint."
    if event.arguments:
        why += f" Their note: {fitting.clip(event.arguments, 2000)}"
    yield Ask(outputs.text("checkpoint", why=why))


def on_stop(event: Stop, context: Context) -> Outputs:
    if context.answers_me:
        yield from _save(event, context)
    elif context.is_work:
        context.state.since_compaction.all_work_is_saved = False
        LastWork.of(context.state).digest = fitting.digest(event.reply)
        if not event.headless:
            yield from _ask(event, context)


def _ask(event: Stop, context: Context) -> Outputs:
    """Triggers that coincide make one request."""
    measurement = current.measure(context)
    triggers = Triggers(context)
    if measurement and measurement.is_due_for_compaction and event.block_outlives_compaction:
        return  # The request would come after the compaction that it speaks of.
    if measurement:
        triggers.follow_fall(measurement.percent)
    reasons = []
    if (
        measurement
        and measurement.reached(context.config.checkpoint_threshold)
        and triggers.has_grown(measurement.percent)
        and triggers.has_rested(THRESHOLD)
    ):
        triggers.fire_threshold(measurement.percent)
        reasons.append(f"{measurement.describe_use()}.")
    if context.config.semantic_checkpoints:
        from eidos_hooks import prose

        moments = [moment for moment in prose.moments(event.reply) if triggers.has_rested(moment)]
        if moments:
            triggers.fire(moments[0])
            reasons.append(f"Your reply marks a turning point: {moments[0]}.")
    if reasons:
        yield Ask(outputs.text("checkpoint", why=" ".join(reasons)), on_sent=triggers.store)


def _save(event: Stop, context: Context) -> Outputs:
    from eidos_hooks import prose

    user_asked = not event.follows_block
    # After an empty answer, Claude Code repeats the reply before it.
    is_repeat = fitting.digest(event.reply) == LastWork.of(context.state).digest
    if is_repeat or not prose.has_goal(event.reply):
        if user_asked:
            yield Show("eidos: no checkpoint was saved, as the reply has no `## Goal`.")
        return
    path = context.state.without_lock(lambda: _write(event, context))
    context.state.since_compaction.checkpoint_saved_at = time.time()
    context.state.since_compaction.all_work_is_saved = True
    measurement = current.measure(context)
    if measurement and measurement.reached(context.config.checkpoint_threshold):
        triggers = Triggers(context)
        triggers.fire_threshold(measurement.percent)  # The threshold need not ask for another.
        triggers.store()
    if user_asked:
        yield Show(f"eidos: checkpoint saved as {path}")


def _write(event: Stop, context: Context) -> str:
    """Saves the record, with the id of the reply, by which it goes if that is rewound."""
    from eidos_hooks.claude import transcript
    from eidos_hooks.claude.transcript import conversation
    from eidos_hooks.history import pruning, records, secrets, titles
    from eidos_hooks.items import Item
    from eidos_hooks.redact import excerpt
    from eidos_hooks.util import git

    def is_the_checkpoint(reply: transcript.Reply) -> bool:
        return bool(reply.text) and not reply.answered and event.reply.strip().endswith(reply.text)

    reply = transcript.await_reply(event.transcript, is_the_checkpoint)
    anchor = reply.uuid if reply and is_the_checkpoint(reply) else ""
    talk = conversation.read(event.transcript, is_in_turn=True)  # For the secrets in it.
    items = [*talk.items, Item("checkpoint", excerpt(event.reply, LIMIT))]
    checkpoint = secrets.cleared(items, talk.taken_back, talk.secrets_seen)[-1]
    header = {
        "session": event.session,
        "title": titles.of_items([checkpoint]),
        "branch": git.branch(context.checkout)[:200],
        "anchor": anchor[:100],
    }
    known = records.Records(context.store)
    record = known.save(records.new_name(records.CHECKPOINT), header, ["", checkpoint.text.strip()])
    pruning.prune(known)
    return record.path
