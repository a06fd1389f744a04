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

# These folders are searched only by a glob that starts inside them.
FOREIGN_FOLDERS = (".git", ".eidos", ".venv", "node_modules")
NOTE_NAME = r"[a-z]+ - [^/]+"  # A note in eidos/ has a name such as "spec - pay - whole cents".
WILDCARD = r"[*?\[{]"
# A name with a character beyond ASCII may be composed otherwise on disk, so it is searched for too.
WILDCARD_OR_ACCENT = rf"{WILDCARD}|[^\x00-\x7f]"


class SpecFile:
    """A spec's file. Any text counts as a spec, but an unreadable file raises an OSError."""

    def __init__(self, root: str, path: str) -> None:
        text = files.read_text(os.path.join(root, path))
        header, body = flatyaml.front_matter(text, TLDR_KEYS)
        self.path = path
        self.version = fitting.digest(text)
        self.tldr = fitting.clip(_tldr(header or ""), TLDR_LIMIT)
        self.mapping = Mapping(body)
        self._any_case = globs.ignores_case(root)

    def spec(self) -> Spec:
        """Return what an event needs of the spec."""
        mapped = [glob for link in self.mapping.links for glob in self.globs(link)]
        return Spec(self.path, self.version, self.tldr, mapped)

    def from_root(self, link: Link) -> str:
        """Return a link's path from the project's root.

        A link that starts with ../ is relative to the spec, as it is in a browser.
        """
        path = link.path.removeprefix("./").lstrip("/")
        if not path.startswith("../"):
            return path
        spec_folder = posixpath.dirname(self.path)
        resolved = posixpath.normpath(posixpath.join(spec_folder, path))
        return resolved + "/" if path.endswith("/") else resolved

    def globs(self, link: Link) -> list[globs.Glob]:
        """List the globs that a link stands for.

        A link with wildcards also counts to the letter, since app/[id]/page.tsx can be a file.
        """
        path = self.from_root(link)
        if not path:
            return []
        literal = globs.literal(path, any_case=self._any_case)
        if re.search(WILDCARD, path):
            try:
                return [literal, *globs.parse(f"/{path}", any_case=self._any_case)]
            except ValueError:
                return [literal]
        has_no_extension = not path.endswith("/") and "." not in posixpath.basename(path)
        if link.is_wiki and has_no_extension:
            return [literal, globs.literal(f"{path}.md", any_case=self._any_case)]
        return [literal]


def _tldr(header: str) -> str:
    for key, entry in flatyaml.FlatYaml(header).entries.items():
        if key.lower() in TLDR_KEYS:
            if isinstance(entry.value, str):
                return entry.value
            # YAML refuses some sentences, such as one with a colon. Those count as they stand.
            words = " ".join(entry.written).split()
            return " ".join(words)
    return ""


class LinkChecker:
    """Finds the links in a spec's Mapping that match nothing in the project.

    `notes` are the paths of the Markdown files in eidos/, to which a Mapping may link as well.
    """

    def __init__(self, root: str, notes: Iterable[str]) -> None:
        self._root = root
        self._paths_by_folder: dict[str, list[str]] = {}  # Each folder is walked only once.
        self._note_names = set()
        for path in notes:
            # A link may leave out any of the folders at the start of a note's path.
            steps = globs.folded(path).removesuffix(".md").split("/")
            for start in range(len(steps)):
                self._note_names.add("/".join(steps[start:]))

    def dead_links(self, spec: SpecFile) -> list[Link]:
        """List the links that match nothing, except for guesses and links to notes."""
        certain = [link for link in spec.mapping.links if not link.is_guess]
        to_files = [link for link in certain if not self._is_note(spec, link)]
        return [link for link in to_files if not self.matches_something(spec, link)]

    def _is_note(self, spec: SpecFile, link: Link) -> bool:
        name = globs.folded(spec.from_root(link)).removesuffix(".md")
        if not name:  # A link such as [[#Design]] leads into the spec itself.
            return True
        is_named_like_one = link.is_wiki and bool(re.fullmatch(NOTE_NAME, name))
        return name in self._note_names or is_named_like_one

    def matches_something(self, spec: SpecFile, link: Link) -> bool:
        """Tell whether the project has a file or folder that a link names."""
        path = spec.from_root(link)
        if not path or path.startswith("../"):
            return False
        absolute = os.path.join(self._root, path)
        if os.path.exists(absolute) or (link.is_wiki and os.path.isfile(f"{absolute}.md")):
            return True
        plain_start = re.split(WILDCARD_OR_ACCENT, files.composed(path))[0]
        if plain_start == path:
            return False
        folder = posixpath.dirname(plain_start)
        if folder not in self._paths_by_folder:
            self._paths_by_folder[folder] = self._walk(folder)
        paths = self._paths_by_folder[folder]
        return any(any(glob.select(paths)) for glob in spec.globs(link))

    def _walk(self, start: str) -> list[str]:
        """List all that is below a folder, as paths from the root. A folder's path ends in /."""
        paths = []
        for parent, folders, names in os.walk(os.path.join(self._root, start)):
            folders[:] = [name for name in folders if name not in FOREIGN_FOLDERS]
            from_root = os.path.relpath(parent, self._root).replace(os.sep, "/")
            prefix = f"{from_root}/".removeprefix("./")
            paths += [prefix + name for name in names]
            paths += [f"{prefix}{name}/" for name in folders]
        return paths
