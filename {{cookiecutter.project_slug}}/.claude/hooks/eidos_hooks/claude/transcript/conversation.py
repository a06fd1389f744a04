"""A conversation as the user had it: its items, without what was rewound or withdrawn.

`read` gives one, from a session's transcript, its subagents', and those that it continues.
"""

from __future__ import annotations

import bisect
import itertools
import os
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from eidos_hooks import Json
from eidos_hooks.claude import transcript
from eidos_hooks.claude.transcript import turns
from eidos_hooks.claude.transcript.rewinds import NOTHING, Undone
from eidos_hooks.claude.transcript.scan import Scan, Watcher
from eidos_hooks.items import Item, of_kind

# Bytes. Of a longer transcript, so much is read: an eighth from its start, and then its end.
SIZE_LIMIT = 400 << 20
SUBAGENTS_LIMIT = 50 << 20
MOST_EARLIER = 10


class Conversation(NamedTuple):
    items: list[Item]  # Those from a transcript that it continues have the offset -1.
    taken_back: list[Item]
    secrets_seen: set[str]  # In results that no item has whole.
    undone: Undone
    prompts: Sequence[int]  # Their offsets, whoever sent them.
    compactions: list[int]
    todos: list[Json]  # The task list, on versions that keep it in no file.
    branch: str
    began: str  # A timestamp.
    is_headless: bool
    is_partial: bool  # Its start or its middle could not be read.
    left_out: list[str]  # In words, that and what lay past another limit.

    def is_turn_undone(self, size_at_prompt: int) -> bool:
        """For a turn of which only the transcript's size just before it is known."""
        index = bisect.bisect_left(self.prompts, size_at_prompt)
        return index < len(self.prompts) and self.prompts[index] in self.undone


def read(
    path: str,
    *,
    rewound: range = NOTHING,
    is_in_turn: bool = False,
    watcher: Watcher | None = None,
    tasks: Mapping[str, str] | None = None,
    is_paused: Callable[[str], bool] = lambda session: False,
    until: str = "",
    depth: int = 0,
) -> Conversation:
    """An empty conversation if there is no such file.

    rewound     is a rewind that the transcript does not show yet.
    is_in_turn  says that a turn is running, so that the model may have yet to answer.
    watcher     is shown every row of the session's own transcript.
    tasks       ran in the background when the session began: the text of each, by its id.
    is_paused   tells by a session's id whether it is to be left out, if this one continues it.
    until       is the uuid of a row at which to stop. If there is none, nothing counts.
    """
    scan = Scan(path)
    for task, text in (tasks or {}).items():
        scan.work.running[task] = Item("running", text, id=task)
    size = transcript.size(path)
    sections = [(0, size)]
    left_out = []
    if size > SIZE_LIMIT:
        sections = [(0, SIZE_LIMIT // 8), (size - SIZE_LIMIT * 7 // 8, size)]
        left_out.append(f"the middle of a transcript of over {SIZE_LIMIT >> 20} MB")
    has_stopped = any(scan.read(start, end, watcher, until) for start, end in sections)
    if until and not has_stopped:
        scan = Scan(path)
    if scan.turns.last_call >= 0 and not (is_in_turn or until):
        scan.turns.end(turns.CUT_OFF, size - 1, {})

    items = _with_first_prompt_first(scan.items())
    items += _of_subagents(path, scan, items, left_out, only_called=bool(until))
    items.sort(key=lambda item: item.offset)
    items += scan.work.running.values()
    left_out += scan.found.left_out()
    if scan.lines.skipped:
        left_out.append("rows of the transcript that are too large to read")
    withdrawn = NOTHING if is_in_turn or scan.unanswered < 0 else range(scan.unanswered, size)
    undone = Undone([*scan.rewinds.undone(), rewound, withdrawn])
    todo_lists = [todos for offset, todos in scan.work.todo_lists.items() if offset not in undone]
    own = Conversation(
        items=[item for item in items if item.offset not in undone],
        taken_back=[item for item in items if item.offset in undone],
        secrets_seen=scan.work.find_secrets(),
        undone=undone,
        prompts=scan.prompts,
        compactions=[offset for offset in scan.compactions if offset not in undone],
        todos=todo_lists[-1] if todo_lists else [],
        branch=scan.branch.name,
        began=scan.began,
        is_headless=scan.is_headless,
        is_partial=size > SIZE_LIMIT,
        left_out=left_out,
    )
    return _with_earlier(own, scan, path, is_paused, depth) if depth < MOST_EARLIER else own


def _with_first_prompt_first(items: list[Item]) -> list[Item]:
    """Old versions can write the first reply before the first prompt."""
    for prompt in of_kind(items, "user", "headless")[:1]:
        if "" < prompt.time < items[0].time:
            items.remove(prompt)
            items.insert(0, prompt._replace(offset=items[0].offset))
    return items


def _of_subagents(
    path: str, main: Scan, around: list[Item], left_out: list[str], *, only_called: bool
) -> list[Item]:
    """Their edits, and what the user typed in their dialogs, each at its time in the main session.

    `only_called` leaves out those whose call was not read, which may have come later.
    """
    times = list(itertools.accumulate((item.time for item in around), max))
    found = []
    budget = SUBAGENTS_LIMIT
    for helper in transcript.in_folder(os.path.join(path.removesuffix(".jsonl"), "subagents")):
        agent = os.path.basename(helper).removeprefix("agent-").removesuffix(".jsonl")
        if only_called and agent not in main.work.subagents:
            continue
        budget -= transcript.size(helper)
        if budget < 0 or not os.access(helper, os.R_OK):
            left_out.append("what happened in the earliest subagents")
            break
        scan = Scan(helper, of_subagent=True)
        scan.read(0, transcript.size(helper))
        main.work.secrets |= scan.work.find_secrets()
        for item in of_kind(scan.items(), "user", "headless", "edit"):
            before = bisect.bisect(times, item.time) if item.time else 0
            offset = around[before - 1].offset if before else 0
            offset = max(offset, main.work.subagents.get(agent, 0))
            found.append(item._replace(offset=offset, about=item.about or "by a subagent"))
    return sorted(found, key=lambda item: item.time)


def _with_earlier(
    own: Conversation, scan: Scan, path: str, is_paused: Callable[[str], bool], depth: int
) -> Conversation:
    """Two kinds of session open with a prompt that names the transcript which they continue.

    --fork-session copies only what follows the last compaction, and so opens with its summary.
    A plan that was approved with "clear context" opens a session by itself.
    """
    named = scan.continued_transcript()
    if os.path.basename(named) in ("", os.path.basename(path)):
        return own
    until = ""
    if scan.opening.get("planContent"):
        named = os.path.join(os.path.dirname(path), os.path.basename(named))
    elif not (until := next(iter(scan.compactions.values()), "")):
        return own
    earlier = read(named, is_paused=is_paused, until=until, depth=depth + 1)
    own.secrets_seen.update(earlier.secrets_seen)
    if not earlier.items or is_paused(os.path.basename(named).removesuffix(".jsonl")):
        left_out = [*own.left_out, "the start, whose session is paused or gone"]
        return own._replace(is_partial=True, left_out=left_out)
    inherited = [item._replace(offset=-1) for item in earlier.items if item.kind != "running"]
    known = {item.id for item in inherited}
    return own._replace(
        items=inherited + [item for item in own.items if item.id not in known],
        todos=own.todos or earlier.todos,
        began=earlier.began or own.began,
        is_partial=earlier.is_partial or own.is_partial,
        left_out=earlier.left_out + own.left_out,
    )
