"""Saves snapshots: at the guardian's threshold, before a compaction, and on leaving."""

from __future__ import annotations

import os
import time

from eidos_hooks.claude.events import Compact, End, Event, Prompt, Start
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Tell
from eidos_hooks.core.state import Field, Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from eidos_hooks.handover.gather import Gathered

LAG = 0.15  # Seconds for the newest request to reach the transcript.


class Memory(Session):
    guarded_start = Field(-1)  # The value of `starts` when the guardian last spoke.


def on_start(event: Start, context: Context) -> None:
    if event.is_new_conversation:
        from eidos_hooks.handover.work import Baseline

        Baseline.of(context.state).take(context.checkout)


def on_prompt(event: Prompt, context: Context) -> Outputs:
    memory = Memory.of(context.state)
    # A queued prompt's figure would be old by the time that it is sent.
    begins_turn = context.position.user_typed and not context.position.prompt_is_queued
    if not begins_turn or memory.guarded_start == memory.starts:
        return
    measurement = context.measure()
    if measurement and measurement.reached(context.config.guardian_threshold):
        memory.guarded_start = memory.starts
        path = context.state.without_lock(lambda: _save_with_prompt(event, context))
        if measurement.is_due_for_compaction:  # Which would keep the advice to compact.
            return
        path = context.path_for_model(path)
        left = measurement.describe_tokens_left()
        name = "guardian-assumed" if measurement.window.assumed else "guardian"
        yield Tell(outputs.text(name, label=measurement.label, left=left, path=path))


def on_compact(event: Compact, context: Context) -> Outputs:
    if not context.in_subagent:
        yield Tell(outputs.text("summariser"))
        context.state.without_lock(lambda: _save_before_compaction(event, context))


def on_end(event: End, context: Context) -> None:
    if not event.headless and not context.in_subagent:
        context.state.without_lock(lambda: _save_on_leaving(event, context))


def _save_with_prompt(event: Prompt, context: Context) -> str:
    from eidos_hooks.claude.transcript.messages import MESSAGE_LIMIT, Message
    from eidos_hooks.handover import gather, snapshot
    from eidos_hooks.handover.records import Records
    from eidos_hooks.redact import without_middle

    prompt = Message("prompt", without_middle(event.text, MESSAGE_LIMIT))
    prompt.is_headless = event.headless
    gathered = gather.Gathered(
        Records(context.store),
        context.state,
        event.transcript,
        prompt=prompt,
        most_bytes=gather.AT_A_PROMPT,
    )
    return snapshot.save(context, gathered, "guardian")


def _save_before_compaction(event: Compact, context: Context) -> None:
    from eidos_hooks.handover import snapshot

    if os.path.isfile(event.transcript):
        time.sleep(LAG)
    snapshot.save(context, _gather(event, context, is_working=not event.is_manual), "snapshot")


def _save_on_leaving(event: End, context: Context) -> None:
    from eidos_hooks.handover import snapshot

    gathered = _gather(event, context, is_working=False)
    gathered.mark_unfinished_turn()
    # If all was rewound or withdrawn, an earlier snapshot must not stay the newest.
    has_words = any(message.is_users for message in gathered.conversation.messages)
    if has_words or (gathered.handover.is_empty() and gathered.newest_snapshot()):
        snapshot.save(context, gathered, "snapshot")


def _gather(event: Event, context: Context, *, is_working: bool) -> Gathered:
    from eidos_hooks.handover.gather import Gathered
    from eidos_hooks.handover.records import Records

    return Gathered(Records(context.store), context.state, event.transcript, is_working=is_working)
