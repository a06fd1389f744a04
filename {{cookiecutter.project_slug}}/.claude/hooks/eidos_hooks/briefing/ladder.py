"""Chooses what fits, by filling the room from empty.

Each rung of LADDER lets a group of items in, or lets them grow. It takes the newest first, for as
long as the room lasts. So what stands lowest gives way first.
"""

from __future__ import annotations

import collections
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from eidos_hooks import prose
from eidos_hooks.briefing.wording import Length
from eidos_hooks.items import KINDS, Item

ALL = 1 << 18
SHORT_REPLY = 1800  # Characters.
MOST_MISSES = 20  # After so many items that do not fit, a rung is given up.


class Rung(NamedTuple):
    group: str  # A kind, or a name from `_groups`.
    words: int
    bulk: int = 0  # For pastes and output.
    share: float = 1  # Of the whole room, that this rung may take.


LADDER = (
    Rung("newest reply", 300),
    Rung("typed", 200, 100, share=0.3),
    Rung("newest work", 200, 200, share=0.3),
    Rung("newest reply", 1000),
    Rung("standing", 200, share=0.15),
    Rung("checkpoint", 1500),
    Rung("typed", 1000, 300),
    Rung("newest reply", 4000),
    Rung("checkpoint", 4000),
    Rung("typed", 4000, 300),
    Rung("notes", 4000),
    Rung("standing", 700, share=0.1),
    Rung("checkpoint", 12_000),
    Rung("answered", 300, share=0.1),
    Rung("answered", 2500, share=0.1),
    Rung("reply", 100),
    Rung("failure", 120, 160),
    Rung("report", 0, 160),
    Rung("telling step", 160, share=0.1),
    Rung("reply", 200),
    Rung("short reply", SHORT_REPLY),
    Rung("telling step", 250),
    Rung("typed", 4000, 1000),
    Rung("commit", 120),
    Rung("edit", 200),
    Rung("newest work", 600, 500, share=0.1),
    Rung("reply", 3000),
    Rung("telling step", 600),
    Rung("typed", 10_000, 2500),
    Rung("notes", 12_000),
    Rung("failure", 400, 600),
    Rung("report", 0, 1000),
    Rung("request", 200),
    Rung("newest reply", 12_000),
    Rung("reply", 8000),
    Rung("doing command", 160, 160),
    Rung("plain step", 250),
    Rung("file", 200),
    Rung("report", 0, 4000),
    Rung("telling step", 3000),
    Rung("typed", 16_000, 10_000),
    Rung("summary", 4000),
    Rung("command", 160, 160),
    Rung("step", 250),
    *(Rung("any", size, size) for size in (500, 2000, 8000, 16_000, 24_000, 32_000, 48_000, ALL)),
)
# Earlier sessions have no newest work, and the user's words come first.
EARLIER_LADDER = (
    Rung("typed", 200, 100),
    Rung("typed", 1000, 300),
    *(rung for rung in LADDER if not rung.group.startswith("newest")),
)
EARLIER_SHARE = 1 / 4
EARLIER_WORDS_SHARE = 1 / 10  # They are sure of so much, if the user's words in them need it.

NEWEST_WORK = 10
NEWEST_COMMANDS = 5
SHORT_ANSWER = 60  # Characters.
LONG_STEP = 200
LIST = r"(?m)^\W{0,4}(?:\w+ )?[\dA-D][.):]"
SIGN_OF_FAILURE = r"(?m)\bFAIL(?:ED)?\b|\b[1-9]\d* (?:failed|errors?)\b|^(?:[Ee]rror|panic)\b"
ANNOUNCEMENT = r"(?i)(?:now|let me|let's|i'll|next)\b[^.!]{0,100}[.:]?$"
LOOKS_AROUND = (
    r"(?:cd \S+ && )?(?:cat|ls|grep|rg|find|head|tail|sed -n|wc|git (?:diff|show|status|log))\b"
)

Cost = Callable[[int, Length], float]


def choose(
    items: list[Item], first_newest: int, room: float, spare: float, cost: Cost
) -> dict[int, Length]:
    """The length of each item that is shown, by its index.

    `spare` is room beyond that. The user's earlier words go there before they take any of `room`.
    """
    earlier = _groups(items, range(first_newest))
    newest = _groups(items, range(first_newest, len(items)))
    _, reserved = _climb(EARLIER_LADDER[:2], earlier, room * EARLIER_WORDS_SHARE, cost)
    total = room + min(reserved, spare)
    sizes, spent = _climb(LADDER, newest, total - reserved, cost)
    left = min(room * EARLIER_SHARE, total - spent)
    return {**_climb(EARLIER_LADDER, earlier, left, cost)[0], **sizes}


