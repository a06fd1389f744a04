"""Describes a session in the header of its snapshot. records.py explains each key."""

from __future__ import annotations

from eidos_hooks import Json
from eidos_hooks.claude.transcript.conversation import Conversation
from eidos_hooks.core.context import Context
from eidos_hooks.core.state import State
from eidos_hooks.history import titles
from eidos_hooks.history.records import Records
from eidos_hooks.items import Item, of_kind
from eidos_hooks.util import git

# These limits keep a header within what is read of it.
MOST_FOLLOWED = 20
LONGEST_BRANCH = 200


def describe(
    items: list[Item], talk: Conversation, state: State, records: Records, live: Context | None
) -> dict[str, Json]:
    """Return the header for a snapshot with these items.

    What the transcript does not tell comes from the `live` context of the running session, or else
    from the previous snapshot.
    """
    previous = records.snapshot_of(state.session_id)
    previous_header = previous.header if previous else {}
    if live:
        branch = git.branch(live.checkout)
        is_headless = live.is_headless
    else:
        branch = previous.branch if previous else ""
        is_headless = talk.is_headless or bool(previous_header.get("headless"))
    resumed_names = [link.about for link in of_kind(items, "resumed")]
    lender = _title_lender(records, resumed_names)
    title = titles.of_items(items, can_borrow=bool(lender))
    return {
        "session": state.session_id,
        "title": title,
        "title_from": lender if title == titles.BORROWED else "",
        "branch": (talk.branch or branch)[:LONGEST_BRANCH],
        "headless": is_headless and not state.session.was_attended,
        "complete": True,
        "began": previous_header.get("began") or talk.began,
        "follows": " ".join(resumed_names[-MOST_FOLLOWED:]),
    }


def _title_lender(records: Records, resumed_names: list[str]) -> str:
    """Return the name of the record that has the title of the work last resumed, or ""."""
    resumed = records.named(resumed_names[-1]) if resumed_names else None
    if resumed is None or resumed.header.get("title") == titles.UNTITLED:
        return ""
    return str(resumed.header.get("title_from", resumed.name))
