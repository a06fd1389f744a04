"""A conversation as the user had it: what both sides said, without what was rewound or withdrawn.

`read` gives one, from a session's transcript, its subagents', and those that it continues.
Everything in it has a position, which is the offset of its transcript line.
"""

from __future__ import annotations

import bisect
import math
import os

from eidos_hooks import Json
from eidos_hooks.claude import field, transcript
from eidos_hooks.claude.transcript.lines import Lines
from eidos_hooks.claude.transcript.messages import Message
from eidos_hooks.claude.transcript.scan import Scan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from eidos_hooks.claude.transcript.scan import Watcher


# Bytes. Of a longer transcript, so much is read: an eighth from its start, and then its end.
SIZE_LIMIT = 400 << 20
SUBAGENTS_LIMIT = 50 << 20
MOST_EARLIER = 10
NOTHING = range(0)
KEEPS_LAST_RESPONSE = (2, 1, 240)  # The first version that was seen to, through a compaction.


class Place:
    """Where something stands in the conversation."""

    def __init__(self, offset: int, *, is_compacted: bool, is_undone: bool) -> None:
        self.offset = offset
        self.is_compacted = is_compacted  # A compaction has followed it.
        self.is_undone = is_undone


class Conversation:
    """Empty if there is no transcript."""

    def __init__(self) -> None:
        self.messages: list[Message] = []  # Of both sides.
        self.compactions: dict[int, str] = {}  # The timestamp, by offset.
        self.changed_files: list[str] = []  # By the file tools, newest first.
        self.undone_files: set[str] = set()  # Changed only by what was rewound.
        self.todos: list[Json] = []
        self.plan = ""  # The file of the newest plan that the user has approved.
        self.unanswered: Message | None = None  # The last prompt, if Escape may have withdrawn it.
        self.is_unfinished = False  # A call was the last thing that the model did.
        self.kept_from: int | None = None  # From here on, a compaction now would keep the text.
        self.is_partial = False  # The middle of the transcript was not read.
        self.branch = ""
        self.began = ""  # A timestamp.
        self.copied_from: set[str] = set()  # The ids of sessions that it is a fork of.
        self.left_out: list[str] = []  # In words, what lay past a limit.
        self._places: dict[str, int] = {}
        self._turns: Sequence[int] = []
        self.undone_messages: list[Message] = []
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
        return [
            message
            for message in self.undone_messages
            if message.offset in branch and message.is_users
        ]

    def place_of(self, anchor: str) -> Place | None:
        """Where an anchor stands. None if it is not in here."""
        if anchor not in self._places:
            return None
        offset = self._places[anchor]
        return Place(
            offset,
            is_compacted=any(compaction > offset for compaction in self.compactions),
            is_undone=self.is_undone(offset),
        )

    def place_at(self, seconds: float) -> Place:
        """Where a moment stands, for what has no anchor."""
        moment = transcript.timestamp(seconds)
        return Place(
            self._offset_at(moment),
            is_compacted=any(when > moment for when in self.compactions.values()),
            is_undone=False,
        )

    def take_main(self, scan: Scan, also_undone: range) -> None:
        """Fills it from the session's own transcript."""
        self._add_undone([*scan.rewinds.undone(), also_undone])
        self._turns = scan.turns
        self._places = {**scan.replies.places, **scan.places}
        self._places.pop("", None)
        self.branch = scan.branch.name
        self.began = scan.began
        self.copied_from = scan.copied_from
        self.left_out += scan.left_out()
        for offset, record in scan.compactions.items():
            if not self.is_undone(offset):
                self.compactions[offset] = field(record, str, "timestamp")
        for offset, todos in scan.todo_lists.values():
            if not self.is_undone(offset):
                self.todos = todos
        for offset, plan in scan.plans.items():
            if not self.is_undone(offset):
                self.plan = plan
        self._add_changes(list(scan.writes.values()))
        self.is_unfinished = scan.replies.is_unfinished and not self.is_undone(
            scan.replies.last_offset
        )
        self._take_messages(scan)
        self._find_what_is_kept(scan)

    def take_subagent(self, scan: Scan, called_at: int | None) -> None:
        """Adds its changes to files, and what the user typed in the dialogs of its calls.

        `called_at` is the offset of its call's result, which one that was interrupted lacks.
        """
        if called_at is None:
            called_at = self._offset_at(scan.began)
        self._add_changes([(called_at, file) for _, file in scan.writes.values()])
        if self.is_undone(called_at):
            return
        for message in scan.said.messages:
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
        self.plan = self.plan or earlier.plan
        self.is_partial |= earlier.is_partial
        self.began = earlier.began or self.began
        self.copied_from |= earlier.copied_from
        self.left_out += earlier.left_out

    def _take_messages(self, scan: Scan) -> None:
        typed = scan.said.messages
        written = scan.replies.said.messages
        if typed and written and "" < typed[0].timestamp < written[0].timestamp:
            # Old versions can write the first reply before the first prompt.
            typed[0].offset = min(typed[0].offset, written[0].offset)
        seen = set()
        for message in sorted(typed + written, key=lambda message: message.offset):
            if self.is_undone(message.offset):
                self.undone_messages.append(message)
            elif message.id not in seen:  # Some versions write records again on resuming.
                seen.add(message.id)
                self.messages.append(message)
        last = self.messages[-1] if self.messages else None
        if last and last.can_be_withdrawn and last.offset > scan.replies.last_offset:
            self.unanswered = last

    def _find_what_is_kept(self, scan: Scan) -> None:
        """The newest response, if it is since the last compaction and is not the only one."""
        responses = [offset for offset in scan.replies.responses if not self.is_undone(offset)]
        if transcript.version(scan.last_written) < KEEPS_LAST_RESPONSE or len(responses) < 2:
            return
        if responses[-1] > max(self.compactions, default=-1):
            self.kept_from = responses[-1]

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
        known = self.messages + self.undone_messages
        first_later = min((x.offset for x in known if x.timestamp > timestamp), default=math.inf)
        return max((x.offset for x in known if x.offset < first_later), default=0)


