"""Prints the passages of the project's records that best match some words."""

from __future__ import annotations

import itertools
import json
import sys
from argparse import Namespace

from eidos_hooks import Json
from eidos_hooks.history import labels, search
from eidos_hooks.history.catalog import Catalog
from eidos_hooks.history.records import Records
from eidos_hooks.storage import migration
from eidos_hooks.storage.store import Store
from eidos_hooks.util import fitting


def run(store: Store, arguments: Namespace) -> int:
    try:
        migration.run(store)
    except OSError as error:  # The transcripts can still be searched.
        print(f"eidos: the records in .eidos/ are not searched: {error}", file=sys.stderr)
    catalog = Catalog(store)
    read_counter = itertools.count()

    def show_progress(sessions_left: int) -> None:
        # The first line comes after ten sessions, and another after each hundred.
        if sessions_left and next(read_counter) % 100 == 10:
            print(f"Reading earlier sessions. Up to {sessions_left:,} are left.", file=sys.stderr)

    archive = search.Archive(catalog, has_time=True, on_progress=show_progress)
    results = search.best_passages(catalog.records, " ".join(arguments.words), archive.sources())
    if arguments.json:
        facts = [_facts(catalog.records, hit, passage) for hit, passage in results]
        print(json.dumps({"results": facts}, indent=2))
        return 0
    for hit, passage in results:
        print(f"{hit.describe_origin(catalog.records)}:")
        for line in filter(None, map(fitting.one_line, passage.splitlines())):
            print(f"  {line}")
        print()
    if not results:
        print("No record has any of these words.")
    elif any(hit.record in catalog.records.all for hit, _ in results):
        print(f"Show a whole record with: {store.copy.command} checkpoints NUMBER")
    return 0


def _facts(records: Records, hit: search.Hit, passage: str) -> dict[str, Json]:
    """Return what --json gives for one result."""
    assert hit.record  # Only records were searched.
    number = records.number_of(hit.record)
    return {
        "record": hit.record.file_name if number else None,
        "number": number,
        "session": hit.record.session,
        "title": labels.of_record(records, hit.record),
        "time": hit.time,
        "speaker": hit.speaker,
        "text": passage,
    }
