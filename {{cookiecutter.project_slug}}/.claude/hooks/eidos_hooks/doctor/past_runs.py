"""Whether our hooks really ran in Claude Code's newest session, and the errors that they logged.

Claude Code turns hooks off for more reasons than we can list, and says nothing. A look at
that session catches them all, one session late.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from eidos_hooks import SPECS
from eidos_hooks.claude import events, project_sessions, settings, transcript
from eidos_hooks.doctor import FAULT, WARNING, Finding, Setup
from eidos_hooks.install import layout, settings_file
from eidos_hooks.storage import store
from eidos_hooks.util import files, git

FIELDS = ("time", "event", "feature", "error")
MOST = 5


class PastSession(NamedTuple):
    began: float  # In seconds since the epoch.
    folder: Path  # Where it was started.
    transcript: str


def session_findings(setup: Setup) -> Iterator[Finding]:
    root = Path(setup.root).resolve()
    session = max(_recent_sessions(setup, root), default=None)
    installed = _installed_at(setup)
    if not session or installed is None:
        return
    began = time.strftime("%Y-%m-%d %H:%M", time.localtime(session.began))
    newest = f"Claude Code's newest session here, which began on {began}"
    if session.began >= installed and not _hooks_ran(setup, session):
        advice = "\n    ".join(_advice(setup, root, session))
        yield Finding(FAULT, f"None of our hooks ran in {newest}.", advice)
        return
    project = setup.store.project  # A worktree's subfolder counts as that of the main checkout.
    moved = git.shared_root(project_sessions.moved_to(session.transcript) or project)
    is_below = moved != project and project_sessions.is_within(moved, project)
    if is_below and settings.LOCAL not in setup.wired_files and (cures := _cures(setup)):
        subfolder = Path(moved).resolve().relative_to(project).as_posix()
        problem = f"/cd {subfolder} turned our hooks off in {newest}. It unloads {settings.SHARED}."
        yield Finding(FAULT, problem, "\n    ".join(cures))


def _recent_sessions(setup: Setup, root: Path) -> Iterator[PastSession]:
    for path in project_sessions.in_checkout(setup.store.project, setup.root):
        folder, timestamp = project_sessions.beginning(path)
        if timestamp and project_sessions.is_within(folder, str(root)):
            yield PastSession(transcript.seconds(timestamp), Path(folder), path)


def _installed_at(setup: Setup) -> float | None:
    """Since when a session should have had hooks. None if it should have none.

    An edit of the wired settings counts as a new install, as it may have been the cure.
    """
    specs = Path(setup.root, SPECS)
    if not specs.is_dir():
        return None
    times = []
    script = Path(setup.root, settings.SCRIPT)
    if setup.wired_files and script.exists():
        wired = [Path(setup.root, name) for name in setup.wired_files]
        times.append(max(path.stat().st_mtime for path in (script, *wired)))
    if setup.has_personal:
        times.append((setup.home / layout.PERSONAL_MARK).stat().st_mtime)
    if setup.plugin_settings:
        times.append(Path(setup.plugin_settings).stat().st_mtime)
    if not times:
        return None
    # A folder's own time moves with each new file, so its oldest file tells its age better.
    # But Windows does not row when a file was moved there.
    paths = [specs] if sys.platform == "win32" else [specs, *specs.iterdir()]
    # A file that was moved or copied here may keep its time of modification, but not the other.
    opted_in = min(max(info.st_mtime, info.st_ctime) for info in map(Path.lstat, paths))
    return max(*times, opted_in)


def _hooks_ran(setup: Setup, session: PastSession) -> bool:
    """They leave files in the store, but the user may have deleted those since."""
    name = events.file_name(Path(session.transcript).stem)
    has_files = any(Path(setup.store.path(store.SESSIONS)).glob(f"{name}.*"))
    return has_files or project_sessions.was_guided(session.transcript)


def _advice(setup: Setup, root: Path, session: PastSession) -> list[str]:
    lines = ["Run `claude doctor`, which lists the settings that it rejects. Likely causes:"]
    if session.folder != root and (cures := _cures(setup)):
        subfolder = session.folder.relative_to(root).as_posix()
        lines.append(f"- It was started in {subfolder}/, where {settings.SHARED} is not loaded.")
        lines += [f"  {cure}" for cure in cures]
    lines += [f"- {cause}" for cause in settings_file.UNSEEN_CAUSES]
    lines.append("Then start a new session, and run this again.")
    return lines


def _cures(setup: Setup) -> list[str]:
    """How to get hooks in subfolders. Empty if personal ones serve them already."""
    cures = []
    if not Path(git.top_or_start(setup.root), ".git").exists():
        cures.append("Subfolders are served only in a git repository. Run: git init")
    if not (setup.has_personal or setup.plugin_settings == setup.home_settings):
        cure = f"{setup.command} wire --user"
        if setup.plugin_settings:  # It is enabled by a file that is not loaded there either.
            cure = f"claude plugin install {settings.PLUGIN} --scope user"
        cures.append(f"Work from the root, or run: {cure}")
        if setup.running == "project" and settings.LOCAL not in setup.wired_files:
            cures.append(f"On recent versions this will do too: {setup.command} wire --local")
    return cures


def recent_errors(log: str) -> list[dict[str, str]]:
    """The newest of each kind, from the last week."""
    try:
        lines = files.read(log, 8 * store.LOG_LIMIT).splitlines()
    except OSError:
        return []
    since = time.strftime("%Y-%m-%d", time.gmtime(time.time() - store.WEEK))
    by_kind: dict[str, dict[str, str]] = {}
    for entry in map(transcript.parse, lines):
        is_whole = all(isinstance(entry.get(name), str) for name in FIELDS)  # Not torn or edited.
        if is_whole and entry["time"] >= since:
            kind = f"{entry['feature']}: {entry['error']}"
            by_kind.pop(kind, None)  # So that it moves to the end.
            by_kind[kind] = entry
    return list(by_kind.values())[-MOST:]


def error_findings(errors: list[dict[str, str]], log: str) -> Iterator[Finding]:
    for error in errors:
        problem = "{time} {event}, {feature}: {error}".format_map(error)
        yield Finding(WARNING, problem, f"Once the cause is gone, delete {log}.")
