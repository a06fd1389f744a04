"""Reads for how long the user or their organisation lets conversations be kept."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Sequence
from typing import NamedTuple

from eidos_hooks.claude import settings
from eidos_hooks.util import files

KEY = "cleanupPeriodDays"
DAY = 86400


class Period(NamedTuple):
    """The days after which Claude Code removes a transcript that nobody has written to.

    Several files can set them. A number is infinite if none of its files does.
    """

    shortest_days: float  # No file sets fewer.
    users_days: float  # An administrator sets these, or else the user's own file.
    projects_days: float  # A file in the project sets these, and no administrator overrules it.

    def is_over_for(self, last_written: float) -> bool:
        """Tell whether something of this time may no longer be used."""
        return time.time() - last_written > self.shortest_days * DAY

    def removes(self, last_written: float, *, has_transcript: bool) -> bool:
        """Tell whether something of this time is to be removed.

        Anyone may have written a project's file, and Claude Code may not obey it. So its period
        removes something only once Claude Code has removed that session's transcript.
        """
        days = self.users_days if has_transcript else min(self.users_days, self.projects_days)
        return time.time() - last_written > days * DAY


def period(root: str) -> Period | None:
    """Return the period that the settings give for a project, or None if none sets one."""
    home_file, *project_files = settings.paths(root)
    in_home = _days_in([home_file])
    in_project = _days_in(project_files)
    managed = _days_in(_managed_files())
    if not (in_home or in_project or managed):
        return None
    return Period(
        shortest_days=min(in_home + in_project + managed),
        users_days=[math.inf, *in_home, *managed][-1],
        projects_days=in_project[-1] if in_project and not managed else math.inf,
    )


def _days_in(paths: Sequence[str]) -> list[int]:
    """List the valid periods in some settings files, of which a later one overrules an earlier."""
    values = [settings.read(path).get(KEY) for path in paths]
    return [days for days in values if type(days) is int and days > 0]


def _managed_files() -> list[str]:
    """List an administrator's settings files. A later one overrules an earlier one."""
    folder = settings.MANAGED.removesuffix(".json") + ".d"
    names = [name for name in files.names(folder) if name.endswith(".json")]
    return [settings.MANAGED, *(os.path.join(folder, name) for name in names)]
