"""A conversation as the user had it: all that they said, without what they have rewound.

`read` gives one. Everything in it has a position, which is the offset of its transcript line.
"""

from __future__ import annotations

import bisect
import os

from eidos_hooks import Json, redact
from eidos_hooks.claude import field, transcript
from eidos_hooks.claude.transcript.lines import Lines
from eidos_hooks.claude.transcript.messages import Message
from eidos_hooks.claude.transcript.scan import Scan
from eidos_hooks.util import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from eidos_hooks.claude.transcript.scan import Watcher

SHORT_REPLY = 120  # Characters, up to which a prompt may make no sense without the question.
REPLY_END = 1000  # Characters of the reply before such a prompt.
REPLIES_SEARCHED = 8

# Bytes. Of a longer transcript, the start and the end are read.
SIZE_LIMIT = 400 << 20
START = 50 << 20
SUBAGENTS_LIMIT = 50 << 20
MOST_EARLIER = 10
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
        self._turns: Sequence[int] = []
        self._undone_messages: list[Message] = []
        self._undone: list[range] = []  # In order, and apart from each other.
        self._undone_starts: list[int] = []

    def is_undone(self, offset: int) -> bool:
        return bool(self._undone_branch(offset))

    def is_turn_undone(self, size_at_prompt: int) -> bool:
        """For a turn of which only the transcript's size just before it is known."""
        index = bisect.bisect_left(self._turns, size_at_prompt)
        return index < len(self._turns) and self.is_undone(self._turns[index])

    def messages_undone_with(self, offset: int) -> list[Message]:
        """What the user had said on the undone branch that holds an offset."""
        branch = self._undone_branch(offset)
        return [message for message in self._undone_messages if message.offset in branch]

    def place_of(self, anchor: str) -> Place | None:
        """Where one of the anchors that it was read with stands. None if it is not in here."""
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

    def take_main(self, reader: Scan, also_undone: range) -> None:
        """Fills it from the session's own transcript."""
        self._add_undone([*reader.rewinds.undone(), also_undone])
        self._turns = reader.turns
        self._places = reader.places
        self.branch = reader.branch
        self.began = reader.began
        self.copied_from = reader.copied_from
        self.left_out += reader.left_out()
        for offset, record in reader.compactions.items():
            if not self.is_undone(offset):
                self.compactions[offset] = field(record, str, "timestamp")
        for offset, todos in reader.todo_lists.values():
            if not self.is_undone(offset):
                self.todos = todos
        self._add_changes(list(reader.writes.values()))
        self._take_messages(reader)

    def take_subagent(self, reader: Scan, called_at: int | None) -> None:
        """Adds its changes to files, and what the user typed in the dialogs of its calls.

        `called_at` is the offset of its call's result, which one that was interrupted lacks.
        """
        if called_at is None:
            called_at = self._offset_at(reader.began)
        self._add_changes([(called_at, file) for _, file in reader.writes.values()])
        if self.is_undone(called_at):
            return
        for message in reader.messages:
            message.offset = max(self._offset_at(message.timestamp), called_at)
            self.messages.append(message)
        self.messages.sort(key=lambda message: (message.offset, message.timestamp))

    def take_earlier(self, earlier: Conversation, shift: int) -> None:
        """Puts another conversation in front, with offsets below zero. `shift` is its size."""
        known = {message.id for message in earlier.messages}
        for message in earlier.messages:
            message.offset -= shift
        own = [message for message in self.messages if message.id not in known]
        self.messages = earlier.messages + own
        self.compactions.update({at - shift: when for at, when in earlier.compactions.items()})
        self._places.update({name: at - shift for name, at in earlier._places.items()})
        self._add_undone([range(x.start - shift, x.stop - shift) for x in earlier._undone])
        self.changed_files = list(dict.fromkeys(self.changed_files + earlier.changed_files))
        self.todos = self.todos or earlier.todos
        self.began = earlier.began or self.began
        self.copied_from |= earlier.copied_from
        self.left_out += earlier.left_out

    def _take_messages(self, reader: Scan) -> None:
        replies = [offset for offset in reader.replies if not self.is_undone(offset)]
        self.last_reply = _reply(reader, replies, may_be_aside=False)
        seen = set()
        replies_before_previous = 0
        for message in reader.messages:
            if self.is_undone(message.offset):
                self._undone_messages.append(message)
            elif message.id not in seen:  # Some versions write records again on resuming.
                seen.add(message.id)
                self.messages.append(message)
                replies_before = bisect.bisect(replies, message.offset)
                if message.occasion == "prompt" and len(message.words) <= SHORT_REPLY:
                    between = replies[replies_before_previous:replies_before]
                    reply = _reply(reader, between, may_be_aside=True)
                    message.subject = redact.end(reply, REPLY_END)
                replies_before_previous = replies_before

    def _add_changes(self, writes: list[tuple[int, str]]) -> None:
        changed = dict.fromkeys(self.changed_files)
        for offset, file in reversed(writes):
            if self.is_undone(offset):
                self.undone_files.add(file)
            else:
                changed[file] = None
        self.changed_files = list(changed)
        self.undone_files -= set(changed)

    def _add_undone(self, branches: list[range]) -> None:
        merged: list[range] = []
        for branch in sorted(filter(None, self._undone + branches), key=lambda x: x.start):
            if merged and branch.start < merged[-1].stop:
                merged[-1] = range(merged[-1].start, max(merged[-1].stop, branch.stop))
            else:
                merged.append(branch)
        self._undone = merged
        self._undone_starts = [branch.start for branch in merged]

    def _undone_branch(self, offset: int) -> range:
        index = bisect.bisect(self._undone_starts, offset) - 1
        if index >= 0 and offset in self._undone[index]:
            return self._undone[index]
        return range(0)

    def _offset_at(self, timestamp: str) -> int:
        """The offset of the last message before a time, undone or not."""
        known = self.messages + self._undone_messages
        return max((x.offset for x in known if x.timestamp <= timestamp), default=0)


