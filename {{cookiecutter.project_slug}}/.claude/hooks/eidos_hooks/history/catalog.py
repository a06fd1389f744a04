"""Knows the sessions of a project: those with a record, and those with only a transcript.

A session that was killed, or began before the install, gets its snapshot when it is first needed.
One that has had a snapshot leaves a mark in seen/, so that a record which a person has deleted is
not made again. links.py writes that mark.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from eidos_hooks import Json
from eidos_hooks.claude import environment, project_sessions, transcript, value_at
from eidos_hooks.core import forks, rewinds
from eidos_hooks.core.state import State
from eidos_hooks.history.records import Record, Records
from eidos_hooks.storage import seen
from eidos_hooks.storage.store import Store

if TYPE_CHECKING:
    from eidos_hooks.history.snapshot import Snapshot


class Catalog:
    """The sessions of one project. `own_session` is the one that asks, if any."""

    def __init__(self, store: Store, own_session: str = "") -> None:
        self.store = store
        self.records = Records(store)
        self.own_session = own_session
        # `catch_up` could not save these, as in a read-only folder.
        self.unsaved: list[Snapshot] = []

    @cached_property
    def transcripts(self) -> dict[str, tuple[str, float]]:
        """Map each session to its transcript's path, and the time at which that was last written.

        One that has outlived `cleanupPeriodDays` counts as gone.
        """
        return {
            session: (path, written)
            for session, (path, written) in project_sessions.transcripts(self.store.project).items()
            if not self.records.is_overdue(written)
        }

    @cached_property
    def last_used(self) -> dict[str, float]:
        """Map each session but the asking one to the time of its last use, the newest first."""
        times = {session: written for session, (_, written) in self.transcripts.items()}
        for record in self.records.listed():
            times[record.session] = max(record.saved, times.get(record.session, 0))
        times.pop(self.own_session, None)
        return dict(sorted(times.items(), key=lambda pair: -pair[1]))

    def refreshed_record(self, session: str) -> Record | None:
        """Return the record of a session's snapshot, or else its checkpoint.

        A snapshot that is missing or out of date is saved first. On a full disk, the record is a
        stand-in that is not saved. A paused session has no record.
        """
        if self.records.is_paused(session):
            return None
        if self._has_news(session):
            snapshot = self._snapshot_from_transcript(session)
            return snapshot.record if snapshot.is_saved or snapshot.error else None
        return self.records.fullest_of(session)

    def load_snapshot(self, session: str) -> Snapshot | None:
        """Return a session's items, from its transcript if possible, as only that has all output.

        Reading the transcript also saves the snapshot. For a session that was sent to the
        background, the items are those of its copy there.
        """
        from eidos_hooks.history import snapshot

        copy = self.background_copy_of(session)
        if copy in self.last_used:
            return self.load_snapshot(copy)
        if self._may_read_transcript(session):
            return self._snapshot_from_transcript(session)
        record = self.refreshed_record(session)
        return snapshot.from_record(self.records, record) if record else None

    def catch_up(self, deadline: float) -> Iterator[int]:
        """Save the snapshots that are missing or outdated, the newest first, until a deadline.

        Before each, and at the end, it yields how many sessions are left to check.
        """
        for checked, session in enumerate(self.last_used):
            if self._has_news(session):
                yield len(self.last_used) - checked
                if time.monotonic() > deadline:
                    return
                snapshot = self._snapshot_from_transcript(session)
                if snapshot.error:
                    self.unsaved.append(snapshot)
        yield 0

    def is_withheld(self, session: str) -> bool:
        """Tell whether a session is paused or forgotten, or a person has deleted its snapshot."""
        state = State.read(self.store, session)
        forks.inherit(self.store, state, self._transcript_path(session))
        mark = seen.read(self.store, session)
        is_deleted = mark.had_snapshot and not self._has_snapshot_on_disk(session)
        return state.session.paused or mark.is_forgotten or is_deleted

    def _has_snapshot_on_disk(self, session: str) -> bool:
        if self.records.snapshot_record(session):
            return True
        return any(each.session == session and each.is_snapshot for each in self.records.overdue)

    def usable_transcript(self, session: str) -> str:
        """Return the path of a session's transcript, wherever it ran, unless that is overdue."""
        path = environment.transcript_of(session)
        return "" if not path or self.records.is_overdue(os.path.getmtime(path)) else path

    def background_copy_of(self, session: str) -> str:
        """Return the id under which a session has gone on in the background, or "".

        The copy has a transcript only from its first turn on.
        """
        return transcript.continued_in(self._transcript_path(session))

    def _transcript_path(self, session: str) -> str:
        path, _ = self.transcripts.get(session, ("", 0))
        return path

    def _has_news(self, session: str) -> bool:
        """Tell whether either side has said anything that the snapshot lacks and we may read."""
        path = self._transcript_path(session)
        if not path:
            return False
        previous = self.records.snapshot_record(session)
        header = previous.header if previous else {}
        rewound = rewinds.taken_back(self.store, State(self.store, session), path)
        # A session that was killed after a rewind leaves a snapshot that has too much.
        has_rewound_words = len(rewound) != value_at(header, int, "rewound")
        covered = 0 if has_rewound_words else value_at(header, int, "covers")
        has_new_message = bool(last_message(path, after=covered))
        return has_new_message and self._may_read_transcript(session)

    def _may_read_transcript(self, session: str) -> bool:
        """Tell whether a session has a transcript that is this project's, and is not withheld."""
        if self.is_withheld(session):
            return False
        path = self._transcript_path(session)
        if path and not self.records.snapshot_record(session):
            return project_sessions.began_in(self.store.project, path)
        return bool(self.usable_transcript(session))

    def _snapshot_from_transcript(self, session: str) -> Snapshot:
        from eidos_hooks.history import snapshot

        state = State.read(self.store, session)
        return snapshot.snapshot_session(self.records, state, self._transcript_path(session))


def last_message(path: str, after: int) -> dict[str, Json]:
    """Return the newest row beyond an offset in which the model or the user speaks, or else {}."""
    return transcript.last_message(path, after, _has_typed_words)


def _has_typed_words(row: Json) -> bool:
    # Most transcripts end in a reply, and then the reader of prompts is not needed.
    from eidos_hooks.claude.transcript import typed

    is_queued = value_at(row, str, "attachment", "type") == "queued_command"
    return (is_queued or row.get("type") == "user") and bool(typed.in_prompt(row))
