"""Lists the project's records, or shows one."""

from __future__ import annotations

import json
from argparse import Namespace

from eidos_hooks import Json
from eidos_hooks.history import contents, document, handover, snapshot
from eidos_hooks.history.catalog import Catalog
from eidos_hooks.history.offers import Offers
from eidos_hooks.history.records import SHORT_ID, Record, Records
from eidos_hooks.storage import migration
from eidos_hooks.storage.store import MONTH, RECORDS, Store
from eidos_hooks.util import fitting, numbers

BRANCH_WIDTH = 24


def run(store: Store, arguments: Namespace) -> int:
    migration.run(store)
    catalog = Catalog(store)
    records = catalog.records
    if arguments.record:
        _show(records, arguments.record, as_json=arguments.json)
        return 0
    # Going through the waiting work gives a session that was killed its record.
    list(Offers(catalog).waiting(None, within=MONTH))
    if arguments.json:
        numbered = enumerate(records.listed(), 1)
        print(
            json.dumps([_facts(records, number, record) for number, record in numbered], indent=2)
        )
    else:
        _list(records)
        print(f"Records are kept in {store.path(RECORDS)}")
    return 0


def _show(records: Records, wanted: str, *, as_json: bool) -> None:
    record = records.find(wanted)
    if record is None:
        command = records.store.copy.command
        raise ValueError(f"there is no record {wanted}. See: {command} checkpoints")
    text = _with_resumed_work(records, record) if record.follows else record.body()
    if as_json:
        facts = _facts(records, records.number_of(record), record)
        print(json.dumps({**facts, "text": text}, indent=2))
    else:
        print(text)


def _with_resumed_work(records: Records, record: Record) -> str:
    """Return a record's body after all that it has resumed. Alone it might lack the task."""
    source = snapshot.from_record(records, record)
    whole = handover.build(records, source, is_resumed=True, trusts_run=False)
    lines = document.write(whole.earlier + whole.newest, whole.source.left_out)
    return "\n".join(lines).strip()


def _list(records: Records) -> None:
    listed = records.listed()
    if not listed:
        print("There are no records yet.")
        return
    branches = [fitting.clip(record.branch, BRANCH_WIDTH) or "-" for record in listed]
    branch_width = max(map(len, branches))
    for number, (record, branch) in enumerate(zip(listed, branches), 1):
        print(
            f"{number:>2}",
            numbers.age(record.age).ljust(14),
            record.name.ljust(36),
            record.session[:SHORT_ID].ljust(SHORT_ID),
            branch.ljust(branch_width),
            contents.title(records, record),
            sep="  ",
        )
    print(f"Show one with: {records.store.copy.command} checkpoints 1")
    print("Go on with one in Claude Code: /eidos-resume 1")


def _facts(records: Records, number: int, record: Record) -> dict[str, Json]:
    """Return what --json gives for one record."""
    return {
        "number": number,
        "name": record.name,
        "kind": record.kind,
        "path": record.path,
        "session": record.session,
        "title": contents.title(records, record),
        "branch": record.branch or None,
        "time": numbers.utc_time(record.saved),
        "age_seconds": max(int(record.age), 0),
    }
