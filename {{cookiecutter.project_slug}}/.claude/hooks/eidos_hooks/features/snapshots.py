"""Saves snapshots: at the guardian's threshold, before a compaction, and on leaving."""

from __future__ import annotations

import os
import time
from typing import TYPE_CHECKING

from eidos_hooks.claude import TRANSCRIPT_LAG, bridge, transcript
from eidos_hooks.claude.events import Compact, End, Event, Prompt, Start
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Tell
from eidos_hooks.core.state import Field, Session
from eidos_hooks.meter import current
from eidos_hooks.storage import seen

if TYPE_CHECKING:
    from eidos_hooks.history.snapshot import Snapshot


class Memory(Session):
    guarded_start = Field(-1)  # This is what `starts` was when the guardian last spoke.


def on_start(event: Start, context: Context) -> None:
    """Note where git stands, so that a snapshot can tell what the session has changed."""
    if event.is_new_conversation:
        from eidos_hooks.history.changes import Baseline

        Baseline.of(context.state).set_to_now(context.checkout)


def on_prompt(event: Prompt, context: Context) -> Outputs:
    """Act as the guardian: past its threshold, save a snapshot and tell the model, once."""
    memory = Memory.of(context.state)
    # A queued prompt's figure would be old by the time that it is sent.
    begins_turn = context.position.user_typed and not context.position.prompt_is_queued
    if not begins_turn or memory.guarded_start == memory.starts:
        return
    measurement = current.measure(context)
    if measurement and measurement.reached(context.config.guardian_threshold):
        memory.guarded_start = memory.starts
        path = context.state.without_lock(lambda: _save(event, context)).record.path
        if measurement.is_due_for_compaction:
            return  # The advice to compact would outlive the compaction.
        left = measurement.describe_tokens_left()
        name = "guardian-assumed" if measurement.window.assumed else "guardian"
        yield Tell(outputs.text(name, label=measurement.label, left=left, path=path))


def on_compact(event: Compact, context: Context) -> Outputs:
    """Save a snapshot, and advise the summariser. A quick compaction needs neither."""
    if context.in_subagent:  # It has no snapshot, but its recall also reads its transcript next.
        context.state.without_lock(lambda: time.sleep(TRANSCRIPT_LAG))
    elif bridge.way_of_compaction(event) != bridge.Way.QUICK:
        yield Tell(outputs.text("summariser"))
        context.state.without_lock(lambda: _save_before_compaction(event, context))


def on_end(event: End, context: Context) -> None:
    is_saved_by_fresh = event.is_clear and context.state.turn.accepted_clear_offer
    if event.headless or context.in_subagent or is_saved_by_fresh or _stays_deleted(event, context):
        return
    saved = context.state.without_lock(lambda: _save(event, context))
    context.state.session.tasks_at_end = saved.running_tasks


def _stays_deleted(event: End, context: Context) -> bool:
    """Tell whether a person has deleted the session's snapshot, and has only reopened it since."""
    from eidos_hooks.history.records import Records

    reopened_at = context.state.session.process_began_at
    if not reopened_at or transcript.last_response(event.transcript, after=reopened_at):
        return False
    had_snapshot = seen.read(context.store, event.session).had_snapshot
    return had_snapshot and not Records(context.store).snapshot_record(event.session)


def _save_before_compaction(event: Compact, context: Context) -> None:
    """Save a snapshot, and wait for the transcript to catch up, as the recall reads it next."""
    caught_up = time.monotonic() + TRANSCRIPT_LAG
    _save(event, context, is_in_turn=not event.is_manual)
    if os.path.isfile(event.transcript):
        time.sleep(max(caught_up - time.monotonic(), 0))


def _save(event: Event, context: Context, *, is_in_turn: bool = False) -> Snapshot:
    """Save a snapshot, and raise the error if that fails, so that the user hears of it."""
    from eidos_hooks.history import snapshot

    saved = snapshot.save(event, context, is_in_turn=is_in_turn)
    if saved.error:
        raise saved.error
    return saved
