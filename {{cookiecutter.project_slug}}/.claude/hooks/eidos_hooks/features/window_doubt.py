"""Tells the user, once a session, if the readings may divide by the wrong window."""

from eidos_hooks.claude.events import Prompt
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Show
from eidos_hooks.core.state import Field
from eidos_hooks.meter import current
from eidos_hooks.meter.memory import MeterSession


class Memory(MeterSession):
    has_doubted = Field(False)


def on_prompt(event: Prompt, context: Context) -> Outputs:
    measurement = current.measure(context)
    if not measurement or context.position.prompt_is_queued:
        return
    if current.has_bridge_figures(context):  # Any doubt ends with the next reply.
        return
    memory = Memory.of(context.state)
    if measurement.is_guess and not memory.has_doubted:
        memory.has_doubted = True
        yield Show(outputs.text("window-assumed", ours=measurement.window.tokens))
