"""Warns the model during a turn, once for each level that the use of the context passes."""

from eidos_hooks.claude.events import ToolResults
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Tell
from eidos_hooks.core.state import Field, SinceCompaction
from eidos_hooks.meter import current

LEVELS = (70, 85)  # These are percentages.
NEAR = 10  # A level is near from this many points below it.


class Memory(SinceCompaction):
    level = Field(0)  # This is the highest level that the model was told of.
    has_held_back = Field(False)  # A warning has waited one step for a compaction that was due.


def on_results(event: ToolResults, context: Context) -> Outputs:
    memory = Memory.of(context.state)
    measurement = current.measure(context)
    if not measurement:
        return
    nearest_level = max((level for level in LEVELS if measurement.reached(level - NEAR)), default=0)
    if nearest_level <= memory.level:
        # /rewind or a larger window can take the use far below a level, which then counts again.
        memory.level = nearest_level
        return
    # The transcript may be one reply behind. Only near a new level is that worth a wait.
    measurement = current.measure(context, wait=True)
    if not measurement:
        return
    passed_level = max((level for level in LEVELS if measurement.reached(level)), default=0)
    if passed_level <= memory.level:
        return
    if measurement.is_due_for_compaction and not memory.has_held_back:
        memory.has_held_back = True  # The compaction would keep the warning, and make it false.
        return
    memory.level = passed_level
    left = measurement.describe_tokens_left()
    yield Tell(outputs.text("monitor", label=measurement.label, left=left))
