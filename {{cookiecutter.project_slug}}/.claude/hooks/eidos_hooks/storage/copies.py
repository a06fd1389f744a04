"""Describes how the running copy of the hooks is installed."""

from __future__ import annotations

import os
import sys
from typing import Final, Literal

from eidos_hooks import SCRIPT
from eidos_hooks.claude import shells

CopyKind = Literal["project", "personal", "plugin"]

# Each kind of copy gives a session's lock file its own suffix, which shows whose hooks have run.
PROJECT_LOCK: Final = ".lock"
PERSONAL_LOCK: Final = ".user.lock"
PLUGIN_LOCK: Final = ".plugin.lock"
LOCK_SUFFIXES: Final = {"project": PROJECT_LOCK, "personal": PERSONAL_LOCK, "plugin": PLUGIN_LOCK}
# hook/start.py knows a copy by these flags. A project's copy that is at hand needs none.
ENTRY_FLAGS: Final = {"project": "--local", "personal": "--user", "plugin": "--plugin"}


class Copy:
    """One installed copy of the hooks. It is made where a hook or a command starts.

    script            is the absolute path of the copy's eidos.py.
    kind              says whether it lies in a project, the user's Claude folder or the plugin.
    is_run_from_root  says that the user is in the top folder of the project that has the copy.
    folder            is the .claude folder, or the user's Claude folder, that holds the copy.
    """

    def __init__(
        self, script: str, kind: CopyKind = "project", *, is_run_from_root: bool = False
    ) -> None:
        self.script: Final = script
        self.kind: Final = kind
        self.is_run_from_root: Final = is_run_from_root
        self.folder: Final = os.path.dirname(os.path.dirname(script))
        self.lock_suffix: Final = LOCK_SUFFIXES[kind]

    @property
    def command(self) -> str:
        """Return the shell command that runs this copy, for use in messages."""
        script = SCRIPT if self.is_run_from_root else shells.quoted(self.script)
        return f"{shells.python()} {script}"

    def hook_command(self, event_name: str) -> list[str]:
        """Return the arguments that start this copy's hook for an event, with this very Python."""
        flags = [] if self.is_run_from_root else [ENTRY_FLAGS[self.kind]]
        return [sys.executable, "-IS", self.script, "hook", event_name, *flags]
