"""Gives the model the start of the README nearest to a file, below the repository's root."""

import os

from eidos_hooks.claude.events import ToolCall
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Note, Outputs
from eidos_hooks.util import files, fitting
from eidos_hooks.util.git import Location

NAMES = ("readme.md", "readme.rst", "readme.txt", "readme")
START = 800


def on_tool(event: ToolCall, context: Context) -> Outputs:
    if not event.call.file:
        return
    file = context.locate(event.call.file)
    path = _nearest(file) if file.checkout else ""
    if not path or path == file.path:
        return
    text = files.read_text(os.path.join(file.checkout, path), 8 << 20).strip()
    if text:
        start = f"The start of {path}:\n{fitting.clip(text, START)}"
        yield Note(start, path, fitting.digest(text))


def _nearest(file: Location) -> str:
    folder = file.path
    while folder := folder.rpartition("/")[0]:
        for name in files.names(os.path.join(file.checkout, folder)):
            place = os.path.join(file.checkout, folder, name)
            is_readme = name.lower() in NAMES and os.path.isfile(place)
            if is_readme and files.inside(file.checkout, place):
                return f"{folder}/{name}"
    return ""
