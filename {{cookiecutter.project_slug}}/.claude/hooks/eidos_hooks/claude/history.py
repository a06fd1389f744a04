"""Reads a session's conversation from its transcript, its subagents', and those it continues."""

from __future__ import annotations

import os

from eidos_hooks.claude import transcript
from eidos_hooks.claude.conversation import Conversation
from eidos_hooks.claude.fields import field
from eidos_hooks.claude.lines import Lines
from eidos_hooks.claude.reader import Reader
from eidos_hooks.project import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from eidos_hooks.claude.reader import Watcher

# Bytes. Of a longer transcript, the start and the end are read.
SIZE_LIMIT = 400 << 20
START = 50 << 20
SUBAGENTS_LIMIT = 50 << 20
MOST_EARLIER = 10
NOTHING = range(0)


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
        reader = Reader(lines, anchors, of_subagent=False)
        has_stopped = any(reader.read(start, end, watcher, until) for start, end in sections)
        if until and not has_stopped:
            return None
        conversation.take_main(reader, undone)
    _add_subagents(conversation, reader, path, only_called=has_stopped)
    if depth < MOST_EARLIER:
        _add_earlier(conversation, reader, path, anchors, depth)
    return conversation


def _add_subagents(
    conversation: Conversation, main: Reader, path: str, *, only_called: bool
) -> None:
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
            reader = Reader(lines, (), of_subagent=True)
            reader.read(0, size)
        conversation.take_subagent(reader, main.subagents.get(agent))


def _add_earlier(
    conversation: Conversation, reader: Reader, path: str, anchors: Collection[str], depth: int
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
