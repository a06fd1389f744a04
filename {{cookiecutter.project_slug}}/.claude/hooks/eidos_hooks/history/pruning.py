"""Removes the records that are no longer needed, and all that has outlived its period."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable

from eidos_hooks.claude import environment, transcript, value_at
from eidos_hooks.core.state import State
from eidos_hooks.history import links
from eidos_hooks.history.records import IMPORTED_FILE, SNAPSHOT, Record, Records
from eidos_hooks.items import UUID_IN_ID, Item
from eidos_hooks.storage import seen
from eidos_hooks.storage.store import AUDIT, BLOCK, DAY, ERRORS, MONTH, SESSIONS, Store
from eidos_hooks.util import files

NEWEST_RECORDS = 50  # So many stay at any age, unless `cleanupPeriodDays` is set.
RECORDS_SIZE = 200 << 20  # All records together take at most so many bytes.

# Such a function is given a session and a time, and tells whether what is that old has to go.
MustGo = Callable[[str, float], bool]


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
    """Remove the records, states and log lines that have outlived `cleanupPeriodDays`."""
    period = records.period
    if period is None:
        return
    sessions_with_transcripts = functools.cache(environment.sessions_with_transcripts)

    def must_go(session: str, last_written: float) -> bool:
        if not period.is_over_for(last_written):
            return False
        return period.removes(last_written, has_transcript=session in sessions_with_transcripts())

    _remove_records(records, must_go)
    _remove_states(records.store, must_go)
    for log in (AUDIT, ERRORS):
        _remove_log_lines(records, log, must_go)


def _remove_states(store: Store, must_go: MustGo) -> None:
    """Remove overdue states. Of a paused session the pause stays, which shields its transcript."""
    for name, info in files.stats(store.path(SESSIONS)).items():
        session = name.removesuffix(".json")
        if not (name.endswith(".json") and must_go(session, info.st_mtime)):
            continue
        if State.read(store, session).session.paused:
            state = State(store, session)
            state.lock()
            empty_state(state)
            state.unlock()
        else:
            files.remove(store.path(SESSIONS, name))


def empty_state(state: State) -> None:
    """Empty a session's state, except that a pause goes on."""
    paused = state.session.paused
    paused_at = state.session.paused_at
    for scope in state.scopes.values():
        scope.clear()
    state.session.paused = paused
    state.session.paused_at = paused_at


def _remove_log_lines(records: Records, log: str, must_go: MustGo) -> None:
    """Remove a log's overdue lines. The log is read on only if its oldest line is overdue."""

    def session_and_time(line: bytes) -> tuple[str, float]:
        entry = transcript.parse(line)
        return value_at(entry, str, "session"), transcript.seconds(value_at(entry, str, "time"))

    store = records.store
    for path in filter(os.path.isfile, (store.path(f"{log}.1"), store.path(log))):
        with open(path, "rb") as file:
            oldest_line = file.readline()
        _, written = session_and_time(oldest_line)
        if oldest_line and records.is_overdue(written):
            store.filter_log(log, lambda line: not must_go(*session_and_time(line)))
            return


def _remove_records(records: Records, must_go: MustGo) -> None:
    """Remove overdue records, whatever needs them."""
    for record in records.overdue:
        if not must_go(record.session, record.saved):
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
