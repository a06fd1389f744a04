"""Keeps out of the recall what the user has rewound just before /compact or /clear.

No record shows a rewind until the next is written, and a compaction writes its own only after the
hooks have spoken. Claude Code's own figures give it away in time. Without them the messages are
recalled, and after a compaction taken back with the next prompt.
"""

from __future__ import annotations

from eidos_hooks.claude.events import Compact, End, Prompt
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

    if not _note_rewind(event, context):
        Memory.of(context.state).size_at_compact = transcript.size(event.transcript)


def on_end(event: End, context: Context) -> None:
    if event.is_clear:  # On quitting, Claude Code gives no figures.
        _note_rewind(event, context)


def on_prompt(event: Prompt, context: Context) -> Outputs:
    memory = Memory.of(context.state)
    memory.unwritten_rewind = [0, 0]
    size = memory.size_at_compact
    if not size:
        return
    memory.size_at_compact = 0
    undone = context.state.without_lock(lambda: _undone_at(event.transcript, size))
    if undone:
        yield Tell(outputs.text("rewound", count=len(undone), messages="\n".join(undone[:MOST])))


def _note_rewind(event: Compact | End, context: Context) -> bool:
    """Tells whether Claude Code's figures show one."""
    from eidos_hooks.meter import bridge

    undone = context.state.without_lock(lambda: bridge.unwritten_rewind(event))
    if undone:
        context.state.session.unwritten_rewind = [undone.start, undone.stop]
    return bool(undone)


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
