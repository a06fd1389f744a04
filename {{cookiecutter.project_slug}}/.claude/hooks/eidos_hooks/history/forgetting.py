"""Forgets sessions, or one checkpoint, so that nothing of them comes back.

`plan` only looks, and `carry_out` makes the changes. Claude Code's transcripts stay as they are, so
the sessions' marks are what keeps the words from being read again.

Other sessions can hold a session's words too:

sharer  It has some of the same items. It is a copy or a keeper.
copy    It has items that the forgotten session is known to have said itself, and so loses them.
keeper  It has only other items of that session. It may have said them first, and so stays whole.
heir    It has taken up the work, directly or through others. It loses its summaries, which may
        retell that work.

For example, A was forked to B, and B was resumed by C. If A is forgotten, B is a copy, and both B
and C are heirs. If B is forgotten, A is a keeper and C is an heir. If no hook has seen A begin, it
might be a fork of B, so that forgetting A leaves B a keeper.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from eidos_hooks.claude import environment, project_sessions, transcript
from eidos_hooks.claude.transcript import conversation
from eidos_hooks.core.state import State
from eidos_hooks.history import contents, document, headers, pruning, titles, withholding
from eidos_hooks.history.catalog import Catalog
from eidos_hooks.history.records import Record, Records
from eidos_hooks.items import UUID_IN_ID, Item, of_kind
from eidos_hooks.storage import seen
from eidos_hooks.storage.seen import Span
from eidos_hooks.storage.store import AUDIT, CACHE, ERRORS, RECORDS, SESSIONS, Store
from eidos_hooks.util import files


class Plan(NamedTuple):
    """What forgetting will change."""

    sessions: list[str]  # These are forgotten whole.
    records: list[Record]  # These are removed.
    copies: Mapping[str, Span] = {}  # These sessions, such as forks, lose the words of this time.
    heirs: Sequence[str] = ()  # These have resumed the work, so their summaries may retell it.
    rewritten: Mapping[Record, list[Item]] = {}  # These records keep only these items.
    keepers: Sequence[str] = ()  # These keep some of the same words, which may be their own.


class ItemSet:
    """Holds some items, and recognises their copies in other sessions and records."""

    def __init__(self, items: list[Item]) -> None:
        # Old records have ids that are digests of a text, which unrelated sessions can share.
        self._ids = {item.id for item in items if item.id and not item.id.isdecimal()}
        self._checkpoints = {item.text.strip() for item in of_kind(items, "checkpoint")}
        times = [item.time for item in items if item.time]
        self.span = Span(min(times, default=seen.LATEST), max(times, default=seen.EARLIEST))

    def __contains__(self, item: Item) -> bool:
        if item.kind == "checkpoint" and item.text.strip() in self._checkpoints:
            return True
        return item.id in self._ids and item.kind not in ("resumed", "running")


def known_sessions(catalog: Catalog) -> list[str]:
    """List the sessions of which the project has a record, a state or a transcript."""
    project = catalog.store.project
    with_transcript = [
        session
        for session, (path, _) in project_sessions.transcripts(project).items()
        if project_sessions.began_in(project, path)
    ]
    with_record = [record.session for record in catalog.records.on_disk() if record.session]
    return sorted({*with_transcript, *with_record, *catalog.store.sessions_with_state()})


def plan_for_all(catalog: Catalog) -> Plan:
    """Plan to forget every session, except those of which nothing is left to forget."""
    records = catalog.records.on_disk()
    with_record = {record.session for record in records}
    sessions = [
        session
        for session in known_sessions(catalog)
        if session in with_record or not _is_done_with(catalog.store, session)
    ]
    return Plan(sessions, records)


def _is_done_with(store: Store, session: str) -> bool:
    """Tell whether a session was forgotten, and has had no event since that could leave words."""
    return (
        seen.read(store, session).is_forgotten and not State.read(store, session).session.prompt_id
    )


def plan_for_session(catalog: Catalog, session: str) -> Plan:
    """Plan to forget a session. Other sessions lose only what it is known to have said itself."""
    records = catalog.records
    own_records = [record for record in records.on_disk() if record.session == session]
    snapshot = next((record for record in own_records if record.is_snapshot), None)
    items = _items_in_transcript(session)
    own_from = headers.own_from(State.read(catalog.store, session), items, snapshot)
    if snapshot and not environment.transcript_of(session):
        items = contents.read(records, snapshot).items
    own_items = [item for item in items if own_from and item.time >= own_from]
    doubtful_items = [item for item in items if item.time and not "" < own_from <= item.time]
    for record in own_records:
        if not record.is_snapshot:
            own_items += contents.read(records, record).items

    sharers = _transcripts_with(catalog, ItemSet(items + own_items))
    sharers.pop(session, None)
    keepers = set()
    if doubtful_items:  # Without any there is no keeper, and the search reads every record.
        keepers = _keepers(records, sharers, ItemSet(doubtful_items), ItemSet(own_items))
        keepers.discard(session)
    heirs = _heirs(catalog, session, keepers, since=ItemSet(items).span.start)
    plan = Plan([session], own_records, heirs=heirs, keepers=sorted(keepers))
    return _with_copies(records, plan, ItemSet(own_items), sharers, from_start=not doubtful_items)


def plan_for_record(catalog: Catalog, record: Record) -> Plan:
    """Plan to forget a checkpoint alone, or for a snapshot its whole session."""
    if record.is_snapshot and record.session:
        return plan_for_session(catalog, record.session)
    items = contents.read(catalog.records, record).items
    items_in_record = ItemSet(items)
    anchor = str(record.header.get("anchor", ""))[-UUID_IN_ID:]
    for item in _items_in_transcript(record.session):
        if item in items_in_record or (anchor and item.id.startswith(f"{anchor}.")):
            items.append(item)
    forgotten = ItemSet(items)
    sharers = _transcripts_with(catalog, forgotten)
    return _with_copies(catalog.records, Plan([], [record]), forgotten, sharers, from_start=False)


def _items_in_transcript(session: str) -> list[Item]:
    """Return all items in a session's own transcript, also those that were rewound."""
    talk = conversation.read(environment.transcript_of(session), is_in_turn=True)
    return [item for item in talk.items + talk.taken_back if item.offset != conversation.INHERITED]


