"""Gives the model the conversation and its work back after a compaction.

A subagent gets its own task and work, and nothing of the main conversation.
"""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from eidos_hooks.claude import bridge
from eidos_hooks.claude.events import Event, Start, StartPart
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs

if TYPE_CHECKING:
    from eidos_hooks.briefing.parts import RenderedBriefing


def on_start(event: Start | StartPart, context: Context) -> Outputs:
    if not event.after_compaction:
        return
    if context.in_subagent:
        # Old versions do not say whose compaction it is, and another's task would mislead it.
        is_known = event.agent or len(context.state.turn.running_agents) == 1
        if not is_known:
            return
        render = functools.partial(_render_for_subagent, event, context)
    elif bridge.way_of_compaction(event) == bridge.Way.QUICK:
        return  # The bridge has the handover.
    else:
        render = functools.partial(_render, event, context)
    from eidos_hooks.briefing import parts

    order = (parts.MAIN, *parts.further_entries(context, Start.NAME))
    entry = event.part if isinstance(event, StartPart) else parts.MAIN
    occasion = str(context.state.session.compactions)
    yield from parts.deliver(context, parts.Route(Start.NAME, order), entry, occasion, render)


def _render(event: Event, context: Context, page_sizes: list[int]) -> RenderedBriefing:
    """Save the session, and lay it out on pages."""
    from eidos_hooks.briefing import composing, parts
    from eidos_hooks.history import snapshot
    from eidos_hooks.history.records import Records
    from eidos_hooks.meter.measuring import Meter

    # If it cannot be saved, the snapshot before the compaction has told the user of that.
    own = snapshot.save(event, context, is_in_turn=not context.state.session.compacts_by_hand)
    window = Meter(context.store, context.config, context.state).likely_window(event)
    briefing = composing.compose(
        Records(context.store),
        own,
        outputs.text("recall"),
        page_sizes,
        window.tokens,
        is_for_other_session=False,
        headless_prompts_are_users=event.headless,
    )
    news = f"eidos: brought back {briefing.news}." if briefing.pages else ""
    return parts.RenderedBriefing(briefing.pages, news)


def _render_for_subagent(event: Event, context: Context, page_sizes: list[int]) -> RenderedBriefing:
    """Lay a subagent's own conversation out on pages. The user is not told of that."""
    from eidos_hooks.briefing import parts, subagent
    from eidos_hooks.history.records import Records
    from eidos_hooks.meter.measuring import Meter

    window = Meter(context.store, context.config, context.state).likely_window(event)
    briefing = subagent.compose(
        Records(context.store), event.transcript, context.position.agent, page_sizes, window.tokens
    )
    return parts.RenderedBriefing(briefing.pages, news="")
