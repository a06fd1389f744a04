"""Forgets sessions, or one checkpoint, so that nothing of them comes back.

`plan` only looks, and `carry_out` makes the changes. Claude Code's transcripts stay as they are, so
the sessions' marks are what keeps the words from being read again.

Other sessions can hold a session's words too:

sharer    Its transcript has some of the same items. It is an original or a copy.
original  It said the shared items first, and so keeps them.
copy      It got the items from the forgotten session, and so loses them.
heir      It has taken up the work, directly or through others. It loses its summaries, which may
          retell that work.

For example, A was forked to B, and B was resumed by C. If A is forgotten, B is a copy, and both B
and C are heirs. If B is forgotten, A is an original and C is an heir.
"""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from eidos_hooks.claude import environment, project_sessions, transcript
from eidos_hooks.claude.transcript import conversation
from eidos_hooks.core.state import State
from eidos_hooks.history import contents, document, titles, withholding
from eidos_hooks.history.catalog import Catalog
from eidos_hooks.history.changes import Baseline
from eidos_hooks.history.records import Record, Records
from eidos_hooks.items import Item, of_kind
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
    originals: Sequence[str] = ()  # A forgotten fork was made of these, which keep its start.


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
    return Plan(known_sessions(catalog), catalog.records.on_disk())


def plan_for_session(catalog: Catalog, session: str) -> Plan:
    """Plan to forget a session. What a fork has copied belongs to its original, and stays there."""
    records = catalog.records
    own_records = [record for record in records.on_disk() if record.session == session]
    items = _items_in_transcript(session)
    for record in own_records:
        if not (record.is_snapshot and environment.transcript_of(session)):
            items += contents.read(records, record).items

    sharers = _transcripts_with(catalog, ItemSet(items))
    sharers.pop(session, None)
    originals = [other for other in sharers if _has_said_first(catalog, other, sharers[other])]
    items_of_originals = ItemSet([item for other in originals for item in sharers[other]])
    forgotten = ItemSet([item for item in items if item not in items_of_originals])
    plan = Plan([session], own_records, heirs=_heirs(records, session), originals=originals)
    return _with_copies(records, plan, forgotten, sharers, from_start=not originals)


def plan_for_record(catalog: Catalog, record: Record) -> Plan:
    """Plan to forget a checkpoint alone, or for a snapshot its whole session."""
    if record.is_snapshot and record.session:
        return plan_for_session(catalog, record.session)
    items = contents.read(catalog.records, record).items
    items_in_record = ItemSet(items)
    anchor = str(record.header.get("anchor", ""))[-document.UUID_IN_ID :]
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


def _has_said_first(catalog: Catalog, session: str, shared: list[Item]) -> bool:
    """Tell whether a session is known to have begun empty, before the items that it shares."""
    began_at = Baseline.of(State.read(catalog.store, session)).began_at
    return bool(began_at) and transcript.timestamp(began_at) <= ItemSet(shared).span.end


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
            copies[session] = span._replace(start=seen.EARLIEST) if from_start else span
    return plan._replace(records=removed, copies=copies, rewritten=rewritten)


def _heirs(records: Records, session: str) -> list[str]:
    """List the sessions that have taken up a session's work, directly or through others."""
    heirs = []
    waiting = [session]
    while waiting:
        earlier = waiting.pop()
        names = {record.file_name for record in records.of(earlier)}
        by_header = [record.session for record in records.all if names.intersection(record.follows)]
        for later in (*seen.read(records.store, earlier).taken_up_by, *by_header):
            if later != session and later not in heirs:
                heirs.append(later)
                waiting.append(later)
    return heirs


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
        _remove(path)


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
            _empty_state(state)
        state.unlock()
        if state.save_error:
            raise state.save_error


def _empty_state(state: State) -> None:
    """Empty a session's state, except that a pause goes on."""
    paused = state.session.paused
    paused_at = state.session.paused_at
    for scope in state.scopes.values():
        scope.clear()
    state.session.paused = paused
    state.session.paused_at = paused_at


def _clear_logs_and_caches(store: Store, forgotten: set[str]) -> None:
    """Remove the sessions' tool calls from the log, and all else that may quote them.

    That is the log of errors, which names no session, the caches, and what killed hooks have left.
    """
    store.filter_log(AUDIT, lambda line: _session_of(line) not in forgotten)
    store.filter_log(ERRORS, lambda _: False)
    for folder in (CACHE, RECORDS, SESSIONS):
        for name in files.names(store.path(folder)):
            if folder == CACHE or name.endswith((".tmp", ".parts")):
                _remove(store.path(folder, name))


def _session_of(log_line: bytes) -> str:
    return str(transcript.parse(log_line).get("session"))


def _remove(path: str) -> None:
    """Remove a file. Unlike elsewhere a failure is raised, as the user counts on its being gone."""
    try:
        os.remove(path)
    except FileNotFoundError:
        return
