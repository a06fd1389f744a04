"""The sessions of a project: those that have a record, and those that have only a transcript.

A session that was killed, or began before the install, gets its snapshot when it is first needed.
One that has had a snapshot leaves a mark in seen/, so that a record which a person has deleted is
not made again. That mark also names the session in which the work has gone on, if there is one.
"""

from __future__ import annotations

import math
import os
import time
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from eidos_hooks import Json
from eidos_hooks.claude import environment, project_sessions, transcript, value_at
from eidos_hooks.core.forks import inherit_pause
from eidos_hooks.core.state import State
from eidos_hooks.history.records import UNTITLED, Record, Records
from eidos_hooks.meter import bridge
from eidos_hooks.storage import cache
from eidos_hooks.storage.store import SEEN, SESSIONS, Store
from eidos_hooks.util import files

if TYPE_CHECKING:
    from eidos_hooks.history.snapshot import Snapshot


MOST_IN_A_HURRY = 200  # Sessions.
PEEKS = "transcripts.json"
PEEKS_PER_SAVE = 20
MOST_PEEKS = 2 * MOST_IN_A_HURRY


def title(record: Record) -> str:
    """The records of version 0.1 have none in their front matter."""
    lender = os.path.join(os.path.dirname(record.path), value_at(record.header, str, "title_from"))
    if os.path.isfile(lender):
        record = Record(lender, 0, 0, ["", ""])
    if "title" in record.header:
        return str(record.header["title"])
    from eidos_hooks.history import document, secrets, titles

    return titles.of_items(secrets.cleared(document.read(record)[0]))


