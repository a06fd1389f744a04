"""Checkpoints and snapshots: Markdown files in .eidos/checkpoints/."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterator

from eidos_hooks.project import files, store
from eidos_hooks.text import flatyaml

FORMAT = 1
KEEP = 50
LIMIT = 200_000
FOLDER = f"{store.FOLDER}/checkpoints"
NAME = r"(checkpoint|snapshot|guardian)-\d{8}-\d{6}-\d{6}\.md"


class Record:
    def __init__(self, root: str, name: str) -> None:
        self.name, self.kind, self.path = name, name.partition("-")[0], f"{FOLDER}/{name}"
        place = os.path.join(root, self.path)
        header, body = flatyaml.front_matter(files.read_text(place))
        self.session = flatyaml.parse(header or "")[0].get("session", ("", 0))[0]
        self.body = body.strip()
        self.saved = os.path.getmtime(place)
        self.time = time.strftime("%Y-%m-%d %H:%M", time.localtime(self.saved))


def _names(root: str) -> list[str]:
    found = [name for name in files.names(os.path.join(root, FOLDER)) if re.fullmatch(NAME, name)]
    return sorted(found, key=lambda name: name.partition("-")[2], reverse=True)


def newest_first(root: str) -> Iterator[Record]:
    for name in _names(root):
        try:
            if not os.path.islink(os.path.join(root, FOLDER, name)):
                yield Record(root, name)
        except OSError:
            continue  # Another session has just pruned it.


def save(root: str, kind: str, session: str, body: str) -> str:
    from eidos_hooks.text.excerpts import excerpt

    name = f"{kind}-{store.stamp()}.md"
    text = f"---\nformat: {FORMAT}\nsession: '{session}'\n---\n\n{excerpt(body, LIMIT).strip()}\n"
    try:
        files.write(store.path(root, "checkpoints", name), text.encode("utf-8", "replace"))
    except OSError as error:
        raise store.UnsavedError(error.strerror) from error
    for old in _names(root)[KEEP:]:
        files.remove(os.path.join(root, FOLDER, old))
    return f"{FOLDER}/{name}"
