"""Starts a hook: it works out which copy of the hooks this is, and which project it serves.

Personal hooks and the plugin's start at every event in every repository. So the dispatcher, which
loads most of the package, is imported only once there is a project to serve.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable

from eidos_hooks import SPECS
from eidos_hooks.claude import environment
from eidos_hooks.claude.events import Event, Prompt
from eidos_hooks.storage.copies import Copy
from eidos_hooks.storage.store import Store
from eidos_hooks.util import git


def serve(script: str, arguments: list[str]) -> None:
    """Answer one event. `arguments` are the words after `hook` in the entry's command.

    They are the event's name, the number of a further entry if it is one, and flags.
    A flag says where the entry stands. An entry in a project's shared settings has none.
    """
    words = [word for word in arguments if not word.startswith("--")]
    event_name = words[0] if words else ""
    part = words[1] if len(words) > 1 else ""
    # A project's script is <root>/.claude/hooks/eidos.py.
    root = os.path.dirname(os.path.dirname(os.path.dirname(script)))
    if "--advise" in arguments:
        _advise(Copy(script, "plugin" if "--plugin" in arguments else "project"))
    elif "--user" in arguments:
        _serve_any_project(Copy(script, "personal"), event_name, part)
    elif "--plugin" in arguments:
        _serve_any_project(Copy(script, "plugin"), event_name, part)
    elif "--local" in arguments:
        _serve_from_local_settings(script, root, event_name, part)
    else:
        _dispatch(Store(root, Copy(script, is_run_from_root=True)), event_name, part)


def project_at(start: str) -> str | None:
    """Return the nearest folder with eidos/, or for a worktree without one the main checkout's."""
    return git.nearest_with(SPECS, start) or git.nearest_with(SPECS, git.shared_root(start))


def _advise(copy: Copy) -> None:
    """Serve the part of a SessionStart entry that only PowerShell runs, if eidos/ is there."""
    from eidos_hooks.hook import no_shell

    if root := project_at(environment.start_folder()):
        no_shell.advise(copy, root)


def _serve_from_local_settings(script: str, root: str, event_name: str, part: str) -> None:
    """Serve an entry in a project's local settings, which Claude Code also loads in subfolders."""
    from eidos_hooks.hook import standby

    started_at_root = os.path.samefile(environment.start_folder() or root, root)

    def is_wanted(event: Event) -> bool:
        return not (started_at_root and standby.shared_entries_run(root, event))

    _dispatch(
        Store(root, Copy(script, is_run_from_root=started_at_root)), event_name, part, is_wanted
    )


def _serve_any_project(copy: Copy, event_name: str, part: str) -> None:
    """Serve a personal entry or one of the plugin's, in any project that has eidos/."""
    start = environment.start_folder()
    root = project_at(start) if start else None
    if root is None:
        data = sys.stdin.buffer.read()
        if event_name == Prompt.NAME and b"eidos-" in data:
            from eidos_hooks.hook import no_project

            no_project.answer_command(copy, data)
        return
    from eidos_hooks.hook import standby

    for folder in {start, root}:  # Some events run git, which must not come from the repository.
        os.environ["PATH"] = _search_path_outside(git.top_or_start(folder))
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"  # Windows would look there before PATH.
    store = Store(root, copy)

    def is_wanted(event: Event) -> bool:
        return not standby.other_hooks_run(start, store, event)

    _dispatch(store, event_name, part, is_wanted)


def _dispatch(
    store: Store, event_name: str, part: str, is_wanted: Callable[[Event], bool] | None = None
) -> None:
    from eidos_hooks.hook import dispatch

    dispatch.main(store, event_name, part, is_wanted)


def _search_path_outside(repository: str) -> str:
    """Return PATH without relative folders, and without those in a repository, such as a venv."""
    prefix = os.path.realpath(repository).rstrip(os.sep) + os.sep
    kept = []
    for folder in os.get_exec_path():
        is_inside = (os.path.realpath(folder) + os.sep).startswith(prefix)
        if os.path.isabs(folder) and not is_inside:
            kept.append(folder)
    return os.pathsep.join(kept)
