"""Decides what gives way when a dialogue is too long for its room.

Each item belongs to a group, of which only so many are shown. Each piece of its text belongs to a
sort, which is cut to some length. STAGES lowers these limits, one after the other, until all fits.
"""

from __future__ import annotations

import collections
import re
from functools import cached_property

from eidos_hooks.handover.content import Item
from eidos_hooks.prose import smalltalk
from eidos_hooks.util import fitting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    Limits = dict[str, int]

UNLIMITED = 1 << 18
LEAST_OPENING = 160
MOST_ROOM = 40_000
# Groups.
FILLERS = "bare acknowledgements and repeats"
STEPS = "texts between calls"
REPLIES = "older replies"
REFERRED_TO = "replies that a choice refers to"
MESSAGES = "messages of the user's"
ALWAYS = "always"
WHOLE = "older replies that are not cut"
# Sorts.
LOG = "log"
PASTE = "paste"
HUGE_PASTE = "paste that could never be whole"
TYPED = "typed"
OPENING = "older reply"  # Only its opening stays, unless it is among the WHOLE ones.
NEEDED_REPLY = "reply that is referred to, or step"
NEWEST = "newest reply, or summary"
CHECKPOINT = "checkpoint"
WORK = "files or commits"
TASKS = "open tasks"
SHARED_BY_NEEDED = 12_000  # So that many plans which got a "yes" do not push out their outcomes.

STAGES = (
    (FILLERS, 0),
    (LOG, 400),
    (STEPS, 5),
    (HUGE_PASTE, 10_000),
    (WORK, 1000),
    (CHECKPOINT, 3300),
    (NEWEST, 8000),
    (NEEDED_REPLY, 4000),
    (WHOLE, 0),
    (NEEDED_REPLY, None),  # Its share of SHARED_BY_NEEDED.
    (PASTE, 1000),
    (NEWEST, 3000),
    (REPLIES, 0),
    (NEEDED_REPLY, 600),
    (REFERRED_TO, 1),
    (TASKS, 1000),
    (TYPED, 1000),
    (MESSAGES, 2),
    # For the one entry of the oldest wiring, when guidance has taken most of it.
    (STEPS, 0),
    (WORK, 300),
    (NEWEST, 500),
    (CHECKPOINT, 1000),
    (TYPED, 200),
    (PASTE, 200),
    (MESSAGES, 0),
)

HUGE = 30_000
# Where the transcript does not mark pastes, so many characters, or fewer in many lines, are one.
SURELY_PASTED = 4000
LIKELY_PASTED = 1500
MANY_LINES = 12
LEAST_LOG_LINES = 8
LONGEST_GAP = 3  # Other lines in a row that a log may hold.
LOG_LINE = re.compile(
    r"""(?x)
      \d\d:\d\d:\d\d | \d{4}-\d\d-\d\dT | ^\W{0,3}\d+\.\d{3}             # A time.
    | \b (?: TRACE | DEBUG | INFO | WARN(?:ING)? | ERR(?:OR)? | FATAL | PASS(?:ED)? | FAILED )\b
    | ^ \s* (?: at [ ] \S+ .* [:(] | File [ ] " | Traceback | Caused [ ] by | \#\d+ [ ] | E [ ]{3} )
    | \.[a-z]{1,4} [:(] [\d:,]+                                   # A compiler's place.
      (?: \)? : [ ]? (?: error | warning | note | in[ ] | [A-Z]+\d ) | [ ]\+0x )
    | \b (?: GET | POST | PUT | DELETE ) [ ] / \S* [ ] (?: HTTP/ | \d{3} [ ] .* \d )
    | \b level= | "level"
    | ^ \s* (?: error | warning ) \b .{0,9} :
    """
)


