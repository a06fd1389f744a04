"""Decides how many characters of each item the model gets. One rule serves all items.

An item has two parts: its words, and its bulk, which is output or a paste. Each part has a claim
that fades as further items follow it. Its allowance is that claim times a scale, which is the same
for all. A part whose allowance is less than a line is left out. The scale is the largest at which
everything fits the room.

The weights were tuned on public transcripts of long sessions: see docs/performance.md.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from eidos_hooks.briefing.roles import roles_of
from eidos_hooks.briefing.wording import Length
from eidos_hooks.items import KINDS, Item


class Weight(NamedTuple):
    """How a part's claim fades with its age, which is the number of items after it."""

    new: float  # The claim at the age of 0.
    old: float  # The claim towards which it fades.
    span: float = 30  # At this age, it has gone three fifths of the way.

    def claim(self, age: int) -> float:
        return self.old + (self.new - self.old) * float((1 + age / self.span) ** -FADING)


FADING = 1.3
NONE = Weight(0, 0)
# Each role of roles.py has a weight for its words, and one for its bulk.
WEIGHTS = {
    "typed": (Weight(200, 100), Weight(14, 2)),
    "checkpoint": (Weight(100, 70), NONE),
    "newest reply": (Weight(3000, 14, span=1), NONE),
    "answered reply": (Weight(20, 10), NONE),
    "standing": (Weight(6, 6), NONE),
    "reply": (Weight(14, 3.5), NONE),
    "remark": (Weight(8, 1.2), NONE),
    "summary": (Weight(14, 3.5), NONE),
    "request": (Weight(4, 0.3), NONE),
    "report": (NONE, Weight(10, 1.2)),
    "commit": (Weight(0.5, 0.5), NONE),
    "file": (Weight(0.15, 0.15), NONE),
    "failure": (Weight(4, 0.3, span=8), Weight(6, 0.3, span=8)),
    "command": (Weight(4, 0.3, span=8), Weight(6, 0.2, span=8)),
    "repeated command": (Weight(4, 0.15, span=8), Weight(0.3, 0, span=8)),
    "edit": (Weight(4, 0.4, span=8), Weight(8, 0.05, span=8)),
    "edited again": (Weight(4, 0, span=8), Weight(8, 0.05, span=8)),
    "look": (Weight(3, 0, span=8), Weight(6, 0, span=8)),
    "read": (Weight(3, 0, span=6), Weight(8, 0, span=6)),
    "bookkeeping": (Weight(2, 0, span=8), NONE),
    "repeated": (NONE, NONE),
}
LINE = 70  # Characters. A part gets at least so many, or none.
# Past this length a message is mostly something pasted without a mark, and grows as a paste does.
LONGEST_TYPED = 10_000
EARLIER_SHARE = 1 / 4  # The sessions before the newest get at most so much of the room.
EARLIER_WORDS_SHARE = 1 / 10  # They are sure of so much, if the user's words in them need it.
LEAST_SCALE = 0.01
LARGEST_SCALE = 1e7
HALVINGS = 14

Cost = Callable[[int, Length], float]  # It is given an item's index, and the length of that item.


class Claim(NamedTuple):
    """What one item asks of the room."""

    position: int  # The index of the item.
    words: float
    bulk: float
    least_words: int  # With a smaller allowance, the part is left out.
    least_bulk: int

    def length_at(self, scale: float) -> Length | None:
        """Return the item's allowance at this scale, or None if it is left out."""
        words = int(scale * self.words)
        bulk = int(scale * self.bulk)
        if self.bulk and words > LONGEST_TYPED:
            words = max(LONGEST_TYPED, bulk)
        has_bulk = bool(self.bulk) and bulk >= self.least_bulk
        is_shown = words >= self.least_words if self.words else has_bulk
        return Length(words, bulk if has_bulk else 0) if is_shown else None


def choose(
    items: list[Item], first_newest: int, room: float, spare: float, cost: Cost
) -> dict[int, Length]:
    """Return the length of each item that is shown, by its index.

    The items before `first_newest` are those of earlier sessions. `spare` is room beyond `room`,
    into which the user's words of those sessions go before they take any from the newest.
    """
    claims = _claims(items)
    earlier = [claim for claim in claims if claim.position < first_newest]
    newest = [claim for claim in claims if claim.position >= first_newest]
    earlier_words = [
        claim for claim in earlier if KINDS[items[claim.position].kind].whose == "user"
    ]
    _, reserved = _fill(earlier_words, room * EARLIER_WORDS_SHARE, cost)
    total = room + min(reserved, spare)
    lengths, spent = _fill(newest, total - reserved, cost)
    earlier_lengths, _ = _fill(earlier, min(room * EARLIER_SHARE, total - spent), cost)
    return {**earlier_lengths, **lengths}


def _claims(items: list[Item]) -> list[Claim]:
    """Return the claim of each item that the model may get, the newest first."""
    claims = []
    age = 0
    messages_before = sum(KINDS[item.kind].whose == "user" for item in items)
    for index, role in reversed(list(enumerate(roles_of(items)))):
        item = items[index]
        kind = KINDS[item.kind]
        if not kind.opener:
            continue
        own_age = age
        if kind.whose == "user":
            # Standing instructions are mostly given early, so the first messages count as new too.
            messages_before -= 1
            own_age = min(age, 4 * messages_before)
        elif item.kind == "task":  # The first of the tasks are the next.
            own_age = index
        words, bulk = (weight.claim(own_age) for weight in WEIGHTS[role])
        least_words = min(LINE, len(item.text) + len(kind.opener))
        least_bulk = min(LINE, len(item.unsaved_output or item.output) or LINE)
        claims.append(Claim(index, words, bulk, least_words, least_bulk))
        age += kind.whose != "list"
    return claims


def _fill(claims: Sequence[Claim], room: float, cost: Cost) -> tuple[dict[int, Length], float]:
    """Return the lengths at the largest scale that fits the room, and what they cost together."""
    best: tuple[dict[int, Length], float] = ({}, 0)
    too_small = LEAST_SCALE
    too_large = LARGEST_SCALE
    for _ in range(HALVINGS):
        scale = (too_small * too_large) ** 0.5
        if fitting := _at_scale(claims, scale, room, cost):
            best = fitting
            too_small = scale
        else:
            too_large = scale
    return best


def _at_scale(
    claims: Sequence[Claim], scale: float, room: float, cost: Cost
) -> tuple[dict[int, Length], float] | None:
    """Return the lengths at one scale and their cost, or None if they do not fit."""
    lengths = {}
    spent = 0.0
    for claim in claims:
        if length := claim.length_at(scale):
            lengths[claim.position] = length
            spent += cost(claim.position, length)
            if spent > room:
                return None
    return lengths, spent
