"""Says which earlier work a new session might go on with."""

from __future__ import annotations

import itertools
import math
import os
import time
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from eidos_hooks.claude import project_sessions, transcript, value_at
from eidos_hooks.core.state import State
from eidos_hooks.history import links, titles, worktrees
from eidos_hooks.history.catalog import Catalog, last_message
from eidos_hooks.history.lineage import Lineage
from eidos_hooks.history.records import Record
from eidos_hooks.storage.store import SESSIONS
from eidos_hooks.util import files, git

MOST_IN_A_HURRY = 200  # A caller that limits the age looks at no more sessions than this.


class Glance(NamedTuple):
    """What the last message in a transcript tells. It spares reading the rest of the file."""

    branch: str
    is_headless: bool
    is_in_worktree: bool


class Offers:
    """The work that is waiting in one checkout of a project."""

    def __init__(self, catalog: Catalog, checkout: str) -> None:
        self.lineage = Lineage(catalog)
        self.branch = git.branch(checkout)
        self._catalog = catalog
        self._is_main_checkout = not worktrees.is_in_worktree(catalog.store.project, checkout)
        self._glances: dict[str, Glance] = {}  # Each is kept under its session.

    def first(self, cleared: list[str], within: float = math.inf) -> Record | None:
        """Return the record that /eidos-resume takes if it is given nothing.

        `cleared` are the sessions that this terminal has just cleared, the newest first. If there
        are any, only they count. Empty ones are passed over, but one that is withheld is not.
        """
        if not cleared:
            return next(self.waiting(within), None)
        for session in cleared:
            record = self._catalog.refreshed_record(session)
            if record or self._catalog.is_withheld(session):
                return record
        return None

    def waiting(self, within: float = math.inf, *, anywhere: bool = False) -> Iterator[Record]:
        """Yield the newest stage of each piece of work that belongs here, the newest first.

        That is no headless run, no mere small talk, and nothing that goes on in another terminal.
        `within` limits the age in seconds, for a caller that has no time to go through all.
        """
        for session in self._recent_sessions(within):
            if self._is_ruled_out_at_a_glance(session, anywhere) or self._is_taken(session):
                continue
            record = self._catalog.refreshed_record(session)
            if record is None or record.is_headless or record.age > within:
                continue
            is_small_talk = record.header.get("title") == titles.UNTITLED and not record.given_name
            is_wanted = not is_small_talk and (anywhere or self._belongs_here(record))
            if is_wanted and not self.lineage.is_overtaken(record):
                yield record

    def _belongs_here(self, record: Record) -> bool:
        """Tell whether work is on this branch. The main checkout also gets that of worktrees."""
        if not record.is_off_branch(self.branch):
            return True
        glance = self._glance_at(record.session)  # The headers of 0.4 do not tell.
        was_in_worktree = record.header.get("worktree") or (glance and glance.is_in_worktree)
        return self._is_main_checkout and bool(was_in_worktree)

    def _recent_sessions(self, within: float) -> Iterator[str]:
        most = None if within == math.inf else MOST_IN_A_HURRY
        for session, used in itertools.islice(self._catalog.last_used.items(), most):
            if time.time() - used <= within:
                yield session

    def _is_taken(self, session: str) -> bool:
        """Tell whether a session's work is open in another terminal, or went to the background."""
        copy = self._catalog.background_copy_of(session)
        if copy in self._catalog.last_used or not self._open_elsewhere.isdisjoint([session, copy]):
            return True
        # One that has only just resumed it has no record yet, so the lineage does not know it.
        resumers = links.noted_after(self._catalog.store, session)
        open_resumers = self._open_elsewhere.intersection(resumers)
        return any(self._catalog.refreshed_record(resumer) is None for resumer in open_resumers)

    @cached_property
    def _open_elsewhere(self) -> set[str]:
        """Return the sessions that other processes of Claude Code are in.

        Old versions go on naming a process's first session after /clear, so our own note wins.
        """
        sessions = set()
        for process, session, started in project_sessions.open_now():
            note = self._catalog.store.path(SESSIONS, f"process-{process}.json")
            is_note_current = os.path.isfile(note) and os.path.getmtime(note) >= started
            noted_sessions = files.read_object(note) if is_note_current else {}
            sessions.add(next(iter(noted_sessions), session))
        return sessions - {self._catalog.own_session}

    def _is_ruled_out_at_a_glance(self, session: str, anywhere: bool) -> bool:
        """Tell a headless run, or work of another branch, without reading its whole transcript."""
        glance = self._glance_at(session)
        if glance is None:
            return False
        is_headless = glance.is_headless
        may_belong_here = anywhere or glance.branch in ("", "HEAD", self.branch)
        may_belong_here |= self._is_main_checkout and glance.is_in_worktree
        if record := self._catalog.records.snapshot_record(session):  # A snapshot may know better.
            is_headless &= record.is_headless
            may_belong_here |= self._belongs_here(record)
        return is_headless or not may_belong_here

    def _glance_at(self, session: str) -> Glance | None:
        if session not in self._catalog.transcripts:
            return None
        if session not in self._glances:
            store = self._catalog.store
            path, _ = self._catalog.transcripts[session]
            last = last_message(path, after=0)
            was_attended = State.read(store, session).session.was_attended
            self._glances[session] = Glance(
                branch=value_at(last, str, "gitBranch"),
                is_headless=transcript.is_from_program(last) and not was_attended,
                is_in_worktree=worktrees.is_in_worktree(store.project, value_at(last, str, "cwd")),
            )
        return self._glances[session]
