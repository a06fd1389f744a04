"""Tells the user, once a session, of an old copy that saves conversations in the project."""

from eidos_hooks.claude import old_copies
from eidos_hooks.claude.events import Start
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Show
from eidos_hooks.core.state import Field, Session


class Memory(Session):
    was_told_of_old_copy = Field(False)


def on_start(event: Start, context: Context) -> Outputs:
    memory = Memory.of(context.state)
    if memory.was_told_of_old_copy or context.in_subagent:
        return
    fix_by_copy = {}
    if version := old_copies.old_personal_version():
        fix_by_copy[f"personal install of {version}"] = f"{context.store.copy.command} wire --user"
    for scope, version in old_copies.old_plugins(context.root).items():
        fix_by_copy[f"plugin of {version}"] = old_copies.command_to_update_plugin(scope)
    for copy, fix in fix_by_copy.items():
        yield Show(outputs.text("old-copy", copy=copy, fix=fix))
    # Nobody reads a headless run's messages, so a terminal that resumes the session gets them too.
    memory.was_told_of_old_copy = bool(fix_by_copy) and not event.headless
