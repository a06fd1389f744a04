"""Hooks that stand down where another copy is running.

Claude Code runs the hooks of every settings file that it loads, so without this a session would
hear everything twice. The shared file comes first, then the local one, then the user's own, and
last the plugin.

Personal hooks start at every event in every repository, so each import waits until it is needed.
"""

from __future__ import annotations

import os
import sys
import time

from eidos_hooks import SPECS
from eidos_hooks.claude import environment
from eidos_hooks.copies import PERSONAL_LOCK, PROJECT_LOCK, Copy
from eidos_hooks.store import FOLDER, SESSIONS, Store
from eidos_hooks.util import git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from eidos_hooks.claude.events import Event

# Seconds to wait, at a session's first event, for another copy's hook that started with ours.
PATIENCE = 2.5


def serve_as_local(script: str, root: str, name: str, part: str) -> None:
    """For the entries in a project's local settings, which also serve starts in its subfolders."""
    started_at_root = os.path.samefile(environment.start() or root, root)

    from eidos_hooks.claude import settings

    if started_at_root and settings.starts_project_hooks(os.path.join(root, settings.SHARED)):
        _drain()
        return

    from eidos_hooks import dispatch

    dispatch.main(Store(root, Copy(script, is_at_hand=started_at_root)), name, part)


def serve_any_project(copy: Copy, name: str, part: str) -> None:
    """For the user's own entries and the plugin's, which serve any project that has eidos/."""
    start = environment.start()
    root = git.nearest_with(SPECS, start) if start else None
    if root is None:
        _drain()
        return

    from eidos_hooks import dispatch

    os.environ["PATH"] = _search_path_outside(git.top_or_start(root))  # Some events run git.
    store = Store(root, copy)
    dispatch.main(store, name, part, lambda event: not other_hooks_run(start, store, event))


def _search_path_outside(top: str) -> str:
    """PATH without the folders in a repository, such as a virtual environment's."""
    inside = os.path.join(os.path.realpath(top), "")
    kept = []
    for folder in os.get_exec_path():
        is_inside = os.path.join(os.path.realpath(folder), "").startswith(inside)
        if os.path.isabs(folder) and not is_inside:
            kept.append(folder)
    return os.pathsep.join(kept)


def other_hooks_run(start: str, store: Store, event: Event) -> bool:
    """Whether a copy that comes before this one serves the session.

    The settings say whether it should. But Claude Code skips a file for many reasons, so the lock
    file that its hooks leave has to confirm it. Each kind of copy has a lock of another name.
    """
    from eidos_hooks.claude import events, settings

    locks = _locks_of_projects(start, event.session)
    patience = PATIENCE if locks else 0
    if store.copy.kind == "plugin" and settings.starts_personal_hooks():
        locks.append(store.path(SESSIONS, event.session + PERSONAL_LOCK))
        patience += PATIENCE  # They may be waiting for the project's themselves.
        if not store.may_write(store.path(SESSIONS)):
            return True
    if not locks:
        return False
    if not all(_can_be_written(os.path.dirname(lock)) for lock in locks):
        return True  # No lock can appear, so the settings have the last word.
    own_folder = store.path(SESSIONS)
    has_served = os.path.exists(os.path.join(own_folder, event.session + store.copy.lock_suffix))
    could_have_served = _can_be_written(own_folder) and store.may_write(own_folder)
    is_new_process = type(event) is events.Start and not event.after_compaction
    is_undecided = is_new_process or (could_have_served and not has_served)
    return _one_appears(locks, within=patience if is_undecided else 0)


def _locks_of_projects(start: str, session: str) -> list[str]:
    """Where a project's own hooks would leave one, if the settings start any."""
    from eidos_hooks.claude import settings

    top = git.top_or_start(start)
    places = {start, top, git.shared_root(top)}
    projects = [place for place in places if _has_hooks(place, settings.SCRIPT)]
    if not (projects and any(map(settings.starts_project_hooks, settings.paths(start)))):
        return []
    return [os.path.join(x, FOLDER, SESSIONS, session + PROJECT_LOCK) for x in projects]


def _has_hooks(root: str, script: str) -> bool:
    """Without an eidos/ folder beside them, a project's hooks are silent."""
    has_script = os.path.isfile(os.path.join(root, script))
    return has_script and os.path.isdir(os.path.join(root, SPECS))


def _can_be_written(folder: str) -> bool:
    """For a folder that need not exist yet."""
    while not os.path.lexists(folder):
        folder = os.path.dirname(folder)
    return os.path.isdir(folder) and os.access(folder, os.W_OK)


def _one_appears(paths: list[str], *, within: float) -> bool:
    deadline = time.monotonic() + within
    while not any(map(os.path.exists, paths)):
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.01)
    return True


def _drain() -> None:
    """Reads the event to its end, so that Claude Code does not write into a closed pipe."""
    while sys.stdin.buffer.read(1 << 20):
        pass
