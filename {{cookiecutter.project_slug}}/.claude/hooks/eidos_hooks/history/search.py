"""Ranks whole items by BM25, with no index, and then cuts a passage from each of the best."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from eidos_hooks import redact
from eidos_hooks.claude.voices import PASTE_EDGE
from eidos_hooks.history import catalog, document, titles
from eidos_hooks.history.records import Record, Records
from eidos_hooks.items import KINDS, Item, is_saved
from eidos_hooks.prose import terms
from eidos_hooks.util import numbers

BEST = 5
PASSAGE = 1200  # Characters.
SATURATION = 1.2  # BM25's k1.
LENGTH_WEIGHT = 0.5  # BM25's b.
WORK_WEIGHT = 0.85  # What was said of a thing mostly tells more than a call that has its words.
SPEAKERS = {"user": "the user", "model": "the model", "notes": "notes, not the user"}
# People ask for these kinds by such words, which their texts do not hold.
KEYWORDS = {"command": "command run", "failure": "command failed error", "report": "subagent"}

Source = tuple["Record | None", list[Item]]  # Without a record, the conversation that is going on.


class Hit(NamedTuple):
    record: Record | None
    item: Item
    counts: list[float]  # Of each term.
    length: int

    @property
    def speaker(self) -> str:
        """Only the user's own words are said to be theirs."""
        whose = KINDS[self.item.kind].whose
        if whose == "user" and self.record and self.record.is_headless:
            return "notes"
        return whose if whose in SPEAKERS else "tool"

    @property
    def time(self) -> str:
        """In UTC. Where the item has none, that of its record."""
        if self.item.time.endswith("Z"):
            return self.item.time[:19] + "Z"
        return numbers.utc_time(self.record.saved if self.record else time.time())

    def source(self, records: Records) -> str:
        """Its date, its session and its speaker, on one line."""
        session = "this conversation"
        if self.record:
            number = records.listed().index(self.record) + 1
            session = f'"{catalog.title(self.record)}" (record {number})'
        speaker = SPEAKERS.get(self.speaker) or KINDS[self.item.kind].heading.lower()
        output = ", with output after |" if self.item.output else ""
        return f"{self.time[:10]}, {session}, {speaker}{output}"


def in_records(records: Records, but: str = "") -> Iterator[Source]:
    """Newest first, without one session's. A complete snapshot stands for its earlier records."""
    covered = {but} - {""}
    for record in records.listed():
        if record.session in covered or records.is_paused(record.session):
            continue
        if record.header.get("complete"):
            covered.add(record.session)
        try:
            items, left_out = document.read(record)
        except OSError:
            continue
        has_all = record.header.get("complete") and not left_out
        yield record, without_summaries(items) if has_all else items


def without_summaries(items: list[Item]) -> list[Item]:
    """They retell the rest, and would crowd it out."""
    return [item for item in items if item.kind != "summary"]


def rank(wanted: list[str], sources: Iterable[Source]) -> list[Hit]:
    """The items that have any of the terms, the best first. Of equal texts, the newest."""
    by_kind = {kind: terms.counts(wanted, words) for kind, words in KEYWORDS.items()}
    hits: dict[int, Hit] = {}
    total = 0
    characters = 0
    for record, items in sources:
        for item in reversed(items):
            text = _whole(item)
            total += 1
            characters += len(text)
            is_passed_over = hash(text) in hits or not _is_searched(item)
            counts = [] if is_passed_over else terms.counts(wanted, text)
            if any(counts):
                counts = list(map(max, counts, by_kind.get(item.kind, counts)))
                hits[hash(text)] = Hit(record, item, counts, len(text))
    holders = [len(each) - each.count(0) for each in zip(*(hit.counts for hit in hits.values()))]
    weights = [math.log(1 + (total - count + 0.5) / (count + 0.5)) for count in holders]

    def score(hit: Hit) -> float:
        length = 1 - LENGTH_WEIGHT + LENGTH_WEIGHT * hit.length * total / characters
        weight = WORK_WEIGHT if hit.speaker == "tool" else 1
        return weight * sum(x * n / (n + SATURATION * length) for x, n in zip(weights, hit.counts))

    return sorted(hits.values(), key=score, reverse=True)


def _is_searched(item: Item) -> bool:
    """Tell whether an item may be found. That of a running session can be one that is not saved."""
    return is_saved(item) and item.kind != "resumed" and not titles.is_search(item)


def best(query: str, sources: Iterable[Source]) -> list[tuple[Hit, str]]:
    """Each with its passage, cleared of secrets again, since an earlier release knew fewer."""
    wanted = terms.of_query(query)
    hits = rank(wanted, sources)[:BEST]
    return [(hit, _passage(wanted, redact.redact(_whole(hit.item)))) for hit in hits]


def _whole(item: Item) -> str:
    parts = [f"({item.about})"] if item.about else []
    parts += [item.text.replace(PASTE_EDGE, "")] if item.text else []
    return "\n".join([*parts, *(f"| {line}" for line in item.output.splitlines())])


def _passage(wanted: list[str], text: str) -> str:
    """The part that has the most of the terms."""
    if len(text) <= PASSAGE * 5 // 4:
        return text

    def part(start: int) -> str:
        words = text[start : start + PASSAGE]
        # From the start of a line if one is near, or else of a word.
        cut = max(words.find("\n", 0, PASSAGE // 8), 0) or max(words.find(" ", 0, 30), 0)
        before = f"… {words[cut:].lstrip()}" if start else words
        return before + (" …" if start + PASSAGE < len(text) else "")

    parts = map(part, range(0, len(text) - PASSAGE * 2 // 3, PASSAGE // 3))
    return max(parts, key=lambda x: sum(math.log1p(n) ** 0.5 for n in terms.counts(wanted, x)))
