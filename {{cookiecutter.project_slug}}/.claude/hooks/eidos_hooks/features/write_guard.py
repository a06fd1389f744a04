"""Asks the user before a Write replaces a file that the model has neither read nor written."""

import os

from eidos_hooks.claude.session import Hook
from eidos_hooks.say import Say, Says
from eidos_hooks.text import fitting

MOST = 2000


def _real(hook: Hook, file: str) -> str:
    return os.path.realpath(os.path.join(hook.event.cwd or hook.root, os.path.expanduser(file)))


def on_results(hook: Hook) -> None:
    new = [_real(hook, call.file) for call in hook.event.calls if call.file and call.succeeded()]
    known = hook.state.session.get("known", []) + [fitting.digest(path) for path in new]
    hook.state.session["known"] = list(dict.fromkeys(known))[-MOST:]


def on_tool(hook: Hook) -> Says:
    call = hook.event.call
    if call.replaces and not hook.event.headless:
        path = _real(hook, call.file)
        if os.path.isfile(path) and fitting.digest(path) not in hook.state.session.get("known", []):
            yield Say("confirm", f"eidos: this replaces {call.file}, which Claude has not opened.")
