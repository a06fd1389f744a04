"""Which copies of the hooks there are for a project, and where they are wired."""

from __future__ import annotations

from pathlib import Path

from eidos_hooks.claude import layout, settings, wiring
from eidos_hooks.diagnosis import FAULT, WARNING


class Install:
    def __init__(self, root: str, *, in_project: bool) -> None:
        self.root = root
        self.in_project = in_project  # The project's own copy is running, not the personal one.
        self.home = Path(settings.home())
        self.home_settings = str(self.home / settings.NAME)
        self.personal_version = layout.personal_version(self.home)
        self.has_personal = self.personal_version is not None
        names = (settings.SHARED, settings.LOCAL)
        self.wired_files = [name for name in names if wiring.is_wired(root, name)]
        # Nothing but the personal hooks can serve this project.
        self.relies_on_personal = not self.wired_files and (self.has_personal or not in_project)
        # How grave it is if they are broken.
        self.personal_level = FAULT if self.relies_on_personal or not in_project else WARNING
