"""Gives the model the start of the README nearest to a file, below the repository's root."""

import os

from eidos_hooks.claude.events import ToolCall
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Note, Outputs
from eidos_hooks.util import files, fitting
from eidos_hooks.util.git import Location

NAMES = ("readme.md", "readme.rst", "readme.txt", "readme")
SENT_LENGTH = 800
LARGEST_FILE = 8 << 20


def on_tool(event: ToolCall, context: Context) -> Outputs:
    if not event.call.file:
        return
    file = context.locate(event.call.file)
    path = _nearest_readme(file) if file.checkout else ""
    if not path or files.is_same(os.path.join(file.checkout, path), file.on_disk):
        return
    text = files.read_text(os.path.join(file.checkout, path), LARGEST_FILE).strip()
    if text:
        start = f"The start of {path}:\n{fitting.clip(text, SENT_LENGTH)}"
        yield Note(start, path, fitting.digest(text))


def _nearest_readme(file: Location) -> str:
    """Return the path of the nearest README above a file, or "". The root's does not count.

    The path is the same however the file's is spelled, so that the README is sent only once.
    """
    folder = file.path
    while folder := folder.rpartition("/")[0]:
        for name in files.names(os.path.join(file.checkout, folder)):
            on_disk = os.path.join(file.checkout, folder, name)
            is_readme = name.lower() in NAMES and os.path.isfile(on_disk)
            if is_readme and files.is_inside(file.checkout, on_disk):
                return f"{files.common_spelling(folder, file.checkout)}/{name}"
    return ""
