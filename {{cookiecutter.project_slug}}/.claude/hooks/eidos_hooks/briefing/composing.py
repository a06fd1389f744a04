"""Goes the whole way from a session's snapshot to the pages that the model gets."""

from __future__ import annotations

from eidos_hooks.briefing import pages
from eidos_hooks.core import outputs
from eidos_hooks.history import handover
from eidos_hooks.history.records import Records
from eidos_hooks.history.snapshot import Snapshot


def compose(
    records: Records,
    source: Snapshot,
    opening: str,
    page_sizes: list[int],
    window: int,
    *,
    is_for_other_session: bool,
    headless_prompts_are_users: bool = False,
) -> pages.Briefing:
    """Join a session with those that it has resumed, and lay them out after an opening.

    A session that has nothing to recall after its compaction gets no pages. `handover.build` and
    `pages.lay_out` explain the arguments.
    """
    whole = handover.build(
        records,
        source,
        is_for_other_session=is_for_other_session,
        headless_prompts_are_users=headless_prompts_are_users,
    )
    if not (whole.newest or is_for_other_session):
        return pages.Briefing([], "")
    share = pages.WINDOW_SHARE_ALONE if is_for_other_session else pages.WINDOW_SHARE
    return pages.lay_out(whole, opening, page_sizes, window, records.store.copy.command, share)


def compose_in_place_of_summary(
    records: Records, source: Snapshot, window: int, *, headless_prompts_are_users: bool
) -> pages.Briefing:
    """Lay a session out for its own quick compaction, on one page as large as its share allows."""
    whole = handover.build(
        records,
        source,
        is_for_other_session=False,
        headless_prompts_are_users=headless_prompts_are_users,
        is_quick=True,
    )
    if not whole.newest:
        return pages.Briefing([], "")
    share = pages.WINDOW_SHARE_ALONE
    page_size = max(int(window * share * pages.BYTES_PER_TOKEN), pages.LEAST_BYTES)
    command = records.store.copy.command
    return pages.lay_out(whole, outputs.text("recall"), [page_size], window, command, share)
