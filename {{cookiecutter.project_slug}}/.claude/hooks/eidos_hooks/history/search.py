"""Searches a project's sessions. It ranks whole items by BM25, and cuts passages from the best.

There is no index. An Archive brings the records up to date and reads them, within a limit on time.
"""

from __future__ import annotations

import functools
import math
import time
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from eidos_hooks import redact
from eidos_hooks.claude.voices import PASTE_EDGE
from eidos_hooks.history import contents, labels, titles
from eidos_hooks.history.catalog import Catalog
from eidos_hooks.history.records import SHORT_ID, Record, Records
from eidos_hooks.items import KINDS, Item, is_saved
from eidos_hooks.prose import terms
from eidos_hooks.util import numbers

SECONDS = 3.0  # A hook reads new transcripts for so long, and then the records for as long again.
MOST_RESULTS = 5
PASSAGE = 1200  # Characters.
SATURATION = 1.2  # This is BM25's k1.
LENGTH_WEIGHT = 0.5  # This is BM25's b.
WORK_WEIGHT = 0.85  # What was said of a thing mostly tells more than a call that has its words.
SPEAKERS = {"user": "the user", "model": "the model", "notes": "notes, not the user"}
# People ask for these kinds of item by such words, which their texts do not hold.
KEYWORDS = {"command": "command run", "failure": "command failed error", "report": "subagent"}

# A source is a record with its items. Without a record, it is the conversation that is going on.
Source = tuple["Record | None", list[Item]]


class Archive:
    """The records of all sessions but the asking one. Making it saves the missing snapshots.

    A snapshot that cannot be saved is searched all the same, under a stand-in for its record.
    Unless it `has_time`, it stops after SECONDS. `on_progress` is told how many sessions are left.
    """

    def __init__(
        self,
        catalog: Catalog,
        *,
        has_time: bool = False,
        on_progress: Callable[[int], None] = lambda sessions_left: None,
    ) -> None:
        self._catalog = catalog
        self._seconds = math.inf if has_time else SECONDS
        self.unread_sessions = 0  # There was no time to look at so many transcripts.
        self.has_skipped_records = False  # There was no time for the oldest records.
        for sessions_left in catalog.catch_up(time.monotonic() + self._seconds):
            self.unread_sessions = sessions_left
            on_progress(sessions_left)

    def sources(self) -> Iterator[tuple[Record, list[Item]]]:
        """Yield each record with its items, the newest first, unless a newer one has them all.

        The items are as they were stored. `best_passages` clears those that it shows.
        """
        records = self._catalog.records
        deadline = time.monotonic() + self._seconds
        covered_sessions = {self._catalog.own_session} - {""}
        for snapshot in self._catalog.unsaved:
            covered_sessions.add(snapshot.record.session)
            yield snapshot.record, without_summaries(snapshot.items)
        for record in records.listed():
            if record.session in covered_sessions or records.is_paused(record.session):
                continue
            if time.monotonic() > deadline:
                self.has_skipped_records = True
                return
            try:
                items, left_out, is_complete = contents.read_as_stored(records, record)
            except OSError:
                continue
            if is_complete:
                covered_sessions.add(record.session)
            has_everything = is_complete and not left_out
            yield record, without_summaries(items) if has_everything else items


class Hit(NamedTuple):
    """An item that has some of the wanted terms."""

    record: Record | None  # This is None for the conversation that is going on.
    item: Item
    counts: list[float]  # The item has each term so often.
    length: int  # The item has so many characters.

    @property
    def speaker(self) -> str:
        """Return one of SPEAKERS, or "tool". The prompts of a headless run are not the user's."""
        whose = KINDS[self.item.kind].whose
        if whose == "user" and self.record and self.record.is_headless:
            return "notes"
        return whose if whose in SPEAKERS else "tool"

    @property
    def time(self) -> str:
        """Return the item's time in UTC, to the second, or its record's time if it has none."""
        if self.item.time.endswith("Z"):
            return self.item.time[: len("2026-01-31T12:00:00")] + "Z"
        return numbers.utc_time(self.record.saved if self.record else time.time())

    def describe_origin(self, records: Records) -> str:
        """Return the item's date, its session and its speaker, on one line."""
        date = self.time.partition("T")[0]
        session = "this conversation"
        if self.record:
            title = labels.of_record(records, self.record)
            number = records.number_of(self.record)
            place = f"record {number}" if number else f"session {self.record.session[:SHORT_ID]}"
            session = f'"{title}" ({place})'
        speaker = SPEAKERS.get(self.speaker) or KINDS[self.item.kind].heading.lower()
        output = ", with output after |" if self.item.output else ""
        return f"{date}, {session}, {speaker}{output}"