def _transcripts_with(catalog: Catalog, forgotten: ItemSet) -> dict[str, list[Item]]:
    """Return for each session those of the items that its transcript has, if it has any."""
    shared_by_session = {}
    for session, (path, written) in project_sessions.transcripts(catalog.store.project).items():
        _, began = project_sessions.beginning(path)
        ended = transcript.timestamp(written + 1)
        overlaps_in_time = began <= forgotten.span.end and forgotten.span.start <= ended
        items = _items_in_transcript(session) if overlaps_in_time else []
        if shared := [item for item in items if item in forgotten]:
            shared_by_session[session] = shared
    return shared_by_session


def _keepers(
    records: Records, sharers: dict[str, list[Item]], doubtful: ItemSet, own: ItemSet
) -> set[str]:
    """Return the sessions that have some of the `doubtful` items, and none of the `own` ones."""
    items_by_session = {session: list(items) for session, items in sharers.items()}
    for record in records.on_disk():
        if record.session and record.is_snapshot:
            items = contents.read(records, record).items
            items_by_session.setdefault(record.session, []).extend(items)
    return {
        session
        for session, items in items_by_session.items()
        if any(item in doubtful for item in items) and not any(item in own for item in items)
    }


def _with_copies(
    records: Records,
    plan: Plan,
    forgotten: ItemSet,
    sharers: dict[str, list[Item]],
    *,
    from_start: bool,
) -> Plan:
    """Add to a plan the other records and sessions that have the forgotten items.

    `sharers` has items of their transcripts. `from_start` says that a copy begins with them.
    """
    copied_by_session = {
        session: [item for item in items if item in forgotten] for session, items in sharers.items()
    }
    removed = list(plan.records)
    rewritten = {}
    for record in records.on_disk():
        if record in plan.records:
            continue
        items = contents.read(records, record).items
        copied = [item for item in items if item in forgotten]
        copied_by_session.setdefault(record.session, []).extend(copied)
        may_retell = bool(copied) or record.session in plan.heirs
        retellings = of_kind(items, "summary") if may_retell else []
        kept = [item for item in items if item not in forgotten and item not in retellings]
        if copied and not record.is_snapshot:
            removed.append(record)
        elif len(kept) < len(items):
            rewritten[record] = kept

    copies = {}
    for session, copied in copied_by_session.items():
        span = ItemSet(copied).span
        # A record may name no session, which leaves none to mark. A span has an empty end if the
        # session has copied nothing, or only items without a time.
        if session and span.end:
            # Checkpoints are known by their text, so they alone do not show that it is a fork.
            begins_with_them = from_start and any(item.kind != "checkpoint" for item in copied)
            copies[session] = span._replace(start=seen.EARLIEST) if begins_with_them else span
    return plan._replace(records=removed, copies=copies, rewritten=rewritten)


