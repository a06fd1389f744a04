"""Keeps what was read from a few small files, so that an event need not import their reader."""

from __future__ import annotations

import os

from eidos_hooks import VERSION, Json
from eidos_hooks.project import files, store
from eidos_hooks.text import fitting, quickjson

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

FOLDER = "cache"
LIMIT = 2 << 20


def derived(root: str, name: str, sources: list[str], read: Callable[[], Json]) -> Json:
    """What `read` gives, which depends on nothing but the bytes of the sources."""
    marks = f"{VERSION} {[_mark(path) for path in sources]}"
    kept = files.read_object(os.path.join(root, store.FOLDER, FOLDER, name))
    if kept.get("seal") == _seal(marks, kept.get("value")):
        return kept["value"]
    value = read()
    has_served_a_hook = os.path.isdir(os.path.join(root, store.FOLDER, store.SESSIONS))
    if has_served_a_hook:  # A command alone leaves no trace.
        text = quickjson.dumps({"seal": _seal(marks, value), "value": value})
        try:
            files.write(store.path(root, FOLDER, name), text.encode())
        except OSError:
            return value  # The next event is slower, but no less right.
    return value


def _seal(marks: str, value: Json) -> int:
    """It covers the value too, so a damaged cache counts as none."""
    return fitting.digest(f"{marks} {value!r}")


def _mark(path: str) -> int | str:
    try:
        return fitting.digest(files.read(path, LIMIT).decode("latin-1"))
    except OSError as error:
        return str(error.strerror)
