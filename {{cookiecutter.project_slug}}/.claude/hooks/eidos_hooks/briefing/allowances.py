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
    span: float = 30  # At this age, it has gone three quarters of the way.
    line: float = 0  # The part has this claim to its first line, however old it is.
    most: int = 1 << 20  # The part gets no more characters than this, however much room there is.

    def claim(self, age: int) -> float:
        return self.old + (self.new - self.old) / (1 + age / self.span) ** 2


NONE = Weight(0, 0)
# Each role of roles.py has a weight for its words, and one for its bulk.
WEIGHTS = {
    # What was said. The model's own prose tells the most for its length.
    # A short message is whole before a long one gets its opening, as instructions are mostly short.
    "short message": (Weight(600, 300), Weight(14, 2)),
    "typed": (Weight(200, 100), Weight(14, 2)),
    "checkpoint": (Weight(200, 150), NONE),
    "newest reply": (Weight(10_000, 14, span=1), NONE),
    "answered reply": (Weight(60, 40), NONE),
    "reply": (Weight(20, 10), NONE),
    "remark": (Weight(14, 6), NONE),
    "summary": (Weight(14, 6), NONE),
    "request": (Weight(4, 0.4), NONE),
    "report": (NONE, Weight(12, 1.2)),
    # What had an effect keeps a line for long.
    "failure": (Weight(10, 0.5, span=5), Weight(10, 0.4, span=5)),
    "command": (Weight(10, 0.4, span=5, line=5), Weight(10, 0.3, span=5, line=1)),
    "check": (Weight(10, 0.3, span=5), Weight(10, 0.3, span=5)),
    "repeated command": (Weight(6, 0.25, span=6), Weight(10, 0.3, span=5, most=120)),
    "edit": (Weight(4, 0.4, span=8, line=2), Weight(20, 0.1, span=10)),
    "edited again": (Weight(4, 0, span=8), Weight(20, 0.1, span=10)),
    # What only looked around fades to nothing.
    "look": (Weight(3, 0, span=8), Weight(10, 0, span=14)),
    "read": (Weight(3, 0, span=6), Weight(16, 0, span=12)),
    "bookkeeping": (Weight(2, 0, span=8), NONE),
    "repeated": (NONE, NONE),
    # A plan, a review or notes go on guiding the work, long after they were read or written.
    "named document": (Weight(6, 3), Weight(60, 40)),
    "read of a document": (Weight(3, 0.4, span=8), Weight(24, 2, span=8)),
    "edit of a document": (Weight(4, 0.4, span=8, line=2), Weight(14, 1.5, span=8)),
    "plan": (Weight(6, 6), Weight(60, 40)),
    "skill": (Weight(6, 6), Weight(24, 6, most=20_000)),  # The model can load the rest again.
    # The lists at the end.
    "standing": (Weight(6, 6), NONE),
    "commit": (Weight(0.6, 0.6), NONE),
    "file": (Weight(0.2, 0.2), NONE),
}
LINE = 70  # Characters. A part gets at least so many, or none.
# Past this length a message is mostly something pasted without a mark, and grows as a paste does.
LONGEST_TYPED = 10_000
# The sessions before the newest get at most a quarter of the room, and only if that one leaves it.
# But what the user typed in them holds the standing instructions, and is sure of up to a third.
EARLIER_SHARE = 1 / 4
EARLIER_TYPED_SHARE = 1 / 3
EARLIER_PASTE = 300  # Characters.
LEAST_SCALE = 0.01
LARGEST_SCALE = 1e7
FULL = 0.997  # With this share of the room in use, a larger scale would add next to nothing.
HALVINGS = 22  # The claims of old items differ by little, so the scale has to be exact.

Cost = Callable[[int, Length], float]  # It is given an item's index, and the length of that item.


class PartClaim(NamedTuple):
    """What the words or the bulk of one item ask of the room."""

    claim: float
    weight: Weight
    least: int  # With a smaller allowance, the part is left out.

    def allowance_at(self, scale: float) -> int:
        """Return the characters that the part gets at this scale, or 0 if it is left out."""
        first_line = min(scale * self.weight.line, LINE)
        allowance = int(min(max(scale * self.claim, first_line), self.weight.most))
        return allowance if allowance >= self.least else 0


class Claim(NamedTuple):
    """What one item asks of the room."""

    position: int  # The index of the item.
    is_typed: bool
    words: PartClaim
    bulk: PartClaim

    def length_at(self, scale: float) -> Length | None:
        """Return the item's allowance at this scale, or None if it is left out."""
        words = self.words.allowance_at(scale)
        if not words and self.words.claim:
            return None
        bulk = self.bulk.allowance_at(scale)
        if self.is_typed and words > LONGEST_TYPED:
            words = max(LONGEST_TYPED, bulk)
        return Length(words, bulk) if words or bulk else None


def choose(
    items: list[Item], first_newest: int, room: float, spare: float, cost: Cost
) -> dict[int, Length]:
    """Return the length of each item that is shown, by its index.

    The items before `first_newest` are those of earlier sessions. What the user typed in those is
    served first, then the newest session, and then the rest of the earlier ones. `spare` is room
    beyond `room`, into which those typed words go before they take any from the newest session.
    """
    claims = _claims(items)
    newest = [claim for claim in claims if claim.position >= first_newest]
    earlier = [claim for claim in claims if claim.position < first_newest]
    earlier_typed = [_with_short_pastes(claim) for claim in earlier if claim.is_typed]
    earlier_rest = [claim for claim in earlier if not claim.is_typed]

    typed_lengths, typed_cost = _fill(earlier_typed, room * EARLIER_TYPED_SHARE, cost)
    left = room - max(typed_cost - spare, 0)
    newest_lengths, newest_cost = _fill(newest, left, cost)
    left = min(left - newest_cost, room * EARLIER_SHARE - typed_cost)
    rest_lengths, _ = _fill(earlier_rest, left, cost)
    return {**typed_lengths, **rest_lengths, **newest_lengths}


def _with_short_pastes(claim: Claim) -> Claim:
    weight = claim.bulk.weight._replace(most=EARLIER_PASTE)
    return claim._replace(bulk=claim.bulk._replace(weight=weight))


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
        words_weight, bulk_weight = WEIGHTS[role]
        least_words = min(LINE, len(item.text) + len(kind.opener))
        least_bulk = min(LINE, len(item.unsaved_output or item.output) or LINE)
        words = PartClaim(words_weight.claim(own_age), words_weight, least_words)
        bulk = PartClaim(bulk_weight.claim(own_age), bulk_weight, least_bulk)
        claims.append(Claim(index, role in ("short message", "typed"), words, bulk))
        age += kind.whose != "list"
    return claims


def _fill(claims: Sequence[Claim], room: float, cost: Cost) -> tuple[dict[int, Length], float]:
    """Return the lengths at the largest scale that fits the room, and what they cost together."""
    if everything := _at_scale(claims, LARGEST_SCALE, room, cost):
        return everything
    best: tuple[dict[int, Length], float] = ({}, 0)
    too_small = LEAST_SCALE
    too_large = LARGEST_SCALE
    for _ in range(HALVINGS):
        scale = (too_small * too_large) ** 0.5
        if fitting := _at_scale(claims, scale, room, cost):
            best = fitting
            too_small = scale
            if best[1] > room * FULL:
                break
        else:
            too_large = scale
            if best[0]:  # The scale is near now, and what it leaves out no smaller one lets in.
                claims = [claim for claim in claims if claim.length_at(scale)]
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
