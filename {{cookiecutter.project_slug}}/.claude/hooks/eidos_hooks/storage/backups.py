"""Keeps the backups of replaced files in the store, and moves there those that lie in a project.

A backup may be of a file that git ignores, such as settings.local.json with its tokens. In the
working tree its copy would have another path, which build tools no longer know to leave out.
"""

from __future__ import annotations

import errno
import os
import re
import stat
import time

from eidos_hooks.storage.store import IN_PROJECT, MINUTE, Store, lock, time_for_file_name
from eidos_hooks.util import files, git

FOLDER = "backups"
# hooks/pre_gen_project.py of the template writes these two, in .eidos/.
JOURNAL = "unfinished-update/journal.json"
SET_ASIDE = "set-aside"
# A command that is killed as it writes can leave a file with such a name in .claude/.
SETTINGS_DRAFT = r"settings(\.local)?\.json\.\d+\.tmp"
SIZE_LIMIT = 1 << 30
GIT_TIMEOUT = 3.0


def new_folder(store: Store) -> str:
    """Return the path for one run's backups. It does not exist yet."""
    return store.path(FOLDER, time_for_file_name())


def move_out_of(store: Store, checkout: str) -> list[str]:
    """Move the copies that lie in a checkout into the store, and return the paths that they had.

    A copy that cannot be moved stays where it is, and the error is logged.
    """
    moved = []
    copies = left_in(checkout)
    if not copies:
        return []
    handle = lock(store.prepare("backups.lock"))
    try:
        for path, name_in_store in copies.items():
            if not os.path.lexists(path):
                continue  # Another hook was quicker.
            try:
                _move_file(path, store.prepare(FOLDER, name_in_store))
                moved.append(path)
            except OSError as error:
                store.log_error("backups", path, error)
    finally:
        os.close(handle)
    for name in (FOLDER, SET_ASIDE):
        _remove_empty_folders(os.path.join(checkout, IN_PROJECT, name))
    remove_folder_if_unused(os.path.join(checkout, IN_PROJECT))
    return moved


def left_in(checkout: str) -> dict[str, str]:
    """Map each copy that lies in a checkout to the path that it is to have among the backups.

    Releases up to 0.4 kept all backups there. A file that git tracks came with the repository, and
    is left out.
    """
    our_folder = os.path.join(checkout, IN_PROJECT)
    run = time_for_file_name()
    new_name_by_folder = {FOLDER: ""}
    is_updating = os.path.exists(os.path.join(our_folder, JOURNAL))
    if not is_updating:
        new_name_by_folder[SET_ASIDE] = f"{run}-"
    copies = {}
    for name, prefix in new_name_by_folder.items():
        folder = os.path.join(our_folder, name)
        if _is_plain_folder(our_folder) and _is_plain_folder(folder):
            for path in _files_below(folder):
                copies[path] = prefix + os.path.relpath(path, folder)
    for path in _abandoned_drafts(checkout):
        copies[path] = os.path.join(run, os.path.relpath(path, checkout))
    if not copies:
        return {}
    tracked_names = git.ask(checkout, "ls-files", "-z", IN_PROJECT, ".claude", seconds=GIT_TIMEOUT)
    if tracked_names is None and git.top(checkout):
        return {}  # Git has not answered, so any of these files may be tracked.
    for name in tracked_names or []:
        copies.pop(os.path.join(checkout, os.path.normpath(name)), None)
    return copies


def take_folder(store: Store, folder: str) -> str:
    """Make a folder's content the backups of one run, remove it, and return their new place."""
    store.claim()
    backup_folder = new_folder(store)
    for path in _files_below(folder):
        _move_file(path, os.path.join(backup_folder, os.path.relpath(path, folder)))
    _remove_empty_folders(folder)
    return backup_folder


def remove_folder_if_unused(our_folder: str) -> None:
    """Remove a project's .eidos/ if it holds at most our .gitignore, and git does not track it."""
    if not _is_plain_folder(our_folder):
        return
    has_only_gitignore = files.names(our_folder) == [".gitignore"]
    if has_only_gitignore and not git.ask(our_folder, "ls-files", "-z"):
        files.remove(os.path.join(our_folder, ".gitignore"))
    files.remove_if_empty(our_folder)


def _abandoned_drafts(checkout: str) -> list[str]:
    """List the temporary copies of settings files that are too old to be in use."""
    folder = os.path.join(checkout, ".claude")
    if not _is_plain_folder(folder):
        return []
    drafts = []
    for name, info in files.stats(folder).items():
        is_old = time.time() - info.st_mtime > MINUTE
        if is_old and re.fullmatch(SETTINGS_DRAFT, name):
            drafts.append(os.path.join(folder, name))
    return drafts


def _is_plain_folder(path: str) -> bool:
    """Tell whether a path is a folder and no link, which could lead to files that are not ours."""
    return os.path.isdir(path) and not os.path.islink(path)


def _files_below(folder: str) -> list[str]:
    """List the files and links below a folder. No link is followed."""
    paths = []
    for name in files.names(folder):
        path = os.path.join(folder, name)
        paths += _files_below(path) if _is_plain_folder(path) else [path]
    return paths


def _move_file(source: str, target: str) -> None:
    """Move a file or a link. It replaces nothing, and is removed only once its copy is whole."""
    os.makedirs(os.path.dirname(target), 0o700, exist_ok=True)
    while os.path.lexists(target):
        target += "~"
    try:
        files.move(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        _copy_file(source, target)  # The store is on another file system.
        files.remove_or_raise(source)


def _copy_file(source: str, target: str) -> None:
    if os.path.islink(source):
        os.symlink(os.readlink(source), target)
        return
    info = os.stat(source)
    data = files.read(source, SIZE_LIMIT)
    files.write(target, data, stat.S_IMODE(info.st_mode), modified=info.st_mtime_ns)


def _remove_empty_folders(folder: str) -> None:
    """Remove each folder at or below this one that holds no file."""
    if _is_plain_folder(folder) and not os.path.islink(os.path.dirname(folder)):
        for subfolder, _, _ in os.walk(folder, topdown=False):
            files.remove_if_empty(subfolder)
