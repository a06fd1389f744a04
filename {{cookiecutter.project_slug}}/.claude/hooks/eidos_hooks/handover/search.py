"""Finds the passages that best match some words, by BM25, with no index.

A term is a stem that is looked for as a part of the text, which is far quicker than splitting
megabytes into words. It also finds the words inside an identifier, and in scripts without spaces.
"""

from __future__ import annotations

import collections
import math
import re
import time
import unicodedata

from eidos_hooks.handover import content, document, recent
from eidos_hooks.handover.content import Item
from eidos_hooks.handover.records import Record, Records
from eidos_hooks.redact import redact
from eidos_hooks.util import numbers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

PASSAGE = 400  # Characters.
BREAKS = ("\n\n", "\n", ". ", "。", " ")  # At which a passage ends, best first.
SATURATION = 1.2  # BM25's k1.
LENGTH_WEIGHT = 0.5  # BM25's b.
REQUEST_WEIGHT = 0.5
MOST_WORDS = 30
MOST_PAIRS = 120  # In a script without spaces, each sign begins a pair.
BEST = 5
MOST_OF_ONE_ITEM = 2  # Of the best, while other items have passages to give.
SPEAKERS = {"user": "the user", "model": "the model", "notes": "notes, not the user"}
SHORT = 4  # A stem of so many letters has to begin a word, and a shorter one to be all of it.

WORD = r"[^\s!-/:-@\[-^`{-¿\u2000-\u206f\u3000-\u303f\uff00-\uff0f\uff1a-\uff20]+"
PART_OF_IDENTIFIER = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+"
# Thai to Khmer, and the scripts of China, Japan and Korea.
UNSPACED = (
    r"([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]+)"
)
# Accents, and the vowel marks of Hebrew and Arabic, which writers may leave out.
MARKS = re.compile(r"[\u0300-\u036f\u05b0-\u05bc\u0640\u064b-\u065f]")
ARABIC_ARTICLE = r"^(?:[وبفك]?ال|لل)(?=...)"
KOREAN_PARTICLES = "은는이가을를의에도로와과만"
ENDING = re.compile(
    r"""(?x)
    (?<=.{5}) (?: ations? | ly ) $
  | (?<=.{3}) (?: ions? | ings? | ie[sd] | e[sd]? | y | (?<!s)s ) $
    """
)
AFTER_SHORT_STEM = re.compile(
    r"(?:e|[a-z]?(?:ed|ing|ings|er|ers)|e?s|ies|y|ly|ions?|ations?)?(?![a-z])"
)
COMMON_WORDS = """
    a about all an and any are as at be been but by can could did do does for from had has have how
    i if in into is it its me my of on or our should so that the their them then there these they
    this to us was we were what when where which who why will with would you your s t
"""


class Origin:
    """The record that items are from."""

    def __init__(self, record: Record, number: int) -> None:
        self.record = record
        self.session = record.session
        self.number = number  # In the list of records.
        self.resumed: list[str] = []  # The earlier sessions that it goes on from.


class Passage:
    def __init__(self, origin: Origin | None, item: Item, text: str, counts: list[int]) -> None:
        self.origin = origin  # None for the conversation that is going on.
        self.item = item
        self.text = text
        self.counts = counts  # Of each term.
        self.request: Passage | None = None  # That it answers, if that has a term too.
        self.score = 0.0

    @property
    def speaker(self) -> str:
        """Only the user's own words are said to be theirs."""
        if self.item.kind in ("notes", "headless"):
            return "notes"
        if self.item.kind != "user":
            return "model"
        return "notes" if self.origin and recent.is_headless(self.origin.record) else "user"

    @property
    def source(self) -> str:
        """Its date, its session and its speaker, on one line."""
        session = "this conversation"
        if self.origin:
            title = recent.title(self.origin.record)
            session = f'"{title}" (record {self.origin.number})'
        return f"{self.time[:10]}, {session}, {SPEAKERS[self.speaker]}"

    @property
    def time(self) -> str:
        """In UTC. Where an item has none, that of its record."""
        if self.item.time.endswith("Z"):
            return self.item.time[:19] + "Z"
        return numbers.utc_time(self.origin.record.saved if self.origin else time.time())


def terms(query: str) -> list[str]:
    """Common words count only if there is no other."""
    return telling_terms(query) or _terms(query, ignored=[])


def telling_terms(query: str) -> list[str]:
    return _terms(query, ignored=COMMON_WORDS.split())


def _terms(query: str, ignored: list[str]) -> list[str]:
    """An identifier counts whole, and by each of its words."""
    words: list[str] = []
    pairs: list[str] = []
    for word in re.findall(WORD, unicodedata.normalize("NFKC", query)):
        for index, run in enumerate(re.split(UNSPACED, word)):
            if index % 2:
                pairs += map(_plain, _pairs(run))
            elif (plain := _plain(run)).isascii():
                words += [plain.strip("_"), *re.findall(PART_OF_IDENTIFIER, plain)]
            else:
                words.append(re.sub(ARABIC_ARTICLE, "", plain))
    stems = [_stem(word.lower()) for word in words if word and word.lower() not in ignored]
    return list(dict.fromkeys(stems))[:MOST_WORDS] + list(dict.fromkeys(pairs))[:MOST_PAIRS]


def _pairs(run: str) -> list[str]:
    """Of neighbouring signs. A Korean noun may be one sign, with a particle after it."""
    if run[-1] in KOREAN_PARTICLES and len(run) == 2:
        return [run[0], run]
    if run[-1] in KOREAN_PARTICLES and len(run) > 2:
        run = run[:-1]
    return [run[at : at + 2] for at in range(max(len(run) - 1, 1))]


