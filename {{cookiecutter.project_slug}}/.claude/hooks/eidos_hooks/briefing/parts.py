"""Delivers a briefing through the entries of one event, whose hooks run at the same time.

Claude Code puts their texts in the order in which they finish. So the first in that order makes
all parts and leaves them in a file, and each of the others waits for the one before it to end.
One that has waited in vain goes ahead, and makes the parts if nobody has.

A command's main entry belongs to another event, which some versions run before the further entries
and some after them. Its text comes last either way, so it waits for none.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable

from eidos_hooks import Json
from eidos_hooks.claude import hook_output, settings
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Hold, Outputs, Show, Tell
from eidos_hooks.storage.store import SESSIONS, Store, lock
from eidos_hooks.util import files

MAIN = 1  # The event's own entry. It shares its room with what other features say.
# What it is sure to have left: after long guidance and many specs, or a reading and the guardian.
ROOM_IF_FIRST = 4400
ROOM_IF_LAST = 8900
MAKING = 25  # Seconds for another hook to make the parts, within the entries' timeout.
PATIENCE = 0.6  # Seconds that a hook waits for each of those before it to come.
POLL = 0.01
HEAD_START = 0.03  # For the shell around the hook before, which has yet to pass its text on.
FRESH = 15  # Seconds after which a part that nobody took is from an earlier event.


class Made:
    """The pages of a briefing, and a line for the user. Without pages, that line is a refusal."""

    def __init__(self, pages: list[str], news: str) -> None:
        self.pages = pages
        self.news = news


class Route:
    """How the parts of one kind of briefing arrive.

    event      is the one whose further entries bring them.
    order      has the entries' numbers. It begins or ends with MAIN.
    main_only  leaves the others empty where MAIN is last, since they may never run.
    """

    def __init__(self, event: str, order: tuple[int, ...], *, main_only: bool = False) -> None:
        self.event = event
        self.order = order
        self.main_room = ROOM_IF_FIRST if order[0] == MAIN else ROOM_IF_LAST
        self.main_only = main_only

    def share_out(self, make: Callable[[list[int]], Made], main_room: int) -> dict[str, Json]:
        """The text of each entry, by its number. MAIN gets one however few there are."""
        if self.order[0] == MAIN:
            made = make([main_room] + [hook_output.LIMIT] * (len(self.order) - 1))
            pages = [*made.pages, *[""] * (len(self.order) - len(made.pages))]
        else:
            made = make([main_room] * (1 if self.main_only else len(self.order)))
            pages = [*[""] * (len(self.order) - len(made.pages)), *made.pages]
        return {"texts": dict(zip(map(str, self.order), pages)), "news": made.news}


def deliver(
    context: Context, route: Route, number: int, occasion: str, make: Callable[[list[int]], Made]
) -> Outputs:
    """One entry's part. `occasion` tells this briefing from another at about the same time."""

    def work() -> tuple[str, str]:
        if number not in route.order:  # Another settings file has more entries than ours.
            return "", ""
        exchange = Exchange(context.store, context.state.session_id, f"{route.event} {occasion}")
        return exchange.take(route, number, context.room, make)

    text, news = context.state.without_lock(work)
    if text:
        yield Tell(text)
    if news and number == MAIN:
        yield Show(news) if text else Hold(news)


def further(context: Context, event: str) -> list[int]:
    """The numbers of an event's further entries that are wired."""
    kind = context.store.copy.kind
    if kind == "plugin":
        return list(hook_output.FURTHER_PARTS)
    commands = " ".join(settings.our_commands(context.root, personal=kind == "personal"))
    return [number for number in hook_output.FURTHER_PARTS if f"hook {event} {number} " in commands]


class Exchange:
    """The file through which the hooks of one event share the parts."""

    def __init__(self, store: Store, session: str, occasion: str) -> None:
        self._store = store
        self._session = session
        self._occasion = occasion
        self._path = store.path(SESSIONS, f"{session}.parts")

    def take(
        self, route: Route, number: int, room: int, make: Callable[[list[int]], Made]
    ) -> tuple[str, str]:
        """The entry's text, and the line for the user."""
        position = route.order.index(number)
        before = route.order[position - 1] if position and number != MAIN else 0
        try:
            self._store.hold(SESSIONS, self._lock_of(number))
            held = self._await_turn(number, before, PATIENCE * (position + 1) if before else 0)
        except OSError:  # Each hook for itself, which is slower and in any order.
            left = route.share_out(make, route.main_room)
            return left["texts"][str(number)], left["news"]
        try:
            left = self._read(number) or self._make(route, number, room, make)
            text = left["texts"].pop(str(number))
            self._write(left)
        finally:
            os.close(held)
        if text and before:
            self._await_end_of(before)
        return text, left["news"]

    def _await_turn(self, number: int, before: int, seconds: float) -> int:
        """Returns the file's lock. The time for which another hook holds that does not count."""
        while True:
            held = lock(f"{self._path}.lock", MAKING)
            texts = self._read(number).get("texts")
            if seconds <= 0 or (texts and not (texts[str(number)] and str(before) in texts)):
                return held
            os.close(held)
            time.sleep(POLL)
            seconds -= POLL

    def _await_end_of(self, number: int) -> None:
        try:
            os.close(lock(self._store.path(SESSIONS, self._lock_of(number)), PATIENCE))
        except OSError:
            return
        time.sleep(HEAD_START)

    def _make(
        self, route: Route, number: int, room: int, make: Callable[[list[int]], Made]
    ) -> dict[str, Json]:
        """MAIN goes by the room that it really has, if it can tell the others."""
        if number == MAIN == route.order[0]:
            left = route.share_out(make, room)
            if self._write(left):
                return left
        return route.share_out(make, route.main_room)

    def _read(self, number: int) -> dict[str, Json]:
        """Empty unless the file is of this event, and still has this entry's text."""
        left = files.read_object(self._path)
        is_fresh = (
            left.get("occasion") == self._occasion and abs(time.time() - left["made"]) < FRESH
        )
        return left if is_fresh and str(number) in left["texts"] else {}

    def _write(self, left: dict[str, Json]) -> bool:
        stamped = {**left, "occasion": self._occasion, "made": time.time()}
        try:
            if left["texts"]:
                files.write(self._path, json.dumps(stamped).encode())
                return True
        except OSError:
            pass  # The other hooks will make their own.
        files.remove(self._path)
        return False

    def _lock_of(self, number: int) -> str:
        return f"{self._session}.part{number}.lock"
