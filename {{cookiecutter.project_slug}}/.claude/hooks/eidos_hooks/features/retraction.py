"""Takes back, with the next prompt, what the user had rewound just before /compact.

No record shows a rewind until the next is written, and a compaction writes its own only after the
hooks have spoken. So without the bridge's note, those messages have been recalled.
"""

from __future__ import annotations

from eidos_hooks.claude.events import Compact, Prompt
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Tell
from eidos_hooks.core.state import Field, Session

MOST = 10
WORDS = 150


class Memory(Session):
    size_at_compact = Field(0)  # Of the transcript, at a /compact that no prompt has followed.


def on_compact(event: Compact, context: Context) -> None:
    if not event.is_manual or context.in_subagent:
        return
    from eidos_hooks.claude import transcript
    from eidos_hooks.meter import bridge

    if not bridge.taken_back(context.store, context.state, event.transcript):
        Memory.of(context.state).size_at_compact = transcript.size(event.transcript)


def on_prompt(event: Prompt, context: Context) -> Outputs:
    memory = Memory.of(context.state)
    size = memory.size_at_compact
    if not size:
        return
    memory.size_at_compact = 0
    undone = context.state.without_lock(lambda: _undone_at(event.transcript, size))
    if undone:
        yield Tell(outputs.text("rewound", count=len(undone), messages="\n".join(undone[:MOST])))


def _undone_at(path: str, size: int) -> list[str]:
    """The messages that turn out to have been undone when the transcript had this size."""
    from eidos_hooks.claude.transcript import rewinds

    if not rewinds.Search(path, size).has_found_jump:
        return []
    from eidos_hooks.claude.transcript import conversation
    from eidos_hooks.redact import excerpt
    from eidos_hooks.util.fitting import one_line

    talk = conversation.read(path, is_in_turn=True)
    branch = talk.undone.branch_at(size - 1)
    said = [item for item in talk.taken_back if item.kind == "user" and item.offset in branch]
    return [f"> {one_line(excerpt(item.text, WORDS))}" for item in said]
