"""Decides what /eidos-resume takes."""

from __future__ import annotations

import itertools
import math
import os
import re
import time
from collections.abc import Iterable

from eidos_hooks import prose
from eidos_hooks.claude import transcript
from eidos_hooks.claude.events import Event
from eidos_hooks.core.context import Context
from eidos_hooks.history import catalog, document, records, search, titles
from eidos_hooks.history.records import Record
from eidos_hooks.history.snapshot import Snapshot
from eidos_hooks.items import Item
from eidos_hooks.prose import terms
from eidos_hooks.redact import excerpt
from eidos_hooks.storage.store import DAY, MONTH, UnsavedError
from eidos_hooks.util import files, fitting, git, numbers

NOTES_LIMIT = 200_000  # Characters.
MOST_OTHERS = 3
MOST_LISTED = 5
SEARCH_SECONDS = 3
LEAST_SHARE = 0.6  # Of a subject's terms, that a title or a session must hold in order to match.
AS_PROMPT = "To go on with the last work and say what to do next, type: /eidos-resume -- WORDS"
PATH_OR_NUMBER = r"\S*\.md|[./~]\S*|\S*/\S*\.\w+|\d\d?"
# With these people point to any work, so they do not say which.
ABOUT_WORK = r"""(?xi)
    (?<![a-z\d])
    (?: (?: session | conversation | discussion | work | task | thing | stuff | one
          | bug | issue | problem | feature | change | week | day | time | morning | night ) s?
      | (?: work | fix | finish | discuss | talk | start ) (?: ed | ing )?
      | continue | resume | pick | go | doing | left | off | up | back | again | let | please
      | last | latest | previous | earlier | recent | ago | today | yesterday | afternoon | evening
      | (?: mon | tues | wednes | thurs | fri | satur | sun ) day
    ) (?![a-z\d])
  | セッション | 作業 | 再開 | 続[きけ] | 昨日 | 今日 | 先週 | 前回 | の件 | バグ | 問題 | お願い
  | [继繼][续續] | 工作 | 任[务務] | [会會][话話] | [昨今]天 | 上[次周週] | 之前 | 问题
  | [那这這][个個] | 的
  | (?: 세션 | 작업 | 계속 | 이어서 | 하던 | 어제 | 오늘 | 지난 | 버그 | 문제 ) [가-힣]*
"""
HIRAGANA = r"[\u3041-\u309f]+"  # Beside other signs it is mostly grammar.


class NothingToResumeError(Exception):
    """Its text is for the user."""