class Catalog:
    def __init__(self, store: Store, own_session: str = "") -> None:
        self.records = Records(store)
        self._store = store
        self._own = own_session
        self._new_peeks = 0

    @cached_property
    def _transcripts(self) -> dict[str, tuple[str, float]]:
        return project_sessions.transcripts(self._store.project)

    @cached_property
    def _peeked(self) -> dict[str, Json]:
        """What the last reply in a transcript tells, by its session and its time."""
        return cache.load(self._store, PEEKS, "") or {}

    @cached_property
    def last_used(self) -> dict[str, float]:
        """Of every session but the one that asks, newest first."""
        times = {session: written for session, (_, written) in self._transcripts.items()}
        for record in self.records.listed():
            times[record.session] = max(record.saved, times.get(record.session, 0))
        times.pop(self._own, None)
        return dict(sorted(times.items(), key=lambda pair: -pair[1]))

    def record_of(self, session: str) -> Record | None:
        """Its snapshot, brought up to date, or else its checkpoint. None while it is paused."""
        if self.records.is_paused(session):
            return None
        if self._has_news(session):
            snapshot = self._take(session)
            return snapshot.record if snapshot.is_saved or snapshot.error else None
        return self.records.snapshot_of(session) or next(iter(self.records.of(session)), None)

    def snapshot_of(self, session: str) -> Snapshot | None:
        """From its transcript where that may be read, since only that has all output."""
        from eidos_hooks.history import snapshot

        if (fork := self._in_background(session)) in self.last_used:
            return self.snapshot_of(fork)
        if self._readable_transcript(session):
            return self._take(session)
        record = self.record_of(session)
        return snapshot.stored(self.records, record) if record else None

    def catch_up(self, deadline: float) -> Iterator[int]:
        """Saves the snapshots that are missing, newest first. Yields how many are left to check."""
        for done, session in enumerate(self.last_used):
            if self._has_news(session):
                yield len(self.last_used) - done
                if time.monotonic() > deadline:
                    return
                self._take(session)
        yield 0

    def on_offer(self, cleared: list[str], branch: str, within: float = math.inf) -> Record | None:
        """After /clear only what this terminal has cleared counts. The last may be empty."""
        if not cleared:
            return next(self.waiting(branch, within), None)
        for session in cleared:
            record = self.record_of(session)
            if record or self.is_withheld(session):
                return record
        return None

    def waiting(self, branch: str | None, within: float = math.inf) -> Iterator[Record]:
        """The work that a new session might go on with, on a branch or on any, newest first.

        That is no headless run, no mere small talk, and nothing that goes on in another terminal.
        `within` is in seconds, for a caller that has no time to go through all.
        """
        busy = self._open_sessions() - {self._own}
        for count, (session, used) in enumerate(self.last_used.items()):
            if time.time() - used > within or (count == MOST_IN_A_HURRY and within < math.inf):
                return
            if self._is_plainly_other(session, branch):
                continue
            later = [self._in_background(session), *self.successors(session)]
            if not busy.isdisjoint([session, *later]) or later[0] in self.last_used:
                continue
            record = self.record_of(session)
            if record is None or record.is_headless or record.header.get("title") == UNTITLED:
                continue
            is_on_branch = branch is None or record.branch in ("", branch)
            if is_on_branch and time.time() - record.saved <= within:
                yield record

    def is_withheld(self, session: str) -> bool:
        """It is paused, or a person has deleted its snapshot."""
        state = State.read(self._store, session)
        inherit_pause(self._store, state, self._transcripts.get(session, ("", 0))[0])
        is_seen = os.path.exists(self._store.path(SEEN, session))
        return state.session.paused or (is_seen and not self.records.snapshot_of(session))

    def successors(self, session: str) -> list[str]:
        """The sessions in which its work has gone on, in their order."""
        found = [session]
        while found.count(found[-1]) == 1:
            try:
                found.append(files.read(self._store.path(SEEN, found[-1]), 100).decode("ascii"))
            except (OSError, ValueError):
                break
        return [later for later in found if later not in ("", session)]

    def _in_background(self, session: str) -> str:
        """The id under which it has gone on there. That has a transcript from its first turn on."""
        return transcript.continued_in(self._transcripts.get(session, ("", 0))[0])

    def _has_news(self, session: str) -> bool:
        """Whether the model has written anything that the snapshot lacks, and that may be read."""
        if session not in self._transcripts:
            return False
        previous = self.records.snapshot_of(session)
        header = previous.header if previous else {}
        path, _ = self._transcripts[session]
        rewound = bridge.taken_back(self._store, State(self._store, session), path)
        has_rewound_words = len(rewound) != value_at(header, int, "rewound")  # As after a kill.
        covered = 0 if has_rewound_words else value_at(header, int, "covers")
        news = transcript.last_response(path, after=covered)
        return bool(news) and self._readable_transcript(session)

    def _readable_transcript(self, session: str) -> bool:
        if self.is_withheld(session):
            return False
        if session not in self._transcripts or self.records.snapshot_of(session):
            return bool(environment.transcript_of(session))
        return project_sessions.began_in(self._store.project, self._transcripts[session][0])

    def _is_plainly_other(self, session: str, branch: str | None) -> bool:
        """Spares reading the many runs of a script, and the sessions of other branches."""
        if session not in self._transcripts:
            return False
        path, written = self._transcripts[session]
        key = f"{session} {written}"
        if key not in self._peeked:
            last = transcript.last_response(path, after=0)
            was_attended = State.read(self._store, session).session.was_attended
            is_headless = transcript.is_from_program(last) and not was_attended
            self._peeked[key] = [value_at(last, str, "gitBranch"), is_headless]
            self._new_peeks += 1
            if self._new_peeks % PEEKS_PER_SAVE == 0:
                cache.save(self._store, PEEKS, "", dict([*self._peeked.items()][-MOST_PEEKS:]))
        last_branch, is_headless = self._peeked[key]
        is_here = branch is None or last_branch in ("", "HEAD", branch)
        if record := self.records.snapshot_of(session):  # It may know better, as in a worktree.
            is_headless &= record.is_headless
            is_here |= record.branch == branch
        return is_headless or not is_here

    def _take(self, session: str) -> Snapshot:
        from eidos_hooks.history import snapshot

        path, _ = self._transcripts.get(session, ("", 0))
        return snapshot.take(self.records, State.read(self._store, session), path)

    def _open_sessions(self) -> set[str]:
        """Old versions go on naming a process's first session after /clear. Our note is right."""
        found = set()
        for name, session, started in project_sessions.open_now():
            note = self._store.path(SESSIONS, f"process-{name}.json")
            is_current = os.path.isfile(note) and os.path.getmtime(note) >= started
            found.add(next(iter(files.read_object(note) if is_current else ()), session))
        return found
