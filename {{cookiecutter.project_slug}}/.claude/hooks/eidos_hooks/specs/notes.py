"""Sends each note, such as a rule or a spec's tldr, only once to each agent.

A note is sent again if its file changes, or if the agent has lost it to a compaction or a rewind.
"""

from __future__ import annotations

from collections.abc import Mapping

from eidos_hooks.claude.events import Prompt
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Note, Tell
from eidos_hooks.core.state import Field, Session
from eidos_hooks.util import fitting

MOST_AGENTS = 100
MAIN = ""  # The main conversation has this in place of a subagent's id.


class Memory(Session):
    # For each agent's id, this has the version of each file whose note the agent has had.
    sent: Field[Mapping[str, Mapping[str, int]]] = Field({})
    # For each file whose note the main agent has had, this has the `turn_start` of that turn.
    turn_of_note: Field[Mapping[str, int]] = Field({}, stored_as="sent_in")
    searched_to = Field(0)  # The transcript has been searched for rewinds up to this offset.

    def set_sent(self, agent: str, versions: Mapping[str, int]) -> None:
        """Store what an agent has had. Of too many agents, those served longest ago go."""
        sent = {other: its for other, its in self.sent.items() if other != agent}
        sent[agent] = versions
        self.sent = dict(list(sent.items())[-MOST_AGENTS:])

    def note_turn(self, paths: list[str]) -> None:
        """Store that the main agent has had these files' notes in the running turn."""
        if not self.turn_of_note:
            self.searched_to = self.turn_start  # No earlier rewind can have taken a note.
        self.turn_of_note = {**self.turn_of_note, **dict.fromkeys(paths, self.turn_start)}

    def take_back(self, undone_turns: set[int]) -> None:
        """Count the notes of these turns as never sent to the main agent."""
        turns = self.turn_of_note
        lost = {path for path in turns if turns[path] in undone_turns}
        versions = self.sent.get(MAIN, {})
        self.set_sent(MAIN, {path: versions[path] for path in versions if path not in lost})
        self.turn_of_note = {path: turns[path] for path in turns if path not in lost}


def deliver(context: Context, notes: list[Note]) -> Tell:
    """Return the notes that this agent has not had in their present form, as far as they fit."""
    memory = Memory.of(context.state)
    agent = context.position.agent
    if agent == MAIN and any(note.path in memory.turn_of_note for note in notes):
        _forget_rewound(context, memory)
    versions_had = memory.sent.get(agent, {})
    new_notes = {note.path: note for note in notes if versions_had.get(note.path) != note.version}
    texts = {path: note.text for path, note in new_notes.items()}
    text, sent_paths = fitting.pack(texts, context.room)
    if sent_paths:
        new_versions = {path: new_notes[path].version for path in sent_paths}
        memory.set_sent(agent, {**versions_had, **new_versions})
        if agent == MAIN:
            memory.note_turn(sent_paths)
    return Tell(text)


def forget(context: Context) -> None:
    """Forget what an agent was sent, since its compaction has taken that away."""
    memory = Memory.of(context.state)
    memory.set_sent(context.position.agent, {})
    if context.position.agent == MAIN:
        memory.turn_of_note = {}


def _forget_rewound(context: Context, memory: Memory) -> None:
    """Forget the notes of turns that were rewound. A rewind has no event, so each turn looks."""
    turn_starts = set(memory.turn_of_note.values())
    searched_to = memory.searched_to
    has_looked_in_this_turn = searched_to > memory.turn_start
    are_all_from_this_turn = turn_starts == {memory.turn_start}
    if has_looked_in_this_turn or are_all_from_this_turn:
        return
    from eidos_hooks.core import rewinds

    def look() -> rewinds.UndoneTurns:
        path = context.event.transcript
        noted = range(0)
        if isinstance(context.event, Prompt):  # The row that shows a rewind is not written yet.
            noted = rewinds.taken_back(context.store, context.state, path)
        return rewinds.find_undone_turns(path, turn_starts, searched_to=searched_to, noted=noted)

    undone = context.state.without_lock(look)
    if undone.starts:
        memory.take_back(undone.starts)
    memory.searched_to = undone.searched_to
