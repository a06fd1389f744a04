"""Answers /eidos-resume, and offers that command at a new conversation's start."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from eidos_hooks.claude.events import Expansion, Prompt, Start
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Show, Tell
from eidos_hooks.core.state import State
from eidos_hooks.storage.store import WEEK
from eidos_hooks.util import fitting

if TYPE_CHECKING:
    from eidos_hooks.briefing.parts import RenderedBriefing


RESUME = "/eidos-resume"
EARLIER_STATE = "That is an earlier state. The work went on"


def on_start(event: Start, context: Context) -> Outputs:
    if context.in_subagent:
        return
    if event.after_compaction:
        yield Tell(outputs.text("can-search", command=context.store.copy.command))
    elif event.is_new_conversation:
        yield from context.state.without_lock(lambda: list(_offer(event, context)))


def _offer(event: Start, context: Context) -> Outputs:
    """Tell the model and the user of the earlier work that is waiting."""
    from eidos_hooks.history import labels, links
    from eidos_hooks.history.catalog import Catalog
    from eidos_hooks.history.offers import Offers

    catalog = Catalog(context.store, event.session)
    if catalog.last_used:
        yield Tell(outputs.text("can-search", command=context.store.copy.command))
    cleared = list(context.state.session.cleared)
    if cleared and State.read(context.store, cleared[0]).turn.accepted_clear_offer:
        links.note(context.store, earlier=cleared[0], later=event.session)
        return  # The bridge hands that session over, for /eidos-fresh.
    offers = Offers(catalog, context.checkout)
    record = offers.first(cleared, within=WEEK)
    if record is None:
        return
    label = labels.of_work(catalog.records, record)
    yield Tell(outputs.text("pointer", label=label, when=record.local_time, path=record.path))
    warning = ""
    if offers.lineage.has_gone_on_out_of_sight(record):
        yield Tell(outputs.text("pointer-overtaken", where=labels.OUT_OF_SIGHT))
        warning = f". {EARLIER_STATE} in {labels.OUT_OF_SIGHT}."
    if cleared:
        yield Show(f"eidos: type {RESUME} to go on with {label}{warning}")
    elif not event.headless:
        facts = labels.age_and_branch(record, offers.branch)
        yield Show(f"eidos: type {RESUME} to go on with {label} ({facts}){warning}")


def on_prompt(event: Prompt, context: Context) -> Outputs:
    """Send the last page, through the main entry."""
    if event.command == RESUME:
        yield from _deliver(event, context, entry=1)


def on_expansion(event: Expansion, context: Context) -> Outputs:
    """Send one of the pages before the last, through a further entry."""
    if event.command == RESUME and event.part != 1:
        yield from _deliver(event, context, event.part)


def _deliver(event: Prompt | Expansion, context: Context, entry: int) -> Outputs:
    from eidos_hooks.briefing import parts

    may_stay_unexpanded = isinstance(event, Prompt) and event.may_hide_command()
    order = (*parts.further_entries(context, Expansion.NAME), parts.MAIN)
    route = parts.Route(Expansion.NAME, order, main_only=may_stay_unexpanded)
    occasion = str(fitting.digest(event.arguments))
    render = functools.partial(_render, event, context)
    return parts.deliver(context, route, entry, occasion, render)


def _render(event: Prompt | Expansion, context: Context, page_sizes: list[int]) -> RenderedBriefing:
    """Choose the work that is meant, and lay it out on pages."""
    from eidos_hooks.briefing import composing, parts, resuming
    from eidos_hooks.history import choosing, labels, links
    from eidos_hooks.meter.measuring import Meter
    from eidos_hooks.prose import resume_request

    request = resume_request.parse(event.arguments)
    chooser = choosing.Chooser(event, context)
    try:
        source = chooser.choose(request.wanted)
    except choosing.NothingToResumeError as error:
        return parts.RenderedBriefing([], f"eidos: {error}")
    record = source.record
    sequel = chooser.sequel(record)
    if source.error:
        context.log(source.error)
    elif record.is_snapshot:
        links.note(context.store, earlier=record.session, later=event.session)

    window = Meter(context.store, context.config, context.state).likely_window(event)
    briefing = composing.compose(
        chooser.catalog.records,
        source,
        resuming.opening(source, sequel, chooser.branch, has_prompt=bool(request.prompt)),
        page_sizes,
        window.tokens,
        is_for_other_session=True,
        headless_prompts_are_users=event.headless and chooser.was_cleared_here(record),
    )
    news = f"eidos: resumed {chooser.describe(record)}, with {briefing.news}."
    if sequel and sequel.stage:
        news += f" {EARLIER_STATE} as {chooser.describe_choice(sequel.stage)}"
    elif sequel:
        where = "this session" if sequel.is_here else labels.OUT_OF_SIGHT
        news += f" {EARLIER_STATE} in {where}."
    if alternatives := chooser.alternatives(record):
        choices = "; ".join(map(chooser.describe_choice, alternatives))
        separator = "\n" if sequel else " "  # A full stop would seem part of the command.
        news += f"{separator}To take another instead: {choices}"
    return parts.RenderedBriefing(briefing.pages, "\n".join([news, *resuming.goal_news(source)]))
