"""Follows a piece of work forward, from any of its sessions to where it stands now.

A session takes up another's work by resuming it, or by being a copy of it: a fork, or its move to
the background. Each session is thus a state of the work. A state is overtaken once a later one has
all that the user said in it. Work that was taken up twice has two newest states.

Some sessions are no state of their own: a deleted or paused one, a headless run, and the one that
asks. The work passes through them to whatever has taken them up.
"""

from __future__ import annotations

from functools import cached_property

from eidos_hooks.history import contents, links
from eidos_hooks.history.catalog import Catalog
from eidos_hooks.history.records import Record
from eidos_hooks.items import Item, of_kind


class Lineage:
    """Which sessions of a project have taken up which. It saves the snapshots that it needs."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._records = catalog.records
        self._next_states_of: dict[str, list[Record]] = {}
        self._landmarks_of: dict[Record, list[Item]] = {}

    def newest_states(self, record: Record) -> list[Record]:
        """Return where a record's work stands now, the newest first. That may be the record."""
        states = {record.session: record}
        waiting = [record]
        while waiting:
            for later in self._next_states(waiting.pop().session):
                if later.session not in states:
                    states[later.session] = later
                    waiting.append(later)
        # Two sessions that have resumed each other can both seem overtaken.
        newest = [state for state in states.values() if not self.is_overtaken(state)] or [record]
        return sorted(newest, key=lambda state: state.saved, reverse=True)

    def is_overtaken(self, record: Record) -> bool:
        """Tell whether the work has gone on in a later session, and not in the record's own."""
        later_states = self._next_states(record.session)
        return any(not self._has_gone_on_without(record.session, later) for later in later_states)

    def _has_gone_on_without(self, session: str, later: Record) -> bool:
        """Tell whether the user has typed in a session after a later one had resumed its work."""
        own = self._catalog.record_of(session)
        if own is None or later in self._records.copies_of(own):
            return False  # A copy counts as later only while it has all of the original.
        resumes = of_kind(self._landmarks(later), "resumed")
        direct_resumes = [link for link in resumes if link.about == own.name]
        resumed_at = max((link.time for link in direct_resumes or resumes), default="")
        messages = of_kind(self._landmarks(own), "user")
        return bool(resumed_at and messages) and messages[-1].time > resumed_at

    def _next_states(self, session: str) -> list[Record]:
        """Return the states that directly follow a session, passing through what is no state."""
        if session in self._next_states_of:
            return self._next_states_of[session]
        states = []
        visited = {session}
        waiting = self._successors(session)
        while waiting:
            later = waiting.pop()
            if later in visited:
                continue
            visited.add(later)
            if state := self._state_of(later):
                states.append(state)
            else:
                waiting += self._successors(later)
        self._next_states_of[session] = states
        return states

    def _state_of(self, session: str) -> Record | None:
        """Return a session's record, if the session counts as a state of its work."""
        if session == self._catalog.own_session or self._catalog.is_withheld(session):
            return None
        record = self._catalog.record_of(session)
        return record if record and not record.is_headless else None

    def _successors(self, session: str) -> list[str]:
        """Return the sessions that have directly taken up a session's work."""
        own = self._records.snapshot_of(session)
        candidates = links.noted_after(self._catalog.store, session)
        candidates += self._resumers.get(session, [])
        candidates += [copy.session for copy in self._records.copies_of(own)] if own else []
        successors = [
            later for later in dict.fromkeys(candidates) if self._has_taken_up(later, session)
        ]
        if background_copy := self._catalog.background_copy_of(session):
            successors.append(background_copy)
        return successors

    def _has_taken_up(self, later: str, earlier: str) -> bool:
        """Check by their records that one session follows another. A resume may be undone."""
        later_record = self._updated_snapshot(later)
        earlier_record = self._updated_snapshot(earlier)
        if later_record is None or earlier_record is None:
            return True  # Only the mark is left to tell.
        if any(record.name in later_record.follows for record in self._records.of(earlier)):
            return True
        if not self._is_copy_with_all_of(later_record, earlier_record):
            return False
        are_equal = self._is_copy_with_all_of(earlier_record, later_record)
        return not are_equal or (later_record.saved, later) > (earlier_record.saved, earlier)

    def _is_copy_with_all_of(self, copy: Record, original: Record) -> bool:
        return links.has_all_of(self._landmarks(copy), self._landmarks(original))

    def _updated_snapshot(self, session: str) -> Record | None:
        """Return a session's snapshot. That of the asking session, or a paused one, is as saved."""
        if session != self._catalog.own_session and (record := self._catalog.record_of(session)):
            return record if record.is_snapshot else self._records.snapshot_of(session)
        return self._records.snapshot_of(session)

    def _landmarks(self, record: Record) -> list[Item]:
        """Return the user's messages and the resumes in a record. They tell how far it goes."""
        if record not in self._landmarks_of:
            items = contents.read(self._records, record).items
            self._landmarks_of[record] = of_kind(items, "user", "resumed")
        return self._landmarks_of[record]

    @cached_property
    def _resumers(self) -> dict[str, list[str]]:
        """The sessions whose headers name a record of each session."""
        resumers: dict[str, list[str]] = {}
        for record in self._records.all:
            for resumed in filter(None, map(self._records.named, record.follows)):
                resumers.setdefault(resumed.session, []).append(record.session)
        return resumers
