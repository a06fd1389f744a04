"""Asks the user before a Write replaces a file that the model has neither read nor written."""

from __future__ import annotations

import os
from collections.abc import Sequence

from eidos_hooks.claude.events import ToolCall, ToolResults
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Confirm, Outputs
from eidos_hooks.core.state import Field, Session
from eidos_hooks.storage import digests
from eidos_hooks.util import files, fitting

MOST_FILES = 2000


class Memory(Session):
    # These are digests of the paths that the model has read or written.
    opened: Field[Sequence[int]] = Field([], stored_as="known")


def on_results(event: ToolResults, context: Context) -> None:
    memory = Memory.of(context.state)
    opened = list(memory.opened)
    for call in event.calls:
        if call.file and call.succeeded():
            path = files.common_spelling(_real_path(call.file, context))
            opened.append(fitting.digest(path))
    without_repeats = list(dict.fromkeys(opened))
    memory.opened = without_repeats[-MOST_FILES:]


def on_tool(event: ToolCall, context: Context) -> Outputs:
    if not event.call.replaces_file or event.headless:
        return
    path = _real_path(event.call.file, context)
    opened = Memory.of(context.state).opened
    spellings = {files.common_spelling(path), path}  # Releases up to 0.4 stored the second.
    was_opened = any(digests.of_text(spelling, opened) for spelling in spellings)
    if os.path.isfile(path) and not was_opened:
        yield Confirm(f"eidos: this replaces {event.call.file}, which Claude has not opened.")


def _real_path(file: str, context: Context) -> str:
    return files.real(context.locate(file).on_disk)
