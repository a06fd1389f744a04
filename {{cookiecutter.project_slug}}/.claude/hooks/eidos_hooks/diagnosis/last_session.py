"""Whether our hooks really ran in Claude Code's newest session.

Claude Code turns hooks off for more reasons than we can list, and says nothing. This catches them
all, one session late.
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from pathlib import Path

from eidos_hooks import COMMAND
from eidos_hooks.claude import layout, settings, settings_file, starts
from eidos_hooks.claude.starts import Session
from eidos_hooks.diagnosis import FAULT, Finding
from eidos_hooks.diagnosis.install import Install
from eidos_hooks.project import repository, store
from eidos_hooks.text.errors import BadFileError


def findings(install: Install) -> Iterator[Finding]:
    root = Path(install.root).resolve()
    session = next(iter(starts.in_project(root)), None)
    installed = _installed_at(install)
    if not session or installed is None or session.began < installed or _hooks_ran(session):
        return
    began = time.strftime("%Y-%m-%d %H:%M", time.localtime(session.began))
    problem = f"None of our hooks ran in Claude Code's newest session here, which began on {began}."
    yield Finding(FAULT, problem, "\n    ".join(_advice(install, root, session)))


def _installed_at(install: Install) -> float | None:
    """Since when a session should have had hooks. None if it should have none.

    An edit of the wired settings counts as a new install, as it may have been the cure.
    """
    specs = Path(install.root, repository.SPECS)
    if not specs.is_dir():
        return None
    times = []
    script = Path(install.root, settings.SCRIPT)
    if install.wired_files and script.exists():
        wired = [Path(install.root, name) for name in install.wired_files]
        times.append(max(path.stat().st_mtime for path in (script, *wired)))
    if install.has_personal:
        times.append((install.home / layout.PERSONAL_MARK).stat().st_mtime)
    if not times:
        return None
    # A folder's own time moves with each new file, so its oldest file tells its age better.
    opted_in = min(_arrived_at(path) for path in (specs, *specs.iterdir()))
    return max(*times, opted_in)


def _arrived_at(path: Path) -> float:
    """A file that was moved or copied here may keep its time of modification, but not the other."""
    info = path.lstat()
    return max(info.st_mtime, info.st_ctime)


def _hooks_ran(session: Session) -> bool:
    """They leave files in the project that they serve, which is at or above the start."""
    for folder in (session.folder, *session.folder.parents):
        if any((folder / store.FOLDER / store.SESSIONS).glob(f"{session.id}.*")):
            return True
    return session.was_guided  # The user may have cleaned .eidos/ away since.


def _advice(install: Install, root: Path, session: Session) -> list[str]:
    lines = ["Run `claude doctor`, which lists the settings that it rejects. Likely causes:"]
    if session.folder != root:
        lines += _subfolder_advice(install, session.folder.relative_to(root).as_posix())
    for hazard in _hazards_on_old_versions(install):
        lines.append(f"- It was version {session.version}. {hazard}")
    lines += [f"- {cause}" for cause in settings_file.UNSEEN_CAUSES]
    lines.append("Then start a new session, and run this again.")
    return lines


def _subfolder_advice(install: Install, subfolder: str) -> list[str]:
    cures = []
    if not Path(repository.top(install.root), ".git").exists():
        cures.append("  Subfolders are served only in a git repository. Run: git init")
    if not install.has_personal:
        cures.append(f"  Start at the root, or run: {COMMAND} wire --user")
        if settings.LOCAL not in install.wired_files:
            cures.append(f"  On recent versions this will do too: {COMMAND} wire --local")
    if not cures:
        return []  # Personal hooks serve subfolders, so the cause lies elsewhere.
    return [f"- It was started in {subfolder}/, where {settings.SHARED} is not loaded.", *cures]


def _hazards_on_old_versions(install: Install) -> Iterator[BadFileError]:
    for name in install.wired_files or [install.home_settings]:
        try:
            yield from settings_file.hazards_on_old_versions(settings_file.load(install.root, name))
        except BadFileError:
            continue  # It is reported with the other faults of the file.
