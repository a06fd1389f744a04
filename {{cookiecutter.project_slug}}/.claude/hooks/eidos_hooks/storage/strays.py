"""Joins to a project's store the stores that were made for its worktrees by mistake.

Release 0.4 did not find the main checkout of some worktrees, and gave each a store of its own. That
still happens after --separate-git-dir, until the main checkout has had a session.
"""

from __future__ import annotations

import contextlib
import copy
import os

from eidos_hooks.storage import seen
from eidos_hooks.storage.store import CACHE, OWNER, SEEN, Store, existing_folder_of, lock
from eidos_hooks.util import files, git

LOCK_WAIT = 3.0  # A hook waits this many seconds for another one to finish moving.
LONGEST_LOG = 64 << 20
DISPOSABLE = (".lock", ".tmp", ".parts")


def join(store: Store) -> None:
    """Move the files of each such store into this one."""
    for former_root in git.mistaken_roots(os.path.realpath(store.root)):
        if former_root == store.project or _is_other_project(former_root, store):
            continue
        if stray := existing_folder_of(former_root):
            handle = lock(store.prepare("migration.lock"), LOCK_WAIT)
            try:
                _move_all(stray, store)
            finally:
                os.close(handle)


def _is_other_project(folder: str, store: Store) -> bool:
    """Tell whether a folder, which a config may have named, has a right to its store."""
    is_project = any(os.path.isdir(os.path.join(folder, name)) for name in ("eidos", ".claude"))
    return is_project and not git.is_in_same_repository(folder, store.root)


def _move_all(stray: str, store: Store) -> None:
    """Empty a store into ours. Its owner's file goes last, so the next run ends a killed one."""
    for name in files.names(stray):
        path = os.path.join(stray, name)
        is_namesakes_store = name.isdigit()
        if name == OWNER or is_namesakes_store:
            continue
        if not os.path.isdir(path):
            _move(stray, store, name)
            continue
        for inner_name in files.names(path):
            _move(stray, store, name, inner_name)
        with contextlib.suppress(OSError):
            os.rmdir(path)
    files.remove(os.path.join(stray, OWNER))
    with contextlib.suppress(OSError):
        os.rmdir(stray)


def _move(stray: str, store: Store, *parts: str) -> None:
    """Move one file. Two logs or marks of one name are joined. Of other pairs, the newer stays."""
    source = os.path.join(stray, *parts)
    if os.path.realpath(source) == os.path.realpath(store.path(*parts)):
        return  # A link has made it one file in both stores, so there is no copy to remove.
    if parts[0] == CACHE or source.endswith(DISPOSABLE):
        files.remove(source)
        return
    target = store.prepare(*parts)
    if not os.path.exists(target):
        files.move(source, target)
    elif ".jsonl" in parts[-1]:
        files.write(target, files.read(source, LONGEST_LOG) + files.read(target, LONGEST_LOG))
    elif parts[0] == SEEN:
        _join_marks(stray, store, parts[-1])
    elif os.path.getmtime(source) > os.path.getmtime(target):
        files.move(source, target)
    files.remove(source)


def _join_marks(stray: str, store: Store, session: str) -> None:
    """Add a session's mark in a stray store to ours. Either may say what is to be forgotten."""
    stray_store = copy.copy(store)
    stray_store.folder = stray
    stray_mark = seen.read(stray_store, session)

    def joined(mark: seen.Mark) -> seen.Mark:
        return seen.Mark(
            had_snapshot=mark.had_snapshot or stray_mark.had_snapshot,
            taken_up_by=sorted({*mark.taken_up_by, *stray_mark.taken_up_by}),
            withheld=sorted({*mark.withheld, *stray_mark.withheld}),
        )

    seen.change(store, session, joined)
