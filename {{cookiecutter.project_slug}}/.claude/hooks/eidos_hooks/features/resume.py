"""/eidos-resume, and the pointer that offers it at a new conversation's start."""

from __future__ import annotations

import time

from eidos_hooks.claude.events import Event, Expansion, Prompt, Start
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Hold, Outputs, Show, Tell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from eidos_hooks.handover.briefing import Briefing

RESUME = "/eidos-resume"
WEEK = 7 * 86400


def on_start(event: Start, context: Context) -> Outputs:
    if context.in_subagent or not event.is_new_conversation:
        return
    from eidos_hooks.handover import content, sources

    record = sources.pointed_to(context, event)
    if record is None or time.time() - record.saved > WEEK:
        return
    # The title of a record that came with the repository is somebody else's text.
    title = sources.title(record) if record.is_private else content.UNTITLED
    path = context.path_for_model(record.path)
    yield Tell(outputs.text("pointer", title=title, time=record.time, path=path))
    if event.after_clear:
        yield Show(f'eidos: type {RESUME} to go on with "{title}"')


def on_prompt(event: Prompt, context: Context) -> Outputs:
    if event.command != RESUME:
        return
    from eidos_hooks.handover.sources import NothingToResumeError

    try:
        yield _part(event, context, 1)
    except NothingToResumeError as error:
        command = context.store.copy.command
        yield Hold(f"eidos: {error} To list the records, run: {command} checkpoints")


def on_expansion(event: Expansion, context: Context) -> Outputs:
    """The further parts. The first comes with the prompt, which needs no entry of its own."""
    if event.command != RESUME or event.part == 1:
        return
    from eidos_hooks.handover.sources import NothingToResumeError

    try:
        yield _part(event, context, event.part)
    except NothingToResumeError:
        return  # The prompt is refused with the reason.


def _part(event: Prompt | Expansion, context: Context, number: int) -> Tell:
    from eidos_hooks.handover import parts

    def make() -> Briefing:
        return _briefing(event, context, event.arguments)

    return parts.tell(context, event, number, make, Expansion.NAME, about=event.arguments)


def _briefing(event: Event, context: Context, wanted: str) -> Briefing:
    """Also saves what is resumed as this session's, so that it outlives the next compaction."""
    from eidos_hooks import store
    from eidos_hooks.handover import briefing, document, records, sources

    source = sources.choose(context, event, wanted)
    header = records.Header(event.session, source.handover.title(), "")
    try:
        body = document.write(source.handover, {})
        path = records.save(context.store, records.RESUMED, header, body)
    except store.UnsavedError as error:
        context.log(error)
        path = source.path
    opening = outputs.text("resume", source=source.path, path=context.path_for_model(path))
    return briefing.Briefing(context, source.handover, opening, path)
