"""What `doctor` looks at. Each module makes the findings on one subject."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from eidos_hooks.claude import environment, settings
from eidos_hooks.install import layout, wiring
from eidos_hooks.store import Store

FAULT = "fault"
WARNING = "warning"


class Finding(NamedTuple):
    level: str  # A fault makes `doctor` exit 1.
    problem: str
    fix: str


class Setup:
    """Which copies of the hooks there are for a project, and where they are wired."""

    def __init__(self, store: Store) -> None:
        in_project = not store.copy.is_personal
        self.store = store
        self.root = store.root
        self.command = store.copy.command
        self.in_project = in_project  # The project's own copy is running, not the personal one.
        self.home = Path(environment.home())
        self.home_settings = str(self.home / settings.NAME)
        self.personal_version = layout.personal_version(self.home)
        self.has_personal = self.personal_version is not None
        names = (settings.SHARED, settings.LOCAL)
        self.wired_files = [name for name in names if wiring.is_wired(self.root, name)]
        # Nothing but the personal hooks can serve this project.
        self.relies_on_personal = not self.wired_files and (self.has_personal or not in_project)
        # How grave it is if they are broken.
        self.personal_level = FAULT if self.relies_on_personal or not in_project else WARNING
