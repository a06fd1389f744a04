"""The reading: with the next prompt and in the footer, or by a block at Stop.

A Stop either blocks with it, or leaves it owed. The next prompt pays that with a fresh figure, and
the bridge does where no prompt's hook begins the turn. If a compaction may then keep a reading, an
estimate follows it, and a real one after the next tool call.
"""

from __future__ import annotations

from eidos_hooks import SPECS
from eidos_hooks.claude.events import Event, Prompt, Start, Stop, ToolResults
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Reading, Show, Tell, Way
from eidos_hooks.core.state import Field
from eidos_hooks.meter import bridge, current
from eidos_hooks.meter.measurement import Measurement
from eidos_hooks.meter.memory import MeterSession

SUGGESTS_COMPACTING = 70  # From this percentage on, the guidance has the model do so.
OUTDATED_BY = 5  # Points.


class Memory(MeterSession):
    percent = Field(-1, stored_as="last_percent")  # At the last Stop, or sent since. -1 for none.
    has_bridge = Field(False)  # It has answered since the last Stop.
    is_owed = Field(False)  # The last Stop has left the reading to the next prompt.
    has_estimate = Field(False)  # The model's last reading is the estimate after a compaction.
    owes_estimate = Field(False)  # Only the next prompt will show how much a compaction has kept.


def on_start(event: Start, context: Context) -> Outputs:
    """A reading that Claude Code keeps through a compaction must not be the model's last."""
    memory = Memory.of(context.state)
    if context.in_subagent:
        return
    if not event.after_compaction:
        memory.has_bridge = False
        return
    # If the summary's own request is too long, Claude Code tries again and keeps more of the end.
    may_keep_warning = memory.percent_told >= SUGGESTS_COMPACTING and not memory.compacts_by_hand
    memory.percent_told = 0
    memory.owes_estimate = memory.compacts_a_part
    if memory.owes_estimate:
        return
    if memory.reading_would_be_kept or may_keep_warning or bridge.has_told_reading(event):
        yield from _tell_estimate(event, context)


def _tell_estimate(event: Start | Prompt, context: Context) -> Outputs:
    from eidos_hooks.meter.measuring import Meter

    estimate = Meter(context.store, context.config, context.state).after_compaction(event)
    Memory.of(context.state).has_estimate = True
    yield Tell(outputs.text("compacted", label=estimate.label))


def on_prompt(event: Prompt, context: Context) -> Outputs:
    memory = Memory.of(context.state)
    measurement = _measure(context)
    if context.position.prompt_is_queued:  # The figure would be old by the time that it is sent.
        return
    if memory.owes_estimate and not measurement:
        yield from _tell_estimate(event, context)
    memory.owes_estimate = False
    if not measurement or bridge.has_told_reading(event):
        return
    if _way(event, context) != "stop" or memory.is_owed or _is_news(measurement, context):
        memory.percent = measurement.percent
        memory.has_estimate = False
        memory.is_owed = False
        yield Tell(_text(measurement))


def on_results(event: ToolResults, context: Context) -> Outputs:
    memory = Memory.of(context.state)
    if not (memory.has_bridge or memory.has_estimate or memory.is_owed):
        return
    measurement = _measure(context, wait=memory.has_estimate)
    if measurement and memory.has_estimate:
        memory.has_estimate = False
        yield Tell(_text(measurement))


def on_stop(event: Stop, context: Context) -> Outputs:
    memory = Memory.of(context.state)
    measurement = _measure(context)
    if not measurement:
        return
    way = _way(event, context)
    would_be_outdated = event.block_outlives_compaction and measurement.is_due_for_compaction
    memory.percent = measurement.percent
    memory.last_delivery = way
    memory.is_owed = way == "footer" or would_be_outdated
    memory.has_bridge = False
    memory.has_estimate = False
    if not would_be_outdated:
        yield Reading(_text(measurement), way)
    elif way == "quiet":
        yield Show(_text(measurement))


def _measure(context: Context, *, wait: bool = False) -> Measurement | None:
    """Also leaves the text for the footer."""
    memory = Memory.of(context.state)
    measurement = current.measure(context, wait=wait)
    memory.has_bridge |= current.has_host_figures(context)
    if memory.has_bridge and context.config.context_delivery == "auto":
        window = context.config.context_window
        memory.set_window = 0 if window == "auto" else window
        memory.footer_needs = f"{context.root}/{SPECS}"
        if measurement:
            memory.footer = f"context {measurement.percent}%"
            memory.footer_window = measurement.window.tokens
    return measurement


def _way(event: Event, context: Context) -> Way:
    """A bridge that has missed one event still counts as running, so that costs no request."""
    delivery = context.config.context_delivery
    if event.headless:  # The answer to a block would replace the result.
        return "quiet"
    if delivery == "auto":
        return "footer" if Memory.of(context.state).has_bridge else "stop"
    return delivery


def _is_news(measurement: Measurement, context: Context) -> bool:
    """Whether no Stop has told the model this: after a fork, /rewind, /autocompact or /model."""
    memory = Memory.of(context.state)
    if memory.percent < 0:
        return memory.is_continued
    return (
        current.has_host_figures(context)
        and abs(measurement.percent - memory.percent) >= OUTDATED_BY
    )


def _text(measurement: Measurement) -> str:
    if measurement.is_guess and measurement.reached(SUGGESTS_COMPACTING):
        return f"{measurement.label} {measurement.describe_tokens_left()}."
    return measurement.label
