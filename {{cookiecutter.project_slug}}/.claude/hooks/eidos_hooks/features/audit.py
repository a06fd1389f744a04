"""One line for each tool call in the store's audit.jsonl, with no file contents and no secrets."""

import re

from eidos_hooks.claude.calls import Call
from eidos_hooks.claude.events import ToolCall
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Note
from eidos_hooks.redact import excerpt
from eidos_hooks.specs import listing

# An address with a user name or a password does not match, and is left out.
HOST = r"\w+://([\w.-]+)(?::\d+)?(?:[/?#]|$)"
QUOTING_OR_SUBSTITUTION = r"""[\n"'`$()<#\\]"""


def on_tool(event: ToolCall, context: Context) -> None:
    notes = [said.output for said in context.said if isinstance(said.output, Note)]
    entry = {
        "session": event.session,
        "tool": event.call.tool,
        "target": excerpt(_target(event.call, context), 300),
        "rules": [note.path for note in notes if note.path.startswith(f"{listing.RULES}/")],
    }
    context.state.without_lock(lambda: context.store.log("audit.jsonl", entry))


def _target(call: Call, context: Context) -> str:
    if call.target:
        location = context.locate(call.target)
        return location.path if location.checkout else call.target
    if call.url:
        host = re.match(HOST, call.url)
        return host[1] if host else ""
    return ", ".join(_programs(call.command))


def _programs(command: str) -> list[str]:
    """Any argument may be a secret, so only programs are named, as far as the command is plain."""
    plain_start = re.split(QUOTING_OR_SUBSTITUTION, command[:2000].strip())[0]
    programs = []
    for step in re.split(r"[;|]|&&", plain_start):
        words = [word for word in step.split() if "=" not in word]  # Not NAME=value.
        if words and words[0] not in programs:
            programs.append(words[0])
    return programs
