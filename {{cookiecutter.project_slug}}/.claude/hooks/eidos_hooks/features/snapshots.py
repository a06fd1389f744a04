"""Saves snapshots: at the guardian's threshold, before a compaction, and on leaving."""

from __future__ import annotations

import os
import time
from typing import TYPE_CHECKING

from eidos_hooks.claude.events import Compact, End, Event, Prompt, Start
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Tell
from eidos_hooks.core.state import Field, Session
from eidos_hooks.meter import current

if TYPE_CHECKING:
    from eidos_hooks.history.snapshot import Snapshot


LAG = 0.15  # Seconds for the newest request to reach the transcript.


class Memory(Session):
    guarded_start = Field(-1)  # The value of `starts` when the guardian last spoke.


def on_start(event: Start, context: Context) -> None:
    if event.is_new_conversation:
        from eidos_hooks.history.changes import Baseline

        Baseline.of(context.state).take(context.checkout)


def on_prompt(event: Prompt, context: Context) -> Outputs:
    memory = Memory.of(context.state)
    # A queued prompt's figure would be old by the time that it is sent.
    begins_turn = context.position.user_typed and not context.position.prompt_is_queued
    if not begins_turn or memory.guarded_start == memory.starts:
        return
    measurement = current.measure(context)
    if measurement and measurement.reached(context.config.guardian_threshold):
        memory.guarded_start = memory.starts
        path = context.state.without_lock(lambda: _save(event, context)).record.path
        if measurement.is_due_for_compaction:  # Which would keep the advice to compact.
            return
        left = measurement.describe_tokens_left()
        name = "guardian-assumed" if measurement.window.assumed else "guardian"
        yield Tell(outputs.text(name, label=measurement.label, left=left, path=path))


def on_compact(event: Compact, context: Context) -> Outputs:
    if not context.in_subagent:
        yield Tell(outputs.text("summariser"))
        context.state.without_lock(lambda: _save_before_compaction(event, context))


def on_end(event: End, context: Context) -> None:
    is_saved = event.is_clear and context.state.turn.accepted_offer  # By /eidos-fresh, just now.
    if not (event.headless or context.in_subagent or is_saved):
        saved = context.state.without_lock(lambda: _save(event, context))
        context.state.session.tasks_at_end = saved.running_tasks


def _save_before_compaction(event: Compact, context: Context) -> None:
    """The recall saves it again, by when the transcript has to have caught up."""
    caught_up = time.monotonic() + LAG
    _save(event, context, is_in_turn=not event.is_manual)
    if os.path.isfile(event.transcript):
        time.sleep(max(caught_up - time.monotonic(), 0))


def _save(event: Event, context: Context, *, is_in_turn: bool = False) -> Snapshot:
    from eidos_hooks.history import snapshot

    saved = snapshot.save(event, context, is_in_turn=is_in_turn)
    if saved.error:
        raise saved.error
    return saved
