"""Asks git what has been done in a checkout since a session began: changed files, and commits.

Without git, or if git is slow, the answer is that nothing was done.
"""

from __future__ import annotations

import os
import re
import time
from typing import NamedTuple

from eidos_hooks.core.state import Field, Session
from eidos_hooks.util import git

MOST_COMMITS_SHOWN = 200  # Git is asked for the files of so many commits.
MOST_COMMITS_READ = 2000
STATUS_PREFIX = len("?? ")
# The reflog is git's list of where HEAD has been. An entry with such a message has made a commit,
# unless it was a fast-forward.
MAKES_COMMIT = r"""(?x)
    (?: commit | cherry-pick | revert | am ) \b (?! : [ ] fast-forward $ )
  | (?: merge | pull ) \b .* : [ ] Merge [ ] made
  | (?: rebase | pull ) \b .*? \( (?: squash | fixup | merge ) \) :
"""
# An entry with such a message has given a commit a new hash, whoever has made it.
REWRITES_COMMIT = r"(?:rebase|pull)\b.*?\((?:pick|reword|edit|continue)\):"


class Baseline(Session):
    """Where the checkout stood when the session began."""

    began_at = Field(0.0)
    checkout = Field("")
    head = Field("")  # This is the hash of the commit that was checked out.

    def set_to_now(self, checkout: str) -> None:
        self.began_at = time.time()
        self.checkout = checkout
        answer = git.ask(checkout, "rev-parse", "--verify", "HEAD") if git.top(checkout) else None
        self.head = "".join(answer or []).strip()


class Commit(NamedTuple):
    """A commit, as the log of a branch or the reflog gives it."""

    hash: str
    origin: str  # Its author and the time of writing, which a rebase leaves as they are.
    committer: str  # This is a mail address.
    seconds: int  # This is the Unix time of the commit, or of the reflog's entry.
    message: str  # This is its subject, or the message of the reflog's entry.


def since(folder: str, moment: float, head: str) -> tuple[list[str], list[str]]:
    """Return the files and commits since a moment, at which the commit `head` was checked out.

    A file is given by its path from the folder, and a commit by its short hash and its subject.
    """
    top = git.top(folder)
    if not top:
        return [], []
    commits = _made_here(top, _new_on_branch(top, moment, head), moment)
    names = _uncommitted(top, moment) + _committed(top, [commit.hash for commit in commits])
    paths = [os.path.relpath(os.path.join(top, name), folder) for name in names]
    lines = [f"{commit.hash[:7]} {commit.message}" for commit in commits]
    return [path.replace(os.sep, "/") for path in paths], lines


def _new_on_branch(top: str, moment: float, head: str) -> list[Commit]:
    """List the commits that are on the branch now and were made since a moment, oldest first."""
    known = [f"^{head}"] if head else []
    options = ["--topo-order", "--reverse", "--ignore-missing", f"--max-age={int(moment)}"]
    return _log(top, "%ct", "%s", *options, "HEAD", *known)


def _made_here(top: str, commits: list[Commit], moment: float) -> list[Commit]:
    """Leave out the commits that a pull or a merge has brought, and older ones that were rebased.

    The reflog tells which those are. Where it has expired or is off, the committer decides.
    """
    if not commits:
        return []
    reflog = _log(top, "%gd", "%gs", "--walk-reflogs", "--date=unix", "HEAD")
    entries = [entry for entry in reflog if entry.seconds >= int(moment)]
    made = [entry for entry in entries if re.match(MAKES_COMMIT, entry.message)]
    origins = {entry.origin for entry in made}
    rewritten = [entry for entry in entries if re.match(REWRITES_COMMIT, entry.message)]
    own_hashes = {entry.hash for entry in made + rewritten if entry.origin in origins}

    reflog_begins = reflog[-1].seconds if reflog else float("inf")
    if unlogged := [commit for commit in commits if commit.seconds < reflog_begins]:
        identity = "".join(git.ask(top, "var", "GIT_COMMITTER_IDENT") or [])
        own_hashes.update(commit.hash for commit in unlogged if f"<{commit.committer}>" in identity)
    return [commit for commit in commits if commit.hash in own_hashes]


def _log(top: str, time_field: str, message_field: str, *options: str) -> list[Commit]:
    """Run `git log`, with these placeholders of its format for a commit's last two fields."""
    fields = "%n".join(["%H", "%at %ae", "%ce", time_field, message_field])
    limit = f"--max-count={MOST_COMMITS_READ}"
    entries = git.ask(top, "log", "-z", f"--format={fields}", limit, *options, "--")
    commits = []
    for entry in entries or []:
        commit_hash, origin, committer, when, message = entry.split("\n", 4)
        seconds = when.removeprefix("HEAD@{").removesuffix("}")  # The reflog has HEAD@{1798220425}.
        commits.append(Commit(commit_hash, origin, committer, int(seconds), message))
    return commits


def _uncommitted(top: str, moment: float) -> list[str]:
    """Return the files that differ from HEAD, and have changed since a moment."""
    names = [line[STATUS_PREFIX:] for line in git.status(top) or []]
    return [name for name in names if _changed_at(os.path.join(top, name)) >= moment]


def _committed(top: str, commits: list[str]) -> list[str]:
    """Return the files that these commits have changed."""
    if not commits:
        return []
    newest = commits[-MOST_COMMITS_SHOWN:]
    options = ["--format=", "--name-only", "-z", "--no-textconv"]
    return git.ask(top, "show", *options, *newest, "--") or []


def _changed_at(path: str) -> float:
    """Return when a file last changed. For a deleted file, that is when its folder did."""
    while not os.path.lexists(path):
        path = os.path.dirname(path)
    info = os.lstat(path)
    return max(info.st_mtime, info.st_ctime) if os.name == "nt" else info.st_ctime
