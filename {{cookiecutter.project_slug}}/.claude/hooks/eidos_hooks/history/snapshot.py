"""A snapshot is one session's items, read from its transcript and saved as its record."""

from __future__ import annotations

import heapq
import os
import time
from typing import NamedTuple

from eidos_hooks import Json
from eidos_hooks.claude import environment, tasks, transcript, value_at
from eidos_hooks.claude.events import Event
from eidos_hooks.claude.transcript import conversation
from eidos_hooks.claude.transcript.conversation import Conversation
from eidos_hooks.core.context import Context
from eidos_hooks.core.forks import inherit_pause
from eidos_hooks.core.state import State
from eidos_hooks.history import changes, document, pruning, secrets, titles
from eidos_hooks.history.records import CHECKPOINT, SNAPSHOT, UNTITLED, Record, Records, new_name
from eidos_hooks.items import KINDS, Item, of_kind
from eidos_hooks.meter import bridge
from eidos_hooks.redact import without_middle
from eidos_hooks.storage.store import SEEN, UnsavedError
from eidos_hooks.util import files, fitting, git

MOST_FILES = 100
MOST_COMMITS = 50
MOST_TASKS = 50
MOST_FOLLOWED = 20
TASK = 600  # Characters.
BORROWED = "Resumed work"  # The title once the record that lends one is gone.


class Snapshot(NamedTuple):
    """Unlike its record, it can have the output of commands, and what is still running."""

    items: list[Item]
    left_out: list[str]
    record: Record  # If it is not saved, this stands for the transcript.
    transcript: str  # Empty if it is gone.
    folders: list[str]  # The working folders whose paths may stand in its calls.
    error: UnsavedError | None = None

    @property
    def is_saved(self) -> bool:
        return self.record.path != self.transcript

    @property
    def running_tasks(self) -> dict[str, str]:
        return {item.id: item.text for item in of_kind(self.items, "running")}


def save(event: Event, context: Context, *, is_in_turn: bool = False) -> Snapshot:
    """That of the session which is running. It is slow, so call it without the state's lock."""
    records = Records(context.store)
    snapshot = take(records, context.state, event.transcript, context, is_in_turn=is_in_turn)
    pruning.prune(records)
    return snapshot


def take(
    records: Records,
    state: State,
    path: str,
    live: Context | None = None,
    *,
    is_in_turn: bool = False,
) -> Snapshot:
    """That of any session. Only for the `live` one can git tell what has changed."""
    session = state.session_id
    previous = records.snapshot_of(session)
    if not os.path.isfile(path):  # Old versions name a wrong one on entering a worktree.
        path = environment.transcript_of(session)
    if not path and (kept := previous or next(iter(records.of(session)), None)):
        return stored(records, kept)
    size = transcript.size(path)
    saved = os.path.getmtime(path) if path and not live else 0
    rewound = bridge.taken_back(records.store, state, path)
    inherited = state.session.inherited_tasks
    talk = conversation.read(
        path, rewound=rewound, is_in_turn=is_in_turn, tasks=inherited, is_paused=records.is_paused
    )
    items = _items(talk, state, records, previous, live)
    header = {**_header(items, talk, state, records, live), "covers": size}
    if rewound:
        header["rewound"] = len(rewound)
    record = Record(path, saved or time.time(), size, [session, ""])
    record.header = header
    inherit_pause(records.store, state, path)  # No hook may have seen this transcript yet.
    is_worth_saving = previous or is_in_turn or of_kind(items, "user", "headless", "resumed")
    if state.session.paused or not is_worth_saving:
        return Snapshot(items, talk.left_out, record, path, talk.folders)
    body = document.write(items, talk.left_out)
    name = previous.name if previous else new_name(SNAPSHOT)
    try:
        record = records.save(name, header, body, saved)
    except UnsavedError as error:
        return Snapshot(items, talk.left_out, record, path, talk.folders, error)
    _tidy_up(records, record, talk)
    return Snapshot(items, talk.left_out, record, path, talk.folders)


def _header(
    items: list[Item], talk: Conversation, state: State, records: Records, live: Context | None
) -> dict[str, Json]:
    previous = records.snapshot_of(state.session_id)
    if live:
        branch = git.branch(live.checkout)
        is_headless = live.is_headless
    else:
        branch = previous.branch if previous else ""
        is_headless = talk.is_headless or bool(previous and previous.is_headless)
    links = [item.about for item in of_kind(items, "resumed")]
    resumed = records.named(links[-1]) if links else None
    lender = resumed if resumed and resumed.header.get("title") != UNTITLED else None
    title = titles.of_items(items, BORROWED if lender else "")
    return {
        "session": state.session_id,
        "title": title,
        "title_from": lender and title == BORROWED and lender.header.get("title_from", lender.name),
        "branch": (talk.branch or branch)[:200],
        "headless": is_headless and not state.session.was_attended,
        "complete": True,
        "began": _began(talk, previous),
        "follows": " ".join(links[-MOST_FOLLOWED:]),
    }


