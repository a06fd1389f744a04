"""After a compaction, gives the model the conversation and its work back."""

from __future__ import annotations

from typing import TYPE_CHECKING

from eidos_hooks.claude.events import Event, Start, StartPart
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs

if TYPE_CHECKING:
    from eidos_hooks.briefing.parts import Made


def on_start(event: Start | StartPart, context: Context) -> Outputs:
    if not event.after_compaction or context.in_subagent:
        return
    from eidos_hooks.briefing import parts

    route = parts.Route(Start.NAME, (parts.MAIN, *parts.further(context, Start.NAME)))
    number = event.part if isinstance(event, StartPart) else parts.MAIN
    occasion = str(context.state.session.compactions)
    yield from parts.deliver(context, route, number, occasion, lambda x: _make(event, context, x))


def _make(event: Event, context: Context, rooms: list[int]) -> Made:
    from eidos_hooks.briefing import pages, parts
    from eidos_hooks.history import handover, snapshot
    from eidos_hooks.history.records import Records
    from eidos_hooks.meter.measuring import Meter

    # If it cannot be saved, the snapshot before the compaction has told the user of that.
    own = snapshot.save(event, context, is_in_turn=not context.state.session.compacts_by_hand)
    whole = handover.build(Records(context.store), own, is_resumed=False, trusts_run=event.headless)
    if not whole.newest:
        return parts.Made([], "")
    window = Meter(context.store, context.config, context.state).likely_window(event)
    briefing = pages.lay_out(
        whole, outputs.text("recall"), rooms, window.tokens, context.store.copy.command
    )
    return parts.Made(briefing.pages, f"eidos: brought back {briefing.news}.")