def _heirs(catalog: Catalog, session: str, keepers: set[str], since: str) -> list[str]:
    """List the sessions that have taken up a session's work, directly or through others.

    A mark may list an original as having taken up its fork. So one of the `keepers` counts only if
    it has resumed a record. `since` is the time at which the session's items begin.
    """
    records = catalog.records
    resumes = _resumed_records(catalog, since)
    heirs = []
    waiting = [session]
    while waiting:
        earlier = waiting.pop()
        names = {record.file_name for record in records.on_disk() if record.session == earlier}
        resumers = [later for later, name in resumes if name in names]
        noted = seen.read(records.store, earlier).taken_up_by
        for later in (*(each for each in noted if each not in keepers), *resumers):
            if later != session and later not in heirs:
                heirs.append(later)
                waiting.append(later)
    return heirs


def _resumed_records(catalog: Catalog, since: str) -> list[tuple[str, str]]:
    """List pairs of a session and the name of a record that it has resumed.

    A fork that has no snapshot yet shows this only in its transcript, which is read if it was
    written to after `since`.
    """
    records = catalog.records
    pairs = [(record.session, name) for record in records.on_disk() for name in record.follows]
    for session, (path, written) in project_sessions.transcripts(catalog.store.project).items():
        if not records.snapshot_record(session) and since <= transcript.timestamp(written + 1):
            items = conversation.read(path, is_in_turn=True).items
            pairs += [(session, link.about) for link in of_kind(items, "resumed")]
    return pairs


def carry_out(records: Records, plan: Plan) -> None:
    """Make a plan's changes, or raise an OSError. After a failure, it can be planned again.

    The marks come first, so that no hook of an open session saves the words again meanwhile.
    """
    store = records.store
    for session in plan.sessions:
        seen.withhold(store, session, [seen.ALL_TIME])
    for session, span in plan.copies.items():
        seen.withhold(store, session, [span])
    for session in plan.heirs:
        seen.withhold(store, session, [withholding.SUMMARIES_ONLY])
    for record, kept in plan.rewritten.items():
        _rewrite(records, record, kept, has_lost_start=_loses_start(plan, record.session))
    _empty_states(store, set(plan.sessions))
    _clear_logs_and_caches(store, set(plan.sessions))
    saved_meanwhile = [each for each in Records(store).on_disk() if each.session in plan.sessions]
    for path in {record.path for record in plan.records + saved_meanwhile}:
        files.remove_or_raise(path)


def _loses_start(plan: Plan, session: str) -> bool:
    return session in plan.copies and plan.copies[session].start == seen.EARLIEST


def _rewrite(records: Records, record: Record, kept: list[Item], *, has_lost_start: bool) -> None:
    """Save a record again with fewer items, and with a title that comes from those."""
    header = {**record.header, "title": titles.of_items(kept, can_borrow=bool(record.follows))}
    if has_lost_start:
        header["name"] = ""  # A fork has the name of its original.
    left_out = dict.fromkeys([*contents.read(records, record).left_out, withholding.LEFT_OUT])
    records.save(record.file_name, header, document.write(kept, list(left_out)), saved=record.saved)


def _empty_states(store: Store, forgotten: set[str]) -> None:
    """Take the sessions' words out of all states: tasks, and commands that were left running."""
    for session in store.sessions_with_state():
        last_cleared = next(iter(State.read(store, session).session.cleared), "")
        if forgotten.isdisjoint([session, last_cleared]):
            continue
        state = State(store, session)
        state.lock()
        state.session.inherited_tasks = {}
        if session in forgotten:
            pruning.empty_state(state)
        state.unlock()
        if state.save_error:
            raise state.save_error


def _clear_logs_and_caches(store: Store, forgotten: set[str]) -> None:
    """Remove the sessions' tool calls from the log, and all else that may quote them.

    That is the log of errors, which names no session, the caches, and what killed hooks have left.
    """
    store.filter_log(AUDIT, lambda line: _session_of(line) not in forgotten)
    store.filter_log(ERRORS, lambda _: False)
    for folder in (CACHE, RECORDS, SESSIONS):
        for name in files.names(store.path(folder)):
            if folder == CACHE or name.endswith((".tmp", ".parts")):
                files.remove_or_raise(store.path(folder, name))


def _session_of(log_line: bytes) -> str:
    return str(transcript.parse(log_line).get("session"))
