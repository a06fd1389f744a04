"""Measures the context at the event that is being answered, once for all of its features."""

from __future__ import annotations

from typing import TYPE_CHECKING

from eidos_hooks.claude import events
from eidos_hooks.core.context import Context
from eidos_hooks.meter.memory import MeterSession

if TYPE_CHECKING:  # The hook before a tool call measures nothing, and so does not load these.
    from eidos_hooks.meter.measurement import Measurement
    from eidos_hooks.meter.measuring import Meter


class _LatestMeasurement:
    """The newest measurement of an event, and the meter that took it."""

    def __init__(self) -> None:
        self.meter: Meter | None = None
        self.measurement: Measurement | None = None


def measure(context: Context, *, wait: bool = False) -> Measurement | None:
    """Return how full the main conversation is, or None if that cannot be known.

    The result is also None in a subagent, and while `context_tracking` is off. Later calls get the
    first call's result, unless they ask to `wait`. That waits for the newest reply to reach the
    transcript, which can be one reply behind. A Stop waits unasked. Nothing waits if the bridge has
    given the reply's tokens, since the transcript is then not read.
    """
    if context.in_subagent or not context.config.context_tracking:
        return None
    latest = context.shared(_LatestMeasurement)
    if latest.meter is None or wait:
        from eidos_hooks.meter.measuring import Meter

        # The meter is kept before it measures, so a failure costs one feature and not each in turn.
        latest.meter = Meter(context.store, context.config, context.state)
        latest.measurement = latest.meter.measure(
            context.event,
            wait=wait or isinstance(context.event, events.Stop),
            has_new_reply=context.position.has_new_reply,
        )
    return latest.measurement


def has_bridge_figures(context: Context) -> bool:
    """Tell whether the bridge gave Claude Code's own figures when this event was measured."""
    meter = context.shared(_LatestMeasurement).meter
    return meter is not None and meter.has_bridge_figures


def label(context: Context) -> str:
    """Return this event's reading, such as "[context used: 40%]", or "" if nothing was measured."""
    measurement = context.shared(_LatestMeasurement).measurement
    return measurement.label if measurement else ""


def remember(context: Context, text_for_model: str) -> None:
    """Store what later events need to know of this one, once its features have run."""
    latest = context.shared(_LatestMeasurement)
    if latest.meter:
        latest.meter.remember(context.event)
    if context.in_subagent:
        return
    session = MeterSession.of(context.state)
    if latest.measurement and latest.measurement.label in text_for_model:
        session.reading_would_be_kept = True
        session.percent_told = latest.measurement.percent
        return
    # A new reply has no reading after it, unless a queued prompt is about to follow with its own.
    follows_new_reply = isinstance(context.event, (events.ToolResults, events.Stop))
    if follows_new_reply and not context.position.prompt_is_queued:
        session.reading_would_be_kept = False
