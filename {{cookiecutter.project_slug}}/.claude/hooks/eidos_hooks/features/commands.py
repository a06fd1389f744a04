"""Answers /eidos-pause, and refuses a command that cannot work here. Neither costs a request."""

import time

from eidos_hooks.claude.events import Prompt
from eidos_hooks.config import FILE
from eidos_hooks.core.context import Context
from eidos_hooks.core.feature import Feature
from eidos_hooks.core.outputs import Hold, Outputs, Show
from eidos_hooks.features import FEATURES
from eidos_hooks.storage import seen

PAUSE = "/eidos-pause"
FEATURE_OF_COMMAND = {feature.command: feature for feature in FEATURES if feature.command}
WORKS_PASTED = "/eidos-loop"  # The loop looks for its keyword itself.


def on_prompt(event: Prompt, context: Context) -> Outputs:
    if event.command == PAUSE:
        yield _toggle_pause(context)
    elif event.command in FEATURE_OF_COMMAND:
        yield from _refuse_if_off(FEATURE_OF_COMMAND[event.command], context)
    elif _is_lost_in_paste(event) and not context.state.session.paused:
        yield Show(f"eidos: {event.first_word} does nothing in a paste. Type it, and then paste.")


def _is_lost_in_paste(event: Prompt) -> bool:
    """Tell whether the prompt begins with a pasted command of ours, which Claude Code ignores."""
    is_ours = event.first_word == PAUSE or event.first_word in FEATURE_OF_COMMAND
    return is_ours and not event.command and event.first_word != WORKS_PASTED


def _toggle_pause(context: Context) -> Hold:
    session = context.state.session
    if session.paused:
        return _end_pause(context)
    session.paused = True
    session.paused_at = time.time()
    news = "eidos is paused in this session"
    if work := context.position.last_turn.ongoing_work:
        news += f", and its {work} has ended"
    return Hold(f"{news}. Type /eidos-pause again to resume.")


def _end_pause(context: Context) -> Hold:
    """End a pause, once the session's mark keeps what was said in it from being saved later."""
    from eidos_hooks.claude import transcript

    session = context.state.session
    pause = seen.Span(transcript.timestamp(session.paused_at), transcript.timestamp(time.time()))
    try:
        seen.withhold(context.store, context.event.session, [pause])
    except OSError as error:
        context.log(error)
        return Hold(f"eidos stays paused, as it cannot note the pause's end: {error.strerror}.")
    session.paused = False
    return Hold("eidos has resumed in this session.")


def _refuse_if_off(feature: Feature, context: Context) -> Outputs:
    """Hold a feature's command if the session is paused or forgotten, or if a key is off."""
    keys_off = [key.name for key in feature.keys if not context.config.value(key)]
    if context.state.session.paused:
        yield Hold("eidos is paused in this session. Type /eidos-pause to resume.")
    elif feature.keeps_history and context.is_forgotten:
        yield Hold("eidos has forgotten this session, and keeps no history in it. Type /clear.")
    elif keys_off:
        yield Hold(f"{feature.command} is off. Set `{keys_off[0]}: true` in {FILE}.")
