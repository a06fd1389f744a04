"""Keeps what was parsed in the store's cache/, so that an event need not parse it again."""

from __future__ import annotations

import json

from eidos_hooks import VERSION, Json
from eidos_hooks.storage.store import CACHE, Store
from eidos_hooks.util import files, fitting

SIZE_LIMIT = 64 << 20


def load(store: Store, name: str, key: str) -> Json:
    """Return the value that was saved under this name and key.

    The result is None if the file is missing or damaged, or if another version of eidos wrote it.
    """
    path = store.path(CACHE, _file_name(store, name))
    try:
        text = files.read(path, SIZE_LIMIT).decode("ascii")
    except (OSError, ValueError):
        return None
    _, _, second_line = text.partition("\n")
    content = second_line.removesuffix("}")
    if text != _with_checksum(store, key, content):
        return None
    return json.loads(content)


def save(store: Store, name: str, key: str, value: Json) -> None:
    """Save a value, which `load` returns only to a caller that gives the same key."""
    if not store.is_claimed:
        return  # A command that only reads leaves no trace.
    text = _with_checksum(store, key, json.dumps(value))
    try:
        path = store.prepare(CACHE, _file_name(store, name))
        files.write(path, text.encode("ascii"))
    except OSError:
        return  # Without the cache, the next event is only slower.


def _file_name(store: Store, name: str) -> str:
    """Return a cache's file name. Worktrees share the store, but each has its own caches."""
    is_main_checkout = store.root == store.project
    if is_main_checkout:
        return name
    return f"{fitting.digest(store.root)}-{name}"


def _with_checksum(store: Store, key: str, content: str) -> str:
    """Return the text of a cache file: a JSON object with the content on its second line.

    The checksum proves that this version wrote the content for this checkout and key, so a reader
    need not check the shape of each value.
    """
    checksum = fitting.digest(f"{VERSION} {store.root} {key} {content}")
    return f'{{"checksum": {checksum}, "content":\n{content}}}'
