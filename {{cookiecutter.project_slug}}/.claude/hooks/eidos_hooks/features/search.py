"""Answers /eidos-search: the model gets the question with the passages that best match it."""

from __future__ import annotations

import itertools

from eidos_hooks.claude.events import Prompt
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Hold, Outputs, Show, Tell


def on_prompt(event: Prompt, context: Context) -> Outputs:
    if event.command == "/eidos-search":
        yield from context.state.without_lock(lambda: list(_answer(event, context)))


def _answer(event: Prompt, context: Context) -> Outputs:
    from eidos_hooks.briefing import wording
    from eidos_hooks.history import search, snapshot
    from eidos_hooks.history.catalog import Catalog
    from eidos_hooks.prose import terms

    if not terms.of_query(event.arguments):
        yield Hold("eidos: say what to look for, as in: /eidos-search why did we drop freezegun?")
        return
    own = snapshot.save(event, context, is_in_turn=context.position.prompt_is_queued)
    catalog = Catalog(context.store, event.session)
    archive = search.Archive(catalog)
    own_source: search.Source = (None, search.without_summaries(own.items))
    sources = itertools.chain([own_source], archive.sources())
    results = search.best_passages(catalog.records, event.arguments, sources)

    for_all = f"To search all, run: {context.store.copy.command} search WORDS"
    if unread := archive.unread_sessions:
        left = f"{unread:,} of the oldest are left, and the next search goes on with them"
        yield Show(f"eidos: reading this project's sessions for the first time. {left}. {for_all}")
    elif archive.has_skipped_records:
        yield Show(f"eidos: there was no time for the oldest records. {for_all}")
    if not results:
        yield Hold("eidos: none of these words was found, in this conversation or in a record.")
        return
    lines = []
    for hit, passage in results:
        place = f", in {hit.record.path}" if hit.record else ""
        lines.append(f"{hit.describe_origin(catalog.records)}{place}:")
        lines += wording.quoted(passage)
    yield Tell(outputs.text("search", passages="\n".join(lines)))
