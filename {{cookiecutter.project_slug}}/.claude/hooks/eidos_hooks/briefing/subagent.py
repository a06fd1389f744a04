"""Lays out a subagent's own task and work, which it gets back after its compaction."""

from __future__ import annotations

from eidos_hooks.briefing import composing, pages
from eidos_hooks.claude.transcript import conversation
from eidos_hooks.core import outputs
from eidos_hooks.history import secrets
from eidos_hooks.history.records import Record, Records
from eidos_hooks.history.snapshot import Snapshot

# No event gives a subagent's window, and its model can be smaller than the main conversation's.
LARGEST_WINDOW = 200_000


def compose(
    records: Records, session_path: str, agent: str, page_sizes: list[int], main_window: int
) -> pages.Briefing:
    """Read the transcript of one of a session's subagents, and lay it out. Nothing is saved."""
    talk = conversation.read_subagent(session_path, agent)
    items = secrets.redacted(talk.items, talk.taken_back, talk.secrets_seen)
    path = conversation.subagent_path(session_path, agent)
    stand_in = Record.stand_in(path, saved=0, size=0, header={})
    source = Snapshot(items, talk.left_out, stand_in, path, talk.folders)
    opening = outputs.text("recall-subagent")
    window = min(main_window, LARGEST_WINDOW)
    return composing.compose(
        records, source, opening, page_sizes, window, is_for_other_session=False
    )
