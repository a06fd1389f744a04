"""Sends each note once to each agent, until its file changes or the agent has lost it again."""

from __future__ import annotations

from collections.abc import Mapping

from eidos_hooks.claude.events import Event, Prompt
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Note, Tell
from eidos_hooks.core.state import Field, Session
from eidos_hooks.util import fitting

MOST_AGENTS = 100
MAIN = ""


class Memory(Session):
    # For each agent, the version of each file that it has had.
    sent: Field[Mapping[str, Mapping[str, int]]] = Field({})
    # For each file that the main agent has had, the `turn_start` of the turn in which it did.
    sent_in: Field[Mapping[str, int]] = Field({})
    searched_to = Field(0)  # Up to here, the transcript holds no rewind that we do not know of.

    def set_sent(self, agent: str, versions: Mapping[str, int]) -> None:
        """The agents stay in the order in which they last got a note, and the first ones go."""
        others = [item for item in self.sent.items() if item[0] != agent]
        self.sent = dict([*others, (agent, versions)][-MOST_AGENTS:])

    def take_back(self, paths: list[str]) -> None:
        """Counts these files as never sent to the main agent."""
        sent = self.sent.get(MAIN, {})
        self.set_sent(MAIN, {path: sent[path] for path in sent if path not in paths})
        self.sent_in = {path: at for path, at in self.sent_in.items() if path not in paths}


def deliver(event: Event, context: Context, notes: list[Note]) -> Tell:
    """The notes that this agent has not had in their present form, as far as they fit."""
    memory = Memory.of(context.state)
    agent = context.position.agent
    if agent == MAIN and any(note.path in memory.sent_in for note in notes):
        _forget_rewound(event, context, memory)
    sent = memory.sent.get(agent, {})
    new = {note.path: note for note in notes if sent.get(note.path) != note.version}
    text, taken = fitting.pack({path: note.text for path, note in new.items()}, context.room)
    if taken:
        memory.set_sent(agent, {**sent, **{path: new[path].version for path in taken}})
    if taken and agent == MAIN:
        if not memory.sent_in:
            memory.searched_to = memory.turn_start
        memory.sent_in = {**memory.sent_in, **dict.fromkeys(taken, memory.turn_start)}
    return Tell(text)


def forget(context: Context) -> None:
    """After its compaction, an agent no longer has what it was sent."""
    memory = Memory.of(context.state)
    memory.set_sent(context.position.agent, {})
    if context.position.agent == MAIN:
        memory.sent_in = {}


def _forget_rewound(event: Event, context: Context, memory: Memory) -> None:
    """A rewind fires no event. It shows in the next prompt's record, so each turn looks once."""
    is_this_turn_searched = memory.searched_to > memory.turn_start
    if is_this_turn_searched or set(memory.sent_in.values()) == {memory.turn_start}:
        return
    from eidos_hooks.claude.transcript import rewinds
    from eidos_hooks.meter import bridge

    def look() -> tuple[rewinds.Search, range]:
        # At the prompt itself, that record is not written yet.
        unwritten = range(0)
        if isinstance(event, Prompt):
            unwritten = bridge.taken_back(context.store, context.state, event.transcript)
        return rewinds.Search(event.transcript, memory.searched_to), unwritten

    search, unwritten = context.state.without_lock(look)
    if search.has_found_jump or unwritten:
        from eidos_hooks.claude.transcript import conversation

        past = context.state.without_lock(
            lambda: conversation.read(event.transcript, rewound=unwritten, is_in_turn=True)
        )
        memory.take_back([file for file, at in memory.sent_in.items() if past.is_turn_undone(at)])
    memory.searched_to = search.end_of_last_prompt
