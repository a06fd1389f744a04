"""Finds the repository around a folder, and the project in it, without running git."""

from __future__ import annotations

import os

SPECS = "eidos"


def folders_up(start: str) -> list[str]:
    """The folder and those above it, up to the top of its repository. Outside one, only itself."""
    folders = [os.path.abspath(start)]
    while not os.path.exists(os.path.join(folders[-1], ".git")):
        parent = os.path.dirname(folders[-1])
        if parent == folders[-1]:
            return folders[:1]
        folders.append(parent)
    return folders


def top(start: str) -> str:
    return folders_up(start)[-1]


def nearest_project(start: str) -> str | None:
    """The first folder from here up that has an eidos/ folder."""
    for folder in folders_up(start):
        if os.path.isdir(os.path.join(folder, SPECS)):
            return folder
    return None
