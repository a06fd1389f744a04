"""After a compaction, gives the model all that the user has said, its checkpoint and its tasks."""

from __future__ import annotations

from eidos_hooks import store
from eidos_hooks.claude.events import Event, Start, StartPart
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Tell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from eidos_hooks.handover.briefing import Briefing


def on_start(event: Start, context: Context) -> Outputs:
    if event.after_compaction and not context.in_subagent:
        yield _part(event, context, 1)


def on_start_part(event: StartPart, context: Context) -> Outputs:
    if event.after_compaction and not context.in_subagent:
        yield _part(event, context, event.part)


def _part(event: Event, context: Context, number: int) -> Tell:
    from eidos_hooks.handover import parts

    return parts.tell(context, event, number, lambda: _briefing(event, context), Start.NAME)


def _briefing(event: Event, context: Context) -> Briefing | None:
    from eidos_hooks.handover import briefing, snapshot
    from eidos_hooks.handover.gather import Gathered

    gathered = Gathered.of(event, context)
    if gathered.handover.is_empty():
        return None
    try:
        path = snapshot.current(context, gathered)
    except store.UnsavedError:
        path = event.transcript  # The snapshot before the compaction has told the user of that.
    return briefing.Briefing(context, gathered.handover, outputs.text("recall"), path)
