"""Logs each tool call in the store's audit.jsonl, without file contents or secrets."""

import re

from eidos_hooks.claude.calls import Call
from eidos_hooks.claude.events import ToolCall
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Note
from eidos_hooks.redact import excerpt
from eidos_hooks.specs import listing
from eidos_hooks.storage.store import AUDIT

# This captures an address's host. One with a user name or a password does not match.
HOST = r"\w+://([\w.-]+)(?::\d+)?(?:[/?#]|$)"
QUOTING_OR_SUBSTITUTION = r"""[\n"'`$()<#\\]"""


def on_tool(event: ToolCall, context: Context) -> None:
    notes = [output for _, output in context.feature_outputs if isinstance(output, Note)]
    entry = {
        "session": event.session,
        "tool": event.call.tool,
        "target": excerpt(_describe_target(event.call, context), 300),
        "rules": [note.path for note in notes if note.path.startswith(f"{listing.RULES}/")],
    }
    context.state.without_lock(lambda: context.store.log(AUDIT, entry))


def _describe_target(call: Call, context: Context) -> str:
    """Return what a call works on: a path, a host, or the programs of a command."""
    if call.target:
        location = context.locate(call.target)
        return location.path if location.checkout else call.target
    if call.url:
        host = re.match(HOST, call.url)
        return host[1] if host else ""
    return ", ".join(_programs(call.command))


def _programs(command: str) -> list[str]:
    """List the programs that a command runs, without their arguments, which may be secrets.

    The list ends at the first quote or substitution, after which a word could be anything.
    """
    plain_start = re.split(QUOTING_OR_SUBSTITUTION, command[:2000].strip())[0]
    programs = []
    for step in re.split(r"[;|]|&&", plain_start):
        words = [word for word in step.split() if "=" not in word]  # This skips NAME=value.
        if words and words[0] not in programs:
            programs.append(words[0])
    return programs
