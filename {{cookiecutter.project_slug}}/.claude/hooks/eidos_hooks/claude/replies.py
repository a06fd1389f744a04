"""The shapes in which Claude Code takes a hook's reply."""

from __future__ import annotations

import json

from eidos_hooks import Json

LIMIT = 9000  # Past 10,000 characters, the model gets only a preview.


def render(event: str, *, block: str, context: str, message: str, confirm: str) -> str:
    if event == "PreCompact" and not block:
        return context  # The summariser gets the output word for word, JSON or not.
    reply: dict[str, Json] = {"decision": "block", "reason": block} if block else {}
    nested = {"additionalContext": context} if context else {}
    if confirm:
        nested.update(permissionDecision="ask", permissionDecisionReason=confirm)
    if nested:
        reply["hookSpecificOutput"] = {"hookEventName": event, **nested}
    if message:
        reply["systemMessage"] = message
    return json.dumps(reply, ensure_ascii=False) if reply else ""
