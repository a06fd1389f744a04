"""Reads what a record holds, in today's form whichever release has written it."""

from __future__ import annotations

from typing import NamedTuple

from eidos_hooks.history import document
from eidos_hooks.history.records import Record, Records
from eidos_hooks.items import Item


class Contents(NamedTuple):
    """What one record holds."""

    items: list[Item]
    left_out: list[str]  # This says in words what could not be read or kept.
    is_complete: bool  # The session's earlier records add nothing to it.


def read(records: Records, record: Record) -> Contents:
    """Return a record's contents, which are clear of secrets."""
    if record.header.get("covers"):  # Only snapshots have this key, from 0.4 on.
        items, left_out = document.parse(record.body())
    else:
        from eidos_hooks.history import older

        items, left_out = older.convert(records, record)
    return Contents(items, left_out, is_complete=bool(record.header.get("complete")))


def title(records: Records, record: Record) -> str:
    """Return the title in a record's header. labels.py says what people are shown."""
    if "title" in record.header:
        return str(record.header["title"])
    from eidos_hooks.history import older

    return older.title(records, record)
