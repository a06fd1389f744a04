"""Checks that our hooks really ran in Claude Code's newest session, and reads their error log.

Claude Code turns hooks off for more reasons than we can list, and says nothing. A look at that
session catches them all, one session late.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from eidos_hooks import SCRIPT, SPECS
from eidos_hooks.claude import events, project_sessions, settings, transcript
from eidos_hooks.doctor import FAULT, WARNING, Finding, Setup
from eidos_hooks.install import layout, settings_file
from eidos_hooks.storage import store
from eidos_hooks.util import files, git

LOG_FIELDS = ("time", "event", "feature", "error")
MOST_ERRORS_SHOWN = 5


class PastSession(NamedTuple):
    """A session that has left a transcript. Sessions sort by when they began."""

    began: float  # The time is in seconds since the epoch.
    folder: Path  # The session was started in this folder.
    transcript: str


def session_findings(setup: Setup) -> Iterator[Finding]:
    """Yield a fault if the newest session had no hooks of ours, or lost them through /cd."""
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
    subfolder = _subfolder_moved_to(setup, session)
    if not subfolder or settings.LOCAL in setup.wired_files:
        return
    if cures := _cures_for_subfolders(setup):
        problem = f"/cd {subfolder} turned our hooks off in {newest}. It unloads {settings.SHARED}."
        yield Finding(FAULT, problem, "\n    ".join(cures))


def _subfolder_moved_to(setup: Setup, session: PastSession) -> str:
    """Return the project's subfolder to which /cd took a session, or "" if it went to none."""
    project = setup.store.project
    destination = project_sessions.moved_to(session.transcript) or project
    # A worktree's subfolder counts as that of the main checkout.
    destination = git.shared_root(destination)
    if destination == project or not project_sessions.is_within(destination, project):
        return ""
    return Path(destination).resolve().relative_to(project).as_posix()


def _recent_sessions(setup: Setup, root: Path) -> Iterator[PastSession]:
    """Yield the recent sessions that were started at or below the root."""
    for path in project_sessions.in_checkout(setup.store.project, setup.root):
        folder, timestamp = project_sessions.beginning(path)
        if timestamp and project_sessions.is_within(folder, str(root)):
            yield PastSession(transcript.seconds(timestamp), Path(folder), path)


def _installed_at(setup: Setup) -> float | None:
    """Return the time from which a session should have had hooks, or None if it should not.

    An edit of the wired settings counts as a new install, as it may have been the cure.
    """
    specs = Path(setup.root, SPECS)
    if not specs.is_dir():
        return None
    install_times = []
    script = Path(setup.root, SCRIPT)
    if setup.wired_files and script.exists():
        wired = [Path(setup.root, name) for name in setup.wired_files]
        install_times.append(max(path.stat().st_mtime for path in (script, *wired)))
    if setup.has_personal:
        install_times.append((setup.home / layout.PERSONAL_MARK).stat().st_mtime)
    if setup.plugin_settings:
        install_times.append(Path(setup.plugin_settings).stat().st_mtime)
    if not install_times:
        return None
    return max(*install_times, _opted_in_at(specs))


def _opted_in_at(specs: Path) -> float:
    """Estimate when the project got its eidos/ folder."""
    # A folder's own time moves with each new file, so its oldest file tells its age better.
    # But Windows does not keep the time at which a file was moved there.
    paths = [specs] if sys.platform == "win32" else [specs, *specs.iterdir()]
    infos = [path.lstat() for path in paths]
    # A file that was moved or copied here may keep its st_mtime, but gets a new st_ctime.
    return min(max(info.st_mtime, info.st_ctime) for info in infos)


def _hooks_ran(setup: Setup, session: PastSession) -> bool:
    """Tell whether our hooks ran in a session.

    Hooks leave files in the store. The user may have deleted those, so the transcript is asked too.
    """
    name = events.file_name(Path(session.transcript).stem)
    has_files = any(Path(setup.store.path(store.SESSIONS)).glob(f"{name}.*"))
    return has_files or project_sessions.was_guided(session.transcript)


def _advice(setup: Setup, root: Path, session: PastSession) -> list[str]:
    """List the likely reasons why a session had no hooks, and what to do about them."""
    lines = ["Run `claude doctor`, which lists the settings that it rejects. Likely causes:"]
    if session.folder != root and (cures := _cures_for_subfolders(setup)):
        subfolder = session.folder.relative_to(root).as_posix()
        lines.append(f"- It was started in {subfolder}/, where {settings.SHARED} is not loaded.")
        lines += [f"  {cure}" for cure in cures]
    lines += [f"- {cause}" for cause in settings_file.UNSEEN_CAUSES]
    lines.append("Then start a new session, and run this again.")
    return lines


def _cures_for_subfolders(setup: Setup) -> list[str]:
    """List the ways to get hooks in subfolders. There are none if these are served already."""
    cures = []
    if not Path(git.top_or_start(setup.root), ".git").exists():
        cures.append("Subfolders are served only in a git repository. Run: git init")
    is_served_everywhere = setup.has_personal or setup.plugin_settings == setup.home_settings
    if not is_served_everywhere:
        cure = f"{setup.command} wire --user"
        if setup.plugin_settings:  # Subfolders do not load the file that enables the plugin.
            cure = f"claude plugin install {settings.PLUGIN} --scope user"
        cures.append(f"Work from the root, or run: {cure}")
        if setup.running == "project" and settings.LOCAL not in setup.wired_files:
            cures.append(f"On recent versions this will do too: {setup.command} wire --local")
    return cures


def recent_errors(log: str) -> list[dict[str, str]]:
    """Read the error log, and return the newest error of each kind from the last week."""
    try:
        lines = files.read(log, 8 * store.LOG_LIMIT).splitlines()
    except OSError:
        return []
    since = time.strftime("%Y-%m-%d", time.gmtime(time.time() - store.WEEK))
    by_kind: dict[str, dict[str, str]] = {}
    for entry in map(transcript.parse, lines):
        # A line may have been torn by a crash, or edited.
        is_whole = all(isinstance(entry.get(name), str) for name in LOG_FIELDS)
        if is_whole and entry["time"] >= since:
            kind = f"{entry['feature']}: {entry['error']}"
            by_kind.pop(kind, None)  # Adding it again moves it to the end.
            by_kind[kind] = entry
    return list(by_kind.values())[-MOST_ERRORS_SHOWN:]


def error_findings(errors: list[dict[str, str]], log: str) -> Iterator[Finding]:
    """Yield a warning for each logged error."""
    for error in errors:
        problem = "{time} {event}, {feature}: {error}".format_map(error)
        yield Finding(WARNING, problem, f"Once the cause is gone, delete {log}.")
