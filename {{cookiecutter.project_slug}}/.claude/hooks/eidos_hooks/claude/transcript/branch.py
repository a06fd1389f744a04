"""Follows which git branch a session works on."""

from __future__ import annotations

from eidos_hooks import Json
from eidos_hooks.claude import value_at


class Branch:
    """Follows the git branch through a transcript's rows. `name` is the one last worked on."""

    def __init__(self) -> None:
        self.name = ""
        self._worktree: dict[str, Json] = {}
        # On quitting, a session leaves its worktree, and its last rows name the main branch.
        self._has_just_left_worktree = False

    def see(self, row: Json) -> None:
        if "worktreeSession" in row:
            self._worktree = value_at(row, dict, "worktreeSession")
            self._has_just_left_worktree = not self._worktree
        elif row.get("type") == "assistant":
            self._has_just_left_worktree = False
        name = row.get("gitBranch")
        if type(name) is not str or name in ("", "HEAD") or self._has_just_left_worktree:
            return
        # In a worktree, 2.1.119 often goes on naming the branch from which it came.
        is_outdated = name == self._worktree.get("originalBranch")
        self.name = value_at(self._worktree, str, "worktreeBranch") if is_outdated else name
