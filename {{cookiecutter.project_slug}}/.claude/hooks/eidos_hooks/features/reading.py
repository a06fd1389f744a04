"""The reading: at Stop, or with the next prompt where a block would cost too much."""

from eidos_hooks.claude.events import Event, Prompt, Stop
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Reading, Tell
from eidos_hooks.core.state import Field
from eidos_hooks.meter.measurement import Measurement
from eidos_hooks.meter.memory import MeterSession

SUGGESTS_COMPACTING = 70  # From this percentage on, the guidance has the model do so.
OUTDATED_BY = 5  # Points.


class Memory(MeterSession):
    percent = Field(-1, stored_as="last_percent")  # At the last Stop, or sent since. -1 for none.


def on_stop(event: Stop, context: Context) -> Outputs:
    if measurement := context.measure():
        Memory.of(context.state).percent = measurement.percent
        yield Reading(_text(measurement), quiet=_is_quiet(event, context))


def on_prompt(event: Prompt, context: Context) -> Outputs:
    if context.position.prompt_is_queued:  # By its delivery the figure would be old.
        return
    measurement = context.measure()
    if not measurement:
        return
    if _is_quiet(event, context):
        yield Tell(_text(measurement))
    elif _is_news(measurement, context):
        Memory.of(context.state).percent = measurement.percent
        yield Tell(_text(measurement))


def _is_news(measurement: Measurement, context: Context) -> bool:
    """Whether no Stop has told the model this: after a fork, /rewind, /autocompact or /model."""
    memory = Memory.of(context.state)
    if memory.percent < 0:
        return memory.is_continued
    is_exact = context.meter is not None and context.meter.has_host_figures
    return is_exact and abs(measurement.percent - memory.percent) >= OUTDATED_BY


def _text(measurement: Measurement) -> str:
    if measurement.is_guess and measurement.reached(SUGGESTS_COMPACTING):
        return f"{measurement.label} {measurement.describe_tokens_left()}."
    return measurement.label


def _is_quiet(event: Event, context: Context) -> bool:
    """In a headless run, the answer to a block would replace the result."""
    return event.headless or context.config.context_delivery == "quiet"
