"""Removes the records that are no longer needed."""

from __future__ import annotations

import functools

from eidos_hooks.claude import environment
from eidos_hooks.history import links
from eidos_hooks.history.document import UUID_IN_ID
from eidos_hooks.history.records import IMPORTED_FILE, SNAPSHOT, Record, Records
from eidos_hooks.items import Item
from eidos_hooks.storage import seen
from eidos_hooks.storage.store import BLOCK, DAY, MONTH

NEWEST_RECORDS = 50  # So many stay at any age, unless `cleanupPeriodDays` is set.
RECORDS_SIZE = 200 << 20  # All records together take at most so many bytes.


def prune(records: Records) -> None:
    """Remove the records that are neither needed nor recent, and then any past the size limit."""
    needed = _needed(records)
    spare = []
    for count, record in enumerate(records.all):
        if record.file_name in needed:
            continue
        if record.age < DAY or count < NEWEST_RECORDS:
            spare.append(record)
        else:
            records.remove(record)
    size = 0
    for record in [*needed.values(), *spare]:
        size += max(record.size, BLOCK)
        if size > RECORDS_SIZE:
            records.remove(record)


def remove_overdue(records: Records) -> None:
    """Remove the records that have outlived `cleanupPeriodDays`, whatever needs them.

    Claude Code may not obey a period that a project's file sets. Such a period removes a record
    only once Claude Code has removed its transcript. Until then the record is merely not used.
    """
    if not (records.period and records.overdue):
        return
    spared = environment.sessions_with_transcripts() if records.period.is_from_project else set()
    for record in records.overdue:
        if record.session in spared:
            continue
        is_last_snapshot = record.is_snapshot and not records.snapshot_record(record.session)
        if record.session and is_last_snapshot:
            # No person has deleted it, so the session gets a new one if it goes on.
            seen.set_had_snapshot(records.store, record.session, False)
        records.remove(record)


def _needed(records: Records) -> dict[str, Record]:
    """Return the records that are needed, by name and the newest first.

    A session's newest checkpoint and snapshot are needed for a month, and while it has a
    transcript. Whatever a needed record has resumed is needed too, also behind a deleted one.
    """
    sessions_with_transcripts = functools.cache(environment.sessions_with_transcripts)
    needed = {}
    resumed_names: set[str] = set()
    seen_roles = set()
    for record in records.all:
        role = (record.session, SNAPSHOT if record.is_snapshot else record.kind)
        is_replaced = role in seen_roles and record.kind != IMPORTED_FILE
        seen_roles.add(role)
        is_current = not is_replaced and (
            record.age < MONTH or record.session in sessions_with_transcripts()
        )
        if is_current or record.file_name in resumed_names:
            needed[record.file_name] = record
            resumed_names.update(record.follows)
            if not all(map(records.named, record.follows)):
                behind_gap = links.behind_gap(records, record.session)
                resumed_names.update(earlier.file_name for earlier in behind_gap)
    return needed


def remove_replaced_and_rewound(records: Records, saved: Record, taken_back: list[Item]) -> None:
    """Remove a session's snapshots other than the one just saved, and its rewound checkpoints.

    After that, no record of the session keeps anything that the user has taken back.
    """
    rewound_rows = {item.id.partition(".")[0] for item in taken_back}
    for record in records.of(saved.session):
        is_replaced = record.is_snapshot and record is not saved
        is_rewound = str(record.header.get("anchor"))[-UUID_IN_ID:] in rewound_rows
        if is_replaced or is_rewound:
            records.remove(record)
