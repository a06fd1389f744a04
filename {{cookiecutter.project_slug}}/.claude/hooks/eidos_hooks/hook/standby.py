"""Starts a hook as the copy that it is, which stands down where another is running.

Claude Code runs the hooks of every settings file that it loads, so without this a session would
hear everything twice. The shared file comes first, then the local one, then the user's own, and
last the plugin.

Personal hooks start at every event in every repository, so each import waits until it is needed.
"""

from __future__ import annotations

import json
import os
import sys
import time
from typing import TYPE_CHECKING

from eidos_hooks import MARK, OPT_IN, SPECS
from eidos_hooks.claude import environment
from eidos_hooks.storage.copies import PERSONAL_LOCK, PROJECT_LOCK, Copy
from eidos_hooks.storage.store import IN_PROJECT, SESSIONS, Store
from eidos_hooks.util import files, git

if TYPE_CHECKING:
    from eidos_hooks.claude.events import Event


# Seconds to wait, at a session's first event, for another copy's hook that started with ours.
PATIENCE = 2.5


def serve(script: str, arguments: list[str]) -> None:
    """`arguments` follow `hook` in the entry's command: the event, its part, and a flag."""
    name, part, *_ = [word for word in arguments if not word.startswith("--")] + ["", ""]
    root = os.path.dirname(os.path.dirname(os.path.dirname(script)))
    if "--user" in arguments or "--plugin" in arguments:
        copy = Copy(script, "personal" if "--user" in arguments else "plugin")
        serve_any_project(copy, name, part)
    elif "--local" in arguments:
        serve_as_local(script, root, name, part)
    else:
        from eidos_hooks.hook import dispatch

        dispatch.main(Store(root, Copy(script, is_at_hand=True)), name, part)


def serve_as_local(script: str, root: str, name: str, part: str) -> None:
    """For the entries in a project's local settings, which also serve its subfolders."""
    from eidos_hooks.claude import settings
    from eidos_hooks.hook import dispatch

    started_at_root = os.path.samefile(environment.start() or root, root)

    def is_wanted(event: Event) -> bool:
        loaded = environment.settings_folder(event.cwd, event.transcript) or root
        is_at_root = started_at_root and os.path.samefile(loaded, root)
        shared = os.path.join(root, settings.SHARED)
        return not (is_at_root and settings.starts_project_hooks(shared))

    dispatch.main(Store(root, Copy(script, is_at_hand=started_at_root)), name, part, is_wanted)


def serve_any_project(copy: Copy, name: str, part: str) -> None:
    """For the user's own entries and the plugin's, which serve any project that has eidos/."""
    start = environment.start()
    root = project_at(start) if start else None
    if root is None:
        _answer_command(copy, name, sys.stdin.buffer.read())
        return

    from eidos_hooks.hook import dispatch

    for folder in {start, root}:  # Some events run git.
        os.environ["PATH"] = _search_path_outside(git.top_or_start(folder))
    store = Store(root, copy)
    dispatch.main(store, name, part, lambda event: not other_hooks_run(start, store, event))


def project_at(start: str) -> str | None:
    """The nearest folder with eidos/. For a worktree without one, that of the main checkout."""
    return git.nearest_with(SPECS, start) or git.nearest_with(SPECS, git.shared_root(start))


def _answer_command(copy: Copy, name: str, data: bytes) -> None:
    """Where the hooks are off, tells a user who types one of our commands how to turn them on."""
    if b"eidos-" not in data or name != "UserPromptSubmit":
        return
    from eidos_hooks.claude import events, hook_output
    from eidos_hooks.core.outputs import text

    event = events.Prompt(json.loads(data.decode("utf-8", "replace")))
    file = os.path.join(copy.folder, "commands", f"{event.command[1:]}.md")
    is_named_like_ours = event.command.startswith("/eidos-") and os.path.isfile(file)
    if is_named_like_ours and MARK in files.read(file, 1 << 20):
        top = git.top_or_start(git.shared_root(environment.start()))
        reason = text("off", folder=top, command=OPT_IN)
        reply = hook_output.render(event, block=reason, context="", message="", confirm="")
        sys.stdout.buffer.write(reply.encode("utf-8", "replace"))
        sys.stdout.buffer.flush()


def _search_path_outside(top: str) -> str:
    """PATH without the folders in a repository, such as a virtual environment's."""
    inside = os.path.realpath(top).rstrip(os.sep) + os.sep
    folders = filter(os.path.isabs, os.get_exec_path())
    kept = [x for x in folders if not (os.path.realpath(x) + os.sep).startswith(inside)]
    return os.pathsep.join(kept)


def other_hooks_run(start: str, store: Store, event: Event) -> bool:
    """Whether a copy that comes before this one serves the session.

    The settings say whether it should. But Claude Code skips a file for many reasons, so the lock
    file that its hooks leave has to confirm it. Each kind of copy has a lock of another name.
    """
    from eidos_hooks.claude import events, settings

    projects = _projects_with_hooks(start, event)
    locks = [x for root in projects for x in _places(root, store, event.session + PROJECT_LOCK)]
    patience = PATIENCE if locks else 0
    if store.copy.kind == "plugin" and settings.starts_personal_hooks():
        locks += _places(store.root, store, event.session + PERSONAL_LOCK)
        patience += PATIENCE  # They may be waiting for the project's themselves.
    if not locks:
        return False
    if files.obstacle_to_writing(store.path(SESSIONS)):
        return True  # No lock can appear, so the settings have the last word.
    has_served = os.path.exists(store.path(SESSIONS, event.session + store.copy.lock_suffix))
    is_new_process = type(event) is events.Start and not event.after_compaction
    return _one_appears(locks, within=patience if is_new_process or not has_served else 0)


def _places(root: str, store: Store, lock: str) -> list[str]:
    """Where the hooks that serve a project leave a lock. Up to 0.3 that is in the project."""
    in_store = Store(root, store.copy).path(SESSIONS, lock)
    return [in_store, os.path.join(root, IN_PROJECT, SESSIONS, lock)]


def _projects_with_hooks(start: str, event: Event) -> list[str]:
    """Those whose own hooks the settings may start."""
    from eidos_hooks.claude import settings

    top = git.top_or_start(start)
    # Without an eidos/ folder beside them, a project's hooks are silent.
    places = [x for x in {start, top, git.shared_root(top)} if os.path.isdir(f"{x}/{SPECS}")]
    projects = [place for place in places if os.path.isfile(f"{place}/{settings.SCRIPT}")]
    loaded = settings.paths(start, environment.settings_folder(event.cwd, event.transcript))
    is_wired = projects and any(map(settings.starts_project_hooks, loaded))
    return projects if is_wired else []


def _one_appears(paths: list[str], *, within: float) -> bool:
    deadline = time.monotonic() + within
    while not any(map(os.path.exists, paths)):
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.01)
    return True
