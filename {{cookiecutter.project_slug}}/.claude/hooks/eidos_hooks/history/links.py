"""Keeps track of which session has resumed which, so that a deleted one does not break the chain.

A snapshot's header names the records that its session has resumed, but that goes with the file. So
a session's mark in seen/ also lists the sessions that have taken up its work.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator

from eidos_hooks.history import contents
from eidos_hooks.history.records import Record, Records, names_imported_file
from eidos_hooks.items import Item, of_kind
from eidos_hooks.storage import seen
from eidos_hooks.storage.seen import Mark
from eidos_hooks.storage.store import Store


def noted_after(store: Store, session: str) -> list[str]:
    """Return the sessions that a session's mark lists. One may have rewound its resume since."""
    return list(seen.read(store, session).taken_up_by)


def note(store: Store, earlier: str, later: str) -> None:
    """Note that a session has taken up the work of an earlier one, which has a snapshot."""

    def with_later(mark: Mark) -> Mark:
        if later in (earlier, *mark.taken_up_by):
            return mark
        return mark._replace(taken_up_by=[*mark.taken_up_by, later])

    _try_to_change(store, earlier, with_later)


def _strike(store: Store, earlier: str, later: str) -> None:
    def without_later(mark: Mark) -> Mark:
        if later not in mark.taken_up_by:
            return mark
        return mark._replace(taken_up_by=[other for other in mark.taken_up_by if other != later])

    _try_to_change(store, earlier, without_later)


def _try_to_change(store: Store, session: str, changed: Callable[[Mark], Mark]) -> None:
    """Change a mark. A failure is only logged, since the handover matters more."""
    try:
        seen.change(store, session, changed)
    except OSError as error:
        store.log_error("links", session, error)


def update_marks(records: Records, saved: Record, kept: list[Item], read: list[Item]) -> None:
    """Make the marks agree with a snapshot that has just been saved with the items in `kept`.

    `read` has all items of its transcript, among them the resumes that were replaced or rewound.
    """
    store = records.store
    _try_to_change(store, saved.session, lambda mark: mark._replace(had_snapshot=True))
    earlier = _resumed_sessions(records, kept)
    for session in _resumed_sessions(records, read) - earlier:
        _strike(store, session, saved.session)
    for original in records.copies_of(saved):
        if has_all_of(kept, contents.read(records, original).items):
            earlier.add(original.session)
    for session in earlier:
        note(store, session, saved.session)


def _resumed_sessions(records: Records, items: list[Item]) -> set[str]:
    resumed = (records.named(link.about) for link in of_kind(items, "resumed"))
    return {record.session for record in resumed if record and record.is_snapshot}


def has_all_of(copy: list[Item], original: list[Item]) -> bool:
    """Tell whether a fork's items go as far as the last thing that the user did in the original."""
    last = of_kind(original, "user", "resumed")[-1:]
    return bool(last) and any(item.id == last[0].id for item in copy)


def shown_record(records: Records, name: str) -> Record | None:
    """Return the record with this name, unless it was deleted or its session is paused."""
    record = records.named(name)
    return None if record is None or records.is_paused(record.session) else record


def behind_gap(records: Records, session: str) -> list[Record]:
    """Return what came before the deleted or paused sessions that a session has resumed.

    Those are the nearest snapshots that may be shown, the oldest first.
    """
    own = records.snapshot_record(session)
    # A fork has the resumes of its original, under whose id they were noted.
    visited = {session, *(copy.session for copy in (records.copies_of(own) if own else ()))}
    before = [earlier for later in visited for earlier in _sessions_before(records, later)]
    waiting = [earlier for earlier in before if not _shown_snapshot(records, earlier)]
    nearest = []
    while waiting:
        earlier = waiting.pop()
        if earlier in visited:
            continue
        visited.add(earlier)
        if snapshot := _shown_snapshot(records, earlier):
            nearest.append(snapshot)
        else:
            waiting += _sessions_before(records, earlier)
    return sorted(nearest, key=lambda record: record.saved)


def trail(records: Records, record: Record) -> Iterator[Record]:
    """Yield a record, then the one that it last resumed, and so on back, stepping over gaps."""
    visited = set()
    current: Record | None = record
    while current and current.file_name not in visited:
        yield current
        visited.add(current.file_name)
        if not current.follows:
            return
        # Notes are added to a piece of work, so they lead the way only if there is nothing else.
        of_sessions = [name for name in current.follows if not names_imported_file(name)]
        resumed = shown_record(records, (of_sessions or current.follows)[-1])
        current = resumed or next(reversed(behind_gap(records, current.session)), None)


def _shown_snapshot(records: Records, session: str) -> Record | None:
    return None if records.is_paused(session) else records.snapshot_record(session)


def _sessions_before(records: Records, session: str) -> list[str]:
    """Return the sessions whose work a session has taken up, by its snapshot and by the marks."""
    own = records.snapshot_record(session)
    resumed = map(records.named, own.follows if own else [])
    by_header = [record.session for record in resumed if record]
    return by_header + _noted_before(records).get(session, [])


@functools.lru_cache(maxsize=1)
def _noted_before(records: Records) -> dict[str, list[str]]:
    """Return for each session those whose marks list it. All marks are read, so this is kept."""
    earlier_by_later: dict[str, list[str]] = {}
    for earlier, mark in seen.read_all(records.store).items():
        for later in mark.taken_up_by:
            earlier_by_later.setdefault(later, []).append(earlier)
    return earlier_by_later
