"""Says what people are shown for a record, and for the whole piece of work that ends in it.

A title is never copied into a later record, so it goes when its session is deleted or paused.
"""

from __future__ import annotations

from typing import NamedTuple

from eidos_hooks.history import contents, links, titles
from eidos_hooks.history.records import Record, Records
from eidos_hooks.util import numbers

PAUSED = "(paused)"
OUT_OF_SIGHT = "a session that is paused, deleted or headless"


class WorkLabel(NamedTuple):
    """The label of a piece of work. As a string it has both titles, in quotes."""

    about: str  # This is its name from /rename, or else the title of its first session.
    now: str  # This is the title of its last session.

    def __str__(self) -> str:
        if self.now == self.about:
            return f'"{self.about}"'
        return f'"{self.about}", now at "{self.now}"'


def of_record(records: Records, record: Record) -> str:
    """Return a record's name or title. One that has none goes by the work that it has resumed."""
    if records.is_paused(record.session):
        return PAUSED
    for earlier in links.trail(records, record):
        title = earlier.given_name or contents.title(records, earlier)
        if title != titles.BORROWED:
            return title
    return titles.BORROWED


def of_work(records: Records, record: Record) -> WorkLabel:
    """Return what the work that ends in a record is about, and where it stands."""
    if records.is_paused(record.session):
        return WorkLabel(PAUSED, PAUSED)
    trail = list(links.trail(records, record))
    every_title = [contents.title(records, earlier) for earlier in trail]
    telling = [title for title in every_title if title not in (titles.BORROWED, titles.UNTITLED)]
    name = _newest_name(records, trail)
    if not telling:
        title = name or every_title[0]
        return WorkLabel(title, title)
    has_moved_on = len(telling) > 1
    about = name or telling[-1]
    return WorkLabel(about, now=telling[0] if has_moved_on else about)


def _newest_name(records: Records, trail: list[Record]) -> str:
    """Return the name that the work was last given with /rename, also before a fork, or ""."""
    for record in trail:
        for named in (record, *records.copies_of(record)):
            if named.given_name and not records.is_paused(named.session):
                return named.given_name
    return ""


def age_and_branch(record: Record, own_branch: str) -> str:
    """Return words such as "2 days ago, on the branch side". Our own branch is not named."""
    age = numbers.age(record.age)
    return f"{age}, on the branch {record.branch}" if record.is_off_branch(own_branch) else age
