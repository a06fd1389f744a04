"""One line for each tool call in .eidos/audit.jsonl, with no file contents and no secrets."""

import re

from eidos_hooks.claude.session import Hook
from eidos_hooks.project import records, store


def on_tool(hook: Hook) -> None:
    call = hook.event.call
    if call.target:
        checkout, path = hook.locate(call.target)
        target = path if checkout else call.target
    elif call.url:
        host = re.match(r"\w+://([\w.-]+)(?::\d+)?(?:[/?#]|$)", call.url)
        target = host[1] if host else ""
    else:
        target = _programs(call.command)
    entry = {
        "session": hook.event.session,
        "tool": call.tool,
        "target": records.excerpt(target, 300),
        "rules": [said.about for said in hook.said if said.feature == "rules"],
    }
    store.log(hook.root, "audit.jsonl", entry)


def _programs(command: str) -> str:
    """Any argument may be a secret, so only programs are named, as far as the command is plain."""
    plain = re.split(r"""[\n"'`$()<#\\]""", command[:2000].strip())[0]
    parts = re.split(r"[;|]|&&", plain)
    firsts = (next((word for word in part.split() if "=" not in word), "") for part in parts)
    return ", ".join(dict.fromkeys(filter(None, firsts)))
