"""Answers one of our slash commands in a folder where the hooks are off, for lack of eidos/."""

import json
import os

from eidos_hooks import MARK
from eidos_hooks.claude import environment, events, shells
from eidos_hooks.core import outputs
from eidos_hooks.hook import reply
from eidos_hooks.storage.copies import Copy
from eidos_hooks.util import files, git


def answer_command(copy: Copy, data: bytes) -> None:
    """Hold a prompt that is one of our commands, and tell the user how to turn the hooks on."""
    event = events.Prompt(json.loads(data.decode("utf-8", "replace")))
    if not _is_our_command(copy, event.command):
        return
    top = git.top_or_start(git.shared_root(environment.start_folder()))
    refusal = outputs.Hold(outputs.text("off", folder=top, command=shells.command_to_opt_in()))
    reply.send(reply.render(event, [refusal]))


def _is_our_command(copy: Copy, command: str) -> bool:
    """Tell whether a command's file is ours. The user may have one with a name like ours."""
    if not command.startswith("/eidos-"):
        return False
    path = os.path.join(copy.folder, "commands", command.removeprefix("/") + ".md")
    return os.path.isfile(path) and MARK in files.read(path, 1 << 20)
