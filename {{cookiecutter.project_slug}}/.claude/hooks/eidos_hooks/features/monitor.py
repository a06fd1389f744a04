"""During a turn, tells the model once on passing each level."""

from eidos_hooks.claude.events import ToolResults
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Tell
from eidos_hooks.core.state import Field, SinceCompaction
from eidos_hooks.meter import current

LEVELS = (70, 85)
NEAR = 10  # Points below a level.


class Memory(SinceCompaction):
    level = Field(0)  # The highest that the model was told of.
    # A compaction would keep the warning, so it waits one step to see whether that comes.
    has_held_back = Field(False)


def on_results(event: ToolResults, context: Context) -> Outputs:
    memory = Memory.of(context.state)
    measurement = current.measure(context)
    if not measurement:
        return
    near = [level for level in LEVELS if measurement.reached(level - NEAR)]
    # /rewind or a larger window can take the use far below a level, which then counts again.
    memory.level = min(memory.level, max(near, default=0))
    ahead = [level for level in near if level > memory.level]
    if not ahead:
        return
    # The transcript may be one reply behind. Only near a level is that worth a wait.
    measurement = current.measure(context, wait=True)
    if not measurement:
        return
    passed = [level for level in LEVELS if level > memory.level and measurement.reached(level)]
    if passed and measurement.is_due_for_compaction and not memory.has_held_back:
        memory.has_held_back = True
    elif passed:
        memory.level = passed[-1]
        left = measurement.describe_tokens_left()
        yield Tell(outputs.text("monitor", label=measurement.label, left=left))
