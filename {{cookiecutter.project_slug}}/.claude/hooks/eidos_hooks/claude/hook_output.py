"""The shapes in which Claude Code takes a hook's reply."""

from __future__ import annotations

import json

from eidos_hooks import Json
from eidos_hooks.claude.events import Compact, Event, Expansion, Prompt, Start

LIMIT = 9900  # Past 10,000 characters from one entry, the model gets only a preview.
# A longer text goes through further entries, with these numbers. A resume has more of them than a
# compaction, as no summary stands beside it.
FURTHER_PARTS = {Start.NAME: range(2, 9), Expansion.NAME: range(2, 14)}


def render(event: Event, *, block: str, context: str, message: str, confirm: str) -> str:
    """Return the text for a hook to print. Each of the four parts may be empty.

    `block` is the reason for stopping the event, `context` goes to the model, `message` to the
    user, and `confirm` is a question to the user about a tool call.
    """
    if isinstance(event, Compact) and not block:
        return context  # The summariser gets the output word for word, JSON or not.
    reply: dict[str, Json] = {}
    for_event: dict[str, Json] = {}
    if block:
        reply["decision"] = "block"
        reply["reason"] = block
        if isinstance(event, Prompt):  # The prompt is our command, and the reason answers it.
            for_event["suppressOriginalPrompt"] = True
    elif context:
        for_event["additionalContext"] = context
    if confirm:
        for_event["permissionDecision"] = "ask"
        for_event["permissionDecisionReason"] = confirm
    if for_event:
        reply["hookSpecificOutput"] = {"hookEventName": event.NAME, **for_event}
    if message:
        reply["systemMessage"] = message
    return json.dumps(reply, ensure_ascii=False) if reply else ""
