"""Holds a manual /compact once if there is no fresh checkpoint."""

import time

from eidos_hooks.claude.events import Compact
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Hold, Outputs
from eidos_hooks.core.state import Field, SinceCompaction


class Memory(SinceCompaction):
    has_held = Field(False, stored_as="held")


def on_compact(event: Compact, context: Context) -> Outputs:
    memory = Memory.of(context.state)
    if not event.is_manual or context.in_subagent or memory.has_held:
        return
    if not memory.has_fresh_checkpoint(time.time(), context.config.checkpoint_cooldown):
        memory.has_held = True
        yield Hold(outputs.text("compact-held"))
