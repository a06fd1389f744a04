"""Lists, saves and removes records, which are the Markdown files in the store's checkpoints/."""

from __future__ import annotations

import itertools
import json
import os
import re
import time
from collections.abc import Iterable, Mapping
from functools import cached_property

from eidos_hooks import Json
from eidos_hooks.claude import retention
from eidos_hooks.core.state import State
from eidos_hooks.storage import cache, seen
from eidos_hooks.storage.store import RECORDS, Store, UnsavedError, time_for_file_name
from eidos_hooks.util import files, fitting

FORMAT = 1
LIMIT = 32 << 20  # So many bytes of a record are read.
HEADER_LIMIT = 4096
SHORT_ID = 8  # People are shown so many characters of a session's id.

# A record's name begins with its kind. Releases before 0.4 called some snapshots "guardian".
CHECKPOINT = "checkpoint"
SNAPSHOT = "snapshot"  # A session has one, which is written again as the session goes on.
# This kind holds a file that /eidos-resume has brought in, as items of the kind "notes". It is not
# listed. It has nothing to do with an item of the kind "resumed", which is a link to any record.
IMPORTED_FILE = "resumed"
NAME = re.compile(r"(?:checkpoint|snapshot|guardian|resumed)-\d{8}-\d{6}-\d{6}\.md")
HEADER_LINE = re.compile(r"""(?m)^(\w+): +("(?:[^"\\\n]|\\.)*"|'[^'\n]*'|.*?) *$""")

# The index is a cache of these keys of each header, so that an event opens only what it uses.
INDEX = "records.json"
INDEXED_KEYS = ("session", "follows", "began")
MOST_UNINDEXED = 20  # Opening so many records takes less time than writing the index again.


class Record:
    """A record is one Markdown file in the store: a snapshot, a checkpoint or an imported file.

    A "stand-in" is a Record for a snapshot that has not been saved. It has a header but no file of
    its own, and its `path` is that of the session's transcript.

    The file's front matter, the header, can have these keys:

    session     The id of the session that it belongs to.
    title       What it is about, in words from its own items.
    name        What the user has called the session with /rename.
    branch      The git branch that was last worked on.
    worktree    The session was last in a git worktree.
    anchor      The uuid of the reply that a checkpoint was.
    headless    No person has typed in the session.
    complete    The snapshot lacks nothing that an earlier record of its session has.
    began       The time of the first row of the session's conversation. A fork has the same.
    own_from    From this time on, its items were said in the session itself, and not copied from
                another. It is empty if that is not known.
    covers      The size of the transcript, in bytes, when the snapshot was taken.
    rewound     The number of those bytes that the snapshot leaves out because the user had just
                undone them with /rewind, which the transcript did not show yet.
    follows     The names of the records that the session has resumed, with spaces between.
    """

    def __init__(self, path: str, saved: float, size: int, indexed: Mapping[str, Json]) -> None:
        """Describe a file without opening it.

        `saved` is the file's time, and `indexed` has at least the header's INDEXED_KEYS.
        """
        self.path = path
        self.saved = saved
        self.size = size
        self.session = str(indexed.get("session", ""))
        self.follows = str(indexed.get("follows", "")).split()
        self.began = str(indexed.get("began", ""))
        self.file_name = path.rpartition("/")[2]
        self.kind = self.file_name.partition("-")[0]
        self.is_snapshot = self.kind not in (CHECKPOINT, IMPORTED_FILE)

    @classmethod
    def stand_in(cls, transcript: str, saved: float, size: int, header: dict[str, Json]) -> Record:
        """Return a stand-in, whose header is given since no file has it."""
        record = cls(transcript, saved, size, header)
        record.header = header
        return record

    @cached_property
    def header(self) -> dict[str, Json]:
        return _read_header(self.path)

    @property
    def branch(self) -> str:
        return str(self.header.get("branch", ""))

    def is_off_branch(self, branch: str) -> bool:
        """Tell whether its work is known to have been on another branch than this."""
        return self.branch not in ("", branch)

    @property
    def given_name(self) -> str:
        return str(self.header.get("name", ""))

    @property
    def is_headless(self) -> bool:
        return bool(self.header.get("headless"))

    @property
    def local_time(self) -> str:
        return time.strftime("%Y-%m-%d %H:%M", time.localtime(self.saved))

    @property
    def age(self) -> float:
        """Return the seconds since the record was saved."""
        return time.time() - self.saved

    def body(self) -> str:
        """Return the text after the header, or "" if another session has just pruned the file."""
        try:
            text = files.read_text(self.path, LIMIT)
        except FileNotFoundError:
            return ""
        if text.startswith("---"):
            text = text.partition("\n---")[2]
        return text.strip()


