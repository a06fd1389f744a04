"""Asks the model for a checkpoint, and saves the reply that follows.

A checkpoint is the model's own summary of its work. The user can ask for one. Otherwise a "trigger"
does: the threshold of use, or a kind of turning point in the model's reply.
"""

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

LONGEST_CHECKPOINT = 200_000
LONGEST_USERS_NOTE = 2000
GROWTH = 15  # The threshold asks again once the use has grown by this many points.
FALL = 10  # A fall of this many points makes the threshold count as not yet reached.

# These two are keys in `Memory.triggers`.
THRESHOLD = "threshold"
PERCENT_AT_THRESHOLD = "percent"


class LastWork(Session):
    digest = Field(0, stored_as="last_work")  # This is of the newest reply that was no aside.


class Memory(SinceCompaction):
    # This has the time at which each trigger last asked, and the use at which the threshold did.
    triggers: Field[Mapping[str, Json]] = Field({})


class Triggers:
    """A copy of what is known of the triggers, whose changes count once it is stored."""

    def __init__(self, context: Context) -> None:
        self._memory = Memory.of(context.state)
        self._cooldown = context.config.checkpoint_cooldown
        self._fired = dict(self._memory.triggers)

    def has_rested(self, trigger: str) -> bool:
        """Tell whether a trigger's cooldown is over."""
        return trigger not in self._fired or time.time() - self._fired[trigger] >= self._cooldown

    def threshold_may_fire(self, percent: int) -> bool:
        """Tell whether the threshold has rested, and the use has grown since it last asked."""
        last_percent = self._fired.get(PERCENT_AT_THRESHOLD)
        has_grown = last_percent is None or percent >= last_percent + GROWTH
        return has_grown and self.has_rested(THRESHOLD)

    def follow_fall(self, percent: int) -> None:
        """Let the threshold ask again if the use has fallen, as after /rewind."""
        if percent <= self._fired.get(PERCENT_AT_THRESHOLD, 0) - FALL:
            del self._fired[PERCENT_AT_THRESHOLD]
            self.store()

    def fire(self, trigger: str) -> None:
        self._fired[trigger] = time.time()

    def fire_threshold(self, percent: int) -> None:
        self.fire(THRESHOLD)
        self._fired[PERCENT_AT_THRESHOLD] = percent

    def store(self) -> None:
        self._memory.triggers = dict(self._fired)


def on_prompt(event: Prompt, context: Context) -> Outputs:
    if event.command != "/eidos-checkpoint":
        return
    if event.headless:
        yield Hold("eidos: a headless run takes no checkpoints. It gets a handover without one.")
        return
    why = "The user asks for a checkpoint."
    if event.arguments:
        why += f" Their note: {fitting.clip(event.arguments, LONGEST_USERS_NOTE)}"
    yield Ask(outputs.text("checkpoint", why=why))


def on_stop(event: Stop, context: Context) -> Outputs:
    if context.answers_me:
        yield from _save(event, context)
    elif context.is_work:
        context.state.since_compaction.all_work_is_saved = False
        LastWork.of(context.state).digest = fitting.digest(event.reply)
        # A checkpoint would retell what was said in a pause, so only the user asks for one then.
        if not (event.headless or context.has_withheld_words):
            yield from _ask_if_due(event, context)


def _ask_if_due(event: Stop, context: Context) -> Outputs:
    """Ask for a checkpoint if a trigger fires. Triggers that coincide make one request."""
    measurement = current.measure(context)
    triggers = Triggers(context)
    reasons = []
    if measurement:
        if measurement.is_due_for_compaction and event.block_outlives_compaction:
            return  # The request would come after the compaction that it speaks of.
        triggers.follow_fall(measurement.percent)
        is_past_threshold = measurement.reached(context.config.checkpoint_threshold)
        if is_past_threshold and triggers.threshold_may_fire(measurement.percent):
            triggers.fire_threshold(measurement.percent)
            reasons.append(f"{measurement.describe_use()}.")
    if context.config.semantic_checkpoints:
        from eidos_hooks import prose

        moments = [
            moment for moment in prose.turning_points(event.reply) if triggers.has_rested(moment)
        ]
        if moments:
            triggers.fire(moments[0])
            reasons.append(f"Your reply marks a turning point: {moments[0]}.")
    if reasons:
        yield Ask(outputs.text("checkpoint", why=" ".join(reasons)), on_sent=triggers.store)


def _save(event: Stop, context: Context) -> Outputs:
    """Save the reply to our request, if it is a checkpoint."""
    from eidos_hooks import prose

    user_asked = not event.follows_block
    # After an empty answer, Claude Code repeats the reply before it.
    is_repeat = fitting.digest(event.reply) == LastWork.of(context.state).digest
    if is_repeat or not prose.has_goal(event.reply):
        if user_asked:
            yield Show("eidos: no checkpoint was saved, as the reply has no `## Goal`.")
        return
    path = context.state.without_lock(lambda: _write_record(event, context))
    context.state.since_compaction.checkpoint_saved_at = time.time()
    context.state.since_compaction.all_work_is_saved = True
    measurement = current.measure(context)
    if measurement and measurement.reached(context.config.checkpoint_threshold):
        triggers = Triggers(context)
        triggers.fire_threshold(measurement.percent)  # The threshold need not ask for another.
        triggers.store()
    if user_asked:
        yield Show(f"eidos: checkpoint saved as {path}")


def _write_record(event: Stop, context: Context) -> str:
    """Write the reply as a record, and return its path.

    The record's anchor is the reply's uuid, by which the record goes if that reply is rewound.
    """
    from eidos_hooks.claude import transcript
    from eidos_hooks.claude.transcript import conversation
    from eidos_hooks.history import pruning, records, secrets, titles
    from eidos_hooks.items import Item
    from eidos_hooks.redact import excerpt
    from eidos_hooks.util import git

    def is_the_checkpoint(reply: transcript.Reply) -> bool:
        has_same_ending = bool(reply.text) and event.reply.strip().endswith(reply.text)
        return has_same_ending and not reply.answered

    reply = transcript.await_reply(event.transcript, is_the_checkpoint)
    anchor = reply.uuid if reply and is_the_checkpoint(reply) else ""
    # The checkpoint may repeat a secret that is known as one only from the conversation.
    past = conversation.read(event.transcript, is_in_turn=True)
    items = [*past.items, Item("checkpoint", excerpt(event.reply, LONGEST_CHECKPOINT))]
    checkpoint = secrets.redacted(items, past.taken_back, past.secrets_seen)[-1]
    header = {
        "session": event.session,
        "title": titles.of_items([checkpoint]),
        "branch": git.branch(context.checkout)[:200],
        "anchor": anchor[:100],
    }
    saved_records = records.Records(context.store)
    name = records.new_name(records.CHECKPOINT)
    record = saved_records.save(name, header, ["", checkpoint.text.strip()])
    pruning.prune(saved_records)
    return record.path
