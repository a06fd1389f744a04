"""Reads a spec: its tldr, the files that its Mapping names, and whether those exist."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterable

from eidos_hooks.specs import globs
from eidos_hooks.specs.documents import Spec
from eidos_hooks.specs.mapping import Link, Mapping
from eidos_hooks.util import files, fitting, flatyaml

TLDR_KEYS = ("tldr", "tl;dr")
TLDR_LIMIT = 500

# These are searched only by a glob that starts inside them.
FOREIGN_FOLDERS = (".git", ".eidos", ".venv", "node_modules")
NOTE_NAME = r"[a-z]+ - [^/]+"  # As eidos names its notes: "spec - pay - whole cents".


class SpecFile:
    """Any text will do. A file that cannot be read is an OSError."""

    def __init__(self, root: str, path: str) -> None:
        text = files.read_text(os.path.join(root, path))
        header, body = flatyaml.front_matter(text, TLDR_KEYS)
        self.path = path
        self.version = fitting.digest(text)
        self.tldr = fitting.clip(_tldr(header or ""), TLDR_LIMIT)
        self.mapping = Mapping(body)

    def spec(self) -> Spec:
        mapped = [glob for link in self.mapping.links for glob in self.globs(link)]
        return Spec(self.path, self.version, self.tldr, mapped)

    def from_root(self, link: Link) -> str:
        """A link that starts with ../ is relative to the spec, as it is in a browser."""
        path = link.path.removeprefix("./").lstrip("/")
        if not path.startswith("../"):
            return path
        resolved = posixpath.normpath(posixpath.join(posixpath.dirname(self.path), path))
        return resolved + "/" if path.endswith("/") else resolved

    def globs(self, link: Link) -> list[globs.Glob]:
        """A link is taken to the letter, as in app/[id]/page.tsx, and as a glob if it is one."""
        path = self.from_root(link)
        if not path:
            return []
        found = [globs.literal(path)]
        if any(sign in path for sign in "*?[{"):
            try:
                found += globs.parse(f"/{path}")
            except ValueError:
                pass  # Then it is only a name.
        elif link.is_wiki and not path.endswith("/") and "." not in posixpath.basename(path):
            found.append(globs.literal(f"{path}.md"))
        return found


def _tldr(header: str) -> str:
    for key, entry in flatyaml.FlatYaml(header).entries.items():
        if key.lower() in TLDR_KEYS:
            if isinstance(entry.value, str):
                return entry.value
            # A sentence that YAML would not take, say for its colon.
            return " ".join(" ".join(entry.written).split())
    return ""


class LinkChecker:
    def __init__(self, root: str, notes: Iterable[str]) -> None:
        """`notes` are the paths of the Markdown files in eidos/."""
        self._root = root
        self._below: dict[str, list[str]] = {}  # The paths below each folder that was searched.
        self._note_names = set()
        for path in notes:
            steps = path.lower().removesuffix(".md").split("/")
            self._note_names |= {"/".join(steps[start:]) for start in range(len(steps))}

    def dead_links(self, spec: SpecFile) -> list[Link]:
        """A link to a note is not dead, nor is a guess that names no file."""
        links = [x for x in spec.mapping.links if not x.is_guess and not self._is_note(spec, x)]
        return [link for link in links if not self.matches_something(spec, link)]

    def _is_note(self, spec: SpecFile, link: Link) -> bool:
        name = spec.from_root(link).lower().removesuffix(".md")
        is_named_like_one = link.is_wiki and re.fullmatch(NOTE_NAME, name)
        return not name or name in self._note_names or bool(is_named_like_one)

    def matches_something(self, spec: SpecFile, link: Link) -> bool:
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
