"""Checkpoints and snapshots: Markdown files in the store's checkpoints/."""

from __future__ import annotations

import json
import os
import re
import time
from functools import cached_property

from eidos_hooks import cache
from eidos_hooks.store import BLOCK, DAY, MONTH, RECORDS, Store, UnsavedError, stamp
from eidos_hooks.util import files, fitting, flatyaml

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Final, Literal

    RecordKind = Literal["checkpoint", "snapshot", "guardian", "resumed"]

FORMAT = 1
LIMIT = 32 << 20
HEADER_LIMIT = 2048
CHECKPOINT: Final = "checkpoint"
SNAPSHOT: Final = "snapshot"
GUARDIAN: Final = "guardian"
RESUMED: Final = "resumed"  # What /eidos-resume has brought into a session. It is not listed.
NAME = re.compile(r"(?:checkpoint|snapshot|guardian|resumed)-\d{8}-\d{6}-\d{6}\.md")
HEADER_LINE = re.compile(r"""(?m)^(\w+): +("(?:[^"\\\n]|\\.)*"|'[^'\n]*'|.*?) *$""")
# The text that brings a resumed record to the model names it, outside all quotations.
RESUMED_ANCHOR = r"(?m)^(?!>).*(resumed-\d{8}-\d{6}-\d{6}\.md)"
# A record never changes, so what an event needs to pass one over is kept by its name.
INDEX = "records.json"
INDEXED = ("session", "anchor", "branch", "headless")
MOST_UNINDEXED = 20  # Opening so many takes less time than writing the index again.

NEWEST_RECORDS = 50  # These stay however old they are.
RECORDS_SIZE = 200 << 20


class Header:
    """A record's front matter. Version 0.1 wrote only the session."""

    def __init__(self, session: str, title: str, branch: str, anchor: str = "") -> None:
        self.session = session
        self.title = title
        self.branch = branch
        self.anchor = anchor  # The uuid of the reply that a checkpoint was.
        self.is_headless = False
        self.is_complete = False  # It has all that both sides have said in the session so far.

    def lines(self) -> list[str]:
        texts = {"title": self.title, "branch": self.branch[:200], "anchor": self.anchor[:100]}
        values = {**texts, "headless": self.is_headless, "complete": self.is_complete}
        given = [f"{key}: {json.dumps(x, ensure_ascii=False)}" for key, x in values.items() if x]
        return ["---", f"format: {FORMAT}", f"session: '{self.session}'", *given, "---"]


class Record:
    """Only the facts in INDEXED are at hand. Asking for any other opens the file."""

    def __init__(self, folder: str, name: str, indexed: list[str]) -> None:
        self.folder = folder
        self.name = name
        self.kind = name.partition("-")[0]
        self.is_snapshot = self.kind in (SNAPSHOT, GUARDIAN)
        self.session, anchor, self.branch, headless = indexed
        self.anchor = name if self.kind == RESUMED else anchor
        self.is_headless = headless == "true"

    @property
    def place(self) -> str:
        return os.path.join(self.folder, self.name)

    @property
    def path(self) -> str:
        return self.place.replace(os.sep, "/")

    @property
    def title(self) -> str:
        return self._header.get("title", "")

    @property
    def is_complete(self) -> bool:
        return self._header.get("complete") == "true"

    @property
    def size(self) -> int:
        return self._info.st_size

    @property
    def saved(self) -> float:
        return self._info.st_mtime

    @property
    def time(self) -> str:
        return time.strftime("%Y-%m-%d %H:%M", time.localtime(self.saved))

    def body(self) -> str:
        """Empty if another session has just pruned it."""
        try:
            text = files.read_text(self.place, LIMIT)
        except FileNotFoundError:
            return ""
        start = text[:HEADER_LIMIT]
        return (flatyaml.front_matter(start)[1] + text[HEADER_LIMIT:]).strip()

    def touch(self) -> None:
        """Counts as a use, which keeps it from being pruned."""
        try:
            os.utime(self.place)
        except OSError:
            return

    @cached_property
    def _header(self) -> dict[str, str]:
        return _read_header(self.place)

    @cached_property
    def _info(self) -> os.stat_result:
        try:
            return os.lstat(self.place)
        except OSError:  # Another session has just pruned it.
            return os.stat_result((0,) * 10)


