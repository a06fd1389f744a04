"""Decides which earlier work /eidos-resume takes."""

from __future__ import annotations

import itertools
import os
import re
from typing import NamedTuple

from eidos_hooks import prose
from eidos_hooks.claude import transcript
from eidos_hooks.claude.events import Event
from eidos_hooks.claude.transcript import conversation
from eidos_hooks.core import rewinds
from eidos_hooks.core.context import Context
from eidos_hooks.history import document, labels, records, resumes, titles
from eidos_hooks.history.catalog import Catalog
from eidos_hooks.history.matching import Matcher
from eidos_hooks.history.offers import Offers
from eidos_hooks.history.records import SHORT_ID, Record
from eidos_hooks.history.snapshot import Snapshot
from eidos_hooks.items import Item
from eidos_hooks.redact import excerpt
from eidos_hooks.storage.store import DAY, MONTH, UnsavedError
from eidos_hooks.util import files, fitting

NOTES_LIMIT = 200_000  # Characters.
MOST_ALTERNATIVES = 3  # So many are named after a resume.
MOST_LISTED = 5  # So many are named after a refusal.
HOW_TO_PROMPT = "To go on with the last work and say what to do next, type: /eidos-resume -- WORDS"
PATH_OR_NUMBER = r"\S*\.md|[./~]\S*|\S*/\S*\.\w+|\d\d?"


class NothingToResumeError(Exception):
    """No work was taken. The error's text tells the user why, and what to type instead."""


class Sequel(NamedTuple):
    """Where a piece of work has gone on after the state that was taken."""

    stage: Record | None = None  # This is its newest state, if the user can resume that.
    is_here: bool = False  # It has gone on in the asking session.


