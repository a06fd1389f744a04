"""Copies of what a command or an update replaces, in .eidos/backups/<UTC time>/."""

from __future__ import annotations

import os

from eidos_hooks.project import files, store


def new_folder() -> str:
    """The name of a folder for one run's backups, from the root. It does not exist yet."""
    return f"{store.FOLDER}/backups/{store.stamp()}"


def place(root: str, folder: str, name: str) -> str:
    """Where the file `name` goes in a folder of backups. The folders on the way exist."""
    return store.path(root, os.path.relpath(folder, store.FOLDER), name)


def save(root: str, name: str, data: bytes) -> str:
    """Saves a copy of a project's file, and returns the copy's path from the root."""
    path = place(root, new_folder(), name)
    files.write(path, data)
    return os.path.relpath(path, root)
