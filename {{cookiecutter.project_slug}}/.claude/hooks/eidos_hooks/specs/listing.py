"""Finds the Markdown files in eidos/, and follows no link that leads outside the repository."""

from __future__ import annotations

import os

from eidos_hooks.util import files

RULES = "eidos/rules"
FOLDERS_WITHOUT_SPECS = (RULES, "eidos/inject")
NAMES_OF_NO_SPEC = ("seed.md", "readme.md")


class ListedFile:
    """A Markdown file in a listing.

    path        starts from the project's root.
    changed     is the time of its last change, in nanoseconds.
    signature   is a text that changes when the file does.
    """

    def __init__(self, path: str, info: os.stat_result) -> None:
        self.path = path
        self.changed = info.st_mtime_ns
        self.signature = f"{info.st_mtime_ns} {info.st_size}"

    @property
    def is_named_like_a_spec(self) -> bool:
        name = self.path.rpartition("/")[2]
        return name.lower() not in NAMES_OF_NO_SPEC


class Listing:
    """The contents of the folder of the specs, or of that of the rules, at any depth.

    files         are the Markdown files.
    other_files   are the paths of all other files.
    bad_links     are the paths of the links that lead outside the repository, or nowhere.
    """

    def __init__(self, root: str, folder: str) -> None:
        self.files: list[ListedFile] = []
        self.other_files: list[str] = []
        self.bad_links: list[str] = []
        self._root = root
        start = os.path.join(root, folder)
        self._scanned_trees = [start]  # The targets of the links that are followed are added.
        if files.is_inside(root, start):
            self._scan(folder)

    def _scan(self, folder: str) -> None:
        try:
            entries = list(os.scandir(os.path.join(self._root, folder)))
        except OSError:
            return
        for entry in entries:
            path = f"{folder}/{entry.name}"
            if entry.name.startswith(".") or path in FOLDERS_WITHOUT_SPECS:
                continue
            try:
                self._add(path, entry)
            except OSError:  # The entry is a loop of links, or was removed a moment ago.
                self.bad_links.append(path)

    def _add(self, path: str, entry: os.DirEntry[str]) -> None:
        is_link = entry.is_symlink()
        if is_link and not self._leads_inside(entry.path):
            self.bad_links.append(path)
        elif entry.is_dir() and is_link:
            self._follow(path, os.path.realpath(entry.path))
        elif entry.is_dir():
            self._scan(path)
        elif entry.name.lower().endswith(".md") and entry.is_file():
            self.files.append(ListedFile(path, entry.stat()))
        else:
            self.other_files.append(path)

    def _leads_inside(self, link: str) -> bool:
        return os.path.exists(link) and files.is_inside(self._root, link)

    def _follow(self, path: str, target: str) -> None:
        """Scan a linked folder, unless it lies in or above one whose files are listed already."""
        for tree in map(os.path.realpath, self._scanned_trees):
            one_holds_the_other = os.path.commonpath([tree, target]) in (tree, target)
            if one_holds_the_other:
                return
        self._scanned_trees.append(target)
        self._scan(path)
