"""Lists the project's records, or shows one."""

from __future__ import annotations

import json
import time
from argparse import Namespace

from eidos_hooks import Json
from eidos_hooks.history import catalog, document, handover, snapshot
from eidos_hooks.history.records import Record, Records
from eidos_hooks.storage import migration
from eidos_hooks.storage.store import MONTH, RECORDS, Store
from eidos_hooks.util import fitting, numbers

BRANCH_WIDTH = 24


def run(store: Store, arguments: Namespace) -> int:
    migration.run(store)
    known = catalog.Catalog(store)
    if arguments.record:
        _show(known.records, arguments, store.copy.command)
        return 0
    list(known.waiting(None, within=MONTH))  # A session that was killed gets its record by this.
    found = known.records.listed()
    if arguments.json:
        print(json.dumps([_facts(n, record) for n, record in enumerate(found, 1)], indent=2))
    else:
        _list(found, store.copy.command)
        print(f"Records are kept in {store.path(RECORDS)}")
    return 0


def _show(records: Records, arguments: Namespace, command: str) -> None:
    record = records.find(arguments.record)
    if record is None:
        raise ValueError(f"there is no record {arguments.record}. See: {command} checkpoints")
    text = record.body()
    if record.follows:  # Alone it would lack the task, and all that was resumed.
        whole = handover.build(
            records, snapshot.stored(records, record), is_resumed=True, trusts_run=False
        )
        text = "\n".join(
            document.write(whole.earlier + whole.newest, whole.source.left_out)
        ).strip()
    if arguments.json:
        number = records.listed().index(record) + 1
        print(json.dumps({**_facts(number, record), "text": text}, indent=2))
    else:
        print(text)


def _list(found: list[Record], command: str) -> None:
    if not found:
        print("There are no records yet.")
        return
    branches = [fitting.clip(record.branch, BRANCH_WIDTH) or "-" for record in found]
    width = max(map(len, branches))
    for number, (record, branch) in enumerate(zip(found, branches), 1):
        age = numbers.age(time.time() - record.saved)
        facts = f"{age:<14}  {record.name:<36}  {record.session[:8]:<8}  {branch:<{width}}"
        print(f"{number:>2}  {facts}  {catalog.title(record)}")
    print(f"Show one with: {command} checkpoints 1")
    print("Go on with one in Claude Code: /eidos-resume 1")


def _facts(number: int, record: Record) -> dict[str, Json]:
    return {
        "number": number,
        "name": record.name,
        "kind": record.kind,
        "path": record.path,
        "session": record.session,
        "title": catalog.title(record),
        "branch": record.branch or None,
        "time": numbers.utc_time(record.saved),
        "age_seconds": max(int(time.time() - record.saved), 0),
    }
