"""Decides what /eidos-resume takes, and whose words those are."""

from __future__ import annotations

import collections
import itertools
import math
import os
import re
import time

from eidos_hooks.claude.events import Event, file_name
from eidos_hooks.core.context import Context
from eidos_hooks.core.state import State
from eidos_hooks.handover import content, document, recent, records, search, snapshot, work
from eidos_hooks.handover.content import Handover, Item
from eidos_hooks.handover.gather import Gathered
from eidos_hooks.handover.records import Record, Records
from eidos_hooks.redact import excerpt
from eidos_hooks.store import DAY
from eidos_hooks.util import files, fitting, flatyaml, numbers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

NOTES_LIMIT = 200_000  # Characters.
MOST_OTHERS = 3
MOST_LISTED = 5
SEARCH_SECONDS = 3
LEAST_SHARE = 0.6  # Of a subject's terms, that a session must hold in order to match it.
PASSAGES_COUNTED = 3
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


class Source:
    def __init__(self, handover: Handover, path: str, saved: float) -> None:
        self.handover = handover
        self.path = path  # Of the record, the transcript or the file.
        self.age = numbers.age(time.time() - saved)
        self.others: list[Record] = []  # Of the sessions that could have been meant.


class Chooser:
    def __init__(self, event: Event, context: Context, known: Records) -> None:
        self._event = event
        self._context = context
        self._records = known

    def choose(self, wanted: str) -> Source:
        """`wanted` is a record's number or name, a file's path, words to look for, or nothing."""
        wanted = wanted.strip("\"'").removeprefix("@")
        if not wanted:
            return self._cleared() if self._context.state.session.cleared else self._newest()
        record = self._records.find(wanted)
        file = self._file(wanted)
        if (
            file
            and not (record and os.path.samefile(file, record.place))
            and not wanted.isdecimal()
        ):
            return self._notes(file, wanted)
        if record is None:
            return self._best_match(wanted)
        if record.session == self._event.session:
            raise self._refusal(f"{record.name} is of this very session.")
        return self._from_record(record)

    def _cleared(self) -> Source:
        """The newest record might be of another terminal."""
        for session, transcript in self._context.state.session.cleared.items():
            handover = self._gather(session, transcript)
            if not self._event.headless:  # A headless run has only its own prompts to take.
                _as_notes(item for item in handover.items if item.is_headless)
            if not handover.is_empty():
                record = self._records.newest_of(session)
                return Source(handover, record.path if record else transcript, time.time())
        raise self._refusal("nothing was said in the session that you cleared.")

    def _newest(self) -> Source:
        for record in recent.sessions(self._records, self._context, on_this_branch=True):
            return self._with_others(self._from_record(record), record)
        raise self._refusal("there is no earlier session on this branch to resume.")

    def _best_match(self, words: str) -> Source:
        if re.fullmatch(PATH_OR_NUMBER, words):
            raise self._refusal(f"there is no record or file {_shown(words)}.")
        deadline = time.monotonic() + SEARCH_SECONDS
        every = search.in_records(self._records, left_out=self._event.session)
        in_time = itertools.takewhile(lambda _: time.monotonic() < deadline, every)
        own = (x for x in in_time if not recent.is_headless(x[0].record))
        session = _matching_session(words, own)
        record = self._records.newest_of(session) if session else None
        if record is None:
            raise self._refusal(f'no earlier session matches "{_shown(words)}".')
        return self._with_others(self._from_record(record), record)

    def _with_others(self, source: Source, taken: Record) -> Source:
        found = recent.sessions(self._records, self._context, on_this_branch=True)
        of_last_day = itertools.takewhile(lambda record: time.time() - record.saved < DAY, found)
        held = [taken.session, *source.handover.sessions]
        others = (record for record in of_last_day if record.session not in held)
        source.others = list(itertools.islice(others, MOST_OTHERS))
        return source

    def _from_record(self, record: Record) -> Source:
        handover = self._gather(record.session)
        if handover.is_empty():
            raise self._refusal(f"nothing was said in the session of {record.name}.")
        marked = [item for item in handover.items if item.is_headless]
        _as_notes(marked or (handover.items if record.is_headless else []))
        return Source(handover, record.path, record.saved)

    def _gather(self, session: str, transcript: str = "") -> Handover:
        state = State.read(self._context.store, file_name(session))
        gathered = Gathered(self._records, state, transcript)
        done = work.Work([], [])
        if newest := gathered.newest_snapshot():  # Only it knows what git showed at the time.
            saved = document.parse(newest.body())
            done = work.Work(saved.files, saved.commits)
        gathered.mark_unfinished_turn()
        handover = snapshot.with_work(self._context, gathered, done)
        handover.sessions = list(dict.fromkeys([*handover.sessions, state.session_id]))
        return handover

    def _notes(self, file: str, wanted: str) -> Source:
        name = _shown(wanted)
        try:
            text = files.read_text(file, records.LIMIT)
        except OSError as error:
            raise self._refusal(f"{name} cannot be read: {error.strerror}.") from None
        if not text.strip() or "\0" in text:
            raise self._refusal(f"{name} holds no text.")
        handover = Handover()
        body = flatyaml.front_matter(text)[1].strip() or text
        handover.items.append(content.notes(excerpt(body, NOTES_LIMIT), name))
        return Source(handover, name, os.path.getmtime(file))

    def _file(self, wanted: str) -> str:
        for folder in (self._event.cwd, self._context.root):
            path = os.path.join(folder, os.path.expanduser(wanted))
            if os.path.isfile(path):
                return path
        return ""

    def _refusal(self, reason: str) -> NothingToResumeError:
        found = recent.sessions(self._records, self._context, on_this_branch=False)
        lines = [offer(record) for record in itertools.islice(found, MOST_LISTED)]
        if lines:
            reason += " The recent ones are:"
        listing = f"To list the records, run: {self._context.store.copy.command} checkpoints"
        return NothingToResumeError("\n".join([reason, *lines, listing]))