class Records:
    """A project's records, as they were when they were first asked for."""

    def __init__(self, store: Store) -> None:
        self._store = store

    @cached_property
    def all(self) -> list[Record]:
        """Newest first."""
        known = cache.load(self._store, INDEX, str(INDEXED)) or {}
        index = {}
        found = []
        folder = self._store.path(RECORDS)
        for name in sorted(filter(NAME.fullmatch, _plain_files(folder)), key=_stamp, reverse=True):
            index[name] = known.get(name) or _indexed(os.path.join(folder, name))
            found.append(Record(folder, name, index[name]))
        if len(index.keys() - known.keys()) > MOST_UNINDEXED:
            cache.save(self._store, INDEX, str(INDEXED), index)
        return found

    def listed(self) -> list[Record]:
        """Those that people see, and know by their number."""
        return [record for record in self.all if record.kind != RESUMED]

    def newest_of(self, session: str) -> Record | None:
        return next((record for record in self.listed() if record.session == session), None)

    def find(self, wanted: str) -> Record | None:
        """The record with that number in the list or that name, or the newest of that session."""
        name = os.path.basename(wanted).removesuffix(".md")
        for number, record in enumerate(self.listed(), 1):
            is_its_session = name in (record.session, record.session[: max(len(name), 8)])
            if wanted == str(number) or name == record.name.removesuffix(".md") or is_its_session:
                return record
        return None

    def save(self, kind: RecordKind, header: Header, body: str) -> str:
        """Returns the path. The texts must have been cleared of secrets."""
        text = "\n".join([*header.lines(), "", body.strip(), ""])
        name = f"{kind}-{self._next_stamp()}.md"
        try:
            place = self._store.prepare(RECORDS, name)
            files.write(place, text.encode("utf-8", "replace"))
        except OSError as error:
            raise UnsavedError(error.strerror) from error
        record = Record(os.path.dirname(place), name, _indexed(place))
        self.all.insert(0, record)
        self._prune()
        return record.path

    def _next_stamp(self) -> str:
        """The time, unless the clock was set back: a new record must sort after all others."""
        newest = _stamp(self.all[0].name) if self.all else ""
        now = stamp()
        if now > newest:
            return now
        # A random step, so that two hooks which do this at once get different names.
        digits = str(int(newest.replace("-", "")) + 1 + os.urandom(1)[0])
        return f"{digits[:8]}-{digits[8:14]}-{digits[14:]}"

    def _prune(self) -> None:
        """What was used in the last day never goes by count. Only the size limit can take it."""
        now = time.time()
        seen = set()
        needed = []  # Each session's newest checkpoint and snapshot, and what it has resumed.
        spare = []
        for count, record in enumerate(self.all):
            age = now - record.saved
            role = (record.session, record.is_snapshot or record.kind)
            is_needed = role not in seen or record.kind == RESUMED
            seen.add(role)
            if is_needed and age < MONTH:
                needed.append(record)
            elif age < DAY or count < NEWEST_RECORDS:
                spare.append(record)
            else:
                files.remove(record.place)
        size = 0
        for record in needed + spare:
            size += max(record.size, BLOCK)
            if size > RECORDS_SIZE:
                files.remove(record.place)


def _plain_files(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return [entry.name for entry in entries if entry.is_file(follow_symlinks=False)]
    except OSError:
        return []


def _stamp(name: str) -> str:
    return name.partition("-")[2].removesuffix(".md")


def _indexed(place: str) -> list[str]:
    header = _read_header(place)
    return [header.get(key, "") for key in INDEXED]


def _read_header(place: str) -> dict[str, str]:
    """Our own front matter needs no reader of YAML, which would take ten times as long."""
    try:
        with open(place, "rb", buffering=0) as file:
            start = file.read(HEADER_LIMIT).decode("utf-8-sig", "replace").replace("\r\n", "\n")
    except OSError:
        return {}
    lines = start.partition("\n---")[0] if start.startswith("---") else ""
    return {key: _header_value(value) for key, value in HEADER_LINE.findall(lines)}


def _header_value(written: str) -> str:
    if not written.startswith('"'):
        return written.strip("'")
    try:
        return fitting.one_line(json.loads(written))
    except ValueError:
        return ""