class Contender:
    """An item that may be shown. Of a group, those with the lowest ranks are."""

    def __init__(self, item: Item, number: int, group: str, sort: str) -> None:
        self.item = item
        self.number = number  # Of a message.
        self.group = group
        self.rank = 0
        self.rank_as_whole = 0
        self.sort = sort
        self.request: Contender | None = None  # The message that it directly follows.
        self.repeated_as = 0  # The number of a later message with the same words.

    def is_shown(self, limits: Limits) -> bool:
        return self.rank < limits[self.group]

    def cut(self, limits: Limits) -> list[str | None]:
        """What is left of its text. None stands for a gap."""
        if self.sort == CHECKPOINT:  # It keeps the start of each of its sections.
            sections = re.split(r"\n+(?=## )", self.item.text, maxsplit=12)
            return [fitting.GAP.join(fitting.share(sections, limits[CHECKPOINT], "… (cut)"))]
        left: list[str | None] = [""]
        for sort, text in self._pieces:
            room = limits[sort]
            if sort == HUGE_PASTE:
                room = min(room, limits[PASTE])
            elif sort == OPENING and self.rank_as_whole < limits[WHOLE]:
                room = UNLIMITED
            start, *rest = _shortened(text, room, keeps_end=sort != OPENING)
            left[-1] = f"{left[-1]}{start}"
            left += rest
        return left

    @cached_property
    def _pieces(self) -> list[tuple[str, str]]:
        if self.sort != TYPED:
            return [(self.sort, self.item.text)]
        has_marks = len(self.item.pieces) > 1
        pieces = []
        for index, text in enumerate(self.item.pieces):
            for is_log, run in _logs_and_others(text):
                is_pasted = index % 2 == 1 if has_marks else _looks_pasted(run)
                pieces.append((_sort_of(run, is_log=is_log, is_pasted=is_pasted), run))
        return pieces


