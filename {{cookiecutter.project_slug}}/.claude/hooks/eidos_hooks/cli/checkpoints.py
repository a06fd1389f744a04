"""Lists the project's records, or shows one."""

from __future__ import annotations

import json
from argparse import Namespace

from eidos_hooks import Json
from eidos_hooks.history import document, handover, labels, snapshot
from eidos_hooks.history.catalog import Catalog
from eidos_hooks.history.lineage import Lineage
from eidos_hooks.history.offers import Offers
from eidos_hooks.history.records import CHECKPOINT, SHORT_ID, Record, Records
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
    # Both steps can give a killed session its record, so they come before any is numbered.
    offers = Offers(catalog, store.root)
    list(offers.waiting(within=MONTH, anywhere=True))
    newest_sessions = _newest_sessions(records, offers.lineage)
    if arguments.json:
        numbered = enumerate(records.listed(), 1)
        print(
            json.dumps([_facts(records, number, record) for number, record in numbered], indent=2)
        )
    else:
        _list(records, newest_sessions)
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
    whole = handover.build(
        records, source, is_for_other_session=True, headless_prompts_are_users=False
    )
    left_out = whole.source.left_out
    if whole.too_old:
        left_out = [*left_out, f"{len(whole.too_old):,} replies and steps of the oldest sessions"]
    lines = document.write(whole.earlier + whole.newest, left_out)
    return "\n".join(lines).strip()


def _newest_sessions(records: Records, lineage: Lineage) -> dict[str, str]:
    """Return for each overtaken session the one in which its work now stands."""
    return {
        record.session: lineage.newest_stages(record)[0].session
        for record in records.listed()
        if lineage.is_overtaken(record)
    }


def _titled_rows(records: Records, newest_sessions: dict[str, str]) -> list[tuple[Record, str]]:
    """Return each piece of work under its label, followed by its other records."""
    records_by_work: dict[str, list[Record]] = {}
    for record in records.listed():
        work = newest_sessions.get(record.session, record.session)
        records_by_work.setdefault(work, []).append(record)
    records_by_head = {
        records.fullest_of(work) or its_records[0]: its_records
        for work, its_records in records_by_work.items()
    }
    rows = []
    for head in sorted(records_by_head, key=records.listed().index):
        label = labels.of_work(records, head)
        rows.append((head, label.about if label.now == label.about else str(label)))
        for record in records_by_head[head]:
            if record is not head:
                role = "checkpoint" if record.kind == CHECKPOINT else "earlier"
                title = labels.of_record(records, record)
                rows.append((record, f"  {role}" if title in label else f"  {role}: {title}"))
    return rows


def _list(records: Records, newest_sessions: dict[str, str]) -> None:
    rows = _titled_rows(records, newest_sessions)
    if not rows:
        print("There are no records yet.")
        return
    number_of = {record: number for number, record in enumerate(records.listed(), 1)}
    branches = [fitting.clip(record.branch, BRANCH_WIDTH) or "-" for record, _ in rows]
    branch_width = max(map(len, branches))
    for (record, title), branch in zip(rows, branches):
        print(
            f"{number_of[record]:>2}",
            numbers.age(record.age).ljust(14),
            record.file_name.ljust(36),
            record.session[:SHORT_ID].ljust(SHORT_ID),
            branch.ljust(branch_width),
            title,
            sep="  ",
        )
    first_number = number_of[rows[0][0]]
    print(f"Show one with: {records.store.copy.command} checkpoints {first_number}")
    print(f"Go on with one in Claude Code: /eidos-resume {first_number}")


def _facts(records: Records, number: int | None, record: Record) -> dict[str, Json]:
    """Return what --json gives for one record."""
    return {
        "number": number,
        "name": record.file_name,
        "kind": record.kind,
        "path": record.path,
        "session": record.session,
        "title": labels.of_record(records, record),
        "branch": record.branch or None,
        "time": numbers.utc_time(record.saved),
        "age_seconds": max(int(record.age), 0),
    }
