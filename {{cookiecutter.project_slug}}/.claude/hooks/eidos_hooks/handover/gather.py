"""Collects a session's handover from its transcript, its records and its task list."""

from __future__ import annotations

import os
import sys

from eidos_hooks.claude import environment, tasks
from eidos_hooks.claude.transcript import conversation
from eidos_hooks.claude.transcript.conversation import Place
from eidos_hooks.claude.transcript.messages import Message
from eidos_hooks.core.state import State
from eidos_hooks.handover import content, dialogue, document, records
from eidos_hooks.handover.content import Handover, Item
from eidos_hooks.handover.records import Record, Records
from eidos_hooks.redact import excerpt
from eidos_hooks.util import fitting

MOST_TASKS = 20
UNFINISHED = "The session was left while this turn was still running."
AT_A_PROMPT = 16 << 20  # The bytes of a transcript that are read while the user waits.


class Gathered:
    """A session's handover, with what it was made from.

    Of the plan, the files and the commits it has only those that were resumed. `is_working` says
    that a turn is running, whose prompt the model may have yet to answer. `prompt` is one that the
    transcript does not have yet.
    """

    def __init__(
        self,
        known: Records,
        state: State,
        transcript: str,
        *,
        is_working: bool = False,
        prompt: Message | None = None,
        most_bytes: int = conversation.SIZE_LIMIT,
    ) -> None:
        self.records = known
        self.session = state.session_id
        if not os.path.isfile(transcript):  # Old versions name a wrong one on entering a worktree.
            transcript = environment.transcript_of(self.session)
        undone = range(*state.session.unwritten_rewind)
        self.conversation = conversation.read(
            transcript, records.RESUMED_ANCHOR, undone=undone, most_bytes=most_bytes
        )
        has_transcript = bool(self.conversation.messages or undone)
        if self.conversation.unanswered and not is_working:  # Escape has withdrawn it.
            self.conversation.messages.remove(self.conversation.unanswered)
        said = self.conversation.messages
        if prompt and prompt.words:
            prompt.offset = sys.maxsize
            said = [*said, prompt]
        self._dialogue = dialogue.Dialogue(said)
        self._items = self._dialogue.items
        self._places = self._find_places()
        self._resumed = self._find_resumed()

        self.handover = Handover()
        snapshot = self.newest_snapshot()
        if has_transcript or not snapshot:
            self._add_resumed()
        if snapshot and (self.conversation.is_partial or not has_transcript):
            self._add_what_the_transcript_lacks(snapshot, has_transcript=has_transcript)
        self.handover.extend(self._from_transcript())
        self._add_checkpoint()
        self._add_tasks(state.task_list)

    def newest_snapshot(self) -> Record | None:
        own = (record for record in self.records.all if record.session == self.session)
        return next((record for record in own if record.is_snapshot), None)

    def mark_unfinished_turn(self) -> None:
        """For a session that is over."""
        items = self.handover.items
        if items and (self.conversation.is_unfinished or items[-1].kind == "step"):
            items.append(Item("ending", "", f"{items[-1].id}+", UNFINISHED))

    def mark_what_is_kept(self) -> None:
        """For the compaction that is under way."""
        kept_from = self.conversation.kept_from
        for message, item in self._items.items():
            if kept_from is not None and message.offset >= kept_from and not message.is_users:
                item.is_kept = True

    def mark_prompts_as_users(self) -> None:
        """For a headless run, whose task they are. Those that it has resumed stay notes."""
        for item in self._items.values():
            if item.kind == "headless":
                item.kind = "user"

    def _find_places(self) -> dict[Record, Place]:
        """The checkpoints and resumed records of this conversation, newest first."""
        places = {}
        for record in self.records.all:
            place = None if record.is_snapshot else self._place(record)
            if place and not place.is_undone:
                places[record] = place
        return places

    def _place(self, record: Record) -> Place | None:
        """A fork holds its parent's anchors up to the fork, and so inherits those records."""
        place = self.conversation.place_of(record.anchor)
        if place:
            return place
        # The checkpoints of version 0.1 have no anchor.
        is_parents = record.session in self.conversation.copied_from and not record.anchor
        if record.session == self.session or is_parents:
            return self.conversation.place_at(record.saved)
        return None

    def _find_resumed(self) -> list[Record]:
        """Oldest first. One that another has followed, with no message between, was a mistake."""
        said = [message.offset for message, item in self._items.items() if item.kind == "user"]
        found: list[Record] = []
        for record, place in self._places.items():
            if record.kind != records.RESUMED:
                continue
            if not found or any(place.offset < x <= self._places[found[0]].offset for x in said):
                found.insert(0, record)
            else:
                self._set_aside(range(place.offset, self._places[found[0]].offset))
        return found

    def _set_aside(self, offsets: range) -> None:
        """What the model wrote there was about work that has been replaced."""
        for message, item in self._items.items():
            if message.offset in offsets and item.kind in ("reply", "step"):
                item.kind = "aside"

    def _add_resumed(self) -> None:
        for record in self._resumed:
            resumed = document.parse(record.body())
            if resumed.checkpoint and self._places[record].is_compacted:
                resumed.checkpoint.text = content.without_next_steps(resumed.checkpoint.text)
            self.handover.extend(resumed)
            record.touch()  # It is kept for as long as the conversation goes on.

    def _add_what_the_transcript_lacks(self, snapshot: Record, *, has_transcript: bool) -> None:
        saved = document.parse(snapshot.body())
        if has_transcript:
            # The guardian's prompt, which had no id, is in the transcript by now.
            gone = {"", *(message.id for message in self.conversation.undone_messages)}
            saved.items = [x for x in saved.items if x.id not in gone or x.kind == "checkpoint"]
        self.handover.extend(saved)

    def _from_transcript(self) -> Handover:
        own = Handover()
        summaries = [item for item in self._items.values() if item.kind == "summary"]
        overtaken = set(summaries[:-1])
        own.items = [item for item in self._items.values() if item not in overtaken]
        own.left_out = self.conversation.left_out
        return own

    def _add_checkpoint(self) -> None:
        """The newest of the conversation, unless a later /eidos-resume has brought another."""
        for record, place in self._places.items():
            if record.kind == records.RESUMED:
                if record in self._resumed and document.parse(record.body()).checkpoint:
                    return
                continue
            held = self.handover.checkpoint
            if held and os.path.basename(held.lead_in) == record.name:
                return  # The snapshot has it, with what followed it.
            text = self._dialogue.cleared(record.body())
            if place.is_compacted:
                text = content.without_next_steps(text)
            self._insert(content.checkpoint(text, record.path, record.time), place)
            return
        self._add_pruned_checkpoint()

    def _add_pruned_checkpoint(self) -> None:
        """A fork's checkpoint is its parent's record, which may go once that has a newer."""
        snapshot = self.newest_snapshot()
        if not (self.conversation.copied_from and snapshot) or self.handover.checkpoint:
            return
        checkpoint = document.parse(snapshot.body()).checkpoint
        still_there = [record.name for record in self.records.all if not record.is_snapshot]
        # If it is still there, it was rewound.
        if checkpoint and os.path.basename(checkpoint.lead_in) not in still_there:
            text = content.without_next_steps(checkpoint.text)
            self.handover.items.insert(0, content.checkpoint(text, snapshot.path, checkpoint.time))

    def _insert(self, checkpoint: Item, place: Place) -> None:
        later = {item.id for message, item in self._items.items() if message.offset > place.offset}
        items = [item for item in self.handover.items if item.kind != "checkpoint"]
        index = next((n for n, item in enumerate(items) if item.id in later), len(items))
        self.handover.items = [*items[:index], checkpoint, *items[index:]]

    def _add_tasks(self, task_list: str) -> None:
        """Once the session has a task list of its own, tasks that were resumed give way to it."""
        todos = self.conversation.todos
        if tasks.has_list(task_list, todos):
            unfinished = tasks.unfinished(task_list, todos)
            subjects = [
                fitting.one_line(self._dialogue.cleared(excerpt(task.subject, 150)))
                for task in unfinished
            ]
            self.handover.tasks = subjects[:MOST_TASKS]
            if len(subjects) > MOST_TASKS:
                self.handover.tasks.append(f"… and {len(subjects) - MOST_TASKS} more")