class Records:
    """A project's records. The folder is listed once, so later saves of other hooks do not show."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self._by_session: dict[str, list[Record]] = {}
        self._by_name: dict[str, Record] = {}
        self._by_beginning: dict[str, list[Record]] = {}

    @cached_property
    def period(self) -> retention.Period | None:
        return retention.period(self.store.root)

    def is_overdue(self, last_written: float) -> bool:
        """Tell whether a record or a transcript of this time has outlived `cleanupPeriodDays`."""
        return self.period is not None and self.period.is_over_for(last_written)

    @cached_property
    def all(self) -> list[Record]:
        """Return every record that may be used, the newest first."""
        return [record for record in self._as_listed if not self.is_overdue(record.saved)]

    @cached_property
    def overdue(self) -> list[Record]:
        """Return the records that only wait to be removed."""
        return [record for record in self._as_listed if self.is_overdue(record.saved)]

    def on_disk(self) -> list[Record]:
        return self.all + self.overdue

    @cached_property
    def _as_listed(self) -> list[Record]:
        folder = self.store.path(RECORDS).replace(os.sep, "/")
        old_index = cache.load(self.store, INDEX, " ".join(INDEXED_KEYS)) or {}
        index = {}
        records = []
        for name, info in files.stats(folder).items():
            path = f"{folder}/{name}"
            version = f"{name} {info.st_mtime_ns}"
            if version in old_index:
                index[version] = old_index[version]
            elif NAME.fullmatch(name):
                header = _read_header(path)
                index[version] = {key: header[key] for key in INDEXED_KEYS if key in header}
            else:
                continue
            records.append(Record(path, info.st_mtime, info.st_size, index[version]))
        if len(index.keys() - old_index.keys()) > MOST_UNINDEXED:
            cache.save(self.store, INDEX, " ".join(INDEXED_KEYS), index)
        return _newest_first(records)

    def listed(self) -> list[Record]:
        """Return the records that people see, the newest first."""
        return [record for record in self.all if record.kind != IMPORTED_FILE]

    def number_of(self, record: Record) -> int | None:
        """Return the number by which people know a record, from 1 on. A stand-in has none."""
        listed = self.listed()
        return listed.index(record) + 1 if record in listed else None

    def of(self, session: str) -> list[Record]:
        """Return a session's snapshots and checkpoints, the newest first."""
        if not self._by_session:
            for record in self.listed():
                self._by_session.setdefault(record.session, []).append(record)
        return self._by_session.get(session, [])

    def snapshot_record(self, session: str) -> Record | None:
        """Return the record of a session's snapshot as it is saved, which may be out of date."""
        return next((record for record in self.of(session) if record.is_snapshot), None)

    def checkpoint_of(self, session: str) -> Record | None:
        """Return a session's newest checkpoint."""
        return next((record for record in self.of(session) if record.kind == CHECKPOINT), None)

    def fullest_of(self, session: str) -> Record | None:
        """Return a session's snapshot, or else its newest checkpoint."""
        return self.snapshot_record(session) or self.checkpoint_of(session)

    def copies_of(self, original: Record) -> list[Record]:
        """Return the snapshots of other sessions that began with the same row, as forks do."""
        if not original.began:
            return []
        if not self._by_beginning:
            for record in self.all:
                self._by_beginning.setdefault(record.began, []).append(record)
        namesakes = self._by_beginning.get(original.began, [])
        return [record for record in namesakes if record.session != original.session]

    def is_paused(self, session: str) -> bool:
        return State.read(self.store, session).session.paused

    def named(self, name: str) -> Record | None:
        if not self._by_name:
            self._by_name = {record.file_name: record for record in self.all}
        return self._by_name.get(name)

    def find(self, wanted: str) -> Record | None:
        """Return the record with this number, name or path, or the newest of this session's."""
        stem = os.path.basename(wanted).removesuffix(".md")
        for number, record in enumerate(self.listed(), 1):
            is_named = wanted == str(number) or record.file_name == f"{stem}.md"
            if is_named or names_session(stem, record.session):
                return record
        return None

    def save(
        self, name: str, header: dict[str, Json], body: Iterable[str], saved: float = 0
    ) -> Record:
        """Write a record, whose texts must have been cleared of secrets.

        `body` has its lines. `saved` is the time to give the file, if that is not now.
        """
        data = bytearray()
        for line in itertools.chain(_header_lines(header), body):
            data += f"{line}\n".encode("utf-8", "replace")
        others = [record for record in self.all if record.file_name != name]
        try:
            path = self.store.prepare(RECORDS, name).replace(os.sep, "/")
            files.write(path, data)
            if saved:
                os.utime(path, (saved, saved))
        except OSError as error:
            raise UnsavedError(error.strerror) from error
        # `forget` marks a session and then lists its records, so one of us sees the other.
        if seen.read(self.store, str(header.get("session"))).is_forgotten:
            files.remove(path)
            raise UnsavedError("the session has been forgotten")
        record = Record(path, saved or time.time(), len(data), header)
        self._set_all(_newest_first([record, *others]))
        return record

    def remove(self, record: Record) -> None:
        files.remove(record.path)
        self._set_all([other for other in self.all if other is not record])

    def _set_all(self, records: list[Record]) -> None:
        self.all = records
        self._by_session = {}
        self._by_name = {}
        self._by_beginning = {}