def without_summaries(items: list[Item]) -> list[Item]:
    """Drop the summaries of compactions, which retell the rest and would crowd it out."""
    return [item for item in items if item.kind != "summary"]


def best_passages(records: Records, query: str, sources: Iterable[Source]) -> list[tuple[Hit, str]]:
    """Return the best hits for a query, each with its passage.

    A passage is cleared of secrets again, since the release that saved it may have known fewer.
    """
    wanted = terms.of_query(query)
    results = []
    for hit in _with_cleared_items(records, rank(wanted, sources)):
        text = redact.redact(_full_text(hit.item))
        if any(terms.counts(wanted, text)):  # The words may have stood only in a secret.
            results.append((hit, _best_passage(wanted, text)))
        if len(results) == MOST_RESULTS:
            break
    return results


def _with_cleared_items(records: Records, hits: list[Hit]) -> Iterator[Hit]:
    """Yield the hits, each with its item as `contents.read` gives it.

    A secret can show only in another item of its record, so the whole record has to be cleared.
    That is slow, and is done only for the records whose hits are asked for.
    """

    @functools.cache
    def cleared_by_stored(record: Record) -> dict[Item, Item]:
        stored = contents.read_as_stored(records, record).items
        return dict(zip(stored, contents.cleared(record, stored)))

    for hit in hits:
        if hit.record is None or contents.has_todays_form(hit.record):
            yield hit
        elif item := cleared_by_stored(hit.record).get(hit.item):
            yield hit._replace(item=item)


def rank(wanted: list[str], sources: Iterable[Source]) -> list[Hit]:
    """Return the items that have any of the wanted terms, the best first."""
    hits, item_count, mean_length = _find_hits(wanted, sources)
    rarities = []
    for index in range(len(wanted)):
        holders = sum(1 for hit in hits if hit.counts[index])
        rarities.append(math.log(1 + (item_count - holders + 0.5) / (holders + 0.5)))

    def score(hit: Hit) -> float:
        relative_length = 1 - LENGTH_WEIGHT + LENGTH_WEIGHT * hit.length / mean_length
        total = 0.0
        for rarity, count in zip(rarities, hit.counts):
            total += rarity * count / (count + SATURATION * relative_length)
        return total * WORK_WEIGHT if hit.speaker == "tool" else total

    return sorted(hits, key=score, reverse=True)


def _find_hits(wanted: list[str], sources: Iterable[Source]) -> tuple[list[Hit], int, float]:
    """Return the hits, the number of all items, and their mean length.

    Of several items with one text, only the newest is a hit.
    """
    counts_by_kind = {kind: terms.counts(wanted, words) for kind, words in KEYWORDS.items()}
    hits_by_hash: dict[int, Hit] = {}
    item_count = 0
    characters = 0
    for record, items in sources:
        for item in reversed(items):
            text = _full_text(item)
            item_count += 1
            characters += len(text)
            if hash(text) in hits_by_hash or not _is_searched(item):
                continue
            counts = terms.counts(wanted, text)
            if not any(counts):
                continue
            if item.kind in counts_by_kind:
                counts = list(map(max, counts, counts_by_kind[item.kind]))
            hits_by_hash[hash(text)] = Hit(record, item, counts, len(text))
    return list(hits_by_hash.values()), item_count, characters / max(item_count, 1)


def _is_searched(item: Item) -> bool:
    """Tell whether an item may be found. The running session also has items that are not saved."""
    return is_saved(item) and item.kind != "resumed" and not titles.is_search(item)


def _full_text(item: Item) -> str:
    """Return what an item is about, its text and its output, as one text."""
    lines = []
    if item.about:
        lines.append(f"({item.about})")
    if item.text:
        lines.append(item.text.replace(PASTE_EDGE, ""))
    lines += [f"| {line}" for line in item.output.splitlines()]
    return "\n".join(lines)


def _best_passage(wanted: list[str], text: str) -> str:
    """Return the part of a text that has the most of the terms. A short text is given whole."""
    if len(text) <= PASSAGE * 5 // 4:
        return text

    def worth(passage: str) -> float:
        # One more of the terms is worth more than one of them again.
        return sum(math.sqrt(math.log1p(count)) for count in terms.counts(wanted, passage))

    stride = PASSAGE // 3
    starts = range(0, len(text) - 2 * stride, stride)
    return max((_passage_at(text, start) for start in starts), key=worth)


def _passage_at(text: str, start: int) -> str:
    """Cut a passage from a text. It begins with a line if one is near, or else with a word."""
    passage = text[start : start + PASSAGE]
    if start:
        line_break = max(passage.find("\n", 0, PASSAGE // 8), 0)
        space = max(passage.find(" ", 0, 30), 0)
        passage = "… " + passage[line_break or space :].lstrip()
    if start + PASSAGE < len(text):
        passage += " …"
    return passage
