"""Tells the bridge where a session's store is, which it could otherwise find only by searching.

A signpost is a file in the user's Claude folder. Its name is the id of an open session, and its
text is the path of that session's store.
"""

from __future__ import annotations

import os

from eidos_hooks.claude import bridge, environment
from eidos_hooks.storage.store import MONTH, Store, remove_if_older
from eidos_hooks.util import files

SIZE_LIMIT = 1 << 16


def put_up(store: Store, session: str) -> None:
    """Write a session's signpost, unless it is right already."""
    path = os.path.join(_folder(), session)
    target = os.fsencode(store.folder)
    is_right = os.path.isfile(path) and files.read(path, SIZE_LIMIT) == target
    if not is_right:
        os.makedirs(_folder(), 0o700, exist_ok=True)
        files.write(path, target)


def take_down(session: str) -> None:
    """Remove the signpost of a session that has ended, and those that killed sessions have left."""
    files.remove(os.path.join(_folder(), session))
    for name in files.names(_folder()):
        remove_if_older(os.path.join(_folder(), name), MONTH)


def _folder() -> str:
    return os.path.join(environment.home(), bridge.SIGNPOSTS)
