"""Tells the model the reading, such as "[context used: 40%]", and leaves the text for the footer.

The reading of a finished turn is delivered in one of three ways:

footer  The bridge shows it to the user, and the model gets it with the next prompt.
quiet   The user is shown it at Stop, and the model gets it with the next prompt.
stop    The Stop blocks with it, which costs a request.

A compaction can keep a reading from before it, which is then far too high. In that case the model
is told an estimate at once, and a real reading after its next tool call.
"""

from __future__ import annotations

from eidos_hooks import SPECS
from eidos_hooks.claude import bridge
from eidos_hooks.claude.events import Prompt, Start, Stop, ToolResults
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Reading, ReadingDelivery, Show, Tell
from eidos_hooks.core.state import Field
from eidos_hooks.meter import current
from eidos_hooks.meter.measurement import Measurement
from eidos_hooks.meter.measuring import Meter
from eidos_hooks.meter.memory import MeterSession

SUGGESTS_COMPACTING = 70  # From this percentage on, the guidance has the model suggest /compact.
OUTDATED_BY = 5  # A reading that is off by this many points is replaced.
NO_PERCENT = -1


class Memory(MeterSession):
    last_percent = Field(NO_PERCENT)  # This was measured at the last Stop, or at a later prompt.
    has_bridge = Field(False)  # The bridge has given figures since the last Stop.
    is_owed = Field(False)  # The last Stop has left the reading to the next prompt.
    has_estimate = Field(False)  # The model's last reading is the estimate after a compaction.
    owes_estimate = Field(False)  # Only the next prompt will show how much a compaction has kept.


def on_start(event: Start, context: Context) -> Outputs:
    """See to it that a reading from before a compaction is not the model's last after it."""
    if context.in_subagent:
        return
    memory = Memory.of(context.state)
    if not event.after_compaction:
        memory.has_bridge = False
        return
    # If the summary's own request is too long, Claude Code tries again and keeps more of the end.
    may_keep_warning = memory.percent_told >= SUGGESTS_COMPACTING and not memory.compacts_by_hand
    memory.percent_told = 0
    memory.owes_estimate = memory.last_compaction_was_partial
    if memory.owes_estimate:
        return
    if memory.reading_would_be_kept or may_keep_warning or bridge.has_told_reading(event):
        yield _tell_estimate(context)


def on_prompt(event: Prompt, context: Context) -> Outputs:
    """Send a fresh reading with the prompt, unless the model has one that still holds."""
    memory = Memory.of(context.state)
    measurement = _measure_and_set_footer(context)
    if context.position.prompt_is_queued:  # The figure would be old by the time that it is sent.
        return
    if memory.owes_estimate and not measurement:
        yield _tell_estimate(context)
    memory.owes_estimate = False
    if not measurement or bridge.has_told_reading(event):
        return
    stop_has_told_it = _delivery(context) == "stop" and not memory.is_owed
    if stop_has_told_it and not _is_news(measurement, context):
        return
    memory.last_percent = measurement.percent
    memory.has_estimate = False
    memory.is_owed = False
    yield Tell(_reading_text(measurement))


def on_results(event: ToolResults, context: Context) -> Outputs:
    """Keep the footer current during a turn, and replace an estimate with a real reading."""
    memory = Memory.of(context.state)
    may_have_footer = memory.has_bridge or memory.is_owed
    if not may_have_footer and not memory.has_estimate:
        return
    measurement = _measure_and_set_footer(context, wait=memory.has_estimate)
    if measurement and memory.has_estimate:
        memory.has_estimate = False
        yield Tell(_reading_text(measurement))


def on_stop(event: Stop, context: Context) -> Outputs:
    """Deliver the reading of the finished turn, or leave it to the next prompt."""
    memory = Memory.of(context.state)
    measurement = _measure_and_set_footer(context)
    if not measurement:
        return
    delivery = _delivery(context)
    # A block would set off the compaction, and then be the last thing that the model reads.
    would_be_outdated = event.block_outlives_compaction and measurement.is_due_for_compaction
    memory.last_percent = measurement.percent
    memory.last_delivery = delivery
    memory.is_owed = delivery == "footer" or would_be_outdated
    memory.has_bridge = False
    memory.has_estimate = False
    if not would_be_outdated:
        yield Reading(_reading_text(measurement), delivery)
    elif delivery == "quiet":
        yield Show(_reading_text(measurement))


def _tell_estimate(context: Context) -> Tell:
    """Return the estimated reading after a compaction, and note that the model has it."""
    meter = Meter(context.store, context.config, context.state)
    estimate = meter.after_compaction(context.event)
    Memory.of(context.state).has_estimate = True
    return Tell(outputs.text("compacted", label=estimate.label))


def _measure_and_set_footer(context: Context, *, wait: bool = False) -> Measurement | None:
    """Measure the context, and leave in the state what the bridge needs for the footer."""
    memory = Memory.of(context.state)
    measurement = current.measure(context, wait=wait)
    if current.has_bridge_figures(context):
        memory.has_bridge = True
    if memory.has_bridge and context.config.context_delivery == "auto":
        window = context.config.context_window
        memory.configured_window = 0 if window == "auto" else window
        memory.footer_needs_path = f"{context.root}/{SPECS}"
        if measurement:
            memory.footer_text = f"context {measurement.percent}%"
            memory.footer_window = measurement.window.tokens
    return measurement


def _delivery(context: Context) -> ReadingDelivery:
    """Return the way in which this turn's reading is delivered.

    A bridge that has answered once in the turn counts as running, so that its missing one event
    costs no request.
    """
    if context.is_headless:  # The answer to a block would replace the run's result.
        return "quiet"
    configured = context.config.context_delivery
    if configured == "auto":
        return "footer" if Memory.of(context.state).has_bridge else "stop"
    return configured


def _is_news(measurement: Measurement, context: Context) -> bool:
    """Tell whether no Stop has given this figure, as after a fork, /rewind or /model."""
    memory = Memory.of(context.state)
    if memory.last_percent == NO_PERCENT:
        return memory.is_continued
    has_moved = abs(measurement.percent - memory.last_percent) >= OUTDATED_BY
    return has_moved and current.has_bridge_figures(context)


def _reading_text(measurement: Measurement) -> str:
    """Return the reading, with a caution if it is high and rests on an assumed window."""
    if measurement.is_guess and measurement.reached(SUGGESTS_COMPACTING):
        return f"{measurement.label} {measurement.describe_tokens_left()}."
    return measurement.label
