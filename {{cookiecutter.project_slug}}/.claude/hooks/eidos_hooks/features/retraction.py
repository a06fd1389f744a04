"""Tells the model, with the next prompt, which recalled messages the user had in fact rewound.

No row shows a rewind until the next row is written, and /compact writes its own only after the
hooks have run. So if the user rewinds and then compacts, and the bridge has left no note of the
rewind, the recall brings back messages that were undone.
"""

from __future__ import annotations

from eidos_hooks.claude.events import Compact, Prompt
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Tell
from eidos_hooks.core.state import Field, Session
from eidos_hooks.util import fitting

MOST_QUOTED = 10
QUOTE_LENGTH = 150


class Memory(Session):
    size_at_compact = Field(0)  # The transcript had this size at a /compact with no prompt since.


def on_compact(event: Compact, context: Context) -> None:
    if not event.is_manual or context.in_subagent:
        return
    from eidos_hooks.claude import transcript
    from eidos_hooks.core import rewinds

    recall_knows_of_rewind = rewinds.taken_back(context.store, context.state, event.transcript)
    if not recall_knows_of_rewind:
        Memory.of(context.state).size_at_compact = transcript.size(event.transcript)


def on_prompt(event: Prompt, context: Context) -> Outputs:
    memory = Memory.of(context.state)
    size = memory.size_at_compact
    if not size:
        return
    memory.size_at_compact = 0
    quotes = context.state.without_lock(lambda: _quote_undone_messages(event.transcript, size))
    if quotes:
        yield Tell(
            outputs.text("rewound", count=len(quotes), messages="\n".join(quotes[:MOST_QUOTED]))
        )


def _quote_undone_messages(transcript_path: str, size: int) -> list[str]:
    """Quote the start of each message that had just been rewound at a size of the transcript."""
    from eidos_hooks.core import rewinds
    from eidos_hooks.redact import excerpt

    messages = rewinds.messages_undone_at(transcript_path, size)
    return [f"> {fitting.one_line(excerpt(message, QUOTE_LENGTH))}" for message in messages]
