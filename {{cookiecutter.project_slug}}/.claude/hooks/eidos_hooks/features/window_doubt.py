"""Tells the user, once a session, if the readings may divide by the wrong window."""

from eidos_hooks.claude.events import Prompt
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Show
from eidos_hooks.core.state import Field
from eidos_hooks.meter.memory import MeterSession


class Memory(MeterSession):
    doubt = Field("")  # The name of the text that the user was shown.


def on_prompt(event: Prompt, context: Context) -> Outputs:
    measurement = context.measure()
    if not measurement or context.position.prompt_is_queued:
        return
    if context.meter and context.meter.has_host_figures:  # Any doubt ends with the next reply.
        return
    memory = Memory.of(context.state)
    if measurement.is_guess and not memory.doubt:
        memory.doubt = "window-assumed"
        yield Show(outputs.text(memory.doubt, ours=measurement.window.tokens))
