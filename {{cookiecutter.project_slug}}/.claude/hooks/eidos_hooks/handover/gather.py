"""Collects a session's handover from its transcript, its records and its task list."""

from __future__ import annotations

import json
import os
import re

from eidos_hooks import prose
from eidos_hooks.claude import environment, tasks
from eidos_hooks.claude.events import Event
from eidos_hooks.claude.transcript import conversation
from eidos_hooks.claude.transcript.conversation import NOTHING, Place
from eidos_hooks.claude.transcript.messages import Message
from eidos_hooks.core.context import Context
from eidos_hooks.handover import document, records
from eidos_hooks.handover.content import Checkpoint, Handover, Utterance
from eidos_hooks.handover.records import Record
from eidos_hooks.prose import smalltalk
from eidos_hooks.redact import excerpt, redact
from eidos_hooks.util import fitting

QUESTION = 300  # Characters from the end of a reply, which go with a short answer.
SHORT = 40  # Characters, up to which any prompt after a question counts as its answer.
ASKS_FOR_SECRET = r"(?i)pass(?:word|phrase)|secret|token|\bkey\b|credential"
CALL = 120
MOST_TASKS = 20


class Gathered:
    """A session's handover, with what it was made from."""

    def __init__(self, root: str, session: str, transcript: str, undone: range = NOTHING) -> None:
        self.session = session
        self.records = list(records.newest_first(root, with_resumed=True))
        # A record that came with the repository must not attach itself to the conversation.
        anchors = {record.anchor for record in self.records if record.anchor and record.is_private}
        if not os.path.isfile(transcript):  # Old versions name a wrong one on entering a worktree.
            transcript = environment.transcript_of(session)
        self.conversation = conversation.read(transcript, anchors, undone=undone)
        self.handover = Handover()
        if self.conversation.messages or undone:
            for record in reversed(self.records):
                self._add_resumed(record)
            self.handover.extend(self._from_transcript())
        else:
            self._from_records()
        self._add_checkpoint()
        self._add_tasks()

    @classmethod
    def of(cls, event: Event, context: Context) -> Gathered:
        """For the session of an event."""
        undone = range(*context.state.session.unwritten_rewind)
        return cls(context.root, event.session, event.transcript, undone)

    def newest_snapshot(self) -> Record | None:
        own = (record for record in self.records if record.session == self.session)
        return next((record for record in own if record.is_snapshot), None)

    def _place(self, record: Record) -> Place | None:
        """Where a record was made, if it belongs to this conversation and was not rewound.

        A fork holds its parent's anchors up to the fork, and so inherits those records.
        """
        place = self.conversation.place_of(record.anchor) if record.is_private else None
        if place is None and self._is_ours_by_session(record):
            place = self.conversation.place_at(record.saved)
        return None if place is None or place.is_undone else place

    def _is_ours_by_session(self, record: Record) -> bool:
        if record.session == self.session:
            return True
        # The checkpoints of version 0.1 have no anchor.
        return record.session in self.conversation.copied_from and not record.anchor

    def _add_resumed(self, record: Record) -> None:
        if record.kind != records.RESUMED or not (place := self._place(record)):
            return
        resumed = document.parse(record.body())
        if resumed.checkpoint and place.is_compacted:
            resumed.checkpoint = resumed.checkpoint.without_next_steps()
        self.handover.extend(resumed)
        record.touch()  # It is kept for as long as the conversation goes on.

    def _from_transcript(self) -> Handover:
        own = Handover()
        own.entries = entries(self.conversation.messages)
        own.left_out = self.conversation.left_out
        return own

    def _from_records(self) -> None:
        """Without a transcript, the newest snapshot is all that is left of the user's words."""
        if snapshot := self.newest_snapshot():
            self.handover = document.parse(snapshot.body())
        else:
            for record in reversed(self.records):
                self._add_resumed(record)

    def _add_checkpoint(self) -> None:
        """The newest of the conversation, unless a later /eidos-resume has brought another."""
        for record in self.records:
            place = self._place(record)
            if place is None or record.is_snapshot:
                continue
            if record.kind == records.RESUMED:
                if document.parse(record.body()).checkpoint:
                    return
                continue
            if self.handover.checkpoint and self.handover.checkpoint.path == record.path:
                return  # The snapshot has it, with what followed it.
            text = redact(record.body())
            checkpoint = Checkpoint(text, record.time, place.messages_after, record.path)
            if place.is_compacted:
                checkpoint = checkpoint.without_next_steps()
            self.handover.checkpoint = checkpoint
            return
        self._add_pruned_checkpoint()

    def _add_pruned_checkpoint(self) -> None:
        """A fork's checkpoint is its parent's record, which may go once that has a newer."""
        snapshot = self.newest_snapshot()
        if not (self.conversation.copied_from and snapshot) or self.handover.checkpoint:
            return
        checkpoint = document.parse(snapshot.body()).checkpoint
        still_there = [record.path for record in self.records if not record.is_snapshot]
        if checkpoint and checkpoint.path not in still_there:  # Or else it was rewound.
            checkpoint.path = snapshot.path
            self.handover.checkpoint = checkpoint.without_next_steps()

    def _add_tasks(self) -> None:
        """Once the session has a task list of its own, tasks that were resumed give way to it."""
        todos = self.conversation.todos
        if tasks.has_list(self.session, todos):
            unfinished = tasks.unfinished(self.session, todos)
            subjects = [fitting.one_line(excerpt(task.subject, 150)) for task in unfinished]
            self.handover.tasks = subjects[:MOST_TASKS]
            if len(subjects) > MOST_TASKS:
                self.handover.tasks.append(f"… and {len(subjects) - MOST_TASKS} more")


def entries(messages: list[Message]) -> list[Utterance]:
    return [
        Utterance(message.id, _cleared(message), _lead_in(message))
        for message in messages
        if not _only_steers_eidos(message.words)
    ]


def _cleared(message: Message) -> str:
    """A bare answer shows that it is a secret only together with the question."""
    is_one_word = len(message.words.split(None, 1)) == 1
    if is_one_word and re.search(ASKS_FOR_SECRET, message.subject[-QUESTION:]):
        named = "the password is "
        return redact(named + message.words).removeprefix(named)
    return redact(message.words)


def _only_steers_eidos(words: str) -> bool:
    return words == "/eidos-checkpoint" or words.partition(" ")[0] == "/eidos-resume"


def _lead_in(message: Message) -> str:
    """What the words refer to. It addresses the model, whose text it quotes."""
    if message.occasion == "answer":
        return f"answering your question {_quoted(excerpt(message.subject, QUESTION))}"
    if message.occasion == "rejection":
        return f"rejecting {_quoted(excerpt(message.subject, CALL))}"
    if message.occasion == "approval":
        return f"approving {_quoted(excerpt(message.subject, CALL))}"
    reply = message.subject
    answers_question = len(message.words) <= SHORT and _ends_in_question(reply)
    if not reply or not (answers_question or smalltalk.is_choice(message.words)):
        return ""
    reply = redact(reply)
    if len(reply) > QUESTION:
        reply = "…" + reply[-QUESTION:]
    return f"after you wrote {_quoted(reply)}"


def _ends_in_question(reply: str) -> bool:
    """The choices often follow the question."""
    return prose.asks(reply[-2 * QUESTION :])


def _quoted(text: str) -> str:
    return json.dumps(fitting.one_line(text), ensure_ascii=False)
