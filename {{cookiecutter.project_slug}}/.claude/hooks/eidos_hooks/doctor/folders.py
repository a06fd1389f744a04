"""The project's folders: eidos/, .eidos/, and what git ignores."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from eidos_hooks import SPECS, store
from eidos_hooks.claude import settings
from eidos_hooks.doctor import FAULT, WARNING, Finding, Setup
from eidos_hooks.install import ignored, layout, wiring
from eidos_hooks.util import files, git

JOURNAL = "unfinished-update/journal.json"
READ_FROM = (SPECS, f"{SPECS}/rules", f"{SPECS}/inject")


def findings(setup: Setup) -> Iterator[Finding]:
    yield from _specs(setup.root, is_projects_copy=setup.running == "project")
    yield from _store(setup)
    is_for_a_team = setup.running == "project" and wiring.target(setup.root) == settings.SHARED
    if is_for_a_team:
        yield from _sharing(setup.root, setup.command)


def _sharing(root: str, command: str) -> Iterator[Finding]:
    """What keeps our files from reaching teammates."""
    if found := ignored.find(root):
        yield Finding(WARNING, found.problem(), "\n".join(found.fix(command)))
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
        cure = f"mkdir {SPECS} && touch {SPECS}/.gitkeep" if is_projects_copy else layout.OPT_IN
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
    top = Path(setup.root, store.FOLDER)
    if (top / JOURNAL).exists():
        problem = f"An update was interrupted, and files of yours are still in {store.FOLDER}/."
        yield Finding(FAULT, problem, "Run the update again, which puts them back.")
    for folder in (top, top / store.SESSIONS, top / "checkpoints"):
        if folder.is_symlink() and setup.relies_on_other:
            problem = f"{folder} is a link, through which only a project's own hooks save."
            yield Finding(FAULT, problem, "Remove the link.")
        elif folder.exists() and not (folder.is_dir() and os.access(folder, os.W_OK)):
            yield Finding(FAULT, f"{folder} cannot be written.", "Make it a folder that you own.")
    if top.is_dir() and not shutil.disk_usage(top).free:
        yield Finding(FAULT, f"The disk that holds {store.FOLDER}/ is full.", "Make room on it.")
