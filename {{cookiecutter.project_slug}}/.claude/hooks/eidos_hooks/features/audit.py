"""One line for each tool call in .eidos/audit.jsonl, with no file contents and no secrets."""

import re

from eidos_hooks import records, store
from eidos_hooks.claude.session import Hook


def on_tool(hook: Hook) -> None:
    call = hook.event.call
    if call.target:
        checkout, path = hook.locate(call.target)
        target = path if checkout else call.target
    elif call.url:
        target = re.split("[/?#]", call.url.partition("//")[2])[0].rpartition("@")[2]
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
    """Any argument may be a secret or a file's text, so only the programs are named."""
    bare = re.sub(r"""(?s)\\.|"(?:\\.|[^"\\])*"?|'[^']*'?|(?<!\S)#[^\n]*""", "?", command[:10_000])
    parts = re.split(r"[;|\n]|&&", bare.partition("<<")[0])
    firsts = (next((word for word in part.split() if "=" not in word), "") for part in parts)
    return ", ".join(dict.fromkeys(x for x in firsts if re.fullmatch(r"[\w./+-]+", x)))
