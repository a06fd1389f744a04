"""During a turn, tells the model once on passing each level."""

from eidos_hooks import say
from eidos_hooks.claude.session import Hook
from eidos_hooks.say import Say, Says

LEVELS = (70, 85)
NEAR = 10


def on_results(hook: Hook) -> Says:
    ahead = [level for level in LEVELS if level > hook.state.stretch.get("level", 0)]
    reading = hook.reading() if ahead else None
    # The transcript may be one reply behind. Only near a level is that worth a wait.
    if reading and reading.reached(ahead[0] - NEAR):
        reading = hook.reading(wait=True)
    if reading and (passed := [level for level in ahead if reading.reached(level)]):
        hook.state.stretch["level"] = passed[-1]
        yield Say("tell", say.text("monitor", label=reading.label, room=reading.room))