class Selection:
    """`fits` tells whether contenders, cut to some limits, have room."""

    def __init__(
        self, items: list[Item], fits: Callable[[Iterator[Contender], Limits], bool]
    ) -> None:
        self.contenders = _contenders(items)
        self.limits: Limits = collections.defaultdict(lambda: UNLIMITED, {OPENING: LEAST_OPENING})
        self._has_room = fits
        if self._fits():
            return
        needed = sum(each.sort == NEEDED_REPLY for each in self.contenders if each.group != STEPS)
        share = max(SHARED_BY_NEEDED // max(needed, 1), LEAST_OPENING)
        for name, least in STAGES:
            self.limits[name] = min(self.limits[name], share if least is None else least)
            if self._fits():
                self._raise(name)
                if name == WHOLE:
                    self._raise(OPENING)  # With what room is left.
                return

    def _fits(self) -> bool:
        return self._has_room(self.shown(), self.limits)

    def _raise(self, name: str) -> None:
        """As far as all still fits."""
        enough = self.limits[name]
        too_much = MOST_ROOM
        while too_much - enough > 1:
            self.limits[name] = (enough + too_much) // 2
            if self._fits():
                enough = self.limits[name]
            else:
                too_much = self.limits[name]
        self.limits[name] = enough

    def shown(self) -> Iterator[Contender]:
        return (each for each in self.contenders if each.is_shown(self.limits))

    def dropped(self) -> dict[str, int]:
        """How many of each group are not shown."""
        return collections.Counter(x.group for x in self.contenders if not x.is_shown(self.limits))


def _contenders(items: list[Item]) -> list[Contender]:
    found = []
    number = 0
    for item in _without_finished_steps(items):
        if item.kind in ("user", "headless"):
            number += 1
            found.append(Contender(item, number, MESSAGES, TYPED))
        elif item.kind == "notes":
            found.append(Contender(item, 0, ALWAYS, HUGE_PASTE if len(item.text) > HUGE else PASTE))
        elif item.kind == "reply":
            found.append(Contender(item, 0, REPLIES, OPENING))
        elif item.kind == "step":
            found.append(Contender(item, 0, STEPS, NEEDED_REPLY))
        elif item.kind == "ending":
            found.append(Contender(item, 0, REPLIES, NEWEST))
        elif item.kind == "checkpoint":
            found.append(Contender(item, 0, ALWAYS, CHECKPOINT))
        else:
            found.append(Contender(item, 0, ALWAYS, NEWEST))
    _regroup(found)
    _rank(found)
    return found


def _without_finished_steps(items: list[Item]) -> list[Item]:
    """A reply makes its turn's steps needless. Of a turn that has none, the last step is shown."""
    kept = []
    steps_wanted = UNLIMITED  # Going back from the end, which may be in a running turn.
    for item in reversed(items):
        if item.kind == "ending":
            steps_wanted = 1
        elif item.kind == "reply":
            steps_wanted = 0
        if item.kind == "step":
            steps_wanted -= 1
        is_needless_step = item.kind == "step" and (steps_wanted < 0 or item.is_kept)
        if item.kind != "aside" and not is_needless_step:
            kept.append(item)
    return kept[::-1]


def _regroup(contenders: list[Contender]) -> None:
    """Finds the replies that keep their place, and the messages that say nothing new."""
    # Of a repeat the last stays, as later words beat earlier ones.
    last_of_each = {(x.item.lead_in, x.item.text): x for x in contenders if x.group == MESSAGES}
    reply = None
    newest = None
    for before, each in zip([None, *contenders], contenders):
        item = each.item
        if before and before.number and not each.number:
            each.request = before
        if item.kind == "reply":
            newest = each
            # A background task's end can bring a reply between the options and the choice.
            has_open_offer: bool = reply is not None and smalltalk.offers_choice(reply.item.text)
            if not has_open_offer or smalltalk.offers_choice(item.text):
                reply = each
        elif each.group == MESSAGES and not item.lead_in:
            if reply and smalltalk.refers_to(item.text, reply.item.text):
                reply.group = REFERRED_TO
                reply.sort = NEEDED_REPLY
            elif smalltalk.is_acknowledgement(item.text):
                each.group = FILLERS
            elif (last := last_of_each["", item.text]) is not each:
                each.group = FILLERS
                each.repeated_as = last.number
            reply = None
    if newest:
        newest.group = ALWAYS
        newest.sort = NEWEST
    if contenders and contenders[-1].item.kind == "ending":
        contenders[-1].group = ALWAYS


def _rank(contenders: list[Contender]) -> None:
    """The newest come first. Of the user's messages, a third come from the start."""
    groups = collections.defaultdict(list)
    for each in contenders:
        groups[each.group].append(each)
    for name, group in groups.items():
        order = list(reversed(range(len(group))))
        if name == MESSAGES:
            last = len(group) - 1
            order.sort(key=lambda index: min(2 * index + 1, last - index))
        for rank, index in enumerate(order):
            group[index].rank = rank
    # One long or old reply that is cut lets several others stay whole.
    by_cost = sorted(groups[REPLIES], key=lambda each: len(each.item.text) * (each.rank + 20))
    for rank, each in enumerate(by_cost):
        each.rank_as_whole = rank


def _logs_and_others(text: str) -> Iterator[tuple[bool, str]]:
    """The text in runs of whole lines, each with whether it is a log or a trace."""
    lines = text.splitlines(keepends=True)
    runs: list[list[int]] = []
    for index, line in enumerate(lines if len(lines) >= LEAST_LOG_LINES else []):
        if LOG_LINE.search(line, 0, 200):
            if not runs or index - runs[-1][-1] > LONGEST_GAP + 1:
                runs.append([])
            runs[-1].append(index)
    done = 0
    for run in runs:
        if len(run) >= LEAST_LOG_LINES:
            yield False, "".join(lines[done : run[0]])
            done = run[-1] + 1
            yield True, "".join(lines[run[0] : done])
    yield False, "".join(lines[done:])


def _looks_pasted(text: str) -> bool:
    has_many_lines = text.count("\n") >= MANY_LINES
    return len(text) > (LIKELY_PASTED if has_many_lines else SURELY_PASTED)


def _sort_of(text: str, *, is_log: bool, is_pasted: bool) -> str:
    if is_log:
        return LOG
    if not is_pasted:
        return TYPED
    return HUGE_PASTE if len(text) > HUGE else PASTE


def _shortened(text: str, room: int, *, keeps_end: bool) -> list[str | None]:
    """What a person wants is mostly said before or after what they paste."""
    if len(text) <= room + 40:  # The mark of a gap takes room too.
        return [text]
    if not keeps_end:
        return [_whole_words(text[:room]), None]
    end = _whole_words(text[-room // 2 :][::-1])[::-1]
    return [_whole_words(text[: room // 2]), None, end]


def _whole_words(start: str) -> str:
    """Without the line, or else the word, that a cut has fallen into, if that is short."""
    for gap, most in (("\n", len(start) // 4), (" ", 30)):
        kept, found, rest = start.rpartition(gap)
        if found and len(rest) <= most:
            return kept
    return start
