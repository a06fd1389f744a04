"""Asks once a session whether a spec needs an update, if files changed but none in eidos/."""

from __future__ import annotations

from typing import Literal

from eidos_hooks import SPECS
from eidos_hooks.claude.events import Stop, ToolResults
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Ask, Outputs
from eidos_hooks.core.state import Field, Session


class Memory(Session):
    nudge: Field[Literal["", "due", "done"]] = Field("")  # This is "" until a file changes.

    def finish(self) -> None:
        self.nudge = "done"


def on_results(event: ToolResults, context: Context) -> None:
    memory = Memory.of(context.state)
    for call in event.calls:
        if not (call.writes and call.succeeded()):
            continue
        location = context.locate(call.file)
        is_in_project = bool(location.checkout)
        if location.path.startswith(f"{SPECS}/"):
            memory.finish()
        elif is_in_project and not memory.nudge:
            memory.nudge = "due"


def on_stop(event: Stop, context: Context) -> Outputs:
    memory = Memory.of(context.state)
    if memory.nudge == "due" and context.is_work and not event.headless:
        yield Ask(outputs.text("nudge"), on_sent=memory.finish)
