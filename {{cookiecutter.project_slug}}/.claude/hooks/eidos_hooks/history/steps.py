"""Finds a step of a handover again, with nothing cut from it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from eidos_hooks.core import rewinds
from eidos_hooks.core.state import State
from eidos_hooks.history import links, secrets, snapshot, withholding
from eidos_hooks.history.catalog import Catalog
from eidos_hooks.items import Item, of_kind


class Step(NamedTuple):
    """One numbered step, and the session in which it was taken."""

    item: Item
    session: str
    has_transcript: bool  # Without one, only what the record kept is left of the step.


def find(catalog: Catalog, session: str, number: int) -> Iterator[Step]:
    """Yield the step with this number, from a session or from the work that it has resumed.

    A session goes on counting where the resumed work ended, so there is mostly one such step. But
    a session that had steps before it resumed anything can share their numbers with that work.
    """
    waiting = [session]
    visited = set()
    while waiting:
        session = waiting.pop()
        if session in visited or catalog.is_withheld(session):
            continue
        visited.add(session)
        path = catalog.usable_transcript(session)
        if path:
            items = _from_transcript(catalog, session, path, number)
        else:
            record = catalog.records.snapshot_record(session)
            items = snapshot.from_record(catalog.records, record).items if record else []
        resumes = of_kind(items, "resumed")
        for item in items:
            if item.step == number:
                yield Step(item, session, has_transcript=bool(path))
                # The work that was resumed before this step has only lower numbers.
                resumes = [link for link in resumes if link.offset >= item.offset]
        for link in resumes:
            resumed = links.shown_record(catalog.records, link.about)
            earlier = [resumed] if resumed else links.behind_gap(catalog.records, session)
            waiting += [record.session for record in earlier]


def _from_transcript(catalog: Catalog, session: str, path: str, number: int) -> list[Item]:
    """Return a session's items, among which the wanted step is whole and cleared of secrets."""
    store = catalog.records.store
    state = State.read(store, session)
    rewound = rewinds.taken_back(store, state, path)
    talk = withholding.read(
        store, state, path, rewound=rewound, is_in_turn=True, wanted_step=number
    )
    others = [item for item in talk.items if item.step != number]
    if talk.whole_step is None:
        return others
    # The step stands at its place, since a bare answer shows as a secret only after its question.
    items = sorted([*others, talk.whole_step], key=lambda item: item.offset)
    return secrets.redacted(items, talk.taken_back, talk.secrets_seen)
