"""The specs and rules in eidos/, parsed once for each change and kept in .eidos/cache/."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator

from eidos_hooks import VERSION, Json
from eidos_hooks.project import files, store

SPECS, RULES = "eidos", "eidos/rules"


def listing(root: str, folder: str) -> Iterator[tuple[str, str]]:
    """Each Markdown file, with a mark that changes when it does. No link leads outside."""
    try:
        entries = list(os.scandir(os.path.join(root, folder)))
    except OSError:
        return
    for entry in entries:
        name = entry.name
        if name[0] == "." or (entry.is_symlink() and not files.inside(root, entry.path)):
            continue
        if name[-3:].lower() == ".md" and entry.is_file():
            info = entry.stat()
            yield f"{folder}/{name}", f"{info.st_mtime_ns} {info.st_size}"
        elif entry.is_dir(follow_symlinks=False) and f"{folder}/{name}" not in (
            RULES,
            "eidos/inject",
        ):
            yield from listing(root, f"{folder}/{name}")


def load(root: str, folder: str) -> dict[str, Json]:
    name = "rules.json" if folder == RULES else "specs.json"
    marks = dict(listing(root, folder)) if files.inside(root, os.path.join(root, folder)) else {}
    cache = files.read_object(os.path.join(root, store.FOLDER, "cache", name))
    if cache.get("version") != VERSION:
        cache = {"marks": {}, "files": {}}
    if cache["marks"] != marks:
        from eidos_hooks.project import documents

        same = {path for path, mark in marks.items() if cache["marks"].get(path) == mark}
        cache["files"] = {
            path: cache["files"][path] if path in same else documents.read(root, path)
            for path in sorted(marks)
        }
        try:
            cache.update(version=VERSION, marks=marks)
            files.write(store.path(root, "cache", name), json.dumps(cache).encode())
        except OSError:
            pass  # Slower, but no less right.
    return dict(cache["files"])
