"""A conversation as the user had it: all that they said, without what they have rewound.

It is put together from the session's transcript, its subagents', and those it was forked from.
"""

from __future__ import annotations

import bisect
import os

from eidos_hooks import Json
from eidos_hooks.claude import transcript
from eidos_hooks.claude.fields import field
from eidos_hooks.claude.lines import Lines
from eidos_hooks.claude.reader import Reader
from eidos_hooks.claude.speech import Message
from eidos_hooks.project import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from eidos_hooks.claude.reader import Watcher

# Bytes. Of a longer transcript, the start and the end are read.
SIZE_LIMIT = 400 << 20
START = 50 << 20
SUBAGENTS_LIMIT = 50 << 20
MOST_FORKS = 10
SHORT_REPLY = 40  # Characters, up to which a prompt may make no sense without the question.
REPLIES_SEARCHED = 8
NOTHING = range(0)


class Place:
    """Where something stands in the conversation, seen from its end."""

    def __init__(self, *, messages_after: int, is_compacted: bool, is_undone: bool) -> None:
        self.messages_after = messages_after
        self.is_compacted = is_compacted  # A compaction has followed it.
        self.is_undone = is_undone


class Conversation:
    """Empty if there is no transcript."""

    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.compactions: dict[int, str] = {}  # The timestamp, by offset.
        self.changed_files: list[str] = []  # By the file tools, newest first.
        self.undone_files: set[str] = set()  # Changed only by what was rewound.
        self.todos: list[Json] = []
        self.last_reply = ""
        self.branch = ""
        self.began = ""  # A timestamp.
        self.copied_from: set[str] = set()  # The ids of sessions that it is a fork of.
        self.left_out: list[str] = []  # In words, what lay past a limit.
        self._places: dict[str, int] = {}
        self._turns: list[int] = []
        self._undone_messages: list[Message] = []
        self._undone: list[range] = []

    def is_undone(self, offset: int) -> bool:
        return any(offset in undone for undone in self._undone)

    def is_turn_undone(self, size_at_prompt: int) -> bool:
        """For a turn of which only the transcript's size just before it is known."""
        index = bisect.bisect_left(self._turns, size_at_prompt)
        return index < len(self._turns) and self.is_undone(self._turns[index])

    def messages_undone_with(self, offset: int) -> list[Message]:
        """What the user had said on the undone branch that holds an offset."""
        branches = [undone for undone in self._undone if offset in undone]
        return [
            message
            for message in self._undone_messages
            if any(message.offset in branch for branch in branches)
        ]

    def place_of(self, anchor: str) -> Place | None:
        """Where one of the anchors given to `read` stands. None if it is not in here."""
        if anchor not in self._places:
            return None
        offset = self._places[anchor]
        return Place(
            messages_after=sum(message.offset > offset for message in self.messages),
            is_compacted=any(compaction > offset for compaction in self.compactions),
            is_undone=self.is_undone(offset),
        )

    def place_at(self, seconds: float) -> Place:
        """Where a moment stands, for what has no anchor."""
        moment = transcript.timestamp(seconds)
        return Place(
            messages_after=sum(message.timestamp > moment for message in self.messages),
            is_compacted=any(when > moment for when in self.compactions.values()),
            is_undone=False,
        )


def read(
    path: str,
    anchors: Collection[str] = (),
    watcher: Watcher | None = None,
    undone: range = NOTHING,
) -> Conversation:
    """Reads a session's conversation.

    An anchor is the uuid of a reply, or a text that a hook has sent, for `place_of` to find.
    A watcher is shown every record of the session's own transcript, which makes the reading slower.
    `undone` is a rewind that the transcript does not show yet.
    """
    return _read(path, anchors, watcher=watcher, undone=undone) or Conversation()


def _read(
    path: str,
    anchors: Collection[str],
    *,
    watcher: Watcher | None = None,
    undone: range = NOTHING,
    until: str = "",
    forks: int = 0,
) -> Conversation | None:
    """None if there is no such file, or it lacks the compaction `until`, at which to stop."""
    if not os.path.isfile(path):
        return None
    conversation = Conversation()
    size = transcript.size(path)
    with Lines(path) as lines:
        reader = Reader(lines, anchors, of_subagent=False)
        if size <= SIZE_LIMIT:
            has_stopped = reader.read(0, size, watcher, until)
        else:
            has_stopped = reader.read(0, START, watcher, until)
            has_stopped = has_stopped or reader.read(
                size - SIZE_LIMIT + START, size, watcher, until
            )
            conversation.left_out.append(
                f"the middle of a transcript of over {SIZE_LIMIT >> 20} MB"
            )
        if until and not has_stopped:
            return None
        conversation._undone = [*reader.rewinds.undone(), undone]
        _fill(conversation, reader)
    _add_subagents(conversation, reader, path)
    if forks < MOST_FORKS:
        _add_origin(conversation, reader, path, anchors, forks)
    return conversation


