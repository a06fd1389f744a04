"""Prints the passages of the project's records that best match some words."""

from __future__ import annotations

import json
from argparse import Namespace

from eidos_hooks import Json, migration
from eidos_hooks.handover import recent, search
from eidos_hooks.handover.records import Records
from eidos_hooks.store import Store
from eidos_hooks.util import fitting


def run(store: Store, arguments: Namespace) -> int:
    migration.run(store)
    found = search.best(" ".join(arguments.words), search.in_records(Records(store)))
    if arguments.json:
        print(json.dumps({"results": [_facts(passage) for passage in found]}, indent=2))
        return 0
    for passage in found:
        lines = [fitting.one_line(line) for line in passage.text.splitlines()]
        print(f"{passage.source}:", *filter(None, lines), sep="\n  ", end="\n\n")
    if found:
        print(f"Show a whole record with: {store.copy.command} checkpoints NUMBER")
    else:
        print("No record has any of these words.")
    return 0


def _facts(passage: search.Passage) -> dict[str, Json]:
    assert passage.origin  # Only records were searched.
    record = passage.origin.record
    return {
        "record": record.name,
        "number": passage.origin.number,
        "session": record.session,
        "title": recent.title(record),
        "time": passage.time,
        "speaker": passage.speaker,
        "text": passage.text,
    }
