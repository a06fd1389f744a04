"""Reads for how long the user or their organisation lets conversations be kept."""

from __future__ import annotations

import os
import time
from typing import NamedTuple

from eidos_hooks.claude import settings
from eidos_hooks.util import files

KEY = "cleanupPeriodDays"
DAY = 86400


class Period(NamedTuple):
    """The time after which Claude Code removes a transcript that nobody has written to."""

    days: int
    is_from_project: bool  # A file in the project sets it, which anyone may have written.

    def is_over_for(self, last_written: float) -> bool:
        return time.time() - last_written > self.days * DAY


def period(root: str) -> Period | None:
    """Return the period that the settings give for a project, or None if none sets one."""
    home_file, *project_files = settings.paths(root)
    for path in reversed([home_file, *project_files, *_managed_files()]):
        days = settings.read(path).get(KEY)
        if type(days) is int and days > 0:
            return Period(days, is_from_project=path in project_files and path != home_file)
    return None


def _managed_files() -> list[str]:
    """List an administrator's settings files. A later one overrules an earlier one."""
    folder = settings.MANAGED.removesuffix(".json") + ".d"
    names = [name for name in files.names(folder) if name.endswith(".json")]
    return [settings.MANAGED, *(os.path.join(folder, name) for name in names)]
