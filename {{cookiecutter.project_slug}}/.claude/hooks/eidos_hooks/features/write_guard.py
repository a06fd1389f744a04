"""Asks the user before a Write replaces a file that the model has neither read nor written."""

from __future__ import annotations

import os
from collections.abc import Sequence

from eidos_hooks.claude.events import Event, ToolCall, ToolResults
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Confirm, Outputs
from eidos_hooks.core.state import Field, Session
from eidos_hooks.storage import digests
from eidos_hooks.util import fitting

MOST_FILES = 2000


class Memory(Session):
    # These are digests of the paths that the model has read or written.
    opened: Field[Sequence[int]] = Field([], stored_as="known")


def on_results(event: ToolResults, context: Context) -> None:
    memory = Memory.of(context.state)
    opened = list(memory.opened)
    for call in event.calls:
        if call.file and call.succeeded():
            opened.append(fitting.digest(_real_path(call.file, event, context)))
    without_repeats = list(dict.fromkeys(opened))
    memory.opened = without_repeats[-MOST_FILES:]


def on_tool(event: ToolCall, context: Context) -> Outputs:
    if not event.call.replaces_file or event.headless:
        return
    path = _real_path(event.call.file, event, context)
    if os.path.isfile(path) and not digests.of_text(path, Memory.of(context.state).opened):
        yield Confirm(f"eidos: this replaces {event.call.file}, which Claude has not opened.")


def _real_path(file: str, event: Event, context: Context) -> str:
    working_folder = event.cwd or context.root
    return os.path.realpath(os.path.join(working_folder, os.path.expanduser(file)))
