"""During a turn, tells the model once on passing each level."""

from eidos_hooks.claude.events import ToolResults
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Tell
from eidos_hooks.core.state import Field, SinceCompaction

LEVELS = (70, 85)
NEAR = 10


class Memory(SinceCompaction):
    level = Field(0)  # The highest that the model was told of.


def on_results(event: ToolResults, context: Context) -> Outputs:
    memory = Memory.of(context.state)
    ahead = [level for level in LEVELS if level > memory.level]
    if not ahead:
        return
    measurement = context.measure()
    # The transcript may be one reply behind. Only near a level is that worth a wait.
    if measurement and measurement.reached(ahead[0] - NEAR):
        measurement = context.measure(wait=True)
    if not measurement:
        return
    passed = [level for level in ahead if measurement.reached(level)]
    if passed:
        memory.level = passed[-1]
        left = measurement.describe_tokens_left()
        yield Tell(outputs.text("monitor", label=measurement.label, left=left))
