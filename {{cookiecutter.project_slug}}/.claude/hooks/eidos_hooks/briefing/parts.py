"""Delivers a briefing through the entries of one event, whose hooks run at the same time.

An entry can send only one page. So an event has a main entry and further ones, each with a number.

Claude Code puts their texts in the order in which they finish. So the first in that order renders
all pages and leaves them in a file, and each of the others waits for the one before it to end.
One that has waited in vain goes ahead, and renders the pages if nobody has.

A command's main entry belongs to another event, which some versions run before the further entries
and some after them. Its text comes last either way, so it waits for none.
"""

from __future__ import annotations

import json
import os
import time
from collections.abc import Callable
from typing import NamedTuple

from eidos_hooks.claude import events, hook_output, settings
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Hold, Outputs, Show, Tell
from eidos_hooks.storage.store import SESSIONS, Store, lock
from eidos_hooks.util import files, fitting

MAIN = 1  # This is the event's own entry. It shares its room with what other features say.
ROOM_IF_FIRST = 4700  # The main entry is sure of so much after long guidance and many specs.
ROOM_IF_LAST = 9300  # The main entry is sure of so much after a reading and the guardian.

# These times are in seconds.
RENDERING = 25  # Another hook may take so long to render the pages, within the entries' timeout.
PATIENCE = 0.6  # A hook waits so long for each of those before it to come.
POLL = 0.01
HEAD_START = 0.03  # The shell around the hook before needs so long to pass its text on.
FRESH = 15  # A page that nobody has taken for so long is from an earlier event.


class RenderedBriefing(NamedTuple):
    """The pages of a briefing, and a line for the user. Without pages, that line is a refusal."""

    pages: list[str]
    news: str


Render = Callable[[list[int]], RenderedBriefing]  # It is given the room on each page.


class Shares(NamedTuple):
    """A briefing that is shared out among the entries."""

    texts: dict[int, str]  # Each entry's text stands under its number, until the entry takes it.
    news: str
    is_refusal: bool


class Route(NamedTuple):
    """The entries by which one kind of briefing arrives."""

    event: str  # The further entries belong to this event.
    order: tuple[int, ...]  # The entries' numbers, of which MAIN is the first or the last.
    main_only: bool = False  # The further entries may never run, so they get no page.

    @property
    def begins_with_main(self) -> bool:
        return self.order[0] == MAIN

    def page_sizes(self, main_room: int | None = None) -> list[int]:
        """Return the room of each entry. By default the main one has what it is sure of."""
        if main_room is None:
            main_room = ROOM_IF_FIRST if self.begins_with_main else ROOM_IF_LAST
        if self.main_only:
            return [main_room]
        return [main_room if entry == MAIN else hook_output.LIMIT for entry in self.order]

    def share_out(self, render: Render, main_room: int | None = None) -> Shares:
        """Render a briefing, and give each page to an entry. The other entries get no text."""
        page_sizes = self.page_sizes(main_room)
        pages, news = render(page_sizes)
        entries = list(self.order[: len(pages)])
        # The main entry is the surest to run, so it gets the last page if that fits.
        if pages and not self.begins_with_main and fitting.size(pages[-1]) <= page_sizes[-1]:
            entries = list(self.order[-len(pages) :])
        texts = dict.fromkeys(self.order, "")
        texts.update(zip(entries, pages))
        return Shares(texts, news, is_refusal=not pages)


def deliver(context: Context, route: Route, entry: int, occasion: str, render: Render) -> Outputs:
    """Yield one entry's page. `occasion` tells this briefing from another at about that time."""
    if entry not in route.order:  # Another settings file has more entries than ours.
        return
    owner = context.state.session_id
    if context.in_subagent:  # Several subagents can compact at once, so each has its own files.
        owner += "." + events.file_name(context.position.agent)
    exchange = Exchange(context.store, owner, route, occasion, render)
    shares = context.state.without_lock(lambda: exchange.collect(entry, context.room))
    if text := shares.texts[entry]:
        yield Tell(text)
    if shares.news and entry == MAIN:
        yield Hold(shares.news) if shares.is_refusal else Show(shares.news)