def _plain(text: str) -> str:
    """One spelling for the variants of a sign. The case stays, as it parts an identifier."""
    if text.isascii():
        return text
    text = MARKS.sub("", unicodedata.normalize("NFKD", text))
    return text.replace("ß", "ss").replace("ı", "i").replace("ς", "σ").replace("Σ", "σ")


def in_records(records: Records, left_out: str = "") -> Iterator[tuple[Origin, list[Item]]]:
    """Newest first, without one session's records.

    A complete snapshot stands for all earlier records of its session, and lacks what was rewound.
    """
    covered = {left_out} - {""}
    for number, record in enumerate(records.listed(), 1):
        if record.session in covered:
            continue
        origin = Origin(record, number)
        if record.is_complete:
            covered.add(record.session)
        try:
            body = record.body()
        except OSError:
            continue
        if record.is_snapshot:
            handover = document.parse(body)
            origin.resumed = handover.sessions
            yield origin, handover.items
        else:
            yield origin, [content.checkpoint(body, record.path, record.time)]


def find(wanted: list[str], sources: Iterable[tuple[Origin | None, list[Item]]]) -> list[Passage]:
    """The passages that have any of the terms, the best first. Give the newest source first."""
    characters = 0
    by_item: dict[tuple[str, str], list[Passage]] = {}
    for origin, items in sources:
        answers: list[Passage] = []
        for item in reversed(items):
            text = item.text
            key = (item.id, text)
            if key not in by_item:
                characters += len(text)
                by_item[key] = list(_passages(origin, item, wanted))
            elif origin:  # An older holder is closer to where it was said.
                for passage in by_item[key]:
                    passage.origin = origin
            if item.kind != "user":
                answers += by_item[key]
                continue
            for answer in answers if by_item[key] else ():
                answer.request = by_item[key][0]
            answers = []
    found = [passage for passages in by_item.values() for passage in passages]
    _score(found, total=max(characters / PASSAGE, len(by_item), len(found)))
    return sorted(found, key=lambda passage: -passage.score)


def best(query: str, sources: Iterable[tuple[Origin | None, list[Item]]]) -> list[Passage]:
    """Each text once. They are cleared of secrets again, since an earlier release knew fewer."""
    distinct: dict[str, Passage] = {}
    for passage in _varied(find(terms(query), sources)):
        if len(distinct) == BEST:
            break
        passage.text = redact(passage.text)
        distinct.setdefault(passage.text, passage)
    return list(distinct.values())


def _varied(passages: list[Passage]) -> Iterator[Passage]:
    """In their order, but a pasted log that repeats a word must not take every place."""
    given: collections.Counter[Item] = collections.Counter()
    put_off = []
    for passage in passages:
        given[passage.item] += 1
        if given[passage.item] <= MOST_OF_ONE_ITEM:
            yield passage
        else:
            put_off.append(passage)
    yield from put_off


def _passages(origin: Origin | None, item: Item, wanted: list[str]) -> Iterator[Passage]:
    is_in_dialog = item.kind == "user" and item.lead_in
    text = f"({item.lead_in}) {item.text}" if is_in_dialog else item.text
    start = 0
    while start < len(text):
        end = _end_of_passage(text, start)
        part = text[start:end]
        start = end
        plain = _plain(part)
        lowered = plain.lower()
        counts = [_count(term, plain, lowered) if term in lowered else 0 for term in wanted]
        if any(counts) and not item.is_search:
            yield Passage(origin, item, part.strip(), counts)


def _end_of_passage(text: str, start: int) -> int:
    if len(text) - start <= PASSAGE * 5 // 4:
        return len(text)
    for gap in BREAKS:
        found = text.rfind(gap, start + PASSAGE // 2, start + PASSAGE)
        if found >= 0:
            return found + len(gap)
    return start + PASSAGE


def _count(term: str, text: str, lowered: str) -> int:
    if len(term) > SHORT or not term.isascii():
        return lowered.count(term)
    count = 0
    at = lowered.find(term)
    while at >= 0:
        after = at + len(term)
        begins_word = not at or not "a" <= lowered[at - 1] <= "z" or text[at].isupper()
        if begins_word and (len(term) == SHORT or AFTER_SHORT_STEM.match(text, after)):
            count += 1
        at = lowered.find(term, after)
    return count


def _score(passages: list[Passage], total: float) -> None:
    """`total` is about the number of all passages, with a term or without."""
    holders = [len(counts) - counts.count(0) for counts in zip(*(x.counts for x in passages))]
    weights = [math.log(1 + (total - count + 0.5) / (count + 0.5)) for count in holders]
    for passage in passages:
        length = 1 - LENGTH_WEIGHT + LENGTH_WEIGHT * len(passage.text) / PASSAGE
        for weight, count in zip(weights, passage.counts):
            if count:
                passage.score += weight * count / (count + SATURATION * length)
        if passage.request:  # An answer seldom repeats what it is about.
            for weight, own, asked in zip(weights, passage.counts, passage.request.counts):
                if asked and not own:
                    passage.score += weight * REQUEST_WEIGHT


def _stem(word: str) -> str:
    if not word.isascii():  # Most languages inflect at the end.
        return word[: max(len(word) - 2, min(len(word) - 1, SHORT + 1), 3)]
    ending = ENDING.search(word)
    if ending is None:
        return word
    stem = word[: ending.start()]
    is_doubled = ending[0].startswith(("ed", "ing")) and re.search(r"([bgmnprt])\1$", stem)
    return stem[:-1] if is_doubled else stem
