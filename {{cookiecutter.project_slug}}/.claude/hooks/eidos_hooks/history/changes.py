"""What has been done in the checkout since a session began: the files changed and the commits.

Without git, or if it is slow, the answer is nothing.
"""

from __future__ import annotations

import os
import time

from eidos_hooks.core.state import Field, Session
from eidos_hooks.util import git


class Baseline(Session):
    """Where the checkout stood when the session began."""

    began_at = Field(0.0)
    checkout = Field("")
    log_size = Field(0)  # Of git's log of that checkout's HEAD.

    def take(self, checkout: str) -> None:
        self.began_at = time.time()
        self.checkout = checkout
        self.log_size = git.head_log_size(checkout)

    def log_size_in(self, checkout: str) -> int:
        return self.log_size if checkout == self.checkout else 0


def since(folder: str, seconds: float, log_size: int) -> tuple[list[str], list[str]]:
    """The files and commits since a moment, at which git's log of HEAD had `log_size` bytes.

    A file is given from the folder, and a commit by its short hash and its subject.
    """
    top = git.top(folder)
    if not top:
        return [], []
    commits = _commits(folder, seconds, log_size)
    status = git.ask(top, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    dirty = [line[3:] for line in status or []]
    names = [name for name in dirty if _changed_at(os.path.join(top, name)) >= seconds]
    if commits:
        names += git.ask(top, "show", "--format=", "--name-only", "-z", *list(commits)[-200:]) or []
    paths = [os.path.relpath(os.path.join(top, name), folder) for name in names]
    return (
        [path.replace(os.sep, "/") for path in paths],
        [f"{commit[:7]} {subject}" for commit, subject in commits.items()],
    )


def _commits(folder: str, seconds: float, log_size: int) -> dict[str, str]:
    """The subjects by hash, from the log of HEAD, which tells commits made here from others."""
    commits: dict[str, str] = {}
    for move in git.moves(folder, after=log_size):
        action, _, subject = move.message.partition(": ")
        is_commit = action.startswith(("commit", "cherry-pick", "revert"))
        if is_commit and move.seconds >= int(seconds):
            if "amend" in action:
                commits.pop(move.old, None)
            commits[move.new] = subject
    return commits


def _changed_at(path: str) -> float:
    """For a file that was deleted, when its folder last changed."""
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    info = os.lstat(path)
    return max(info.st_mtime, info.st_ctime) if os.name == "nt" else info.st_ctime
