"""The reading: at Stop, or with the next prompt where a block would cost too much."""

from eidos_hooks import say
from eidos_hooks.claude.session import Hook
from eidos_hooks.say import Say, Says


def on_stop(hook: Hook) -> Says:
    if reading := hook.reading():
        yield Say("reading", reading.label)


def on_prompt(hook: Hook) -> Says:
    reading, session = hook.reading(), hook.state.session
    if not reading or "queued" in hook.state.turn:  # By its delivery the figure would be old.
        return
    if hook.event.headless or hook.config.context_delivery == "quiet":
        yield Say("tell", reading.label)
    observed = session.get("observed_window")  # By the status line, where it differs from ours.
    doubt = "window-differs" if observed else "window-assumed" if reading.window.assumed else ""
    if doubt and session.get("doubt") != doubt and not hook.state.error:
        session["doubt"] = doubt
        yield Say("show", say.text(doubt, ours=reading.window.tokens, theirs=observed))
