"""Makes one reply to Claude Code out of the outputs of all features."""

from __future__ import annotations

import os
import sys

from eidos_hooks.claude import events, hook_output
from eidos_hooks.core import outputs, stop
from eidos_hooks.core.context import Context
from eidos_hooks.core.feature import FeatureOutput
from eidos_hooks.core.outputs import Answer, Confirm, Hold, Note, Output, Show, Tell
from eidos_hooks.meter import current
from eidos_hooks.specs import notes
from eidos_hooks.storage.store import WRITE_FLAGS
from eidos_hooks.util import fitting

# Room is counted in characters.
ROOM_FOR_USER = 1500
ROOM_BEFORE_TOOL_CALL = 2000


def room_for_model(event: events.Event) -> int:
    """Return the number of characters that the model may be told at an event."""
    return ROOM_BEFORE_TOOL_CALL if isinstance(event, events.ToolCall) else hook_output.LIMIT


def merge(context: Context, feature_outputs: list[FeatureOutput]) -> list[Output]:
    """Turn each Ask, Reading and Note into what is really sent, and note that in the state."""
    if isinstance(context.event, events.Stop):
        return stop.choose(context.event, context, feature_outputs)
    merged = _without_repeated_reading([each.output for each in feature_outputs], context)
    # An instruction that goes with a prompt needs no block, since a request follows anyway.
    for due in stop.due_instructions(feature_outputs):
        if due.mark_as_sent(context):
            merged.append(Tell(due.text))
    offered_notes = [output for output in merged if isinstance(output, Note)]
    if offered_notes:
        new_notes = context.attempt("notes", lambda: notes.deliver(context, offered_notes))
        if new_notes:
            merged.append(new_notes)
    return merged


def text_for_model(merged: list[Output]) -> str:
    """Return all that the merged outputs tell the model."""
    return "\n".join(output.text for output in merged if isinstance(output, (Tell, Hold)))


def unsaved_notice(context: Context, reason: str) -> list[Output]:
    """Return the message that the store cannot be written, unless the session has had it.

    An empty file in the temporary folder marks that it has, as that fits even on a full disk.
    """
    event = context.event
    folder = os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp"
    marker = os.path.join(folder, f"eidos-unsaved-{event.session}")
    try:
        os.close(os.open(marker, WRITE_FLAGS | os.O_EXCL, 0o600))
    except FileExistsError:
        return []
    except OSError:
        # With no marker either, the one way to say it only once is at the session's first event.
        is_first_event = isinstance(event, events.Start) and event.is_new_conversation
        if not is_first_event:
            return []
    return [Show(outputs.text("unsaved", reason=reason, command=context.store.copy.command))]


def render(event: events.Event, merged: list[Output]) -> str:
    """Return the text that the hook prints, with each kind of output cut to its room."""

    def join(kind: type[Output], room: int, gap: str = fitting.GAP) -> str:
        texts = [output.text for output in merged if isinstance(output, kind) and output.text]
        return fitting.clip(gap.join(texts), room)

    if isinstance(event, events.CompactOffer):
        return "".join(output.text for output in merged if isinstance(output, Answer))
    return hook_output.render(
        event,
        block=join(Hold, room_for_model(event)),
        context=join(Tell, room_for_model(event)),
        message=join(Show, ROOM_FOR_USER, gap="\n"),
        confirm=join(Confirm, ROOM_FOR_USER),
    )


def send(rendered: str) -> None:
    """Print a reply in UTF-8 whatever the locale, and flush it, as the process ends abruptly."""
    sys.stdout.buffer.write(rendered.encode("utf-8", "replace"))
    sys.stdout.buffer.flush()


def _without_repeated_reading(given: list[Output], context: Context) -> list[Output]:
    """Leave out the bare reading if a warning begins with the same reading."""
    label = current.label(context)
    if not label:
        return given
    told = [output for output in given if isinstance(output, Tell)]
    with_reading = [output for output in told if output.text.startswith(label)]
    if len(with_reading) < 2:
        return given
    bare_readings = [output for output in with_reading if output.text == label]
    return [output for output in given if output not in bare_readings]
