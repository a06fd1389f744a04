"""At the start of a session: guidance for the model, and faults in the config for the user."""

from __future__ import annotations

import os

from eidos_hooks.claude.events import Start
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Show, Tell
from eidos_hooks.util import files, fitting

OURS = os.path.join(os.path.dirname(os.path.dirname(__file__)), "inject", "feature")
THEIRS = "eidos/inject/feature"
# Of the reply's room. The rest is for other features, above all for what has to be brought back.
SHARE = 0.8
SHARE_AFTER_COMPACTION = 0.4


def on_start(event: Start, context: Context) -> Outputs:
    if context.in_subagent:
        return
    if not event.after_compaction:
        for problem, fix in context.config.problems:
            yield Show(f"eidos: {problem} {fix}")
    texts = {}
    for path in _chosen_files(context):
        try:
            text = files.read_text(os.path.join(context.root, path)).strip()
        except OSError as error:
            yield Show(f"eidos: {path} is left out: {error.strerror}.")
            continue
        if text and not (event.is_continued and context.still_holds(text)):
            texts[path] = text
    room = context.room * SHARE_AFTER_COMPACTION if event.after_compaction else context.room * SHARE
    packed, _ = fitting.pack(texts, int(room))
    yield Tell(packed)


def _chosen_files(context: Context) -> list[str]:
    """The files whose key is on. One of the user's replaces ours of the same name."""
    by_key = {}
    for folder in (OURS, THEIRS):
        for name in files.names(os.path.join(context.root, folder)):
            if name.endswith(".md") and not name.startswith("."):
                by_key[name.removesuffix(".md").replace("-", "_")] = f"{folder}/{name}"
    chosen = []
    for key, path in by_key.items():
        is_ours = path.startswith(OURS)
        is_allowed = is_ours or files.inside(context.root, os.path.join(context.root, path))
        if is_allowed and context.config.is_on(key, default=True):
            chosen.append(path)
    return chosen
