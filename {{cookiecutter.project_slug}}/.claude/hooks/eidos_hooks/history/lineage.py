"""Follows a piece of work forward, from any of its sessions to where it stands now.

A session takes up another's work by resuming it, or by being a copy of it: a fork, or its move to
the background. Each session is thus a stage of the work. A stage is overtaken once a later one has
all that the user said in it. Work that was taken up twice has two newest stages.

Some sessions are no stage of their own: a deleted or paused one, a headless run, and the one that
asks. The work passes through them to whatever has taken them up. If nothing has, the stage before
them is still the newest that can be given, but it is outdated.
"""

from __future__ import annotations

import math
from functools import cached_property

from eidos_hooks.claude import transcript
from eidos_hooks.history import contents, links
from eidos_hooks.history.catalog import Catalog
from eidos_hooks.history.records import Record
from eidos_hooks.items import Item, of_kind


class Lineage:
    """Which sessions of a project have taken up which. It saves the snapshots that it needs."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._records = catalog.records
        self._next_stages_of: dict[str, list[Record]] = {}
        self._landmarks_of: dict[Record, list[Item]] = {}

    def newest_stages(self, record: Record) -> list[Record]:
        """Return where a record's work stands now, the newest first. That may be the record."""
        stages = {record.session: record}
        waiting = [record]
        while waiting:
            for later in self._next_stages(waiting.pop().session):
                if later.session not in stages:
                    stages[later.session] = later
                    waiting.append(later)
        # Two sessions that have resumed each other can both seem overtaken.
        newest = [stage for stage in stages.values() if not self.is_overtaken(stage)] or [record]
        return sorted(newest, key=lambda stage: stage.saved, reverse=True)

    def is_overtaken(self, record: Record) -> bool:
        """Tell whether the work has gone on in a later session, and not in the record's own."""
        later_stages = self._next_stages(record.session)
        return any(not self._has_gone_on_without(record.session, later) for later in later_stages)

    def has_gone_on_out_of_sight(self, record: Record) -> bool:
        """Tell whether a record's work has gone on in a paused, deleted or headless session.

        That does not count if the user has since come back to the record's own session.
        """
        later_sessions = set(self._successors(record.session)) - {self._catalog.own_session}
        hidden = [later for later in later_sessions if self._is_out_of_sight(later)]
        if not hidden:
            return False
        messages = of_kind(self._landmarks(record), "user")
        last_typed = transcript.seconds(messages[-1].time) if messages else 0
        return any(self._catalog.last_used.get(later, math.inf) >= last_typed for later in hidden)

    def leads_to_asking_session(self, record: Record) -> bool:
        """Tell whether the asking session has directly taken up a record's work, as last noted."""
        return self._catalog.own_session in self._successors(record.session)

    def _is_out_of_sight(self, session: str) -> bool:
        if self._catalog.is_withheld(session):
            return True
        record = self._catalog.refreshed_record(session)
        return bool(record and record.is_headless)

    def _has_gone_on_without(self, session: str, later: Record) -> bool:
        """Tell whether the user has typed in a session after a later one had resumed its work."""
        own = self._catalog.refreshed_record(session)
        if own is None or later in self._records.copies_of(own):
            return False  # A copy counts as later only while it has all of the original.
        resumes = of_kind(self._landmarks(later), "resumed")
        direct_resumes = [link for link in resumes if link.about == own.file_name]
        resumed_at = max((link.time for link in direct_resumes or resumes), default="")
        messages = of_kind(self._landmarks(own), "user")
        return bool(resumed_at and messages) and messages[-1].time > resumed_at

    def _next_stages(self, session: str) -> list[Record]:
        """Return the stages that directly follow a session, passing through what is no stage."""
        if session in self._next_stages_of:
            return self._next_stages_of[session]
        stages = []
        visited = {session}
        waiting = self._successors(session)
        while waiting:
            later = waiting.pop()
            if later in visited:
                continue
            visited.add(later)
            if stage := self._stage_of(later):
                stages.append(stage)
            else:
                waiting += self._successors(later)
        self._next_stages_of[session] = stages
        return stages

    def _stage_of(self, session: str) -> Record | None:
        """Return a session's record, if the session counts as a stage of its work."""
        if session == self._catalog.own_session or self._catalog.is_withheld(session):
            return None
        record = self._catalog.refreshed_record(session)
        return record if record and not record.is_headless else None

    def _successors(self, session: str) -> list[str]:
        """Return the sessions that have directly taken up a session's work."""
        own = self._records.snapshot_record(session)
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
        if any(record.file_name in later_record.follows for record in self._records.of(earlier)):
            return True
        if not self._is_copy_with_all_of(later_record, earlier_record):
            return False
        are_equal = self._is_copy_with_all_of(earlier_record, later_record)
        # Of two equal copies only one may follow the other: the one saved last, or else the one
        # with the greater id.
        return not are_equal or (later_record.saved, later) > (earlier_record.saved, earlier)

    def _is_copy_with_all_of(self, copy: Record, original: Record) -> bool:
        return links.has_all_of(self._landmarks(copy), self._landmarks(original))

    def _updated_snapshot(self, session: str) -> Record | None:
        """Return a session's snapshot, refreshed unless it is the asking session or is paused."""
        is_asking = session == self._catalog.own_session
        if not is_asking and (record := self._catalog.refreshed_record(session)):
            return record if record.is_snapshot else self._records.snapshot_record(session)
        return self._records.snapshot_record(session)

    def _landmarks(self, record: Record) -> list[Item]:
        """Return the user's messages and the resumes in a record. They tell how far it goes."""
        if record not in self._landmarks_of:
            items = contents.read(self._records, record).items
            self._landmarks_of[record] = of_kind(items, "user", "resumed")
        return self._landmarks_of[record]

    @cached_property
    def _resumers(self) -> dict[str, list[str]]:
        """Map each session to those whose headers name one of its records."""
        resumers: dict[str, list[str]] = {}
        for record in self._records.all:
            for resumed in filter(None, map(self._records.named, record.follows)):
                resumers.setdefault(resumed.session, []).append(record.session)
        return resumers
