"""Finds the Markdown files in eidos/. No link leads outside the repository."""

from __future__ import annotations

import os

from eidos_hooks.util import files

RULES = "eidos/rules"
FOLDERS_WITHOUT_SPECS = (RULES, "eidos/inject")
NAMES_OF_NO_SPEC = ("seed.md", "readme.md")


class ListedFile:
    def __init__(self, path: str, info: os.stat_result) -> None:
        self.path = path  # From the root.
        self.changed = info.st_mtime_ns
        self.mark = f"{info.st_mtime_ns} {info.st_size}"  # Changes when the file does.

    @property
    def is_named_like_a_spec(self) -> bool:
        return self.path.rpartition("/")[2].lower() not in NAMES_OF_NO_SPEC


class Listing:
    """What lies in the folder of the specs, or in that of the rules, at any depth."""

    def __init__(self, root: str, folder: str) -> None:
        self.files: list[ListedFile] = []
        self.other_files: list[str] = []  # Those that are not Markdown.
        self.bad_links: list[str] = []  # Those that lead outside the repository, or nowhere.
        self._root = root
        place = os.path.join(root, folder)
        self._followed = [place]
        if files.inside(root, place):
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
            except OSError:  # It is a loop of links, or was removed a moment ago.
                self.bad_links.append(path)

    def _add(self, path: str, entry: os.DirEntry[str]) -> None:
        is_link = entry.is_symlink()
        if is_link and not (os.path.exists(entry) and files.inside(self._root, entry.path)):
            self.bad_links.append(path)
        elif entry.is_dir():
            if not is_link or self._is_new_folder(entry.path):
                self._scan(path)
        elif entry.name.lower().endswith(".md") and entry.is_file():
            self.files.append(ListedFile(path, entry.stat()))
        else:
            self.other_files.append(path)

    def _is_new_folder(self, link: str) -> bool:
        """A link into or above a folder that is read already would give its files again."""
        target = os.path.realpath(link)
        for folder in map(os.path.realpath, self._followed):
            if os.path.commonpath([folder, target]) in (folder, target):
                return False
        self._followed.append(target)
        return True