def further_entries(context: Context, event: str) -> list[int]:
    """Return the numbers of an event's further entries that are wired."""
    kind = context.store.copy.kind
    if kind == "plugin":
        return list(hook_output.FURTHER_PARTS[event])
    wired = settings.wired_parts(context.root, event, personal=kind == "personal")
    return [number for number in hook_output.FURTHER_PARTS[event] if number in wired]


class Exchange:
    """The file through which the hooks of one event share the pages.

    The file has a lock. Besides, each hook holds a lock of its own for as long as its process
    lives, by which the next one knows when it has ended.
    """

    def __init__(
        self, store: Store, session: str, route: Route, occasion: str, render: Render
    ) -> None:
        self._store = store
        self._session = session
        self._route = route
        self._occasion = f"{route.event} {occasion}"
        self._render = render
        self._path = store.path(SESSIONS, f"{session}.parts")

    def collect(self, entry: int, room: int) -> Shares:
        """Take an entry's text out of the file, and return once it is that entry's turn to end.

        `room` is what the entry has left in its reply.
        """
        position = self._route.order.index(entry)
        waits = position > 0 and entry != MAIN
        entry_before = self._route.order[position - 1] if waits else None
        patience = PATIENCE * (position + 1) if waits else 0
        try:
            self._store.hold(SESSIONS, self._lock_name(entry))
            file_lock = self._await_turn(entry, entry_before, patience)
        except OSError:  # Each hook then renders for itself, which is slower and in any order.
            return self._route.share_out(self._render)
        try:
            shares = self._read(entry) or self._share_out(entry, room)
            others = {other: text for other, text in shares.texts.items() if other != entry}
            self._write(shares._replace(texts=others))
        finally:
            os.close(file_lock)
        if shares.texts[entry] and entry_before:
            self._await_end_of(entry_before)
        return shares

    def _await_turn(self, entry: int, entry_before: int | None, patience: float) -> int:
        """Wait until the entry before has taken its text, and return the file's lock.

        An entry that gets no text need not wait. The time for which another hook holds the lock
        does not count against `patience`.
        """
        while True:
            file_lock = lock(f"{self._path}.lock", RENDERING)
            shares = self._read(entry)
            must_wait = shares is None or (shares.texts[entry] and entry_before in shares.texts)
            if patience <= 0 or not must_wait:
                return file_lock
            os.close(file_lock)
            time.sleep(POLL)
            patience -= POLL

    def _await_end_of(self, entry: int) -> None:
        try:
            os.close(lock(self._store.path(SESSIONS, self._lock_name(entry)), PATIENCE))
        except OSError:
            return
        time.sleep(HEAD_START)

    def _share_out(self, entry: int, room: int) -> Shares:
        """Render the pages. A leading main entry uses its real room, if it can tell the others."""
        if entry == MAIN and self._route.begins_with_main:
            shares = self._route.share_out(self._render, room)
            if self._write(shares):
                return shares
        return self._route.share_out(self._render)

    def _read(self, entry: int) -> Shares | None:
        """Return what is in the file, if that is of this event and still has this entry's text."""
        stored = files.read_object(self._path)
        if stored.get("occasion") != self._occasion or abs(time.time() - stored["made"]) >= FRESH:
            return None
        texts = {int(number): text for number, text in stored["texts"].items()}
        return Shares(texts, stored["news"], stored["is_refusal"]) if entry in texts else None

    def _write(self, shares: Shares) -> bool:
        """Leave texts for the other hooks, and tell whether any are now in the file."""
        stored = {**shares._asdict(), "occasion": self._occasion, "made": time.time()}
        try:
            if shares.texts:
                files.write(self._path, json.dumps(stored).encode())
                return True
        except OSError:
            pass  # The other hooks will render their own.
        files.remove(self._path)
        return False

    def _lock_name(self, entry: int) -> str:
        return f"{self._session}.part{entry}.lock"
