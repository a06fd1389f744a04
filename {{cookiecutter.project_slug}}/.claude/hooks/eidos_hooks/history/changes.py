"""Asks git what has been done in a checkout since a session began: changed files, and commits.

Without git, or if git is slow, the answer is that nothing was done.
"""

from __future__ import annotations

import os
import time

from eidos_hooks.core.state import Field, Session
from eidos_hooks.util import git

MOST_COMMITS_SHOWN = 200  # Git is asked for the files of so many commits.
STATUS_PREFIX = len("?? ")


class Baseline(Session):
    """Where the checkout stood when the session began."""

    began_at = Field(0.0)
    checkout = Field("")
    log_size = Field(0)  # This is the size of git's log of that checkout's HEAD, in bytes.

    def set_to_now(self, checkout: str) -> None:
        self.began_at = time.time()
        self.checkout = checkout
        self.log_size = git.head_log_size(checkout)

    def log_size_in(self, checkout: str) -> int:
        """Return the log's size at the start, or 0 if the session began in another checkout."""
        return self.log_size if checkout == self.checkout else 0


def since(folder: str, moment: float, log_size: int) -> tuple[list[str], list[str]]:
    """Return the files and commits since a moment, at which the log of HEAD had `log_size` bytes.

    A file is given by its path from the folder, and a commit by its short hash and its subject.
    """
    top = git.top(folder)
    if not top:
        return [], []
    subjects = _subjects_by_hash(folder, moment, log_size)
    names = _uncommitted(top, moment) + _committed(top, list(subjects))
    paths = [os.path.relpath(os.path.join(top, name), folder) for name in names]
    commits = [f"{commit[:7]} {subject}" for commit, subject in subjects.items()]
    return [path.replace(os.sep, "/") for path in paths], commits


def _subjects_by_hash(folder: str, moment: float, log_size: int) -> dict[str, str]:
    """Return the commits made in this checkout. The log of HEAD tells them from pulled ones."""
    subjects: dict[str, str] = {}
    for move in git.moves(folder, after=log_size):
        action, _, subject = move.message.partition(": ")
        is_commit = action.startswith(("commit", "cherry-pick", "revert"))
        if is_commit and move.seconds >= int(moment):
            if "amend" in action:
                subjects.pop(move.old, None)
            subjects[move.new] = subject
    return subjects


def _uncommitted(top: str, moment: float) -> list[str]:
    """Return the files that differ from HEAD, and have changed since a moment."""
    status = git.ask(top, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    names = [line[STATUS_PREFIX:] for line in status or []]
    return [name for name in names if _changed_at(os.path.join(top, name)) >= moment]


def _committed(top: str, commits: list[str]) -> list[str]:
    """Return the files that these commits have changed."""
    if not commits:
        return []
    newest = commits[-MOST_COMMITS_SHOWN:]
    return git.ask(top, "show", "--format=", "--name-only", "-z", *newest) or []


def _changed_at(path: str) -> float:
    """Return when a file last changed. For a deleted file, that is when its folder did."""
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    info = os.lstat(path)
    return max(info.st_mtime, info.st_ctime) if os.name == "nt" else info.st_ctime
