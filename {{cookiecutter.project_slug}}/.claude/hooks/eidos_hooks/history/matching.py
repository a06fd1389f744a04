"""Finds the sessions that the words after /eidos-resume may mean."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable

from eidos_hooks import prose
from eidos_hooks.history import contents, search, titles
from eidos_hooks.history.catalog import Catalog
from eidos_hooks.history.records import Record
from eidos_hooks.items import Item
from eidos_hooks.prose import terms

LEAST_SHARE = 0.6  # A title or a session matches if it holds this share of the subject's terms.
# People point to any work with these words, so they do not say which work is meant.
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
HIRAGANA = r"[\u3041-\u309f]+"  # Beside other signs, this script is mostly grammar.


class Matcher:
    """Matches some words against the records of the sessions that a person has attended."""

    def __init__(self, catalog: Catalog, words: str) -> None:
        self.archive = search.Archive(catalog)
        self._records = catalog.records
        self._own_session = catalog.own_session
        self._words = words
        self._subject = _subject(words)

    @property
    def may_be_instruction(self) -> bool:
        """Tell whether the words may say what to do next, and not which work is meant.

        Of "finish the tests", only one word is left to match, and many a title has that.
        """
        is_mostly_filler = len(self._subject) == 1 and len(self._words.split()) > 2
        return is_mostly_filler or prose.is_follow_up(self._words)

    def by_name(self) -> Record | None:
        """Return the newest record whose name from /rename is exactly these words."""
        for record in self._records.listed():
            if record.given_name.casefold() == self._words.casefold() and self._is_candidate(
                record
            ):
                return record
        return None

    def by_title(self) -> list[Record]:
        """Return the records whose name or title matches, the best first."""
        records = filter(self._is_candidate, self._records.listed())
        return self._best((record, self._titles_of(record)) for record in records)

    def _titles_of(self, record: Record) -> list[Item]:
        title = contents.title(self._records, record)
        telling = [text for text in (record.given_name, title) if text not in ("", titles.BORROWED)]
        return [Item("notes", text) for text in telling]

    def by_text(self) -> list[Record]:
        """Return the records whose items match, the best first."""
        sources = self.archive.sources()
        return self._best(source for source in sources if self._is_candidate(source[0]))

    def _is_candidate(self, record: Record) -> bool:
        is_hidden = record.is_headless or self._records.is_paused(record.session)
        return not is_hidden and record.session != self._own_session

    def _best(self, sources: Iterable[search.Source]) -> list[Record]:
        """Return the records that hold enough of the subject. The other words decide a tie."""
        wanted = list(dict.fromkeys(self._subject + terms.of_query(self._words)))
        terms_by_record: dict[Record, set[str]] = {}
        for hit in search.rank(wanted, sources):
            held = {term for term, count in zip(self._subject, hit.counts) if count >= 1}
            if hit.record and held:
                terms_by_record.setdefault(hit.record, set()).update(held)
        least = math.ceil(LEAST_SHARE * len(self._subject))
        return [record for record, held in terms_by_record.items() if len(held) >= least]


def _subject(words: str) -> list[str]:
    """Return the terms that say which work is meant."""
    rest = re.sub(ABOUT_WORK, " ", words)
    if not re.fullmatch(HIRAGANA, words):
        rest = re.sub(HIRAGANA, " ", rest)
    return terms.without_common_words(rest)