def offer(record: Record) -> str:
    """A session for the user to choose. Its number in the list could change meanwhile."""
    age = numbers.age(time.time() - record.saved)
    return f'"{recent.title(record)}" ({age}): /eidos-resume {record.session[:8]}'


def _subject(words: str) -> list[str]:
    """The terms that say which work is meant."""
    rest = re.sub(ABOUT_WORK, " ", words)
    if not re.fullmatch(HIRAGANA, words):
        rest = re.sub(HIRAGANA, " ", rest)
    return search.telling_terms(rest)


def _matching_session(words: str, sources: Iterable[tuple[search.Origin, list[Item]]]) -> str:
    """That with the best passages, of those that have enough of the subject. A title counts twice.

    If a later session has resumed it, that one knows how the work went on.
    """
    subject = _subject(words)
    terms = list(dict.fromkeys(subject + search.terms(words)))  # The others can decide a tie.
    origins = []

    def titled() -> Iterator[tuple[search.Origin, list[Item]]]:
        for origin, items in sources:
            origins.append(origin)
            yield origin, [*items, Item("summary", recent.title(origin.record), origin.session)]

    scores = collections.defaultdict(list)
    held: dict[str, set[str]] = collections.defaultdict(set)
    for passage in search.find(terms, titled()):
        session = passage.origin.session if passage.origin else ""
        if found := {term for term, count in zip(subject, passage.counts) if count}:
            scores[session].append(passage.score)
            held[session] |= found
    matching = [x for x in scores if len(held[x]) >= math.ceil(LEAST_SHARE * len(subject))]
    best = max(matching, key=lambda x: sum(scores[x][:PASSAGES_COUNTED]), default="")
    return next((origin.session for origin in origins if best in origin.resumed), best)


def _as_notes(items: Iterable[Item]) -> None:
    """The model can start a headless run itself, with any prompt."""
    for item in items:
        if item.kind == "user":
            item.kind = "headless"


def _shown(wanted: str) -> str:
    return fitting.one_line(excerpt(wanted, 200))
