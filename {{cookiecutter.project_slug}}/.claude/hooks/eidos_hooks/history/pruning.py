"""Removes the records that are no longer needed."""

from __future__ import annotations

import functools
import time

from eidos_hooks.claude import environment
from eidos_hooks.history.records import Records
from eidos_hooks.storage.store import BLOCK, DAY, MONTH

NEWEST_RECORDS = 50  # These stay however old they are.
RECORDS_SIZE = 200 << 20


def prune(records: Records) -> None:
    """A session's newest checkpoint and snapshot are needed for a month, or while it can go on.

    It can while it has a transcript, and while a session that is needed has resumed it.
    """
    with_transcripts = functools.cache(environment.sessions_with_transcripts)
    now = time.time()
    roles = set()
    followed: set[str] = set()
    needed = []
    spare = []
    for count, record in enumerate(records.all):
        age = now - record.saved
        role = (record.session, record.is_snapshot or record.kind)
        is_replaced = role in roles and record.kind != "resumed"
        roles.add(role)
        if record.name in followed or (
            not is_replaced and (age < MONTH or record.session in with_transcripts())
        ):
            needed.append(record)
            followed.update(record.follows.split())
        elif age < DAY or count < NEWEST_RECORDS:
            spare.append(record)
        else:
            records.remove(record)
    size = 0
    for record in needed + spare:
        size += max(record.size, BLOCK)
        if size > RECORDS_SIZE:
            records.remove(record)