def read(
    path: str,
    sought: str = "",
    watcher: Watcher | None = None,
    undone: range = NOTHING,
    most_bytes: int = SIZE_LIMIT,
) -> Conversation:
    """An empty conversation if there is no such file.

    An anchor for `place_of` is the uuid of a reply, or what `sought` finds in a hook's text.
    A watcher is shown every record of the session's own transcript, which makes the reading slower.
    `undone` is a rewind that the transcript does not show yet.
    """
    return _read(path, sought, most_bytes, watcher=watcher, undone=undone) or Conversation()


def _read(
    path: str,
    sought: str,
    most_bytes: int,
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
    if size > most_bytes:
        start = most_bytes // 8
        sections = [(0, start), (size - most_bytes + start, size)]
        conversation.left_out.append(f"the middle of a transcript of over {most_bytes >> 20} MB")
        conversation.is_partial = True
    with Lines(path) as lines:
        scan = Scan(lines, sought, of_subagent=False)
        has_stopped = any(scan.read(start, end, watcher, until) for start, end in sections)
        if until and not has_stopped:
            return None
        conversation.take_main(scan, undone)
    _add_subagents(
        conversation, scan, path, min(most_bytes, SUBAGENTS_LIMIT), only_called=has_stopped
    )
    if depth < MOST_EARLIER:
        _add_earlier(conversation, scan, path, sought, most_bytes, depth)
    return conversation


def _add_subagents(
    conversation: Conversation, main: Scan, path: str, budget: int, *, only_called: bool
) -> None:
    """`only_called` leaves out those whose call was not read, which may have come later."""
    folder = os.path.join(path.removesuffix(".jsonl"), "subagents")
    for helper in transcript.in_folder(folder):
        agent = os.path.basename(helper).removeprefix("agent-").removesuffix(".jsonl")
        if only_called and agent not in main.subagents:
            continue
        size = transcript.size(helper)
        budget -= size
        if budget < 0 or not os.access(helper, os.R_OK):
            conversation.left_out.append("what happened in the earliest subagents")
            return
        with Lines(helper) as lines:
            scan = Scan(lines, "", of_subagent=True)
            scan.read(0, size)
        conversation.take_subagent(scan, main.subagents.get(agent))


def _add_earlier(
    conversation: Conversation, scan: Scan, path: str, sought: str, most_bytes: int, depth: int
) -> None:
    """Two kinds of session open with a prompt that names the transcript which they continue.

    --fork-session copies only what follows the last compaction, and so opens with its summary.
    A plan that was approved with "clear context" opens a session by itself.
    """
    named = scan.continues
    if os.path.basename(named) in ("", os.path.basename(path)):
        return
    until = ""
    if scan.opens_with_plan:
        named = os.path.join(os.path.dirname(path), os.path.basename(named))
    else:
        until = field(next(iter(scan.compactions.values()), {}), str, "uuid")
        if not until:
            return
    earlier = _read(named, sought, most_bytes, until=until, depth=depth + 1)
    if earlier is None:
        conversation.left_out.append("the start, whose transcript is gone")
    else:
        conversation.take_earlier(earlier, shift=transcript.size(named) + 1)
        conversation.copied_from.add(os.path.basename(named).removesuffix(".jsonl"))
