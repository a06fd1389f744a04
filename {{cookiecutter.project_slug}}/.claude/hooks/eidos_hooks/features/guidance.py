"""At the start of a session: guidance for the model, and faults in the config for the user."""

import os

from eidos_hooks.claude.session import Hook
from eidos_hooks.project import files
from eidos_hooks.say import Say, Says
from eidos_hooks.text import fitting

FOLDERS = (".claude/hooks/eidos_hooks/inject/feature", "eidos/inject/feature")  # The later wins.


def on_start(hook: Hook) -> Says:
    if hook.event.agent:
        return
    if not hook.event.compacted:
        for problem, fix in hook.config.problems:
            yield Say("show", f"eidos: {problem} {fix}")
    paths = {
        name[:-3].replace("-", "_"): f"{folder}/{name}"
        for folder in FOLDERS
        for name in files.names(os.path.join(hook.root, folder))
        if name.endswith(".md") and not name.startswith(".")
    }
    texts = {}
    for key, path in paths.items():
        place = os.path.join(hook.root, path)
        if hook.config.is_on(key, default=True) and (
            path.startswith(FOLDERS[0]) or files.inside(hook.root, place)
        ):
            try:
                texts[path] = files.read_text(place).strip()
            except OSError as error:
                yield Say("show", f"eidos: {path} is left out: {error.strerror}.")
    room = hook.room // 2 if hook.event.compacted else hook.room  # Recall needs the other half.
    yield Say("tell", fitting.pack({path: text for path, text in texts.items() if text}, room)[0])
