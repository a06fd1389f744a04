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

        Baseline.of(context.state).take(context.locate(".").checkout or context.root)


def on_prompt(event: Prompt, context: Context) -> Outputs:
    memory = Memory.of(context.state)
    if not context.position.user_typed or memory.guarded_start == memory.starts:
        return
    measurement = context.measure()
    if measurement and measurement.reached(context.config.guardian_threshold):
        memory.guarded_start = memory.starts
        path = context.state.without_lock(lambda: _save_with_prompt(event, context))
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
    from eidos_hooks.handover import snapshot
    from eidos_hooks.handover.content import Utterance
    from eidos_hooks.redact import excerpt

    gathered = _gather(event, context)
    gathered.handover.entries.append(Utterance("", excerpt(event.text, 100_000)))
    return snapshot.save(context, gathered, "guardian")


def _save_before_compaction(event: Compact, context: Context) -> None:
    from eidos_hooks.handover import snapshot

    if os.path.isfile(event.transcript):
        time.sleep(LAG)
    snapshot.save(context, _gather(event, context), "snapshot")


def _save_on_leaving(event: End, context: Context) -> None:
    from eidos_hooks.handover import snapshot

    gathered = _gather(event, context)
    if gathered.conversation.messages:
        snapshot.save(context, gathered, "snapshot")


def _gather(event: Event, context: Context) -> Gathered:
    from eidos_hooks.handover.gather import Gathered

    return Gathered.of(event, context)
