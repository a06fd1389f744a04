"""Keeps what was parsed in the store's cache/, so that an event need not import its reader."""

from __future__ import annotations

import json
from collections.abc import Callable

from eidos_hooks import VERSION, Json
from eidos_hooks.storage.store import CACHE, Store
from eidos_hooks.util import files, fitting

LIMIT = 64 << 20
SOURCE_LIMIT = 2 << 20


def _file_name(store: Store, name: str) -> str:
    """Worktrees share the store, but each has files of its own to parse."""
    return name if store.root == store.project else f"{fitting.digest(store.root)}-{name}"


def load(store: Store, name: str, key: str) -> Json:
    """What was saved with this key. None if it is missing, damaged, or of another version."""
    try:
        text = files.read(store.path(CACHE, _file_name(store, name)), LIMIT).decode("ascii")
    except (OSError, ValueError):
        return None
    content = text.partition("\n")[2].removesuffix("}")
    return json.loads(content) if text == _sealed(key, content) else None


def save(store: Store, name: str, key: str, value: Json) -> None:
    if not store.is_claimed:
        return  # A command that only reads leaves no trace.
    text = _sealed(key, json.dumps(value))
    try:
        files.write(store.prepare(CACHE, _file_name(store, name)), text.encode("ascii"))
    except OSError:
        return  # The next event is slower, but no less right.


def derived(store: Store, name: str, sources: list[str], read: Callable[[], Json]) -> Json:
    """What `read` gives, which depends on nothing but the bytes of a few small files."""
    key = str([_mark(path) for path in sources])
    value = load(store, name, key)
    if value is None:
        value = read()
        save(store, name, key, value)
    return value


def _sealed(key: str, content: str) -> str:
    """A checksum vouches for the whole shape, at less cost than a look at each value.

    The hash of a number is the same in every process, and needs no import.
    """
    seal = hash(int.from_bytes(f"{VERSION} {key} {content}".encode(), "big"))
    return f'{{"seal": {seal}, "content":\n{content}}}'


def _mark(path: str) -> int | str:
    try:
        return fitting.digest(files.read(path, SOURCE_LIMIT).decode("latin-1"))
    except OSError as error:
        return str(error.strerror)
