"""Tells a folder in a git worktree from one in the main checkout."""

from __future__ import annotations

import os

from eidos_hooks.util import files, git

MADE_BY_CLAUDE = "/.claude/worktrees/"  # Claude Code makes its worktrees inside the main checkout.


def is_in_worktree(project: str, folder: str) -> bool:
    """Tell whether a folder lies in a worktree, or did so before it was removed.

    `project` is the project's real path in the main checkout.
    """
    main_checkout = git.top(project)
    if not (folder and main_checkout):
        return False
    folder = os.path.realpath(folder)
    if os.path.isdir(folder):
        return git.shared_root(folder) != folder
    was_outside = not files.is_inside(main_checkout, folder)
    return was_outside or MADE_BY_CLAUDE in folder.replace(os.sep, "/")