class Chooser:
    def __init__(self, event: Event, context: Context) -> None:
        self.catalog = catalog.Catalog(context.store, event.session)
        self.is_cleared = False  # What it has taken is what this terminal has just cleared.
        self._event = event
        self._context = context
        self._branch = git.branch(context.checkout)

    def choose(self, wanted: str) -> Snapshot:
        """`wanted` is a record's number or name, a session's id, a path, words, or nothing."""
        if not wanted or wanted.split()[0] == "--":  # What follows that is for the model.
            return self._take_offered()
        wanted = wanted.strip("\"'").removeprefix("@").strip("\"'")
        record = self.catalog.records.find(wanted)
        file = "" if wanted.isdecimal() else self._file(wanted)
        if file and not (record and os.path.samefile(file, record.path)):
            return self._notes(file, _shown(wanted))
        if record and record.session == self._event.session:
            raise self._refusal(f"{record.name} is of this very session.")
        named = [x for x in self.catalog.last_used if records.names_session(wanted, x)]
        session = record.session if record else next(iter(named), "") or self._matching(wanted)
        return self._session(session)

    def others(self, taken: Snapshot) -> list[Record]:
        """Where its work has gone on since, and the other work of the last day."""
        is_last_cleared = [taken.record.session] == list(self._context.state.session.cleared)[:1]
        if is_last_cleared or taken.record.kind == records.RESUMED:
            return []
        later = self.catalog.successors(taken.record.session)[-1:]
        found = [self.catalog.record_of(x) for x in later if x != self._event.session]
        for record in self.catalog.waiting(self._branch, within=DAY):
            if len(found) > MOST_OTHERS:
                break
            has_gone_on = bool(self.catalog.successors(record.session))
            if record.session != taken.record.session and not has_gone_on:
                found.append(record)
        return list({record.session: record for record in found if record}.values())[:MOST_OTHERS]

    def _take_offered(self) -> Snapshot:
        if record := self._offered():
            return self._session(record.session)
        if self._context.state.session.cleared:
            raise self._refusal("the session that you cleared was empty, paused or deleted.")
        raise self._refusal("there is no earlier session on this branch to resume.")

    def _offered(self) -> Record | None:
        return self.catalog.on_offer(list(self._context.state.session.cleared), self._branch)

    def _session(self, session: str) -> Snapshot:
        snapshot = self.catalog.snapshot_of(session)
        if not (snapshot and snapshot.items):
            raise self._refusal(f"the session {session[:8]} was empty, paused or deleted.")
        self.is_cleared = session in self._context.state.session.cleared
        alive = list(snapshot.running_tasks) if self.is_cleared else []
        running = transcript.unreported(self._event.transcript, alive)
        items = [x for x in snapshot.items if x.kind != "running" or x.id in running]
        return snapshot._replace(items=items)

    def _matching(self, words: str) -> str:
        """Words may also be an instruction, so only a title or the session on offer is taken."""
        if re.fullmatch(PATH_OR_NUMBER, words):
            raise self._refusal(f"there is no record or file {_shown(words)}.")
        deadline = time.monotonic() + SEARCH_SECONDS
        *_, unread = self.catalog.catch_up(deadline)
        subject = _subject(words)
        listed = self.catalog.records.listed()
        attended = {x for x in listed if not x.is_headless and x.session != self._event.session}
        by_title = [(x, [Item("notes", catalog.title(x))]) for x in listed if x in attended]
        titled = _best(words, subject, by_title)
        # Of "finish the tests", one word is left to match.
        is_vague = prose.is_follow_up(words) or (len(subject) == 1 and len(words.split()) > 2)
        if titled and not is_vague:
            return titled[0].session
        deadline = time.monotonic() + SEARCH_SECONDS
        every = search.in_records(self.catalog.records, but=self._event.session)
        in_time = itertools.takewhile(lambda _: time.monotonic() < deadline, every)
        matching = titled + _best(words, subject, (x for x in in_time if x[0] in attended))
        if not matching:
            more = " Some are not read yet, so try again." if unread else ""
            raise self._refusal(f'no earlier session matches "{_shown(words)}".{more}')
        offered = self._offered()
        is_in_offered = offered and offered.session in [record.session for record in matching]
        if offered and is_in_offered and (not titled or titled[0].session == offered.session):
            return offered.session
        if titled and not (is_in_offered or prose.is_follow_up(words)):
            return titled[0].session
        choices = [f"The last work, {offer(offered)}"] if offered else []
        choices.append(f"One that has those words, {offer(matching[0])}")
        raise NothingToResumeError("\n".join(["which do you mean?", *choices, AS_PROMPT]))

    def _notes(self, file: str, name: str) -> Snapshot:
        """They are saved, so that they outlive the file and the next compaction."""
        try:
            text = files.read_text(file, records.LIMIT).strip()
        except OSError as error:
            raise self._refusal(f"{name} cannot be read: {error.strerror}.") from None
        if not text or "\0" in text:
            raise self._refusal(f"{name} holds no text.")
        items = [Item("notes", excerpt(text, NOTES_LIMIT), name, id=str(fitting.digest(name)))]
        header = {"session": self._event.session, "title": titles.of_items(items)}
        body = document.write(items, [])
        try:
            record = self.catalog.records.save(records.new_name(records.RESUMED), header, body)
        except UnsavedError as error:
            raise self._refusal(f"the notes cannot be saved: {error}.") from None
        return Snapshot(items, [], record, "", [])

    def _file(self, wanted: str) -> str:
        for folder in (self._event.cwd, self._context.root):
            for name in (wanted, wanted.replace("\\ ", " ")):  # As a terminal gives a dropped file.
                path = os.path.join(folder, os.path.expanduser(name))
                if os.path.isfile(path):
                    return path
        return ""

    def _refusal(self, reason: str) -> NothingToResumeError:
        recent = itertools.islice(self.catalog.waiting(None, within=MONTH), MOST_LISTED)
        lines = [offer(record) for record in recent]
        if lines:
            reason += " The recent ones are:"
            lines.append(AS_PROMPT)
        listing = f"To list the records, run: {self._context.store.copy.command} checkpoints"
        return NothingToResumeError("\n".join([reason, *lines, listing]))


def has_prompt(arguments: str) -> bool:
    return bool(re.match(r"--\s+\S", arguments)) or prose.is_follow_up(arguments)


def offer(record: Record) -> str:
    """A session for the user to choose. Its number in the list could change meanwhile."""
    age = numbers.age(time.time() - record.saved)
    return f'"{catalog.title(record)}" ({age}): /eidos-resume {record.session[:8]}'


def _subject(words: str) -> list[str]:
    """The terms that say which work is meant."""
    rest = re.sub(ABOUT_WORK, " ", words)
    if not re.fullmatch(HIRAGANA, words):
        rest = re.sub(HIRAGANA, " ", rest)
    return terms.telling(rest)


def _best(words: str, subject: list[str], sources: Iterable[search.Source]) -> list[Record]:
    """The records that hold enough of the subject, the best first. Other words decide a tie."""
    held: dict[Record, set[str]] = {}
    for hit in search.rank(list(dict.fromkeys(subject + terms.of_query(words))), sources):
        if hit.record and (found := {term for term, n in zip(subject, hit.counts) if n >= 1}):
            held.setdefault(hit.record, set()).update(found)
    least = math.ceil(LEAST_SHARE * len(subject))
    return [record for record, found in held.items() if len(found) >= least]


def _shown(wanted: str) -> str:
    return fitting.one_line(excerpt(wanted, 200))
