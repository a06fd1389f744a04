"""Holds the checks of `doctor`. Each module makes the findings on one subject."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from eidos_hooks.claude import environment, settings
from eidos_hooks.install import layout, wiring
from eidos_hooks.storage.store import Store

FAULT = "fault"
WARNING = "warning"


class Finding(NamedTuple):
    """One thing that is wrong, and what the user can do. `doctor --json` prints these fields."""

    level: str  # The level is FAULT, which makes `doctor` exit 1, or WARNING.
    problem: str
    fix: str


class Setup:
    """Describes which copies of the hooks there are for a project, and where they are wired.

    running          is the kind of copy whose `doctor` this is.
    plugin_settings  is the file that enables the plugin, or "" if the plugin is off.
    wired_files      are the project's settings files that have entries of ours.
    relies_on_other  says that only the personal hooks or the plugin can serve the project.
    personal_level   is the level of a finding about the personal hooks.
    """

    def __init__(self, store: Store) -> None:
        self.store = store
        self.root = store.root
        self.command = store.copy.command
        self.running = store.copy.kind
        self.home = Path(environment.home())
        self.home_settings = settings.home_path()
        self.personal_version = layout.personal_version(self.home)
        self.has_personal = self.personal_version is not None
        self.plugin_settings = settings.file_that_enables_plugin(self.root)
        if self.running == "plugin" and not self.plugin_settings:
            # In a monorepo, it may be enabled only for the package that the user is in.
            self.plugin_settings = settings.file_that_enables_plugin(str(Path.cwd()))

        project_files = (settings.SHARED, settings.LOCAL)
        self.wired_files = [name for name in project_files if wiring.is_wired(self.root, name)]
        has_other = self.has_personal or bool(self.plugin_settings) or self.running != "project"
        self.relies_on_other = not self.wired_files and has_other

        relies_on_personal = self.relies_on_other and not self.plugin_settings
        personal_hooks_matter = relies_on_personal or self.running == "personal"
        self.personal_level = FAULT if personal_hooks_matter else WARNING
