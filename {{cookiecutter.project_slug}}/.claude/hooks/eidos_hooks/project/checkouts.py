"""The project's checkout and its git worktrees, read from the files and without running git."""

from __future__ import annotations

import os


class Location:
    """A path, as seen from the checkout that holds it."""

    def __init__(self, checkout: str, path: str) -> None:
        self.checkout = checkout  # Empty if the path lies outside the project.
        self.path = path  # With forward slashes. Outside the project, "../" and the whole path.


class Checkouts:
    """In a worktree, the working folder moves while the project's folder stays."""

    def __init__(self, root: str, cwd: str) -> None:
        self.cwd = cwd or root
        self.tops = [root, os.path.realpath(root)]
        folder = self.cwd
        while folder not in self.tops and folder != os.path.dirname(folder):
            if _is_worktree_of(root, folder):
                self.tops.insert(0, folder)
                break
            folder = os.path.dirname(folder)

    def locate(self, path: str) -> Location:
        whole = os.path.normpath(os.path.join(self.cwd, path))
        for top in self.tops:
            if os.path.normcase(whole + os.sep).startswith(os.path.normcase(top + os.sep)):
                return Location(top, whole[len(top) + 1 :].replace(os.sep, "/"))
        return Location("", "../" + whole.replace(os.sep, "/").lstrip("/"))


def _is_worktree_of(root: str, folder: str) -> bool:
    if not os.path.isfile(os.path.join(folder, ".git")):
        return False
    from eidos_hooks.project import git

    return git.common_folder(folder) == git.common_folder(root)
