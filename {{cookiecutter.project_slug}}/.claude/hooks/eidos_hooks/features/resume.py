"""/eidos-resume, and the pointer that offers it at a new conversation's start."""

from __future__ import annotations

import time

from eidos_hooks.claude.events import Expansion, Prompt, Start
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Show, Tell
from eidos_hooks.store import DAY, WEEK, UnsavedError
from eidos_hooks.util import fitting, numbers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from eidos_hooks.handover.parts import Made

RESUME = "/eidos-resume"
ROOM = 8900  # The prompt's entry may also have a reading, and the guardian's note.


def on_start(event: Start, context: Context) -> Outputs:
    """After /clear, only the cleared session's record counts."""
    if context.in_subagent or not event.is_new_conversation:
        return
    from eidos_hooks.handover import recent
    from eidos_hooks.handover.records import Records

    records = Records(context.store)
    if event.after_clear:
        waiting = next(filter(None, map(records.newest_of, context.state.session.cleared)), None)
        record = waiting
    else:
        waiting = next(recent.sessions(records, context, on_this_branch=True), None)
        record = waiting or next(recent.sessions(records, context, on_this_branch=False), None)
    if record is None or time.time() - record.saved > WEEK:
        return
    title = recent.title(record)
    path = context.path_for_model(record.path)
    yield Tell(outputs.text("pointer", title=title, time=record.time, path=path))
    age = time.time() - record.saved
    if event.after_clear:
        yield Show(f'eidos: type {RESUME} to go on with "{title}"')
    elif waiting and age < DAY and not event.headless:
        yield Show(f'eidos: type {RESUME} to go on with "{title}" ({numbers.age(age)})')


def on_prompt(event: Prompt, context: Context) -> Outputs:
    if event.command == RESUME:
        yield from _part(event, context, 1)


def on_expansion(event: Expansion, context: Context) -> Outputs:
    """The further parts. The prompt's hook has the last."""
    if event.command == RESUME and event.part != 1:
        yield from _part(event, context, event.part)


def _part(event: Prompt | Expansion, context: Context, number: int) -> Outputs:
    from eidos_hooks.handover import parts

    may_stay_unexpanded = isinstance(event, Prompt) and event.may_hide_command()
    route = parts.Route(Expansion.NAME, (2, 3, 4, 1), ROOM, main_only=may_stay_unexpanded)
    occasion = str(fitting.digest(event.arguments))
    return parts.deliver(context, route, number, occasion, lambda x: _make(event, context, x))


def _make(event: Prompt | Expansion, context: Context, rooms: list[int]) -> Made:
    """Also saves what is resumed as this session's, so that it outlives the next compaction."""
    from eidos_hooks.handover import document, records, sources
    from eidos_hooks.handover.briefing import Briefing
    from eidos_hooks.handover.parts import Made

    known = records.Records(context.store)
    try:
        source = sources.Chooser(event, context, known).choose(event.arguments)
    except sources.NothingToResumeError as error:
        return Made([], f"eidos: {error}")
    title = source.handover.title()
    try:
        header = records.Header(event.session, title, "")
        path = known.save(records.RESUMED, header, document.write(source.handover))
    except UnsavedError as error:
        context.log(error)
        path = source.path
    opening = outputs.text("resume", path=context.path_for_model(path))
    briefing = Briefing(source.handover, opening, path, rooms, context.path_for_model)
    news = f'eidos: resumed "{title}" ({source.age}), with {briefing.news()}.'
    if source.others:
        news += f" To take another instead: {'; '.join(map(sources.offer, source.others))}"
    return Made(briefing.pages(), news)
