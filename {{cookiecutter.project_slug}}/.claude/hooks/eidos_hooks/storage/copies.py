"""How the running copy of the hooks is installed."""

from __future__ import annotations

import os
from typing import Final, Literal

CopyKind = Literal["project", "personal", "plugin"]

PROJECT_LOCK: Final = ".lock"
PERSONAL_LOCK: Final = ".user.lock"
LOCKS: Final = {"project": PROJECT_LOCK, "personal": PERSONAL_LOCK, "plugin": ".plugin.lock"}
AT_ROOT: Final = "python3 .claude/hooks/eidos.py"  # Runs a project's copy from its top folder.


class Copy:
    """Made once, where a hook or a command starts, and passed on in the `Store`.

    script       is the whole path of its eidos.py.
    kind         says whether it lies in a project, in the user's Claude folder or in the plugin.
    is_at_hand   says that the user is in the top folder of the project that it belongs to.
    """

    def __init__(
        self, script: str, kind: CopyKind = "project", *, is_at_hand: bool = False
    ) -> None:
        self.script: Final = script
        self.kind: Final = kind
        self.is_at_hand: Final = is_at_hand
        self.folder: Final = os.path.dirname(os.path.dirname(script))  # A Claude folder.
        # The ending of a session's lock, which thus shows whose hooks have run.
        self.lock_suffix: Final = LOCKS[kind]

    @property
    def command(self) -> str:
        """What messages tell people to run."""
        if self.is_at_hand:
            return AT_ROOT
        import shlex

        return f"python3 {shlex.quote(self.script)}"
