"""Tells the user what to do when a shared entry or the plugin's has landed in PowerShell."""

from eidos_hooks.claude import events, settings
from eidos_hooks.core import outputs
from eidos_hooks.hook import reply
from eidos_hooks.storage.copies import Copy


def advise(copy: Copy, root: str) -> None:
    """Name the command that wires the hooks for PowerShell, unless that has been done."""
    if settings.our_commands(root, personal=False) or settings.starts_personal_hooks():
        return
    flag = "--user" if copy.kind == "plugin" else "--local"
    advice = outputs.Show(outputs.text("no-git-bash", command=f"{copy.command} wire {flag}"))
    reply.send(reply.render(events.Start({}), [advice]))