class Chooser:
    """Chooses the work for one /eidos-resume."""

    def __init__(self, event: Event, context: Context) -> None:
        self.catalog = Catalog(context.store, event.session)
        self._offers = Offers(self.catalog, context.checkout)
        self._event = event
        self._context = context
        self.branch = self._offers.branch
        self._lineage = self._offers.lineage
        self._other_stages: list[Record] = []  # The matched work has gone on in these too.
        self._cleared = list(context.state.session.cleared)  # The newest comes first.

    def choose(self, named: str) -> Snapshot:
        """Return the work that the user has named, or raise NothingToResumeError.

        That is by a record's number or name, a session's id, a file's path, words, or nothing.
        A record or an id means that very session. Words mean the newest stage of the work.
        """
        if not named:
            return self._snapshot_of(self._offered_session())
        wanted = named.strip("\"'").removeprefix("@").strip("\"'")
        record = self.catalog.records.find(wanted)
        file = self._path_of_file(wanted)
        if file and not (record and os.path.samefile(file, record.path)):
            return self._notes_from(file, _quotable(wanted))
        if record and record.session == self._event.session:
            raise self._refusal(f"{record.file_name} is of this very session.")
        session = record.session if record else self._session_with_id(wanted)
        return self._snapshot_of(session or self._session_matching(wanted))

    def was_cleared_here(self, record: Record) -> bool:
        """Tell whether a record is of a session that this terminal has just cleared."""
        return record.is_snapshot and record.session in self._cleared

    def sequel(self, taken: Record) -> Sequel | None:
        """Return where the work has gone on, or None if what was taken is its latest state."""
        if taken.kind == records.IMPORTED_FILE:
            return None
        if stage := self._newer_stage(taken):
            return Sequel(stage)
        if self._has_gone_on_here(taken):
            return Sequel(is_here=True)
        return Sequel() if self._lineage.has_gone_on_out_of_sight(taken) else None

    def _has_gone_on_here(self, taken: Record) -> bool:
        """Tell whether the asking session has resumed the same work before, and has worked on it.

        Its transcript is read, as it may have no snapshot yet.
        """
        if not self._lineage.leads_to_asking_session(taken):
            return False
        path = self._event.transcript
        rewound = rewinds.taken_back(self._context.store, self._context.state, path)
        talk = conversation.read(path, rewound=rewound, is_in_turn=True)
        if taken.began and taken.began == talk.began:
            return True  # The asking session is a fork of it.
        names = resumes.gone_on_from(talk.items)
        return any(record.file_name in names for record in self.catalog.records.of(taken.session))

    def _newer_stage(self, taken: Record) -> Record | None:
        """Return where the work stands now, if what was taken is an earlier stage of it."""
        if not self._lineage.is_overtaken(taken):
            return None
        newest = self._lineage.newest_stages(taken)[0]
        return newest if newest.session != taken.session else None

    def alternatives(self, taken: Record) -> list[Record]:
        """Return the other ways in which the work has gone on, and other work of the last day."""
        is_last_cleared = taken.session in self._cleared[:1]
        if is_last_cleared or taken.kind == records.IMPORTED_FILE:
            return []
        named_already = {record.session for record in (taken, self._newer_stage(taken)) if record}
        by_session = {}
        for record in itertools.chain(self._other_stages, self._offers.waiting(within=DAY)):
            if record.session not in named_already:
                by_session[record.session] = record
            if len(by_session) == MOST_ALTERNATIVES:
                break
        return list(by_session.values())

    def describe(self, record: Record) -> str:
        """Say what the work that ends in a record is about, where it stands, and how old it is."""
        label = labels.of_work(self.catalog.records, record)
        return f"{label} ({labels.age_and_branch(record, self.branch)})"

    def describe_choice(self, record: Record) -> str:
        """Say how to resume some work. That is by its id, as its number could change meanwhile."""
        return f"{self.describe(record)}: /eidos-resume {record.session[:SHORT_ID]}"

    def _offered(self) -> Record | None:
        return self._offers.first(self._cleared)

    def _offered_session(self) -> str:
        if record := self._offered():
            return record.session
        if self._cleared:
            raise self._refusal("the session that you cleared was empty, paused or deleted.")
        raise self._refusal("there is no earlier session on this branch to resume.")

    def _session_with_id(self, word: str) -> str:
        sessions = self.catalog.last_used
        return next((session for session in sessions if records.names_session(word, session)), "")

    def _session_matching(self, words: str) -> str:
        """Return the newest session of the work that some words mean.

        Words may also be an instruction for the work on offer. So other work is taken only for its
        name or a title, and in doubt the user is asked.
        """
        matcher = Matcher(self.catalog, words)
        if named := matcher.by_name():
            return self._newest_session_of(named)
        if re.fullmatch(PATH_OR_NUMBER, words):
            raise self._refusal(f"there is no record or file {_quotable(words)}.")
        titled = matcher.by_title()
        if titled and not matcher.may_be_instruction:
            return self._newest_session_of(titled[0])

        matches = titled + matcher.by_text()
        if not matches:
            is_unfinished = matcher.archive.unread_sessions
            advice = " Some are not read yet, so try again." if is_unfinished else ""
            raise self._refusal(f'no earlier session matches "{_quotable(words)}".{advice}')

        offered = self._offered()
        if offered and any(self._leads_to(record, offered) for record in matches):
            has_rival = titled and not self._leads_to(titled[0], offered)
            if not has_rival:
                return offered.session
        elif titled and not prose.is_follow_up(words):
            return self._newest_session_of(titled[0])
        raise self._question(offered, self._lineage.newest_stages(matches[0])[0])

    def _newest_session_of(self, match: Record) -> str:
        """Return where a match's work stands. If it has branched, the rest become alternatives."""
        newest, *self._other_stages = self._lineage.newest_stages(match)
        return newest.session

    def _leads_to(self, match: Record, offered: Record) -> bool:
        """Tell whether a match is of the work on offer."""
        stages = [match, *self._lineage.newest_stages(match)]
        return any(stage.session == offered.session for stage in stages)

    def _snapshot_of(self, session: str) -> Snapshot:
        """Return a session's snapshot, with only the background work that is still running."""
        snapshot = self.catalog.load_snapshot(session)
        if not (snapshot and snapshot.items):
            raise self._refusal(f"the session {session[:SHORT_ID]} was empty, paused or deleted.")
        # Background work outlives /clear, but not its process.
        inherited = list(snapshot.running_tasks) if session in self._cleared else []
        return snapshot.with_only_running(transcript.unreported(self._event.transcript, inherited))

    def _path_of_file(self, wanted: str) -> str:
        """Return the path of the file that is named, or "". A number always means a record."""
        if wanted.isdecimal():
            return ""
        as_dropped = wanted.replace("\\ ", " ")  # A terminal escapes a dropped file's spaces.
        for folder in (self._event.cwd, self._context.root):
            for name in (wanted, as_dropped):
                path = os.path.join(folder, os.path.expanduser(name))
                if os.path.isfile(path):
                    return path
        return ""

    def _notes_from(self, file: str, name: str) -> Snapshot:
        """Save a file's text as notes, so that they outlive the file and the next compaction."""
        try:
            text = files.read_text(file, records.LIMIT).strip()
        except OSError as error:
            raise self._refusal(f"{name} cannot be read: {error.strerror}.") from None
        if not text or "\0" in text:
            raise self._refusal(f"{name} holds no text.")
        items = [Item("notes", excerpt(text, NOTES_LIMIT), name, id=str(fitting.digest(name)))]
        header = {"session": self._event.session, "title": titles.of_items(items)}
        body = document.write(items, left_out=[])
        try:
            record = self.catalog.records.save(
                records.new_name(records.IMPORTED_FILE), header, body
            )
        except UnsavedError as error:
            raise self._refusal(f"the notes cannot be saved: {error}.") from None
        return Snapshot(items, left_out=[], record=record, transcript="", folders=[])

    def _question(self, offered: Record | None, best_match: Record) -> NothingToResumeError:
        """Return the error that asks the user to choose."""
        lines = ["which do you mean?"]
        if offered:
            lines.append(f"The last work, {self.describe_choice(offered)}")
        lines.append(f"One that has those words, {self.describe_choice(best_match)}")
        lines.append(HOW_TO_PROMPT)
        return NothingToResumeError("\n".join(lines))

    def _refusal(self, reason: str) -> NothingToResumeError:
        """Return the error that gives the user a reason, and the recent work on any branch."""
        recent = itertools.islice(self._offers.waiting(within=MONTH, anywhere=True), MOST_LISTED)
        choices = [self.describe_choice(record) for record in recent]
        lines = [f"{reason} The recent ones are:", *choices, HOW_TO_PROMPT] if choices else [reason]
        lines.append(f"To list the records, run: {self._context.store.copy.command} checkpoints")
        return NothingToResumeError("\n".join(lines))


def _quotable(typed: str) -> str:
    """Return what the user typed on one short line, without secrets."""
    return fitting.one_line(excerpt(typed, 200))
