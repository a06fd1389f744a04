"""After a compaction, gives the model all that the user has said, its checkpoint and its tasks."""

from __future__ import annotations

from eidos_hooks.claude.events import Event, Start, StartPart
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Tell
from eidos_hooks.project import store


def on_start(event: Start, context: Context) -> Outputs:
    if event.after_compaction and not context.in_subagent:
        yield _part(event, context, 1)


def on_start_part(event: StartPart, context: Context) -> Outputs:
    if event.after_compaction and not context.in_subagent:
        yield _part(event, context, event.part)


def _part(event: Event, context: Context, number: int) -> Tell:
    from eidos_hooks.handover import parts

    def take() -> str:
        return parts.take(
            context.root, event.session, "compaction", number, lambda: _parts(event, context)
        )

    return Tell(context.state.without_lock(take))


def _parts(event: Event, context: Context) -> list[str]:
    from eidos_hooks.handover import briefing, snapshot
    from eidos_hooks.handover.gather import Gathered

    gathered = Gathered.of(event, context)
    if gathered.handover.is_empty():
        return [""] * briefing.PARTS
    try:
        path = snapshot.current(context, gathered)
    except store.UnsavedError:
        path = event.transcript  # The snapshot before the compaction has told the user of that.
    return briefing.parts(gathered.handover, outputs.text("recall"), path)
