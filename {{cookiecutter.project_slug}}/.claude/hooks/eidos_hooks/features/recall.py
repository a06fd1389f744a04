"""After a compaction, gives the model both sides of the conversation, and its open tasks."""

from __future__ import annotations

from eidos_hooks.claude.events import Event, Start, StartPart
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs
from eidos_hooks.meter.memory import MeterSession
from eidos_hooks.store import UnsavedError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from eidos_hooks.handover.parts import Made

ROOM_BESIDE_OTHERS = 4400  # What is left of the main entry after long guidance and many specs.


def on_start(event: Start, context: Context) -> Outputs:
    if event.after_compaction and not context.in_subagent:
        yield from _part(event, context, 1)


def on_start_part(event: StartPart, context: Context) -> Outputs:
    if event.after_compaction and not context.in_subagent:
        yield from _part(event, context, event.part)


def _part(event: Event, context: Context, number: int) -> Outputs:
    from eidos_hooks.handover import parts

    route = parts.Route(Start.NAME, (1, 2, 3, 4), ROOM_BESIDE_OTHERS)
    occasion = str(context.state.session.compactions)
    return parts.deliver(context, route, number, occasion, lambda x: _make(event, context, x))


def _make(event: Event, context: Context, rooms: list[int]) -> Made:
    from eidos_hooks.handover import snapshot
    from eidos_hooks.handover.briefing import Briefing
    from eidos_hooks.handover.gather import Gathered
    from eidos_hooks.handover.parts import Made
    from eidos_hooks.handover.records import Records

    is_working = not context.state.session.compacts_by_hand
    gathered = Gathered(
        Records(context.store), context.state, event.transcript, is_working=is_working
    )
    handover = gathered.handover
    if handover.is_empty():
        return Made([], "")
    try:
        path = snapshot.current(context, gathered)
    except UnsavedError:
        path = event.transcript  # The snapshot before the compaction has told the user of that.
    if event.headless:
        gathered.mark_prompts_as_users()
    if not MeterSession.of(context.state).compacts_a_part:
        gathered.mark_what_is_kept()
    handover.items = [item for item in handover.items if item.kind != "summary"]  # It has a newer.
    briefing = Briefing(handover, outputs.text("recall"), path, rooms, context.path_for_model)
    return Made(briefing.pages(), f"eidos: brought back {briefing.news()}. All of it is in {path}")
