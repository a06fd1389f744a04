"""After a rejected Edit, says why, and to read the file before the next try."""

from eidos_hooks import say
from eidos_hooks.claude.session import Hook
from eidos_hooks.say import Say, Says
from eidos_hooks.text import fitting


def on_results(hook: Hook) -> Says:
    rejected = {(call.file, call.rejection()) for call in hook.event.calls if call.rejection()}
    for path, why in sorted(rejected)[:5]:
        yield Say("tell", say.text("edit-rejected", path=fitting.clip(path, 200), why=why))
