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
    stored = read_as_stored(records, record)
    return stored._replace(items=cleared(record, stored.items))


def cleared(record: Record, stored_items: list[Item]) -> list[Item]:
    """Clear the items of an older record of secrets again, since its release knew fewer."""
    if has_todays_form(record):
        return stored_items
    from eidos_hooks.history import secrets

    return secrets.redacted(stored_items)


def read_as_stored(records: Records, record: Record) -> Contents:
    """Return a record's contents quickly. Nothing of them may be shown before it is `cleared`."""
    if has_todays_form(record):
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


def has_todays_form(record: Record) -> bool:
    """Tell whether a record is a snapshot from 0.4 on. Only those have the key `covers`."""
    return bool(record.header.get("covers"))
