"""Reads a spec: its tldr, and the files that its Mapping names."""

from __future__ import annotations

import os
import posixpath

from eidos_hooks.project import files
from eidos_hooks.project.documents import Spec
from eidos_hooks.text import fitting, flatyaml, globs
from eidos_hooks.text.mapping import Link, Mapping

TLDR_KEYS = ("tldr", "tl;dr")
TLDR_LIMIT = 500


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
    for key, entry in flatyaml.Document(header).entries.items():
        if key.lower() in TLDR_KEYS:
            if isinstance(entry.value, str):
                return entry.value
            # A sentence that YAML would not take, say for its colon.
            return " ".join(" ".join(entry.written).split())
    return ""
