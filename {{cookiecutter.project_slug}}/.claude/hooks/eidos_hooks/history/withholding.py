"""Reads a session's conversation without what was rewound, said in a pause, or forgotten.

The transcript still has all that. A session's mark has the times that are withheld.
"""

from __future__ import annotations

from collections.abc import Sequence

from eidos_hooks.claude.transcript import conversation
from eidos_hooks.claude.transcript.conversation import Conversation
from eidos_hooks.core.state import State
from eidos_hooks.items import Item
from eidos_hooks.storage import seen
from eidos_hooks.storage.seen import Span
from eidos_hooks.storage.store import Store

LEFT_OUT = "what the user has paused or had forgotten"
# No row is this old, so none falls within the span. But `is_withheld` also drops every summary
# after a span's start, so this span withholds all of a session's summaries and nothing else.
SUMMARIES_ONLY = Span("0", "0")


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
    return _without(talk, own_spans, inherited_spans) if inherited_spans else talk


def is_withheld(item: Item, spans: Sequence[Span]) -> bool:
    """Tell whether an item is from one of the spans, or is a later summary, which retells them."""
    if item.kind == "summary":
        return any(span.start <= item.time for span in spans)
    is_link = item.kind == "resumed"  # A link has no words, and earlier work hangs on it.
    return not is_link and any(span.start <= item.time <= span.end for span in spans)


def _without(
    talk: Conversation, own_spans: Sequence[Span], inherited_spans: Sequence[Span]
) -> Conversation:
    """Take the withheld items out. `inherited_spans` count for those of continued sessions."""

    def must_go(item: Item) -> bool:
        if item.kind == "running":  # Such an item has no time, so it gets that of its call.
            times_before = [other.time for other in talk.items if other.offset <= item.offset]
            item = item._replace(time=max(times_before))
        may_be_inherited = item.offset == conversation.INHERITED or item.kind == "summary"
        return is_withheld(item, inherited_spans if may_be_inherited else own_spans)

    withheld = [item for item in talk.items if must_go(item)]
    is_start_withheld = any(span.start == seen.EARLIEST for span in own_spans)
    return talk._replace(
        items=[item for item in talk.items if not must_go(item)],
        taken_back=talk.taken_back + withheld,
        name="" if is_start_withheld else talk.name,  # A fork has the name of its original.
        left_out=[*talk.left_out, LEFT_OUT] if withheld else talk.left_out,
        whole_step=None if talk.whole_step and must_go(talk.whole_step) else talk.whole_step,
    )
