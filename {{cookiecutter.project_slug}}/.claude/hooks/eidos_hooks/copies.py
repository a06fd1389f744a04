"""How the running copy of the hooks is installed."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Final

PROJECT_LOCK: Final = ".lock"
PERSONAL_LOCK: Final = ".user.lock"
AT_ROOT: Final = "python3 .claude/hooks/eidos.py"  # Runs a project's copy from its top folder.


class Copy:
    """Made once, where a hook or a command starts, and passed on in the `Store`.

    script       is the whole path of its eidos.py.
    is_personal  says that it is the user's, and so serves repositories that nobody has vetted.
    is_at_hand   says that the user is in the top folder of the project that it belongs to.
    """

    def __init__(self, script: str, *, is_personal: bool = False, is_at_hand: bool = False) -> None:
        self.script: Final = script
        self.is_personal: Final = is_personal
        self.is_at_hand: Final = is_at_hand
        self.folder: Final = os.path.dirname(os.path.dirname(script))  # A Claude folder.
        # A link in a stranger's repository must not steer what is written.
        self.follows_links: Final = not is_personal
        # The ending of a session's lock, which thus shows whose hooks have run.
        self.lock_suffix: Final = PERSONAL_LOCK if is_personal else PROJECT_LOCK

    @property
    def command(self) -> str:
        """What messages tell people to run."""
        if self.is_at_hand:
            return AT_ROOT
        import shlex

        return f"python3 {shlex.quote(self.script)}"
