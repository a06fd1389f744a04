"""Hooks that are wired for one person, and stand down where the project's own are running.

Claude Code runs the hooks of every settings file that it loads, so without this a session would
hear everything twice. The shared file comes first, then the local one, then the user's own.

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

# Seconds to wait, at a session's first event, for the project's hook that started with ours.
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


def serve_as_personal(script: str, name: str, part: str) -> None:
    """For the entries in the user's own settings, which serve any project with an eidos/ folder."""
    start = environment.start()
    root = git.nearest_with(SPECS, start) if start else None
    if root is None:
        _drain()
        return

    from eidos_hooks import dispatch

    os.environ["PATH"] = _search_path_outside(git.top_or_start(root))  # Some events run git.
    store = Store(root, Copy(script, is_personal=True))
    dispatch.main(store, name, part, lambda event: not project_hooks_run(start, store, event))


def _search_path_outside(top: str) -> str:
    """PATH without the folders in a repository, such as a virtual environment's."""
    inside = os.path.join(os.path.realpath(top), "")
    kept = []
    for folder in os.get_exec_path():
        is_inside = os.path.join(os.path.realpath(folder), "").startswith(inside)
        if os.path.isabs(folder) and not is_inside:
            kept.append(folder)
    return os.pathsep.join(kept)


def project_hooks_run(start: str, store: Store, event: Event) -> bool:
    """Whether a project's own hooks serve this session.

    The settings say whether they should. But Claude Code skips a file for many reasons, so the lock
    file that those hooks leave has to confirm it. Personal hooks use a lock of another name.
    """
    from eidos_hooks.claude import events, settings
    from eidos_hooks.util import git

    top = git.top_or_start(start)
    places = {start, top, git.shared_root(top)}
    projects = [place for place in places if _has_hooks(place, settings.SCRIPT)]
    if not (projects and any(map(settings.starts_project_hooks, settings.paths(start)))):
        return False
    sessions = [os.path.join(project, FOLDER, SESSIONS) for project in projects]
    if not all(map(_can_be_written, sessions)):
        return True  # No lock can appear, so the settings have the last word.
    locks = [os.path.join(folder, event.session + PROJECT_LOCK) for folder in sessions]
    own_folder = store.path(SESSIONS)
    has_served = os.path.exists(os.path.join(own_folder, event.session + PERSONAL_LOCK))
    could_have_served = _can_be_written(own_folder) and store.may_write(own_folder)
    is_new_process = type(event) is events.Start and not event.after_compaction
    is_undecided = is_new_process or (could_have_served and not has_served)
    return _one_appears(locks, within=PATIENCE if is_undecided else 0)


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
