"""Once a session, after changes to files and none to eidos/, asks about the specs."""

from eidos_hooks import say
from eidos_hooks.claude.session import Hook
from eidos_hooks.say import Say, Says


def on_results(hook: Hook) -> None:
    for call in hook.event.calls:
        if call.writes and call.succeeded():
            checkout, path = hook.locate(call.file)
            if path.startswith("eidos/"):
                hook.state.session["nudge"] = "done"
            elif checkout:
                hook.state.session.setdefault("nudge", "due")


def on_stop(hook: Hook) -> Says:
    if hook.state.session.get("nudge") == "due" and hook.worked and not hook.event.headless:
        yield Say("ask", say.text("nudge"), "nudge", session={"nudge": "done"})
