"""Gives the model the tldr of each spec whose Mapping names the file in hand."""

from eidos_hooks.claude.events import ToolCall
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Note, Outputs
from eidos_hooks.project import library
from eidos_hooks.text import globs


def on_tool(event: ToolCall, context: Context) -> Outputs:
    if not event.call.file:
        return
    file = context.locate(event.call.file)
    if not file.checkout:
        return
    specs = context.state.without_lock(lambda: library.load(context.root, library.SPECS))
    for path, spec in specs.items():
        if globs.match(spec.get("paths", ()), [file.path]):
            yield Note(outputs.text("spec", path=path, tldr=spec["text"]), path, spec["version"])
