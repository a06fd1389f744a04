"""/eidos-search: gives the model the passages that best match a question, with that question."""

from __future__ import annotations

import time

from eidos_hooks.claude.events import Prompt
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Hold, Outputs, Show, Tell

SECONDS = 2.5  # Of the entry's five.
MOST_BYTES = 64 << 20  # Of this conversation's transcript.


def on_prompt(event: Prompt, context: Context) -> Outputs:
    if event.command == "/eidos-search":
        yield from context.state.without_lock(lambda: list(_answer(event, context)))


def _answer(event: Prompt, context: Context) -> Outputs:
    import itertools

    from eidos_hooks.handover import briefing, gather, search
    from eidos_hooks.handover.records import Records

    if not search.terms(event.arguments):
        yield Hold("eidos: say what to look for, as in: /eidos-search why did we drop freezegun?")
        return
    deadline = time.monotonic() + SECONDS
    records = Records(context.store)
    own = gather.Gathered(records, context.state, event.transcript, most_bytes=MOST_BYTES)
    earlier = search.in_records(records, left_out=event.session)
    in_time = itertools.takewhile(lambda _: time.monotonic() < deadline, earlier)
    found = search.best(event.arguments, itertools.chain([(None, own.handover.items)], in_time))
    if time.monotonic() > deadline:
        command = context.store.copy.command
        yield Show(f"eidos: there was no time for the oldest records. For all: {command} search")
    if own.conversation.is_partial:
        yield Show("eidos: this conversation is so long that its middle was not searched whole.")
    if not found:
        yield Hold("eidos: none of these words was found, in this conversation or in a record.")
        return
    passages = []
    for passage in found:
        path = (
            f", in {context.path_for_model(passage.origin.record.path)}" if passage.origin else ""
        )
        passages.append(f"{passage.source}{path}:\n{briefing.quoted(passage.text)}")
    yield Tell(outputs.text("search", passages="\n".join(passages)))
