"""What `doctor` looks at. Each module makes the findings on one subject."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from eidos_hooks.claude import environment, settings
from eidos_hooks.install import layout, wiring
from eidos_hooks.storage.store import Store

FAULT = "fault"
WARNING = "warning"


class Finding(NamedTuple):
    level: str  # A fault makes `doctor` exit 1.
    problem: str
    fix: str


class Setup:
    """Which copies of the hooks there are for a project, and where they are wired."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.root = store.root
        self.command = store.copy.command
        self.running = store.copy.kind  # The copy whose `doctor` this is.
        self.home = Path(environment.home())
        self.home_settings = str(self.home / settings.NAME)
        self.personal_version = layout.personal_version(self.home)
        self.has_personal = self.personal_version is not None
        self.plugin_settings = settings.file_that_enables_plugin(self.root)  # Empty if it is off.
        names = (settings.SHARED, settings.LOCAL)
        self.wired_files = [name for name in names if wiring.is_wired(self.root, name)]
        # Nothing but the personal hooks or the plugin can serve this project.
        has_other = self.has_personal or bool(self.plugin_settings) or self.running != "project"
        self.relies_on_other = not self.wired_files and has_other
        # How grave it is if the personal hooks are broken.
        is_needed = self.running == "personal" or (
            self.relies_on_other and not self.plugin_settings
        )
        self.personal_level = FAULT if is_needed else WARNING
