"""Gives the model the tldr of each spec whose Mapping names the file in hand."""

from eidos_hooks import say
from eidos_hooks.claude.session import Hook
from eidos_hooks.project import library
from eidos_hooks.say import Say, Says
from eidos_hooks.text import globs


def on_tool(hook: Hook) -> Says:
    checkout, file = hook.locate(hook.event.call.file) if hook.event.call.file else ("", "")
    if not checkout:
        return
    for path, spec in library.load(hook.root, library.SPECS).items():
        if globs.match(spec.get("paths", ()), [file]):
            yield Say("note", say.text("spec", path=path, tldr=spec["text"]), path, spec["version"])
