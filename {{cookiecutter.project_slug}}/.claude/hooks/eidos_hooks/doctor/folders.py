"""Checks the project's folders: our own, eidos/, .eidos/, the store, and what git ignores."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from eidos_hooks import SCRIPT, SPECS, VERSION
from eidos_hooks.claude import settings, shells
from eidos_hooks.doctor import FAULT, WARNING, Finding, Setup
from eidos_hooks.install import ignored, layout, wiring
from eidos_hooks.storage import backups, migration, store
from eidos_hooks.util import files, git

FOLDERS_THAT_HOOKS_READ = (SPECS, f"{SPECS}/rules", f"{SPECS}/inject")
# Git keeps no empty folder. This line works in sh and in PowerShell.
OPT_IN_FOR_TEAM = f"mkdir {SPECS}; echo '' > {SPECS}/.gitkeep"


def findings(setup: Setup) -> Iterator[Finding]:
    """Yield the findings on eidos/, on the store and, for a team's install, on sharing it."""
    yield from _specs_folder_findings(setup.root, is_projects_copy=setup.running == "project")
    yield from _store_findings(setup)
    is_for_a_team = setup.running == "project" and wiring.target(setup.root) == settings.SHARED
    if is_for_a_team:
        yield from _sharing_findings(setup.root, setup.command)


def lost_files(setup: Setup) -> Iterator[Finding]:
    """Yield a finding for each missing or damaged file, in this copy and in the personal one.

    The hooks work without the bridge, so its files give only a warning. In a personal copy of
    another version, only the bridge's files are reported.
    """
    level_by_folder = {Path(setup.store.copy.folder): FAULT}
    if setup.has_personal:
        level_by_folder[setup.home] = (
            setup.personal_level if setup.personal_version == VERSION else ""
        )
    for folder, level in level_by_folder.items():
        for name, state in layout.faults(folder).items():
            problem = f"{(folder / name).as_posix()} is {state}."
            fix = "Install the hooks again, as for an update."
            if name in layout.BRIDGE_TEXTS:
                yield Finding(WARNING, f"{problem} The percentage falls back on our table.", fix)
            elif level:
                yield Finding(level, problem, fix)


def _sharing_findings(root: str, command: str) -> Iterator[Finding]:
    """Yield a warning for whatever keeps our files from reaching teammates."""
    if ignored_files := ignored.find(root):
        yield Finding(WARNING, ignored_files.problem, "\n".join(ignored_files.fix(command)))
    top = git.top(root)
    for name in (SCRIPT, settings.SHARED):
        if top and not files.is_inside(top, os.path.join(root, name)):
            problem = f"A link puts {name} outside the repository, so teammates get no hooks."
            fix = "That is right for a private install. To share it, replace the link by a copy."
            yield Finding(WARNING, problem, fix)
            return


def _specs_folder_findings(root: str, *, is_projects_copy: bool) -> Iterator[Finding]:
    """Yield a fault if eidos/ is missing, or a link keeps hooks from reading it or its folders."""
    if not Path(root, SPECS).is_dir():
        problem = f"{SPECS}/ is missing, so every hook is silent."
        cure = OPT_IN_FOR_TEAM if is_projects_copy else shells.command_to_opt_in()
        yield Finding(FAULT, problem, f"In {root}, run: {cure}")
    for name in FOLDERS_THAT_HOOKS_READ:
        folder = Path(root, name)
        is_read = folder.exists() and files.is_inside(root, str(folder))
        if folder.is_symlink() and not is_read:
            place = "out of the repository" if folder.exists() else "nowhere"
            problem = (
                f"{name}/ is a link that leads {place}, to {os.path.realpath(folder)}. "
                "Nothing in it is read, so no rule or spec there applies."
            )
            yield Finding(FAULT, problem, "Put a real folder in its place, and copy the files in.")
            return


def _store_findings(setup: Setup) -> Iterator[Finding]:
    """Yield the findings on an interrupted update, an unwritable store, and old files left over."""
    if Path(setup.root, store.IN_PROJECT, backups.JOURNAL).exists():
        problem = "An update was interrupted, and files of yours are still set aside."
        yield Finding(FAULT, problem, "Run the update again, which puts them back.")
    if copies := backups.left_in(setup.root):
        problem = f"Backups such as {min(copies)} lie in the project, where a build can pack them."
        destination = setup.store.path(backups.FOLDER)
        yield Finding(WARNING, problem, f"The next session moves them to {destination}.")
    for name in (store.SESSIONS, store.RECORDS):
        if folder := files.obstacle_to_writing(setup.store.path(name)):
            yield Finding(FAULT, f"{folder} cannot be written.", "Make it a folder that you own.")
            return
    sessions = Path(setup.store.path(store.SESSIONS))
    existing_folder = next(folder for folder in sessions.parents if folder.exists())
    if not shutil.disk_usage(existing_folder).free:
        yield Finding(FAULT, f"The disk that holds {sessions.parent} is full.", "Make room on it.")
    if not sessions.exists():
        return  # The first session moves the files of earlier releases, and none has run yet.
    for old in migration.old_folders(setup.store):
        problem = f"{old} has files of an earlier release, which may hold conversations."
        fix = (
            "If a copy of eidos before 0.4 still runs here, update it, and the next session moves"
            " them. What stays after that is not known to be yours: read it, or delete it."
        )
        yield Finding(WARNING, problem, fix)