def _reply(reader: Scan, offsets: list[int], *, may_be_aside: bool) -> str:
    """The last of these replies that was meant for the user, and not for a Stop hook.

    With `may_be_aside`, one to a Stop hook counts too if it ends in a question.
    """
    for offset in reversed(offsets[-REPLIES_SEARCHED:]):
        record = reader.lines.record_at(offset)
        text = transcript.text(record) if transcript.is_reply(record) else ""
        is_for_user = offset not in reader.asides or (may_be_aside and text.endswith("?"))
        if text and is_for_user:
            return text
    return ""


def read(
    path: str,
    anchors: Collection[str] = (),
    watcher: Watcher | None = None,
    undone: range = NOTHING,
) -> Conversation:
    """An empty conversation if there is no such file.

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
    depth: int = 0,
) -> Conversation | None:
    """None if there is no such file, or it lacks the compaction `until`, at which to stop."""
    if not os.path.isfile(path):
        return None
    conversation = Conversation()
    size = transcript.size(path)
    sections = [(0, size)]
    if size > SIZE_LIMIT:
        sections = [(0, START), (size - SIZE_LIMIT + START, size)]
        conversation.left_out.append(f"the middle of a transcript of over {SIZE_LIMIT >> 20} MB")
    with Lines(path) as lines:
        reader = Scan(lines, anchors, of_subagent=False)
        has_stopped = any(reader.read(start, end, watcher, until) for start, end in sections)
        if until and not has_stopped:
            return None
        conversation.take_main(reader, undone)
    _add_subagents(conversation, reader, path, only_called=has_stopped)
    if depth < MOST_EARLIER:
        _add_earlier(conversation, reader, path, anchors, depth)
    return conversation


def _add_subagents(conversation: Conversation, main: Scan, path: str, *, only_called: bool) -> None:
    """`only_called` leaves out those whose call was not read, which may have come later."""
    folder = os.path.join(path.removesuffix(".jsonl"), "subagents")
    paths = [os.path.join(folder, name) for name in files.names(folder) if name.endswith(".jsonl")]
    budget = SUBAGENTS_LIMIT
    for helper in sorted(filter(os.path.isfile, paths), key=os.path.getmtime, reverse=True):
        agent = os.path.basename(helper).removeprefix("agent-").removesuffix(".jsonl")
        if only_called and agent not in main.subagents:
            continue
        size = transcript.size(helper)
        budget -= size
        if budget < 0 or not os.access(helper, os.R_OK):
            conversation.left_out.append("what happened in the earliest subagents")
            return
        with Lines(helper) as lines:
            reader = Scan(lines, (), of_subagent=True)
            reader.read(0, size)
        conversation.take_subagent(reader, main.subagents.get(agent))


def _add_earlier(
    conversation: Conversation, reader: Scan, path: str, anchors: Collection[str], depth: int
) -> None:
    """Two kinds of session open with a prompt that names the transcript which they continue.

    --fork-session copies only what follows the last compaction, and so opens with its summary.
    A plan that was approved with "clear context" opens a session by itself.
    """
    named = reader.continues
    if os.path.basename(named) in ("", os.path.basename(path)):
        return
    until = ""
    if reader.opens_with_plan:
        named = os.path.join(os.path.dirname(path), os.path.basename(named))
    else:
        until = field(next(iter(reader.compactions.values()), {}), str, "uuid")
        if not until:
            return
    earlier = _read(named, anchors, until=until, depth=depth + 1)
    if earlier is None:
        conversation.left_out.append("the start, whose transcript is gone")
    else:
        conversation.take_earlier(earlier, shift=transcript.size(named) + 1)
        conversation.copied_from.add(os.path.basename(named).removesuffix(".jsonl"))
