"""Tells the model why an Edit was rejected, and to read the file before it tries again."""

from eidos_hooks.claude.events import ToolResults
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Tell
from eidos_hooks.util import fitting

MOST_REPORTED = 5


def on_results(event: ToolResults, context: Context) -> Outputs:
    rejections = {(call.file, call.rejection()) for call in event.calls if call.rejection()}
    for path, why in sorted(rejections)[:MOST_REPORTED]:
        yield Tell(outputs.text("edit-rejected", path=fitting.clip(path, 200), why=why))
