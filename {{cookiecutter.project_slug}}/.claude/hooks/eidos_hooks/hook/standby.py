"""Decides whether a personal copy or the plugin stands down, because another copy is running.

Claude Code runs the hooks of every settings file that it loads, so without this a session would
hear everything twice. A project's copy comes first, then the user's personal one, and last the
plugin.

The settings say whether an earlier copy should be running. But Claude Code skips a settings file
for many reasons, so the lock file that the copy's hooks leave has to confirm it. Each kind of copy
gives its lock another name.
"""

from __future__ import annotations

import os
import time

from eidos_hooks import SCRIPT, SPECS
from eidos_hooks.claude import environment, events, settings
from eidos_hooks.storage.copies import PERSONAL_LOCK, PROJECT_LOCK
from eidos_hooks.storage.store import IN_PROJECT, SESSIONS, Store
from eidos_hooks.util import files, git

# A session's first event waits this many seconds for another copy's hook that started with ours.
PATIENCE = 2.5


def other_hooks_run(start: str, store: Store, event: events.Event) -> bool:
    """Tell whether a copy that comes before this one serves the session.

    `start` is the folder in which Claude Code was started.
    """
    locks = []
    for root in _projects_with_hooks(start, event):
        locks += _lock_paths(root, store, event.session + PROJECT_LOCK)
    patience = PATIENCE if locks else 0
    if store.copy.kind == "plugin" and settings.starts_personal_hooks():
        locks += _lock_paths(store.root, store, event.session + PERSONAL_LOCK)
        patience += PATIENCE  # The personal hooks may themselves be waiting for the project's.
    if not locks:
        return False
    if files.obstacle_to_writing(store.path(SESSIONS)):
        return True  # No lock can appear, so the settings have the last word.
    own_lock = store.path(SESSIONS, event.session + store.copy.lock_suffix)
    is_new_process = isinstance(event, events.Start) and not event.after_compaction
    has_waited_before = os.path.exists(own_lock) and not is_new_process
    return _one_appears(locks, within=0 if has_waited_before else patience)


def shared_entries_run(root: str, event: events.Event) -> bool:
    """Tell whether a session that began at a project's top has its shared settings' hooks.

    The entries in the local settings then stand down. After /cd into a subfolder, Claude Code no
    longer loads the shared settings.
    """
    settings_folder = environment.settings_folder(event.cwd, event.transcript) or root
    is_still_at_root = os.path.samefile(settings_folder, root)
    return is_still_at_root and settings.starts_project_hooks(os.path.join(root, settings.SHARED))


def _lock_paths(root: str, store: Store, name: str) -> list[str]:
    """List where a project's hooks leave a lock: in its store, or up to 0.3 in the project."""
    in_store = Store(root, store.copy).path(SESSIONS, name)
    in_project = os.path.join(root, IN_PROJECT, SESSIONS, name)
    return [in_store, in_project]


def _projects_with_hooks(start: str, event: events.Event) -> list[str]:
    """List the projects around a folder whose own hooks the loaded settings may start."""
    top = git.top_or_start(start)
    projects = [folder for folder in {start, top, git.shared_root(top)} if _has_own_hooks(folder)]
    if not projects:
        return []
    settings_folder = environment.settings_folder(event.cwd, event.transcript)
    loaded_settings = settings.paths(start, settings_folder)
    is_wired = any(settings.starts_project_hooks(path) for path in loaded_settings)
    return projects if is_wired else []


def _has_own_hooks(folder: str) -> bool:
    """Tell whether a folder has the hooks, and the eidos/ without which they are silent."""
    return os.path.isdir(f"{folder}/{SPECS}") and os.path.isfile(f"{folder}/{SCRIPT}")


def _one_appears(paths: list[str], *, within: float) -> bool:
    """Tell whether one of the paths exists, or comes to exist within so many seconds."""
    deadline = time.monotonic() + within
    while not any(os.path.exists(path) for path in paths):
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.01)
    return True