def _climb(
    ladder: Iterable[Rung], groups: dict[str, list[int]], room: float, cost: Cost
) -> tuple[dict[int, Length], float]:
    """The sizes, and what they cost together."""
    sizes: dict[int, Length] = {}
    costs: dict[int, float] = {}
    spent = 0.0
    for rung in ladder:
        limit = min(room, spent + room * rung.share)
        misses = 0
        for index in groups[rung.group]:
            before = sizes.get(index, Length(0, 0))
            size = Length(max(before.words, rung.words), max(before.bulk, rung.bulk))
            extra = cost(index, size) - costs.get(index, 0)
            if spent + extra <= limit:
                sizes[index] = size
                costs[index] = costs.get(index, 0) + extra
                spent += extra
            elif (misses := misses + 1) == MOST_MISSES:
                break
    return sizes, spent


def _groups(items: list[Item], indexes: range) -> dict[str, list[int]]:
    """The indexes in each group, in the order in which they get room."""
    groups = collections.defaultdict(list)
    later_work = set()
    for index in reversed(indexes):
        item = items[index]
        if not KINDS[item.kind].opener:
            continue
        work_done = (item.kind, item.text or item.output)
        if work_done not in later_work:
            names = ["any", *_names(items, index)]
        else:  # A repeated command or edit may have done something else then.
            names = [] if item.kind == "report" else ["any", "command"]
        if item.kind in ("command", "edit", "report"):
            later_work.add(work_done)
        for name in names:
            groups[name].append(index)
    work = [n for n in groups["any"] if items[n].kind == "step" or _is_work(items[n])]
    commands = [n for n in work if items[n].kind in ("command", "failure")]
    groups["newest work"] = sorted({*work[:NEWEST_WORK], *commands[:NEWEST_COMMANDS]}, reverse=True)
    groups["newest reply"] = groups["reply"][:1]
    groups["standing"].reverse()  # The first of the tasks are the next.
    # Standing instructions are mostly given early, so a third of the messages are from the start.
    typed = groups["typed"]
    order = sorted(range(len(typed)), key=lambda n: min(n, 2 * (len(typed) - n) - 1))
    groups["typed"] = [typed[n] for n in order]
    return groups


def _is_work(item: Item) -> bool:
    return KINDS[item.kind].whose == "work"


def _names(items: list[Item], index: int) -> list[str]:
    item = items[index]
    if item.kind in ("user", "headless", "ending", "resumed"):
        return ["typed"]  # Without its ending, a request would pass for finished.
    if item.kind in ("plan", "running", "task"):
        return ["standing"]
    if item.kind == "unfinished" or _has_failed(item):
        return ["failure"]
    if item.kind == "command" and not re.match(LOOKS_AROUND, item.text):
        return ["command", "doing command"]
    if item.kind == "reply":
        answered = ["answered"] if _has_short_answer(items, index) else []
        return ["reply", *answered, *(["short reply"] if len(item.text) <= SHORT_REPLY else [])]
    if item.kind == "step":
        is_conclusion = items[index - 1].kind == "report" or _has_failed(items[index - 1])
        if len(item.text) > LONG_STEP or is_conclusion:
            return ["step", "telling step"]
        if not re.match(ANNOUNCEMENT, item.text):
            return ["step", "plain step"]
    return [item.kind]


def _has_failed(item: Item) -> bool:
    """A pipe hides the exit status, but not the last lines."""
    is_piped_failure = item.kind == "command" and re.search(SIGN_OF_FAILURE, item.output)
    return item.kind == "failure" or bool(is_piped_failure)


def _has_short_answer(items: list[Item], index: int) -> bool:
    """Such as "yes" or "do 2 and 4", which say nothing without the reply."""
    answer = next((x for x in items[index + 1 : index + 6] if x.kind == "user"), None)
    if answer is None or len(answer.text) > SHORT_ANSWER:
        return False
    reply = items[index].text
    return bool(re.search(LIST, reply)) or prose.asks(reply[-600:])
