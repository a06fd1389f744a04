"""/eidos-pause, and the answer to a command that cannot work here. Neither costs a request."""

from eidos_hooks.claude.session import Hook
from eidos_hooks.config import FILE
from eidos_hooks.say import Say, Says

NEEDS = {"/eidos-loop": "work_loop", "/eidos-checkpoint": "checkpoints"}


def on_prompt(hook: Hook) -> Says:
    command, session = hook.event.word, hook.state.session
    if command == "/eidos-pause":
        session["paused"] = not session.get("paused")
        session.pop("watched", None)  # A pause hides the subagents' events.
        ended = ", and its loop has ended" if "loop" in hook.last_turn else ""
        paused = f"eidos is paused in this session{ended}. Type /eidos-pause again to resume."
        yield Say("hold", paused if session["paused"] else "eidos has resumed in this session.")
    elif command in NEEDS and session.get("paused"):
        yield Say("hold", "eidos is paused in this session. Type /eidos-pause to resume.")
    elif command in NEEDS and not hook.config.is_on(NEEDS[command], default=True):
        yield Say("hold", f"{command} is off. Set `{NEEDS[command]}: true` in {FILE}.")
