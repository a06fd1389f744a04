"""What has been done in the checkout since a session began: the files changed and the commits.

Without git, or if it is slow, the answer is nothing.
"""

from __future__ import annotations

import os
import time

from eidos_hooks.core.state import Field, Session
from eidos_hooks.util import git

LOG_TAIL = 1 << 18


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


class Work:
    def __init__(self, files: list[str], commits: list[str]) -> None:
        self.files = files  # From the folder that was asked about.
        self.commits = commits  # Each a short hash and a subject, oldest first.


def since(folder: str, seconds: float, log_size: int) -> Work:
    """What has changed since a moment, at which git's log of HEAD had `log_size` bytes."""
    top = git.top(folder)
    if not top:
        return Work([], [])
    commits = _commits(folder, seconds, log_size)
    status = git.ask(top, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    dirty = [line[3:] for line in status or []]
    names = [name for name in dirty if _changed_at(os.path.join(top, name)) >= seconds]
    if commits:
        names += git.ask(top, "show", "--format=", "--name-only", "-z", *list(commits)[-200:]) or []
    paths = [os.path.relpath(os.path.join(top, name), folder) for name in names]
    return Work(
        [path.replace(os.sep, "/") for path in paths],
        [f"{commit[:7]} {subject}" for commit, subject in commits.items()],
    )


def _commits(folder: str, seconds: float, log_size: int) -> dict[str, str]:
    """The subjects by hash, from the log of HEAD, which tells commits made here from others."""
    size = git.head_log_size(folder)
    if not size:
        return {}
    with open(git.head_log(folder), "rb") as file:
        file.seek(max(log_size if log_size <= size else 0, size - LOG_TAIL))
        lines = file.read().decode("utf-8", "replace").splitlines()
    commits: dict[str, str] = {}
    for line in lines:
        move, _, message = line.partition("\t")
        words = move.split()  # The old hash, the new one, a name and address, a time and a zone.
        action, _, subject = message.partition(": ")
        is_whole = len(words) > 3 and words[1].isalnum() and words[-2].isdecimal()
        is_commit = action.startswith(("commit", "cherry-pick", "revert"))
        if is_whole and is_commit and int(words[-2]) >= int(seconds):
            if "amend" in action:
                commits.pop(words[0], None)
            commits[words[1]] = subject
    return commits


def _changed_at(path: str) -> float:
    """For a file that was deleted, when its folder last changed."""
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    return os.lstat(path).st_ctime
