"""Lets the hooks of one event, which run at the same time, share one briefing.

The first to come makes all parts, and leaves the others' in a file. That spares reading a long
transcript once for each part, and the parts fit together even while the transcript grows.
"""

from __future__ import annotations

import json
import os
import time

from eidos_hooks.claude import hook_output, settings
from eidos_hooks.claude.events import Event
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Tell
from eidos_hooks.store import SESSIONS, Store, lock
from eidos_hooks.util import files, fitting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from eidos_hooks.handover.briefing import Briefing

# The characters of each part. The first shares its entry with what other features say.
ROOMS = [hook_output.LIMIT * 6 // 10, hook_output.LIMIT, hook_output.LIMIT, hook_output.LIMIT]
WAIT = 8  # Seconds for another hook to make the parts, within the entries' timeout.
FRESH = 15  # Seconds after which a part that nobody took is from an earlier event.


def tell(
    context: Context,
    event: Event,
    part: int,
    make: Callable[[], Briefing | None],
    entry: str,
    about: str = "",
) -> Tell:
    """One part, counted from 1.

    `entry` names the event through whose entries the further parts come. `about` tells this
    briefing from another at about the same time.
    """

    def texts(rooms: list[int]) -> list[str]:
        briefing = make()
        return briefing.parts(rooms) if briefing else [""] * len(rooms)

    def work() -> str:
        if part == 1 and not settings.has_entry(context.root, f"{entry} 2"):
            return texts([context.room])[0]  # Older wiring has only this one.
        occasion = f"{entry} {fitting.digest(about)}"
        return _take(context.store, event.session, occasion, part, lambda: texts(ROOMS))

    return Tell(context.state.without_lock(work))


def _take(
    store: Store, session: str, occasion: str, part: int, make: Callable[[], list[str]]
) -> str:
    try:
        path = store.prepare(SESSIONS, f"{session}.parts")
        held = lock(f"{path}.lock", WAIT)
    except OSError:
        return make()[part - 1]  # Each hook for itself, which is only slower.
    try:
        left = files.read_object(path)
        is_fresh = left.get("occasion") == occasion and abs(time.time() - left["made"]) < FRESH
        if not is_fresh or str(part) not in left["parts"]:
            texts = {str(number): text for number, text in enumerate(make(), 1)}
            left = {"occasion": occasion, "made": time.time(), "parts": texts}
        text: str = left["parts"].pop(str(part))
        _leave(path, left)
        return text
    finally:
        os.close(held)


def _leave(path: str, left: dict[str, object]) -> None:
    files.remove(path)
    try:
        if left["parts"]:
            files.write(path, json.dumps(left).encode())
    except OSError:
        return  # The other hooks will make their own.
