"""Asks the user before a Write replaces a file that the model has neither read nor written."""

from __future__ import annotations

import os
from collections.abc import Sequence

from eidos_hooks.claude.events import Event, ToolCall, ToolResults
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Confirm, Outputs
from eidos_hooks.core.state import Field, Session
from eidos_hooks.util import fitting

MOST = 2000


class Memory(Session):
    opened: Field[Sequence[int]] = Field([], stored_as="known")  # Digests of the files' paths.


def on_results(event: ToolResults, context: Context) -> None:
    memory = Memory.of(context.state)
    opened = list(memory.opened)
    for call in event.calls:
        if call.file and call.succeeded():
            opened.append(fitting.digest(_real_path(call.file, event, context)))
    memory.opened = list(dict.fromkeys(opened))[-MOST:]


def on_tool(event: ToolCall, context: Context) -> Outputs:
    if not event.call.replaces_file or event.headless:
        return
    path = _real_path(event.call.file, event, context)
    if os.path.isfile(path) and fitting.digest(path) not in Memory.of(context.state).opened:
        yield Confirm(f"eidos: this replaces {event.call.file}, which Claude has not opened.")


def _real_path(file: str, event: Event, context: Context) -> str:
    return os.path.realpath(os.path.join(event.cwd or context.root, os.path.expanduser(file)))
