"""Prints the passages of the project's records that best match some words."""

from __future__ import annotations

import json
import math
import sys
from argparse import Namespace

from eidos_hooks import Json
from eidos_hooks.history import catalog, search
from eidos_hooks.history.records import Records
from eidos_hooks.storage import migration
from eidos_hooks.storage.store import Store
from eidos_hooks.util import fitting


def run(store: Store, arguments: Namespace) -> int:
    migration.run(store)
    known = catalog.Catalog(store)
    for done, left in enumerate(known.catch_up(math.inf)):
        if left and done % 100 == 10:
            print(f"Reading earlier sessions. Up to {left:,} are left.", file=sys.stderr)
    found = search.best(" ".join(arguments.words), search.in_records(known.records))
    if arguments.json:
        results = [_facts(known.records, hit, passage) for hit, passage in found]
        print(json.dumps({"results": results}, indent=2))
        return 0
    for hit, passage in found:
        lines = [fitting.one_line(line) for line in passage.splitlines()]
        print(f"{hit.source(known.records)}:", *filter(None, lines), sep="\n  ", end="\n\n")
    if found:
        print(f"Show a whole record with: {store.copy.command} checkpoints NUMBER")
    else:
        print("No record has any of these words.")
    return 0


def _facts(records: Records, hit: search.Hit, passage: str) -> dict[str, Json]:
    assert hit.record  # Only records were searched.
    return {
        "record": hit.record.name,
        "number": records.listed().index(hit.record) + 1,
        "session": hit.record.session,
        "title": catalog.title(hit.record),
        "time": hit.time,
        "speaker": hit.speaker,
        "text": passage,
    }
