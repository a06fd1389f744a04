"""Asks the user before a Write replaces a file that the model has neither read nor written."""

import os

from eidos_hooks import say
from eidos_hooks.claude.session import Hook
from eidos_hooks.say import Say, Says

MOST = 2000


def _real(hook: Hook, file: str) -> str:
    return os.path.realpath(os.path.join(hook.event.cwd or hook.root, os.path.expanduser(file)))


def _remember(hook: Hook, names: list[str]) -> None:
    known = hook.state.session.get("known", []) + [say.digest(_real(hook, x)) for x in names]
    hook.state.session["known"] = list(dict.fromkeys(known))[-MOST:]


def on_prompt(hook: Hook) -> None:
    """Claude Code reads a file that is mentioned as @name, and fires no event for that."""
    words = hook.event.prompt.split() if hook.event.typed else []
    _remember(hook, [word[1:].rstrip(".,;:?!") for word in words if word[0] == "@"][:50])


def on_results(hook: Hook) -> None:
    _remember(hook, [call.file for call in hook.event.calls if call.file and call.succeeded()])


def on_tool(hook: Hook) -> Says:
    call = hook.event.call
    if call.replaces and not hook.event.headless:
        path = _real(hook, call.file)
        if os.path.isfile(path) and say.digest(path) not in hook.state.session.get("known", []):
            yield Say("confirm", f"eidos: this replaces {call.file}, which Claude has not read.")
