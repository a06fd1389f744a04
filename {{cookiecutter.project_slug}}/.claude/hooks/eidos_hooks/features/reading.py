"""The reading: at Stop, or with the next prompt where a block would cost too much."""

from eidos_hooks.claude.events import Event, Prompt, Stop
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Reading, Tell


def on_stop(event: Stop, context: Context) -> Outputs:
    if measurement := context.measure():
        yield Reading(measurement.label, quiet=_is_quiet(event, context))


def on_prompt(event: Prompt, context: Context) -> Outputs:
    if context.position.prompt_is_queued:  # By its delivery the figure would be old.
        return
    if _is_quiet(event, context) and (measurement := context.measure()):
        yield Tell(measurement.label)


def _is_quiet(event: Event, context: Context) -> bool:
    """In a headless run, the answer to a block would replace the result."""
    return event.headless or context.config.context_delivery == "quiet"
