"""Gives the model the start of the README nearest to a file, below the repository's root."""

import os

from eidos_hooks.claude.session import Hook
from eidos_hooks.project import files
from eidos_hooks.say import Say, Says
from eidos_hooks.text import fitting

NAMES = ("readme.md", "readme.rst", "readme.txt", "readme")
START = 800


def on_tool(hook: Hook) -> Says:
    checkout, file = hook.locate(hook.event.call.file) if hook.event.call.file else ("", "")
    folder = file
    while checkout and (folder := folder.rpartition("/")[0]):
        for name in files.names(os.path.join(checkout, folder)):
            path = f"{folder}/{name}"
            place = os.path.join(checkout, path)
            if name.lower() in NAMES and os.path.isfile(place) and files.inside(checkout, place):
                if path != file and (text := files.read_text(place, 8 << 20).strip()):
                    start = f"The start of {path}:\n{fitting.clip(text, START)}"
                    yield Say("note", start, path, fitting.digest(text))
                return