def _fill(conversation: Conversation, reader: Reader) -> None:
    conversation._turns = reader.turns
    conversation._places = reader.places
    conversation.branch = reader.branch
    conversation.began = reader.began
    conversation.copied_from = reader.copied_from
    is_undone = conversation.is_undone
    for offset, record in reader.compactions.items():
        if not is_undone(offset):
            conversation.compactions[offset] = field(record, str, "timestamp")
    for offset, todos in reader.todo_lists.values():
        if not is_undone(offset):
            conversation.todos = todos
    _add_changes(conversation, list(reader.writes.values()))
    replies = [offset for offset in reader.replies if not is_undone(offset)]
    conversation.last_reply = _reply(reader, replies[-REPLIES_SEARCHED:], prefer_question=False)
    previous = -1
    seen = set()
    for message in reader.messages:
        if is_undone(message.offset):
            conversation._undone_messages.append(message)
            continue
        if message.id in seen:  # Some versions write records again on resuming.
            continue
        seen.add(message.id)
        if message.occasion == "prompt" and len(message.words) <= SHORT_REPLY:
            since = replies[
                bisect.bisect(replies, previous) : bisect.bisect(replies, message.offset)
            ]
            message.subject = _reply(reader, since[-REPLIES_SEARCHED:], prefer_question=True)[
                -1000:
            ]
        conversation.messages.append(message)
        previous = message.offset
    _note_limits(conversation, reader)


def _reply(reader: Reader, offsets: list[int], *, prefer_question: bool) -> str:
    """The last of these replies that was meant for the user, and not for a Stop hook."""
    for offset in reversed(offsets):
        record = reader.lines.record_at(offset)
        text = transcript.text(record) if transcript.is_reply(record) else ""
        is_for_user = offset not in reader.asides or (prefer_question and text.endswith("?"))
        if text and is_for_user:
            return text
    return ""


def _add_changes(conversation: Conversation, writes: list[tuple[int, str]]) -> None:
    changed = dict.fromkeys(conversation.changed_files)
    for offset, file in reversed(writes):
        if conversation.is_undone(offset):
            conversation.undone_files.add(file)
        else:
            changed[file] = None
    conversation.changed_files = list(changed)
    conversation.undone_files -= set(changed)


def _note_limits(conversation: Conversation, reader: Reader) -> None:
    if reader.cut_messages:
        conversation.left_out.append("the middle of very long messages")
    if reader.dropped_messages:
        conversation.left_out.append(f"{reader.dropped_messages:,} messages from the middle")
    if reader.lines.skipped:
        conversation.left_out.append("records of the transcript that are too large to read")


def _add_subagents(conversation: Conversation, main: Reader, path: str) -> None:
    """Their changes to files, and what the user typed on rejecting or approving their calls."""
    folder = os.path.join(path.removesuffix(".jsonl"), "subagents")
    paths = [os.path.join(folder, name) for name in files.names(folder) if name.endswith(".jsonl")]
    budget = SUBAGENTS_LIMIT
    for helper in sorted(paths, key=os.path.getmtime, reverse=True):
        size = transcript.size(helper)
        budget -= size
        if budget < 0:
            conversation.left_out.append("what happened in the earliest subagents")
            break
        with Lines(helper) as lines:
            reader = Reader(lines, (), of_subagent=True)
            reader.read(0, size)
        agent = os.path.basename(helper).removeprefix("agent-").removesuffix(".jsonl")
        # All of it counts as happening at its call, or at the end if that has not returned.
        offset = main.subagents.get(agent, transcript.size(path))
        _add_changes(conversation, [(offset, file) for _, file in reader.writes.values()])
        for message in reader.messages:
            message.offset = offset
            if not conversation.is_undone(offset):
                conversation.messages.append(message)
    conversation.messages.sort(key=lambda message: message.offset)


def _add_origin(
    conversation: Conversation, reader: Reader, path: str, anchors: Collection[str], forks: int
) -> None:
    """--fork-session copies only what follows the last compaction. The rest is in its parent."""
    name = os.path.basename(reader.first_summary_names)
    if name in ("", os.path.basename(path)) or not reader.compactions:
        return
    first_compaction = min(reader.compactions)
    if any(turn < first_compaction for turn in reader.turns):
        return  # /branch has copied all of it.
    until = field(reader.compactions[first_compaction], str, "uuid")
    if not until:
        return
    earlier = _read(reader.first_summary_names, anchors, until=until, forks=forks + 1)
    if earlier is None:
        conversation.left_out.append("the start, whose transcript is gone")
    else:
        _prepend(conversation, earlier, shift=transcript.size(reader.first_summary_names) + 1)
        conversation.copied_from.add(name.removesuffix(".jsonl"))


def _prepend(conversation: Conversation, earlier: Conversation, shift: int) -> None:
    """The earlier part gets offsets below zero. What both parts hold counts as the earlier's."""
    known = {message.id for message in earlier.messages}
    for message in earlier.messages:
        message.offset -= shift
    own = [message for message in conversation.messages if message.id not in known]
    conversation.messages = earlier.messages + own
    conversation.compactions.update({at - shift: when for at, when in earlier.compactions.items()})
    conversation._places.update({name: at - shift for name, at in earlier._places.items()})
    conversation._undone += [range(x.start - shift, x.stop - shift) for x in earlier._undone]
    changed = conversation.changed_files + earlier.changed_files
    conversation.changed_files = list(dict.fromkeys(changed))
    conversation.todos = conversation.todos or earlier.todos
    conversation.began = earlier.began or conversation.began
    conversation.copied_from |= earlier.copied_from
    conversation.left_out += earlier.left_out
