"""The errors that hooks have logged."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterator

from eidos_hooks.diagnosis import WARNING, Finding
from eidos_hooks.project import files, store

LOG = f"{store.FOLDER}/{store.ERRORS}"
FIELDS = ("time", "event", "feature", "error")
WEEK = 7 * 86400
MOST = 5


def recent(root: str) -> list[dict[str, str]]:
    """The newest of each kind, from the last week."""
    since = time.strftime("%Y-%m-%d", time.gmtime(time.time() - WEEK))
    by_kind: dict[str, dict[str, str]] = {}
    for entry in _entries(root):
        if entry["time"] >= since:
            kind = f"{entry['feature']}: {entry['error']}"
            by_kind.pop(kind, None)  # So that it moves to the end.
            by_kind[kind] = entry
    return list(by_kind.values())[-MOST:]


def _entries(root: str) -> Iterator[dict[str, str]]:
    """Lines that are torn or edited are skipped."""
    try:
        lines = files.read_text(os.path.join(root, LOG), 8 * store.LOG_LIMIT).split("\n")
    except OSError:
        return
    for line in lines:
        try:
            entry = json.loads(line)
            is_whole = all(isinstance(entry[name], str) for name in FIELDS)
        except (ValueError, TypeError, KeyError):
            continue
        if is_whole:
            yield entry


def findings(errors: list[dict[str, str]]) -> Iterator[Finding]:
    for error in errors:
        problem = "{time} {event}, {feature}: {error}".format_map(error)
        yield Finding(WARNING, problem, f"Once the cause is gone, delete {LOG}.")