def new_name(kind: str) -> str:
    return f"{kind}-{time_for_file_name()}.md"


def names_imported_file(name: str) -> bool:
    """Tell whether a record's name is that of a file which /eidos-resume has brought in."""
    return name.startswith(f"{IMPORTED_FILE}-")


def names_session(word: str, session: str) -> bool:
    """Tell whether a word is a session's id, or a start of it that is long enough."""
    return session[: max(len(word), SHORT_ID)] == word


def _newest_first(records: list[Record]) -> list[Record]:
    """Sort records by the time of their file, and then by the time in their name."""

    def times(record: Record) -> tuple[float, str]:
        return record.saved, record.file_name.removeprefix(record.kind)

    return sorted(records, key=times, reverse=True)


def _header_lines(header: dict[str, Json]) -> list[str]:
    """Return the lines of the front matter. A key whose value is empty or false is left out."""
    lines = [
        f"{key}: {json.dumps(value, ensure_ascii=False)}"
        for key, value in {"format": FORMAT, **header}.items()
        if value
    ]
    return ["---", *lines, "---"]


def _read_header(path: str) -> dict[str, Json]:
    """Read a record's front matter. A reader of YAML would take ten times as long."""
    try:
        with files.when_free(lambda: open(path, "rb", buffering=0)) as file:
            data = file.read(HEADER_LIMIT)
    except OSError:
        return {}
    start = data.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    if not start.startswith("---"):
        return {}
    front_matter = start.partition("\n---")[0]
    return {key: _header_value(written) for key, written in HEADER_LINE.findall(front_matter)}


def _header_value(written: str) -> Json:
    try:
        value = json.loads(written)
    except ValueError:
        value = written.strip("'")
    return fitting.one_line(value) if isinstance(value, str) else value