def stored(records: Records, record: Record) -> Snapshot:
    """What a record has, with a checkpoint of its session's that it lacks."""
    items, left_out = document.read(record)
    checkpoints = [x for x in records.of(record.session) if x.kind == CHECKPOINT]
    for checkpoint in checkpoints[:1] if record.is_snapshot else ():
        may_lack_it = not (record.header.get("complete") or of_kind(items, "checkpoint"))
        if may_lack_it or checkpoint.saved > record.saved:
            items += document.read(checkpoint)[0]
    if not record.header.get("covers"):  # An earlier release knew fewer secrets.
        items = secrets.cleared(items)
    return Snapshot(items, left_out, record, "", [records.store.root])


def _items(
    talk: Conversation,
    state: State,
    records: Records,
    previous: Record | None,
    live: Context | None,
) -> list[Item]:
    checkouts = git.Checkouts(records.store.root, live.checkout if live else "")
    # Background work outlives /clear, but not its process.
    alive_from = state.session.process_began_at
    items = [x for x in talk.items if x.kind != "running" or x.offset >= alive_from]
    items = _with_short_paths(_without_replaced_work(items), checkouts)
    has_lost_start = _began(talk, previous) != talk.began  # Its transcript was removed meanwhile.
    is_partial = talk.is_partial or has_lost_start
    before = document.read(previous)[0] if previous and (is_partial or not live) else []
    if is_partial:
        known = {item.id for item in (*talk.items, *talk.taken_back)}
        lacking = [x for x in before if x.id and x.id not in known]
        items = list(heapq.merge(lacking, items, key=lambda item: item.time))
    changed = _changes(talk, live) if live else of_kind(before, "file", "commit")
    edits = of_kind(items + _with_short_paths(talk.taken_back, checkouts), "edit")
    edited = {item.text for item in edits}
    items += [item for item in changed if item.text not in edited]
    return secrets.cleared(items + _tasks(talk, state), talk.taken_back, talk.secrets_seen)


def _began(talk: Conversation, previous: Record | None) -> str:
    return (value_at(previous.header, str, "began") if previous else "") or talk.began


def _without_replaced_work(items: list[Item]) -> list[Item]:
    """A resume that another has followed, with no message between, was a mistake."""
    kept: list[Item] = []
    resumed_at = None
    for item in items:
        if item.kind == "resumed" and resumed_at is not None:
            # What was done meanwhile has had its effects. Only the talk about it goes.
            kept[resumed_at:] = [x for x in kept[resumed_at:] if KINDS[x.kind].whose == "work"]
        if item.kind in ("resumed", "user", "headless"):
            resumed_at = len(kept) if item.kind == "resumed" else None
        kept.append(item)
    return kept


def _with_short_paths(items: list[Item], checkouts: git.Checkouts) -> list[Item]:
    short = []
    for item in items:
        names_file = item.kind == "edit" or (item.kind == "read" and os.path.isabs(item.text))
        if names_file and (location := checkouts.locate(item.text)).checkout:
            item = item._replace(text=location.path)
        short.append(item)
    return short


def _changes(talk: Conversation, context: Context) -> list[Item]:
    checkout = context.checkout
    baseline = changes.Baseline.of(context.state)
    # On leaving a worktree that was removed, the hook runs in the main checkout.
    if talk.branch not in ("", git.branch(checkout)) and baseline.checkout != checkout:
        return []
    since = baseline.began_at or transcript.seconds(talk.began) or time.time()
    paths, commits = changes.since(checkout, since, baseline.log_size_in(checkout))
    return _listed("file", paths, MOST_FILES) + _listed("commit", commits[::-1], MOST_COMMITS)[::-1]


def _tasks(talk: Conversation, state: State) -> list[Item]:
    """Finished ones show that the session has a list, to which that of an earlier one gives way."""
    lines: dict[bool, list[str]] = {True: [], False: []}
    for task in tasks.listed(state.task_list, talk.todos):
        status = "blocked" if task.blocked and task.is_open else task.status.replace("_", " ")
        words = ": ".join(dict.fromkeys(filter(None, (task.subject, task.description))))
        lines[task.is_open].append(f"({status}) {without_middle(words, TASK)}")
    finished = _listed("finished task", lines[False], MOST_TASKS)
    return finished + _listed("task", lines[True], MOST_TASKS)


def _listed(kind: str, texts: list[str], most: int) -> list[Item]:
    distinct = [fitting.one_line(text) for text in dict.fromkeys(texts)]
    more = [f"… and {len(distinct) - most:,} more"] if len(distinct) > most else []
    return [Item(kind, text) for text in distinct[:most] + more]


def _tidy_up(records: Records, snapshot: Record, talk: Conversation) -> None:
    """No other record of the session may keep what was taken back."""
    gone = {item.id.partition(".")[0] for item in talk.taken_back}
    for record in records.of(snapshot.session):
        is_replaced = record.is_snapshot and record is not snapshot
        if is_replaced or str(record.header.get("anchor"))[-17:] in gone:
            records.remove(record)
    files.touch(records.store.path(SEEN, snapshot.session))
