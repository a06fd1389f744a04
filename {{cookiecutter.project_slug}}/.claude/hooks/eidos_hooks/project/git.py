"""Facts about a git checkout, read from its files. Starting git would cost several times more."""

from __future__ import annotations

import os

from eidos_hooks.project import files, repository


def top(folder: str) -> str:
    """The checkout that holds a folder. Empty outside git."""
    found = repository.top(folder)
    return found if os.path.exists(os.path.join(found, ".git")) else ""


def git_folder(folder: str) -> str:
    """Where git keeps the HEAD of the checkout that holds a folder. Empty outside git."""
    checkout = top(folder)
    if not checkout:
        return ""
    marker = os.path.join(checkout, ".git")
    if os.path.isdir(marker):
        return os.path.realpath(marker)
    return os.path.realpath(os.path.join(checkout, _line(marker).removeprefix("gitdir: ")))


def common_folder(folder: str) -> str:
    """The git folder that all worktrees of a repository share."""
    own = git_folder(folder)
    above, parent = os.path.split(os.path.dirname(own))
    is_linked = parent == "worktrees" and os.path.basename(own) != ".git"
    return above if is_linked else own


def branch(folder: str) -> str:
    """Empty outside git, and on a detached HEAD."""
    own = git_folder(folder)
    head = _line(os.path.join(own, "HEAD")) if own else ""
    name = head.partition("ref: refs/heads/")[2]
    return "" if name == ".invalid" else name  # What the reftable format puts there.


def head_log(folder: str) -> str:
    """The path of the log to which git adds a line whenever HEAD moves."""
    own = git_folder(folder)
    return own and os.path.join(own, "logs", "HEAD")


def head_log_size(folder: str) -> int:
    path = head_log(folder)
    return os.path.getsize(path) if os.path.isfile(path) else 0


def shared_root(root: str) -> str:
    """The project's folder in the main checkout, which outlives its worktrees.

    A submodule is a repository of its own. A bare one has no checkout, and stands in for it.
    """
    own = git_folder(root)
    if not own:
        return root
    # Only a linked worktree has this file. It must point back, as git has made it.
    back = os.path.join(own, _line(os.path.join(own, "gitdir")))
    if os.path.realpath(back) != os.path.realpath(os.path.join(top(root), ".git")):
        return root
    if common_folder(root) == own:
        return root
    main = _main_checkout(common_folder(root))
    return os.path.normpath(os.path.join(main, os.path.relpath(root, top(root))))


def _main_checkout(common: str) -> str:
    settings = {}
    for line in _text(os.path.join(common, "config")).split("\n"):
        key, _, value = line.partition("=")
        settings[key.strip()] = value.strip().strip('"')
    if settings.get("worktree"):  # A submodule's.
        return os.path.join(common, settings["worktree"])
    if os.path.basename(common) == ".git" and settings.get("bare") != "true":
        return os.path.dirname(common)
    return common


def _line(path: str) -> str:
    return _text(path).partition("\n")[0].strip()


def _text(path: str) -> str:
    try:
        return os.fsdecode(files.read(path, 1 << 20))
    except OSError:
        return ""
