"""Answers questions on what the user has undone with /rewind.

A rewind runs no hook. It is known in two ways, both of which claude/transcript/rewinds.py reads:

- The next prompt's row in the transcript does not follow the row before it.
- Until that row is written, only a note that the bridge has left in the store tells of it.

This module loads the transcript reader, so code on an ordinary event's path imports it late.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from eidos_hooks.claude import bridge
from eidos_hooks.claude.transcript import rewinds
from eidos_hooks.core.state import State
from eidos_hooks.storage.store import Store
from eidos_hooks.util import files


class UndoneTurns(NamedTuple):
    """The result of a search for turns that were rewound."""

    starts: set[int]  # The turns that began at these offsets of the transcript were undone.
    searched_to: int  # The next search can begin at this offset.


def taken_back(store: Store, state: State, transcript_path: str) -> range:
    """Return the offsets in a session's transcript that were rewound, although no row shows it.

    The bridge's note says where the conversation ended afterwards. The note stops counting once
    the model has replied again, as the rows tell from then on. They may say otherwise, since
    `claude --continue` undoes such a rewind.
    """
    note = files.read_object(store.path(bridge.REWIND_NOTES, f"{state.session_id}.json"))
    return rewinds.noted_by_bridge(transcript_path, note) if note else range(0)


def find_undone_turns(
    transcript_path: str, turn_starts: Iterable[int], *, searched_to: int, noted: range
) -> UndoneTurns:
    """Find which of some turns were undone, by the rows after `searched_to` or by a noted rewind.

    The whole transcript is read only if there is a sign of a rewind.
    """
    search = rewinds.Search(transcript_path, searched_to)
    undone = set()
    if search.has_found_jump or noted:
        from eidos_hooks.claude.transcript import conversation

        whole = conversation.read(transcript_path, rewound=noted, is_in_turn=True)
        undone = {start for start in turn_starts if whole.is_turn_undone(start)}
    return UndoneTurns(undone, search.end_of_last_prompt)


def messages_undone_at(transcript_path: str, size: int) -> list[str]:
    """Return the user's messages that had just been rewound when the transcript had this size."""
    if not rewinds.Search(transcript_path, size).has_found_jump:
        return []
    from eidos_hooks.claude.transcript import conversation

    whole = conversation.read(transcript_path, is_in_turn=True)
    branch = whole.undone.branch_at(size - 1)
    return [item.text for item in whole.taken_back if item.kind == "user" and item.offset in branch]
