"""Gives the model its guidance at a start, and shows the user any faults in the config.

The guidance is in Markdown files. Each is named for a config key, and sent unless that is off.
"""

from __future__ import annotations

import os

from eidos_hooks.claude.events import Start
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Show, Tell
from eidos_hooks.util import files, fitting

OUR_FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "inject", "feature")
USERS_FOLDER = "eidos/inject/feature"
# The guidance may take this share of the reply's room. The rest is mainly for the recall.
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
        model_has_it = text and event.is_continued and context.still_holds(text)
        if text and not model_has_it:
            texts[path] = text
    share = SHARE_AFTER_COMPACTION if event.after_compaction else SHARE
    packed, _ = fitting.pack(texts, int(context.room * share))
    yield Tell(packed)


def _chosen_files(context: Context) -> list[str]:
    """List the files whose key is on. A file of the user's replaces ours of the same name."""
    path_of_key = {}
    for folder in (OUR_FOLDER, USERS_FOLDER):
        for name in files.names(os.path.join(context.root, folder)):
            if name.endswith(".md") and not name.startswith("."):
                key = name.removesuffix(".md").replace("-", "_")
                path_of_key[key] = f"{folder}/{name}"
    chosen = []
    for key, path in path_of_key.items():
        is_ours = path.startswith(OUR_FOLDER)
        # A link must not lead the model to a file outside the project.
        is_allowed = is_ours or files.is_inside(context.root, os.path.join(context.root, path))
        if is_allowed and context.config.is_on(key, default=True):
            chosen.append(path)
    return chosen
