"""/eidos-resume, and the pointer that offers it at a new conversation's start."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from eidos_hooks.claude.events import Expansion, Prompt, Start
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Show, Tell
from eidos_hooks.core.state import State
from eidos_hooks.storage.store import SEEN, WEEK
from eidos_hooks.util import files, fitting, git, numbers

if TYPE_CHECKING:
    from eidos_hooks.briefing.parts import Made


RESUME = "/eidos-resume"


def on_start(event: Start, context: Context) -> Outputs:
    if context.in_subagent:
        return
    if event.after_compaction:
        yield Tell(outputs.text("can-search", command=context.store.copy.command))
    elif event.is_new_conversation:
        yield from context.state.without_lock(lambda: list(_offer(event, context)))


def _offer(event: Start, context: Context) -> Outputs:
    from eidos_hooks.history import catalog

    known = catalog.Catalog(context.store, event.session)
    if known.last_used:
        yield Tell(outputs.text("can-search", command=context.store.copy.command))
    cleared = list(context.state.session.cleared)
    if cleared and State.read(context.store, cleared[0]).turn.accepted_offer:
        return  # /eidos-fresh is about to resume it.
    record = known.on_offer(cleared, git.branch(context.checkout), within=WEEK)
    if record is None:
        return
    title = catalog.title(record)
    yield Tell(outputs.text("pointer", title=title, time=record.time, path=record.path))
    when = "" if cleared else f" ({numbers.age(time.time() - record.saved)})"
    if cleared or not event.headless:
        yield Show(f'eidos: type {RESUME} to go on with "{title}"{when}')


def on_prompt(event: Prompt, context: Context) -> Outputs:
    if event.command == RESUME:
        yield from _part(event, context, 1)


def on_expansion(event: Expansion, context: Context) -> Outputs:
    """The further parts. The prompt's hook has the last."""
    if event.command == RESUME and event.part != 1:
        yield from _part(event, context, event.part)


def _part(event: Prompt | Expansion, context: Context, number: int) -> Outputs:
    from eidos_hooks.briefing import parts

    may_stay_unexpanded = isinstance(event, Prompt) and event.may_hide_command()
    order = (*parts.further(context, Expansion.NAME), parts.MAIN)
    route = parts.Route(Expansion.NAME, order, main_only=may_stay_unexpanded)
    occasion = str(fitting.digest(event.arguments))
    return parts.deliver(context, route, number, occasion, lambda x: _make(event, context, x))


def _make(event: Prompt | Expansion, context: Context, rooms: list[int]) -> Made:
    """The opening names the record. By that mark in the transcript, later recalls have it too."""
    from eidos_hooks.briefing import pages, parts
    from eidos_hooks.claude.transcript import marks
    from eidos_hooks.history import catalog, choosing, handover
    from eidos_hooks.items import is_saved
    from eidos_hooks.meter.measuring import Meter

    chooser = choosing.Chooser(event, context)
    try:
        source = chooser.choose(event.arguments)
    except choosing.NothingToResumeError as error:
        return parts.Made([], f"eidos: {error}")
    record = source.record
    if source.error:
        context.log(source.error)
    elif record.is_snapshot:
        files.touch(context.store.path(SEEN, record.session), event.session)
    trusts_run = event.headless and chooser.is_cleared
    whole = handover.build(chooser.catalog.records, source, is_resumed=True, trusts_run=trusts_run)
    has_prompt = choosing.has_prompt(event.arguments)
    what_next = outputs.text("resume-with-prompt" if has_prompt else "resume-alone")
    ids = [item.id for item in source.items if item.id and is_saved(item)]
    link = marks.Link(record.name, ids[-1] if ids else "")
    opening = outputs.text("resume", mark=marks.for_link(link), next=what_next)
    window = Meter(context.store, context.config, context.state).likely_window(event)
    briefing = pages.lay_out(whole, opening, rooms, window.tokens, context.store.copy.command)
    age = numbers.age(time.time() - record.saved)
    news = f'eidos: resumed "{catalog.title(record)}" ({age}), with {briefing.news}.'
    if others := chooser.others(source):
        news += f" To take another instead: {'; '.join(map(choosing.offer, others))}"
    return parts.Made(briefing.pages, news)
