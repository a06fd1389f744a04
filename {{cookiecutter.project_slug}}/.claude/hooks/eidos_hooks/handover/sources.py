"""Decides what /eidos-resume takes, and whether that is this user's own."""

from __future__ import annotations

import json
import os

from eidos_hooks.claude import environment
from eidos_hooks.claude.events import Event, Start, file_name
from eidos_hooks.core.context import Context
from eidos_hooks.core.state import Field, Session, State
from eidos_hooks.handover import content, document, records
from eidos_hooks.handover.content import Handover
from eidos_hooks.handover.records import Record
from eidos_hooks.store import SESSIONS
from eidos_hooks.util import files, fitting, flatyaml, git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

NOTES_LIMIT = 200_000  # Characters.

MOST_CLEARED = 3  # After /clear typed twice, the session that matters is the one before the last.


class NothingToResumeError(Exception):
    """Its text is a sentence for the user."""


class Source:
    def __init__(self, handover: Handover, path: str) -> None:
        self.handover = handover
        self.path = path  # Of the record, the transcript or the file.


def choose(context: Context, event: Event, wanted: str) -> Source:
    """`wanted` is a record's number or name, a file's path, or nothing."""
    wanted = wanted.strip("\"'").removeprefix("@")
    if not wanted:
        return _default(context, event)
    record = records.find(context.root, wanted)
    file = _file(context, event, wanted)
    if file and not (record and os.path.samefile(file, record.place)) and not wanted.isdecimal():
        return _notes(file, wanted)
    if record is None:
        raise NothingToResumeError(f"there is no record or file {fitting.clip(wanted, 200)}.")
    if record.session == event.session:
        raise NothingToResumeError(f"{record.name} is of this very session.")
    return _from_record(context, record)


def pointed_to(context: Context, event: Start) -> Record | None:
    """The record that a new conversation is told of. After /clear, only the cleared session's."""
    if event.after_clear:
        newest = (_newest_of(context, session) for session in Cleared.of(context.state).sessions)
        return next(filter(None, newest), None)
    on_this_branch = next(_on_this_branch(context, event), None)
    return on_this_branch or next(records.newest_first(context.root), None)


def title(record: Record) -> str:
    """The records of version 0.1 have none in their front matter."""
    if record.title:
        return record.title
    from eidos_hooks.redact import redact

    if record.is_snapshot:
        return document.parse(record.body()).title()
    return content.as_title(redact(content.goal(record.body())))


def _default(context: Context, event: Event) -> Source:
    cleared = Cleared.of(context.state).sessions
    for session, transcript in cleared.items():
        handover = _gather(context, session, transcript)
        if not handover.is_empty():
            record = _newest_of(context, session)
            return Source(handover, record.path if record else transcript)
    if cleared:  # The newest record might be of another terminal.
        raise NothingToResumeError("nothing was said in the session that you cleared.")
    for record in _on_this_branch(context, event):
        return _from_record(context, record)
    raise NothingToResumeError("there is no earlier session on this branch to resume.")


def _newest_of(context: Context, session: str) -> Record | None:
    found = records.newest_first(context.root)
    return next((record for record in found if record.session == session), None)


def _on_this_branch(context: Context, event: Event) -> Iterator[Record]:
    """The other sessions' records, newest first, without those of mere small talk.

    One with no branch is on every branch.
    """
    branch = git.branch(context.locate(".").checkout or context.root)
    for record in records.newest_first(context.root):
        has_substance = record.title != content.UNTITLED
        if record.session != event.session and record.branch in ("", branch) and has_substance:
            yield record


def _from_record(context: Context, record: Record) -> Source:
    if not _is_own(record):
        return _notes(record.place, record.path)
    handover = _gather(context, record.session)
    if handover.is_empty():
        raise NothingToResumeError(f"nothing was said in the session of {record.name}.")
    return Source(handover, record.path)


def _gather(context: Context, session: str, transcript: str = "") -> Handover:
    from eidos_hooks.handover.gather import Gathered

    session = file_name(session)
    undone = range(*State.read(context.store, session).session.unwritten_rewind)
    return Gathered(context.root, session, transcript, undone).handover


def _is_own(record: Record) -> bool:
    """Whether it was saved on this machine, and did not come with the repository."""
    folder = os.path.dirname(os.path.realpath(record.place))
    return record.is_private and not git.ask(folder, "ls-files", "-z", "--", record.name)


def _file(context: Context, event: Event, wanted: str) -> str:
    for folder in (event.cwd, context.root):
        path = os.path.join(folder, os.path.expanduser(wanted))
        if os.path.isfile(path):
            return path
    return ""


def _notes(file: str, shown: str) -> Source:
    from eidos_hooks.redact import excerpt

    try:
        text = files.read_text(file, records.LIMIT)
    except OSError as error:
        raise NothingToResumeError(f"{shown} cannot be read: {error.strerror}.") from None
    if not text.strip() or "\0" in text:
        raise NothingToResumeError(f"{shown} holds no text.")
    name = excerpt(fitting.one_line(shown), 200)
    handover = Handover()
    handover.notes[name] = excerpt(flatyaml.front_matter(text)[1].strip() or text, NOTES_LIMIT)
    return Source(handover, name)


class Cleared(Session):
    """Only their process connects a cleared session with the next one."""

    # The transcripts of the sessions that this process has cleared, by id, newest first.
    sessions: Field[Mapping[str, str]] = Field({}, stored_as="cleared")


def announce(context: Context, event: Event) -> None:
    """Notes that this is the process's session."""
    known = {event.session: event.transcript, **Cleared.of(context.state).sessions}
    newest = dict(list(known.items())[:MOST_CLEARED])
    try:
        files.write(context.store.prepare(SESSIONS, _process_file()), json.dumps(newest).encode())
    except OSError:
        return  # The state cannot be saved either, of which the user is told.


def take_over(context: Context) -> None:
    """Notes that this session replaces the one that its process had."""
    left = files.read_object(context.store.path(SESSIONS, _process_file()))
    Cleared.of(context.state).sessions = {session: str(path) for session, path in left.items()}


def _process_file() -> str:
    return f"process-{environment.process()}.json"
