"""Checks the links in a spec's Mapping against the files that there are."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

from eidos_hooks.project.spec_file import SpecFile
from eidos_hooks.text.mapping import Link

# These are searched only by a glob that starts inside them.
FOREIGN_FOLDERS = (".git", ".eidos", ".venv", "node_modules")
NOTE_NAME = r"[a-z]+ - [^/]+"  # As eidos names its notes: "spec - pay - whole cents".


class Verdict(NamedTuple):
    live: list[Link]
    dead: list[Link]  # A link to a note is in neither list, nor is a guess that names no file.


class LinkChecker:
    def __init__(self, root: str, notes: Iterable[str]) -> None:
        """`notes` are the paths of the Markdown files in eidos/."""
        self._root = root
        self._below: dict[str, list[str]] = {}  # The paths below each folder that was searched.
        self._note_names = set()
        for path in notes:
            steps = path.lower().removesuffix(".md").split("/")
            self._note_names |= {"/".join(steps[start:]) for start in range(len(steps))}

    def check(self, spec: SpecFile) -> Verdict:
        verdict = Verdict(live=[], dead=[])
        for link in spec.mapping.links:
            if self._matches_something(spec, link):
                verdict.live.append(link)
            elif not link.is_guess and not self._is_note(spec, link):
                verdict.dead.append(link)
        return verdict

    def _is_note(self, spec: SpecFile, link: Link) -> bool:
        name = spec.from_root(link).lower().removesuffix(".md")
        is_named_like_one = link.is_wiki and re.fullmatch(NOTE_NAME, name)
        return not name or name in self._note_names or bool(is_named_like_one)

    def _matches_something(self, spec: SpecFile, link: Link) -> bool:
        path = spec.from_root(link)
        if not path or path.startswith("../"):
            return False
        place = os.path.join(self._root, path)
        if os.path.exists(place) or (link.is_wiki and os.path.isfile(f"{place}.md")):
            return True
        plain_start = re.split(r"[*?\[{]", path)[0]
        if plain_start == path:
            return False
        paths = self._paths_below(posixpath.dirname(plain_start))
        return any(any(glob.select(paths)) for glob in spec.globs(link))

    def _paths_below(self, folder: str) -> list[str]:
        if folder not in self._below:
            paths = []
            for place, folders, names in os.walk(os.path.join(self._root, folder)):
                folders[:] = [name for name in folders if name not in FOREIGN_FOLDERS]
                start = os.path.relpath(place, self._root).replace(os.sep, "/") + "/"
                start = start.removeprefix("./")
                paths += [start + name for name in names]
                paths += [f"{start}{name}/" for name in folders]
            self._below[folder] = paths
        return self._below[folder]
