"""Keeps track of which session a /clear has ended, for the one that follows it."""

from eidos_hooks.claude.events import End, Start
from eidos_hooks.core.context import Context
from eidos_hooks.handover import sources


def on_start(event: Start, context: Context) -> None:
    if event.after_clear:
        sources.take_over(context)
    # Older wiring has no entry for a session's end, so its start has to serve too.
    if not event.headless and not event.after_compaction:
        sources.announce(context, event)


def on_end(event: End, context: Context) -> None:
    if event.is_clear:
        sources.announce(context, event)
