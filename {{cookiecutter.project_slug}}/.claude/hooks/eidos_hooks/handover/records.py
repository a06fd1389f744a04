"""Checkpoints and snapshots: Markdown files in .eidos/checkpoints/ of the main checkout."""

from __future__ import annotations

import json
import os
import re
import stat
import sys
import time

from eidos_hooks.store import BLOCK, DAY, FOLDER, MONTH, Store, UnsavedError, stamp
from eidos_hooks.util import files, fitting, flatyaml, git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Final, Literal

    Kind = Literal["checkpoint", "snapshot", "guardian", "resumed"]

FORMAT = 1
LIMIT = 16 << 20
HEADER_LIMIT = 2048
SUBFOLDER = "checkpoints"
CHECKPOINT: Final = "checkpoint"
SNAPSHOT: Final = "snapshot"
GUARDIAN: Final = "guardian"
RESUMED: Final = "resumed"  # What /eidos-resume has brought into a session. It is not listed.
NAME = r"(?:checkpoint|snapshot|guardian|resumed)-\d{8}-\d{6}-\d{6}\.md"

NEWEST_RECORDS = 50  # These stay however old they are.
RECORDS_SIZE = 200 << 20


class Header:
    """A record's front matter. Version 0.1 wrote only the session."""

    def __init__(self, session: str, title: str, branch: str, anchor: str = "") -> None:
        self.session = session
        self.title = title
        self.branch = branch
        self.anchor = anchor  # The uuid of the reply that a checkpoint was.


class Record:
    def __init__(self, root: str, place: str) -> None:
        self.place = place
        self.path = _shown(root, place)
        self.name = os.path.basename(place)
        self.kind = self.name.partition("-")[0]
        self.is_snapshot = self.kind in (SNAPSHOT, GUARDIAN)
        with open(place, "rb") as file:
            info = os.fstat(file.fileno())
            header = _header(file.read(HEADER_LIMIT))
        self.session = header.get("session", "")
        self.title = fitting.one_line(header.get("title", ""))
        self.branch = fitting.one_line(header.get("branch", ""))
        # The text that brings a resumed record to the model names it.
        self.anchor = self.name if self.kind == RESUMED else header.get("anchor", "")
        self.size = info.st_size
        self.saved = info.st_mtime
        self.time = time.strftime("%Y-%m-%d %H:%M", time.localtime(self.saved))
        # We write records for their owner alone. Git and most archives let everyone read.
        self.is_private = sys.platform == "win32" or not info.st_mode & stat.S_IROTH

    def body(self) -> str:
        return flatyaml.front_matter(files.read_text(self.place, LIMIT))[1].strip()

    def touch(self) -> None:
        """Counts as a use, which keeps it from being pruned."""
        try:
            os.utime(self.place)
        except OSError:
            return


def folders(root: str) -> list[str]:
    """Where records are saved, and then where version 0.1 has left them in a worktree."""
    tops = dict.fromkeys([git.shared_root(root), root])
    return [os.path.join(top, FOLDER, SUBFOLDER) for top in tops]


def newest_first(root: str, *, with_resumed: bool = False) -> Iterator[Record]:
    for place in _places(root):
        is_wanted = with_resumed or not os.path.basename(place).startswith(RESUMED)
        try:
            if is_wanted and os.path.isfile(place) and not os.path.islink(place):
                yield Record(root, place)
        except OSError:
            continue  # Another session has just pruned it.


def find(root: str, wanted: str) -> Record | None:
    """The record with that number in the list or that name, or the newest of that session."""
    name = os.path.basename(wanted).removesuffix(".md")
    for number, record in enumerate(newest_first(root), 1):
        is_its_session = len(name) >= 8 and record.session.startswith(name)
        if wanted == str(number) or name == record.name.removesuffix(".md") or is_its_session:
            return record
    return None


def save(store: Store, kind: Kind, header: Header, body: str) -> str:
    """Returns the path. The texts must have been cleared of secrets."""

    lines = [f"format: {FORMAT}", f"session: '{header.session}'"]
    values = {"title": header.title, "branch": header.branch[:200], "anchor": header.anchor[:100]}
    lines += [f"{key}: {json.dumps(x, ensure_ascii=False)}" for key, x in values.items() if x]
    text = "\n".join(["---", *lines, "---", "", body.strip(), ""])
    shared = Store(git.shared_root(store.root), store.copy)
    try:
        place = shared.prepare(SUBFOLDER, f"{kind}-{_next_stamp(store.root)}.md")
        files.write(place, text.encode("utf-8", "replace"))
    except OSError as error:
        raise UnsavedError(error.strerror) from error
    _prune(store)
    return _shown(store.root, place)


def _places(root: str) -> list[str]:
    """The files of all records, newest first."""
    places = [
        os.path.join(folder, name)
        for folder in folders(root)
        for name in files.names(folder)
        if re.fullmatch(NAME, name)
    ]
    return sorted(places, key=_stamp, reverse=True)


def _stamp(place: str) -> str:
    return os.path.basename(place).partition("-")[2].removesuffix(".md")


def _next_stamp(root: str) -> str:
    """The time, unless the clock was set back: a new record must sort after all others."""
    newest = "".join(map(_stamp, _places(root)[:1]))
    now = stamp()
    if now > newest:
        return now
    # A random step, so that two hooks which do this at once get different names.
    digits = str(int(newest.replace("-", "")) + 1 + os.urandom(1)[0])
    return f"{digits[:8]}-{digits[8:14]}-{digits[14:]}"


def _header(start: bytes) -> dict[str, str]:
    text = start.decode("utf-8", "replace").removeprefix("\ufeff").replace("\r\n", "\n")
    entries = flatyaml.FlatYaml(flatyaml.front_matter(text)[0] or "").entries
    return {key: entry.value for key, entry in entries.items() if isinstance(entry.value, str)}


def _shown(root: str, place: str) -> str:
    """A path as the model and the user get it: from the project's folder, if it lies in there."""
    return place.removeprefix(os.path.join(root, "")).replace(os.sep, "/")


def _prune(store: Store) -> None:
    """What was used in the last day never goes by count. Only the limit on size can take it."""

    seen = set()
    needed = []  # Each session's newest checkpoint and snapshot, and what it has resumed.
    spare = []
    for count, record in enumerate(newest_first(store.root, with_resumed=True)):
        age = time.time() - record.saved
        role = (record.session, record.is_snapshot or record.kind)
        is_needed = role not in seen or record.kind == RESUMED
        seen.add(role)
        if is_needed and age < MONTH:
            needed.append(record)
        elif age < DAY or count < NEWEST_RECORDS:
            spare.append(record)
        else:
            _remove(store, record)
    size = 0
    for record in needed + spare:
        size += max(record.size, BLOCK)
        if size > RECORDS_SIZE:
            _remove(store, record)


def _remove(store: Store, record: Record) -> None:
    folder = os.path.dirname(record.place)
    checkout = os.path.dirname(os.path.dirname(folder))
    if Store(checkout, store.copy).may_write(folder):
        files.remove(record.place)
