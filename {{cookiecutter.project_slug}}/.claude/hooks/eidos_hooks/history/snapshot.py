"""Takes a session's snapshot: its items, read from its transcript and saved as its record."""

from __future__ import annotations

import os
import time
from collections.abc import Container
from typing import NamedTuple

from eidos_hooks.claude import environment, transcript
from eidos_hooks.claude.events import Event
from eidos_hooks.claude.transcript.conversation import Conversation
from eidos_hooks.core import forks, rewinds
from eidos_hooks.core.context import Context
from eidos_hooks.core.state import State
from eidos_hooks.history import contents, document, gathering, headers, links, pruning, withholding
from eidos_hooks.history.records import SNAPSHOT, Record, Records, new_name
from eidos_hooks.items import Item, of_kind
from eidos_hooks.storage.store import UnsavedError


class Snapshot(NamedTuple):
    """One session's items. Unlike its record, it can have all output, and what is still running."""

    items: list[Item]
    left_out: list[str]  # This says in words what could not be read or kept.
    record: Record  # If nothing was saved, this is a stand-in, which `Record` explains.
    transcript: str  # The path is empty if the transcript is gone.
    folders: list[str]  # The paths of these working folders may stand in its calls.
    error: UnsavedError | None = None  # This is why it could not be saved.

    @property
    def is_saved(self) -> bool:
        return self.record.path != self.transcript

    @property
    def running_tasks(self) -> dict[str, str]:
        """Return the text of each task that runs in the background, by its id."""
        return {item.id: item.text for item in of_kind(self.items, "running")}

    def with_only_running(self, task_ids: Container[str]) -> Snapshot:
        """Return the snapshot without the background tasks that are not among these."""
        items = [item for item in self.items if item.kind != "running" or item.id in task_ids]
        return self._replace(items=items)


def save(event: Event, context: Context, *, is_in_turn: bool = False) -> Snapshot:
    """Take the running session's snapshot. This is slow, so call it without the state's lock."""
    records = Records(context.store)
    snapshot = snapshot_session(
        records, context.state, event.transcript, live=context, is_in_turn=is_in_turn
    )
    pruning.prune(records)
    return snapshot


def snapshot_session(
    records: Records,
    state: State,
    path: str,
    *,
    live: Context | None = None,
    is_in_turn: bool = False,
) -> Snapshot:
    """Read a session's transcript and save its record, unless it is paused or has nothing to keep.

    `live` is the hook's context, if this is the running session. `is_in_turn` says that the model
    may have yet to answer the last prompt.
    """
    if not os.path.isfile(path):  # Old versions name a wrong one on entering a worktree.
        path = environment.transcript_of(state.session_id)
    if not path and (record := records.fullest_of(state.session_id)):
        return from_record(records, record)

    forks.inherit(records.store, state, path)  # No hook may have seen this transcript yet.
    snapshot, talk = _read_transcript(records, state, path, live, is_in_turn)
    has_begun = is_in_turn or of_kind(snapshot.items, "user", "headless", "resumed")
    is_worth_saving = has_begun or records.snapshot_record(state.session_id)
    if state.session.paused or not is_worth_saving:
        return snapshot

    try:
        record = _write_record(records, snapshot, is_live=bool(live))
    except UnsavedError as error:
        return snapshot._replace(error=error)
    pruning.remove_replaced_and_rewound(records, record, talk.taken_back)
    links.update_marks(records, record, kept=snapshot.items, read=talk.items + talk.taken_back)
    return snapshot._replace(record=record)


def from_record(records: Records, record: Record) -> Snapshot:
    """Return what a record holds, followed by its session's checkpoint if that is newer."""
    items, left_out, _ = contents.read(records, record)
    checkpoint = records.checkpoint_of(record.session)
    if record.is_snapshot and checkpoint and checkpoint.saved > record.saved:
        items += contents.read(records, checkpoint).items
    return Snapshot(items, left_out, record, transcript="", folders=[records.store.root])


def _read_transcript(
    records: Records, state: State, path: str, live: Context | None, is_in_turn: bool
) -> tuple[Snapshot, Conversation]:
    """Return a snapshot that is not saved yet, and the conversation that it was made from."""
    size = transcript.size(path)
    last_used = os.path.getmtime(path) if path and not live else time.time()
    rewound = rewinds.taken_back(records.store, state, path)
    talk = withholding.read(records.store, state, path, rewound=rewound, is_in_turn=is_in_turn)
    items = gathering.gather(talk, state, records, live)
    header = headers.describe(items, talk, path, state, records, live)
    header.update(covers=size, rewound=len(rewound))
    stand_in = Record.stand_in(path, last_used, size, header)
    return Snapshot(items, talk.left_out, stand_in, path, talk.folders), talk


def _write_record(records: Records, snapshot: Snapshot, *, is_live: bool) -> Record:
    """Save a snapshot over the session's previous one.

    The record of a session that has ended gets the time of its transcript, and so keeps its place.
    """
    stand_in = snapshot.record
    previous = records.snapshot_record(stand_in.session)
    name = previous.file_name if previous else new_name(SNAPSHOT)
    body = document.write(snapshot.items, snapshot.left_out)
    return records.save(name, stand_in.header, body, saved=0 if is_live else stand_in.saved)
