"""Reads a session's conversation without what was rewound, said in a pause, or forgotten.

The transcript still has all that. A session's mark has the times that are withheld.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from eidos_hooks.claude.transcript import background, conversation
from eidos_hooks.claude.transcript.conversation import Conversation
from eidos_hooks.core.state import State
from eidos_hooks.items import Item
from eidos_hooks.storage import seen
from eidos_hooks.storage.seen import Span
from eidos_hooks.storage.store import RECORDS, Store

LEFT_OUT = "what the user has paused or had forgotten"
# No row is this old, so none falls within the span. But `is_withheld` also drops every summary
# after a span's start, so this span withholds all of a session's summaries and nothing else.
SUMMARIES_ONLY = Span("0", "0")
QUOTING_COMMAND = re.compile(r"""\beidos\.py["']?\s+(?:search|show|checkpoints)\b""")
NOT_KEPT = "(This quoted earlier sessions, and is not kept. Make the call again if you need it.)"


def read(
    store: Store,
    state: State,
    path: str,
    *,
    rewound: range,
    is_in_turn: bool,
    wanted_step: int = 0,
) -> Conversation:
    """Read a transcript as `conversation.read` does. What is withheld counts as taken back."""
    own_spans = seen.read(store, state.session_id).withheld
    inherited_spans = list(own_spans)

    def inherit_spans_and_tell_if_withheld(continued_session: str) -> bool:
        """Add a continued session's spans to ours, and tell whether all of it is withheld."""
        mark = seen.read(store, continued_session)
        inherited_spans.extend(mark.withheld)
        return mark.is_forgotten or State.read(store, continued_session).session.paused

    talk = conversation.read(
        path,
        rewound=rewound,
        is_in_turn=is_in_turn,
        before_idle=range(state.session.process_began_at, state.session.idle_at),
        tasks=state.session.inherited_tasks,
        is_withheld=inherit_spans_and_tell_if_withheld,
        wanted_step=wanted_step,
    )
    talk = talk._replace(items=[_without_quotes(store, item) for item in talk.items])
    if talk.whole_step:
        talk = talk._replace(whole_step=_without_quotes(store, talk.whole_step))
    talk = _without_withheld_tasks(store, state, talk)
    return _without(talk, own_spans, inherited_spans) if inherited_spans else talk


def _without_withheld_tasks(store: Store, state: State, talk: Conversation) -> Conversation:
    """Take out what has come of background work that was withheld before a /clear.

    A cleared session passes on the tasks that it may. So any other is taken for a withheld one.
    """
    orphans = [item for item in talk.items if item.started == background.UNSEEN_START]
    if not orphans or not any(_withholds(store, earlier) for earlier in state.session.cleared):
        return talk
    return talk._replace(
        items=[item for item in talk.items if item not in orphans],
        taken_back=talk.taken_back + orphans,
        whole_step=None if _is_among(talk.whole_step, orphans) else talk.whole_step,
    )


def _is_among(step: Item | None, items: list[Item]) -> bool:
    return step is not None and any(item.id == step.id for item in items)


def _withholds(store: Store, session: str) -> bool:
    return bool(seen.read(store, session).withheld) or State.read(store, session).session.paused


def _without_quotes(store: Store, item: Item) -> Item:
    """Return a call without its output, if that came from our records.

    Such output holds the words of other sessions, which may have been paused or forgotten since.
    """
    if not (item.output or item.unsaved_output):
        return item
    reads_records = QUOTING_COMMAND.search(item.text) or store.path(RECORDS) in item.text
    return item._replace(output="", unsaved_output=NOT_KEPT) if reads_records else item


def is_withheld(item: Item, spans: Sequence[Span]) -> bool:
    """Tell whether an item is from one of the spans, or is a later summary, which retells them.

    What comes of work in the background is withheld with its start, however late it arrives.
    """
    if item.kind == "summary":
        return any(span.start <= item.time for span in spans)
    is_link = item.kind == "resumed"  # A link has no words, and earlier work hangs on it.
    times = [time for time in (item.time, item.started) if time] or [seen.EARLIEST]
    return not is_link and _is_any_within(times, spans)


def _is_any_within(times: Sequence[str], spans: Sequence[Span]) -> bool:
    return any(span.start <= time <= span.end for time in times for span in spans)


def _without(
    talk: Conversation, own_spans: Sequence[Span], inherited_spans: Sequence[Span]
) -> Conversation:
    """Take the withheld items out. `inherited_spans` count for those of continued sessions."""

    def must_go(item: Item) -> bool:
        may_be_inherited = item.offset == conversation.INHERITED or item.kind == "summary"
        return is_withheld(item, inherited_spans if may_be_inherited else own_spans)

    withheld = [item for item in talk.items if must_go(item)]
    if _is_any_within(talk.named_between, own_spans):
        talk = talk._replace(name="", was_renamed=False)
    return talk._replace(
        items=[item for item in talk.items if not must_go(item)],
        taken_back=talk.taken_back + withheld,
        left_out=[*talk.left_out, LEFT_OUT] if withheld else talk.left_out,
        whole_step=None if talk.whole_step and must_go(talk.whole_step) else talk.whole_step,
    )
