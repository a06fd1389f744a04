"""Sends each note once to each agent, until its file changes or the agent has forgotten it."""

from __future__ import annotations

from eidos_hooks.core.outputs import Note, Tell
from eidos_hooks.core.state import Field, Session
from eidos_hooks.text import fitting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from eidos_hooks.core.context import Context

MOST_AGENTS = 100


class Memory(Session):
    # For each agent, the version of each file that it has had. The main agent is "".
    sent: Field[Mapping[str, Mapping[str, int]]] = Field({})

    def set_sent(self, agent: str, versions: Mapping[str, int]) -> None:
        """The agents stay in the order in which they last got a note, and the first ones go."""
        others = [item for item in self.sent.items() if item[0] != agent]
        self.sent = dict([*others, (agent, versions)][-MOST_AGENTS:])


def deliver(context: Context, notes: list[Note]) -> Tell:
    """The notes that this agent has not had in their present form, as far as they fit."""
    memory = Memory.of(context.state)
    agent = context.position.agent
    sent = memory.sent.get(agent, {})
    new = {note.path: note for note in notes if sent.get(note.path) != note.version}
    text, taken = fitting.pack({path: note.text for path, note in new.items()}, context.room)
    if taken:
        memory.set_sent(agent, {**sent, **{path: new[path].version for path in taken}})
    return Tell(text)


def forget(context: Context) -> None:
    """After its compaction, an agent no longer has what it was sent."""
    Memory.of(context.state).set_sent(context.position.agent, {})
