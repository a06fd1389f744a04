"""/eidos-pause, and the answer to a command that cannot work here. Neither costs a request."""

import time

from eidos_hooks.claude.events import Prompt
from eidos_hooks.config import FILE
from eidos_hooks.core.context import Context
from eidos_hooks.core.feature import Feature
from eidos_hooks.core.outputs import Hold, Outputs, Show
from eidos_hooks.features import FEATURES

WORKS_PASTED = "/eidos-loop"


def on_prompt(event: Prompt, context: Context) -> Outputs:
    if event.command == "/eidos-pause":
        yield _toggle_pause(context)
    for feature in FEATURES:
        if feature.command and feature.command == event.command:
            yield from _refusal(feature, context)
    is_ours = event.first_word in ("/eidos-pause", *(x.command for x in FEATURES if x.command))
    is_pasted = is_ours and not event.command and event.first_word != WORKS_PASTED
    if is_pasted and not context.state.session.paused:
        yield Show(f"eidos: {event.first_word} does nothing in a paste. Type it, and then paste.")


def _toggle_pause(context: Context) -> Hold:
    session = context.state.session
    session.paused = not session.paused
    if not session.paused:
        return Hold("eidos has resumed in this session.")
    session.paused_at = time.time()
    news = "eidos is paused in this session"
    if work := context.position.last_turn.ongoing_work:
        news += f", and its {work} has ended"
    return Hold(f"{news}. Type /eidos-pause again to resume.")


def _refusal(feature: Feature, context: Context) -> Outputs:
    off = [key.name for key in feature.keys if not context.config.value(key)]
    if context.state.session.paused:
        yield Hold("eidos is paused in this session. Type /eidos-pause to resume.")
    elif off:
        yield Hold(f"{feature.command} is off. Set `{off[0]}: true` in {FILE}.")
