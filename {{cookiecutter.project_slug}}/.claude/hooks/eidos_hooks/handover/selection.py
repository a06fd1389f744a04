"""Decides what gives way when a dialogue is too long for its room.

Each item belongs to a group, of which only so many are shown. Each piece of its text belongs to a
sort, which is cut to a length. STAGES lowers these limits, one after the other, until all fits.
"""

from __future__ import annotations

import collections
from functools import cached_property

from eidos_hooks.handover import cutting
from eidos_hooks.handover.content import Item
from eidos_hooks.handover.cutting import (
    CHECKPOINT,
    CHOSEN,
    HUGE_PASTE,
    LOG,
    NEEDED_REPLY,
    NEWEST,
    OPENING,
    PASTE,
    TYPED,
)
from eidos_hooks.prose import choices, smalltalk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Iterator, Sequence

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
# The sorts that no item has.
WORK = "files or commits"
TASKS = "open tasks"
SHARED_BY_NEEDED = 12_000  # So that many plans which got a "yes" do not push out their outcomes.
CHOICE_REACH = 3  # A choice may come so many messages after the list.
LAST_TEXTS = 3  # Of a turn, in which a list is looked for.
CUT_ALONG_WITH = {HUGE_PASTE: PASTE, CHOSEN: NEEDED_REPLY}
BY_KIND = {
    "reply": (REPLIES, OPENING),
    "step": (STEPS, NEEDED_REPLY),
    "ending": (REPLIES, NEWEST),
    "checkpoint": (ALWAYS, CHECKPOINT),
    "summary": (ALWAYS, NEWEST),
}

STAGES = (
    (FILLERS, 0),
    (LOG, 240),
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
    (PASTE, 300),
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
    (MESSAGES, 0),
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
        self.shown_with: Contender | None = None  # Of an ending: its turn's message.
        self.repeated_as = 0  # The number of a later message with the same words.
        self.chosen: list[range] = []  # The items of its list that the user has named.
        self.host_marks_pastes = False

    def is_shown(self, limits: Limits) -> bool:
        if self.shown_with:
            return self.shown_with.is_shown(limits)
        return self.rank < limits[self.group]

    def cut(self, limits: Limits) -> list[str | None]:
        """What is left of its text. None stands for a gap."""

        def limit_of(sort: str) -> int:
            if sort == OPENING and self.rank_as_whole < limits[WHOLE]:
                return UNLIMITED
            return min(limits[sort], limits[CUT_ALONG_WITH.get(sort, sort)])

        return cutting.cut(self._pieces, limit_of)

    @cached_property
    def _pieces(self) -> list[cutting.Piece]:
        if self.sort == TYPED:
            return list(cutting.of_message(self.item, host_marks_pastes=self.host_marks_pastes))
        return list(cutting.around_chosen(self.item.text, self.sort, self.chosen))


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
        hidden = (x for x in self.contenders if not (x.shown_with or x.is_shown(self.limits)))
        return collections.Counter(each.group for each in hidden)


def _contenders(items: list[Item]) -> list[Contender]:
    offers, choosing = _find_choices(items)
    host_marks_pastes = any(len(item.pieces) > 1 for item in items)
    found = []
    number = 0
    for item in _without_finished_steps(items, needed=offers):
        if item.kind in ("user", "headless"):
            number += 1
            each = Contender(item, number, MESSAGES, TYPED)
            each.host_marks_pastes = host_marks_pastes
        elif item in offers:
            each = Contender(item, 0, REFERRED_TO, NEEDED_REPLY)
            each.chosen = offers[item]
        elif item.kind == "notes":
            each = Contender(item, 0, ALWAYS, cutting.sort_of_paste(item.text))
        else:
            each = Contender(item, 0, *BY_KIND[item.kind])
        found.append(each)
    _find_fillers([x for x in found if x.number and not x.item.lead_in], choosing)
    _link(found)
    _rank(found)
    return found


def _find_choices(items: list[Item]) -> tuple[dict[Item, list[range]], set[Item]]:
    """The texts that messages refer to, each with the items named in it, and those messages."""
    offers: dict[Item, list[range]] = {}
    choosing = set()
    reply = None
    turns: collections.deque[list[Item]] = collections.deque([[]], maxlen=CHOICE_REACH)
    for item in items:
        if item.kind in ("reply", "step"):
            turns[-1].append(item)
        if item.kind == "reply":
            # A background task's end can bring a reply between the question and the answer.
            if not (reply and choices.offers(reply.text)) or choices.offers(item.text):
                reply = item
        elif item.kind in ("user", "headless") and not item.lead_in:
            if reply and choices.answers(item.text, reply.text):
                offers.setdefault(reply, [])
                choosing.add(item)
            names = choices.names(item.text)
            offer = _newest_list(turns) if names else None
            if offer and (chosen := choices.named_items(names, offer.text)):
                offers.setdefault(offer, []).extend(chosen)
                choosing.add(item)
            reply = None
            turns.append([])
    return offers, choosing


def _newest_list(turns: Sequence[list[Item]]) -> Item | None:
    """Of what the model wrote at the end of these turns, the last text that has a list."""
    for turn in reversed(turns):
        for item in reversed(turn[-LAST_TEXTS:]):
            if choices.has_list(item.text):
                return item
    return None


def _without_finished_steps(items: list[Item], needed: Container[Item]) -> list[Item]:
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
        if item in needed or not (item.kind == "aside" or is_needless_step):
            kept.append(item)
    return kept[::-1]


def _find_fillers(messages: list[Contender], choosing: set[Item]) -> None:
    """Of a repeat the last stays, as later words beat earlier ones."""
    last_of_each = {each.item.text: each for each in messages}
    for each in messages:
        if each.item in choosing:
            continue
        if smalltalk.is_acknowledgement(each.item.text):
            each.group = FILLERS
        elif (last := last_of_each[each.item.text]) is not each:
            each.group = FILLERS
            each.repeated_as = last.number


def _link(contenders: list[Contender]) -> None:
    """Ties outcomes to their requests, and gives the newest its place."""
    unanswered = None
    newest = None
    for before, each in zip([None, *contenders], contenders):
        if each.number:
            unanswered = each
        elif before and before.number:
            each.request = before
        if each.item.kind == "reply":
            newest = each
            unanswered = None
        elif each.item.kind == "ending" and each is contenders[-1]:
            each.group = ALWAYS
        elif each.item.kind == "ending":  # Without it, the request would pass for finished.
            each.shown_with = unanswered
    if newest:
        newest.group = ALWAYS
        newest.sort = NEWEST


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
