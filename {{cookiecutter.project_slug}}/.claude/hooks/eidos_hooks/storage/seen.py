"""Keeps a mark for each session in the store's seen/: what must be known for good.

A session's state and its records expire, or are deleted. Its mark stays, and holds none of its
words. The file is a JSON object with the fields of `Mark`. Up to release 0.4 it was empty, or had
the id of the session that resumed it, and its being there said that there had been a snapshot.
"""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from eidos_hooks.claude import value_at
from eidos_hooks.storage.store import SEEN, Store, lock
from eidos_hooks.util import files

SIZE_LIMIT = 1 << 20
# These two sort before and after every timestamp.
EARLIEST = ""
LATEST = "~"


class Span(NamedTuple):
    """The time from one timestamp of a transcript to another, both included."""

    start: str
    end: str


ALL_TIME = Span(EARLIEST, LATEST)


class Mark(NamedTuple):
    """What is known of one session for good."""

    had_snapshot: bool = False  # If the snapshot is missing, a person has deleted it.
    taken_up_by: Sequence[str] = ()  # These sessions have resumed or copied its work.
    withheld: Sequence[Span] = ()  # What was said at these times was paused or forgotten.

    @property
    def is_forgotten(self) -> bool:
        """Tell whether nothing of the session may be kept, not even what it has yet to say."""
        return ALL_TIME in self.withheld


def read(store: Store, session: str) -> Mark:
    """Return a session's mark, which is blank if it has none."""
    try:
        text = files.read(store.path(SEEN, session), SIZE_LIMIT).decode("ascii", "replace")
    except OSError:
        return Mark()
    if not text.startswith("{"):
        return Mark(had_snapshot=True, taken_up_by=text.split())
    try:
        stored = json.loads(text)
        return Mark(
            had_snapshot=value_at(stored, bool, "had_snapshot"),
            taken_up_by=[str(later) for later in value_at(stored, list, "taken_up_by")],
            withheld=[Span(*map(str, span)) for span in value_at(stored, list, "withheld")],
        )
    except (ValueError, TypeError):
        return Mark(had_snapshot=True)  # A damaged mark must not bring a deleted record back.


def read_all(store: Store) -> dict[str, Mark]:
    """Return every mark, by its session."""
    sessions = [name for name in files.names(store.path(SEEN)) if "." not in name]
    return {session: read(store, session) for session in sessions}


def change(store: Store, session: str, changed: Callable[[Mark], Mark]) -> None:
    """Replace a session's mark with what a function makes of it. A failure raises an OSError."""
    mark = read(store, session)
    if changed(mark) == mark:
        return
    handle = lock(store.prepare(f"{SEEN}.lock"))
    try:
        mark = changed(read(store, session))  # Another hook may have written it meanwhile.
        files.write(store.prepare(SEEN, session), json.dumps(mark._asdict()).encode())
    finally:
        os.close(handle)


def set_had_snapshot(store: Store, session: str, had_snapshot: bool) -> None:
    change(store, session, lambda mark: mark._replace(had_snapshot=had_snapshot))


def withhold(store: Store, session: str, spans: Iterable[Span]) -> None:
    """Keep what a session said at these times out of all that is saved or shown from now on."""
    new_spans = set(spans)

    def with_spans(mark: Mark) -> Mark:
        if new_spans.issubset(mark.withheld):
            return mark
        return mark._replace(withheld=sorted(new_spans.union(mark.withheld)))

    change(store, session, with_spans)
