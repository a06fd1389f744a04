"""Records: Markdown files in the store's checkpoints/, each with front matter."""

from __future__ import annotations

import itertools
import json
import os
import re
import time
from collections.abc import Iterable
from functools import cached_property

from eidos_hooks import Json
from eidos_hooks.core.state import State
from eidos_hooks.storage import cache
from eidos_hooks.storage.store import RECORDS, Store, UnsavedError, stamp
from eidos_hooks.util import files, fitting

FORMAT = 1
LIMIT = 32 << 20
HEADER_LIMIT = 2048
CHECKPOINT = "checkpoint"
SNAPSHOT = "snapshot"  # A session has one, which is written again as it goes on.
RESUMED = "resumed"  # The notes that /eidos-resume has brought into a session. It is not listed.
UNTITLED = "Untitled"
NAME = re.compile(r"(?:checkpoint|snapshot|guardian|resumed)-\d{8}-\d{6}-\d{6}\.md")
HEADER_LINE = re.compile(r"""(?m)^(\w+): +("(?:[^"\\\n]|\\.)*"|'[^'\n]*'|.*?) *$""")
# What an event needs in order to pass a record over, so that it opens only those that it uses.
INDEX = "records.json"
INDEXED = ("session", "follows")
MOST_UNINDEXED = 20  # Opening so many takes less time than writing the index again.


class Record:
    """The keys of its front matter, of which version 0.1 wrote only the first:

    session, title, branch
    title_from  The record whose title it goes by. A copy would outlive that one's deletion.
    anchor    The uuid of the reply that a checkpoint was.
    headless  No person has typed in the session.
    complete  A snapshot has all that the session's earlier records have.
    began     The time of the session's first record.
    covers    The bytes of the transcript that it was made from.
    rewound   How many of those were left out for a rewind that it does not show.
    follows   The names of the records that its session has resumed.
    """

    def __init__(self, path: str, saved: float, size: int, indexed: list[str]) -> None:
        self.path = path
        self.saved = saved
        self.size = size
        self.session, self.follows = indexed
        self.name = path.rpartition("/")[2]
        self.kind = self.name.partition("-")[0]
        self.is_snapshot = self.kind not in (CHECKPOINT, RESUMED)

    @cached_property
    def header(self) -> dict[str, Json]:
        return _read_header(self.path)

    @property
    def branch(self) -> str:
        return str(self.header.get("branch", ""))

    @property
    def is_headless(self) -> bool:
        return bool(self.header.get("headless"))

    @property
    def time(self) -> str:
        return time.strftime("%Y-%m-%d %H:%M", time.localtime(self.saved))

    def body(self) -> str:
        """Empty if another session has just pruned it."""
        try:
            text = files.read_text(self.path, LIMIT)
        except FileNotFoundError:
            return ""
        return (text.partition("\n---")[2] if text.startswith("---") else text).strip()


class Records:
    """A project's records, as they were when they were first asked for."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._by_session: dict[str, list[Record]] = {}

    @cached_property
    def all(self) -> list[Record]:
        """Newest first."""
        folder = self.store.path(RECORDS).replace(os.sep, "/")
        known = cache.load(self.store, INDEX, str(INDEXED)) or {}
        index = {}
        found = []
        for name, info in files.stats(folder).items():
            key = f"{name} {info.st_mtime_ns}"
            if key in known or NAME.fullmatch(name):
                path = f"{folder}/{name}"
                index[key] = known.get(key) or _indexed(_read_header(path))
                found.append(Record(path, info.st_mtime, info.st_size, index[key]))
        if len(index.keys() - known.keys()) > MOST_UNINDEXED:
            cache.save(self.store, INDEX, str(INDEXED), index)
        return _newest_first(found)

    def listed(self) -> list[Record]:
        """Those that people see, and know by their number."""
        return [record for record in self.all if record.kind != RESUMED]

    def of(self, session: str) -> list[Record]:
        """A session's snapshots and checkpoints, newest first."""
        if not self._by_session:
            for record in self.listed():
                self._by_session.setdefault(record.session, []).append(record)
        return self._by_session.get(session, [])

    def snapshot_of(self, session: str) -> Record | None:
        return next((record for record in self.of(session) if record.is_snapshot), None)

    def is_paused(self, session: str) -> bool:
        return State.read(self.store, session).session.paused

    def named(self, name: str) -> Record | None:
        return next((record for record in self.all if record.name == name), None)

    def find(self, wanted: str) -> Record | None:
        """The record with that number in the list or that name, or the newest of that session."""
        name = os.path.basename(wanted).removesuffix(".md")
        for number, record in enumerate(self.listed(), 1):
            is_named = wanted == str(number) or f"{name}.md" == record.name
            if is_named or names_session(name, record.session):
                return record
        return None

    def save(
        self, name: str, header: dict[str, Json], body: Iterable[str], saved: float = 0
    ) -> Record:
        """The texts must have been cleared of secrets. `saved` is its time, if that is not now."""
        given = {"format": FORMAT, **header}
        lines = [f"{key}: {json.dumps(x, ensure_ascii=False)}" for key, x in given.items() if x]
        data = bytearray()
        for line in itertools.chain(["---", *lines, "---"], body):
            data += f"{line}\n".encode("utf-8", "replace")
        others = [record for record in self.all if record.name != name]
        try:
            path = self.store.prepare(RECORDS, name).replace(os.sep, "/")
            files.write(path, bytes(data))
            if saved:
                os.utime(path, (saved, saved))
        except OSError as error:
            raise UnsavedError(error.strerror) from error
        record = Record(path, saved or time.time(), len(data), _indexed(header))
        self.all = _newest_first([record, *others])
        self._by_session = {}
        return record

    def remove(self, record: Record) -> None:
        files.remove(record.path)
        self.all = [other for other in self.all if other is not record]
        self._by_session = {}


def new_name(kind: str) -> str:
    return f"{kind}-{stamp()}.md"


def names_session(word: str, session: str) -> bool:
    """Eight signs of its id will do."""
    return session[: max(len(word), 8)] == word


def _newest_first(found: list[Record]) -> list[Record]:
    return sorted(found, key=lambda record: (record.saved, record.name[-25:]), reverse=True)


def _indexed(header: dict[str, Json]) -> list[str]:
    return [str(header.get(key, "")) for key in INDEXED]


def _read_header(path: str) -> dict[str, Json]:
    """Our own front matter needs no reader of YAML, which would take ten times as long."""
    try:
        with open(path, "rb", buffering=0) as file:
            start = file.read(HEADER_LIMIT).decode("utf-8-sig", "replace").replace("\r\n", "\n")
    except OSError:
        return {}
    lines = start.partition("\n---")[0] if start.startswith("---") else ""
    return {key: _header_value(value) for key, value in HEADER_LINE.findall(lines)}


def _header_value(written: str) -> Json:
    try:
        value = json.loads(written)
    except ValueError:
        value = written.strip("'")
    return fitting.one_line(value) if isinstance(value, str) else value
