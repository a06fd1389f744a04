"""Finds a personal copy or a plugin that is so old that it saves conversations in the project.

Releases before 0.4 keep their records in the project's .eidos/. They also look there to see whether
a project's own hooks are running, so they do not stand down for those of a later release.
"""

from __future__ import annotations

import os
import re

from eidos_hooks.claude import environment, objects_at, settings, value_at
from eidos_hooks.util import files, git

BEFORE_THE_STORE = r"0\.[0-3]\.\w+"
# A personal copy has its version in this file, in the user's Claude folder.
PERSONAL_MARK = "hooks/eidos_hooks/personal-install"
PLUGIN_LIST = "plugins/installed_plugins.json"
UPDATE_MARKETPLACE = "claude plugin marketplace update cookiecutter-eidos"


def old_personal_version() -> str:
    """Return the personal copy's version if it is before 0.4 and is wired, or else ""."""
    try:
        version = files.read_text(os.path.join(environment.home(), PERSONAL_MARK)).strip()
    except OSError:
        return ""
    is_old = re.fullmatch(BEFORE_THE_STORE, version)
    return version if is_old and settings.starts_personal_hooks() else ""


def old_plugins(root: str) -> dict[str, str]:
    """Return the version of each install of the plugin before 0.4 that a project has, by scope."""
    listed = files.read_object(os.path.join(environment.home(), PLUGIN_LIST))
    versions = {}
    for install in objects_at(value_at(listed, dict, "plugins"), settings.PLUGIN):
        version = value_at(install, str, "version")
        its_project = value_at(install, str, "projectPath")  # An install for the user has none.
        is_for_here = not its_project or _main_checkout(its_project) == _main_checkout(root)
        if is_for_here and re.fullmatch(BEFORE_THE_STORE, version):
            versions[value_at(install, str, "scope")] = version
    return versions if versions and settings.file_that_enables_plugin(root) else {}


def command_to_update_plugin(scope: str) -> str:
    return f"{UPDATE_MARKETPLACE}; claude plugin update {settings.PLUGIN} --scope {scope}"


def _main_checkout(folder: str) -> str:
    return os.path.realpath(git.shared_root(git.top_or_start(folder)))
