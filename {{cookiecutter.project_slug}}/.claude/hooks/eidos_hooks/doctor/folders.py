"""The project's folders: our own, eidos/, .eidos/, the store, and what git ignores."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from eidos_hooks import OPT_IN, SPECS, VERSION
from eidos_hooks.claude import settings
from eidos_hooks.doctor import FAULT, WARNING, Finding, Setup
from eidos_hooks.install import ignored, layout, wiring
from eidos_hooks.storage import migration, store
from eidos_hooks.util import files, git

JOURNAL = "unfinished-update/journal.json"
READ_FROM = (SPECS, f"{SPECS}/rules", f"{SPECS}/inject")


def findings(setup: Setup) -> Iterator[Finding]:
    yield from _specs(setup.root, is_projects_copy=setup.running == "project")
    yield from _store(setup)
    is_for_a_team = setup.running == "project" and wiring.target(setup.root) == settings.SHARED
    if is_for_a_team:
        yield from _sharing(setup.root, setup.command)


def lost_files(setup: Setup) -> Iterator[Finding]:
    """The hooks work without the bridge. In a copy of another version, only that is checked."""
    copies = {Path(setup.store.copy.folder): FAULT}
    if setup.has_personal:
        copies[setup.home] = setup.personal_level if setup.personal_version == VERSION else ""
    for folder, level in copies.items():
        for name, state in layout.faults(folder).items():
            problem = f"{(folder / name).as_posix()} is {state}."
            fix = "Install the hooks again, as for an update."
            if name in layout.BRIDGE_TEXTS:
                yield Finding(WARNING, f"{problem} Readings fall back on our table.", fix)
            elif level:
                yield Finding(level, problem, fix)


def _sharing(root: str, command: str) -> Iterator[Finding]:
    """What keeps our files from reaching teammates."""
    if found := ignored.find(root):
        yield Finding(WARNING, found.problem, "\n".join(found.fix(command)))
    top = git.top(root)
    for name in (settings.SCRIPT, settings.SHARED):
        if top and not files.inside(top, os.path.join(root, name)):
            problem = f"A link puts {name} outside the repository, so teammates get no hooks."
            fix = "That is right for a private install. To share it, replace the link by a copy."
            yield Finding(WARNING, problem, fix)
            return


def _specs(root: str, *, is_projects_copy: bool) -> Iterator[Finding]:
    if not Path(root, SPECS).is_dir():
        problem = f"{SPECS}/ is missing, so every hook is silent."
        cure = f"mkdir {SPECS} && touch {SPECS}/.gitkeep" if is_projects_copy else OPT_IN
        yield Finding(FAULT, problem, f"In {root}, run: {cure}")
    for name in READ_FROM:
        folder = Path(root, name)
        is_read = folder.exists() and files.inside(root, str(folder))
        if folder.is_symlink() and not is_read:
            place = "out of the repository" if folder.exists() else "nowhere"
            problem = (
                f"{name}/ is a link that leads {place}, to {os.path.realpath(folder)}. "
                "Nothing in it is read, so no rule or spec there applies."
            )
            yield Finding(FAULT, problem, "Put a real folder in its place, and copy the files in.")
            return


def _store(setup: Setup) -> Iterator[Finding]:
    if Path(setup.root, store.IN_PROJECT, JOURNAL).exists():
        problem = f"An update was interrupted, and files of yours are still in {store.IN_PROJECT}/."
        yield Finding(FAULT, problem, "Run the update again, which puts them back.")
    for name in (store.SESSIONS, store.RECORDS):
        if folder := files.obstacle_to_writing(setup.store.path(name)):
            yield Finding(FAULT, f"{folder} cannot be written.", "Make it a folder that you own.")
            return
    sessions = Path(setup.store.path(store.SESSIONS))
    if not shutil.disk_usage(next(filter(Path.exists, sessions.parents))).free:
        yield Finding(FAULT, f"The disk that holds {sessions.parent} is full.", "Make room on it.")
    # Until a session has run, it is as it should be that nothing has moved.
    for old in migration.old_folders(setup.store) if sessions.exists() else []:
        problem = f"{old} has files of an earlier release, which may hold conversations."
        fix = (
            "If a copy of eidos before 0.4 still runs here, update it, and the next session moves"
            " them. What stays after that is not known to be yours: read it, or delete it."
        )
        yield Finding(WARNING, problem, fix)
