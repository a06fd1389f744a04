"""Holds a manual /compact once if there is no fresh checkpoint."""

import time

from eidos_hooks import say
from eidos_hooks.claude.session import Hook
from eidos_hooks.say import Say, Says


def on_compact(hook: Hook) -> Says:
    stretch = hook.state.stretch
    recent = time.time() - stretch.get("saved_at", 0) < hook.config.checkpoint_cooldown
    fresh = recent or stretch.get("all_saved")
    if hook.event.manual and not (hook.event.agent or fresh or stretch.get("held")):
        stretch["held"] = True
        yield Say("hold", say.text("compact-held"))
