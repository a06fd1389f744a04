"""Builds a handover: a session's items, after those of the sessions that it has resumed.

Where a session has resumed another, it has a link: an item of the kind "resumed". Its `about` is
the name of the resumed record, and its `text` the id of the last item that was handed over.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from eidos_hooks import prose
from eidos_hooks.history import carrying, links, snapshot
from eidos_hooks.history.records import NOTES, Record, Records
from eidos_hooks.history.snapshot import Snapshot
from eidos_hooks.items import Item, of_kind

# Past so many bytes of earlier records, only what the user said is passed on. Choosing among all
# their items would take too long.
CHAIN_SIZE = 8 << 20
KEPT_PAST_SIZE = ("user", "choice", "headless", "notes", "resumed")
ONLY_NEWEST = ("checkpoint", "summary")  # An item of these kinds replaces the one before.
TASKS = ("task", "finished task")
GONE = "Earlier work was resumed here. The user has since deleted or paused it."
TO_CREATE = "from an earlier session. Create them again, unless your task list has them"


class Handover(NamedTuple):
    """All that the model may get of a piece of work. briefing/ decides how much of it fits."""

    earlier: list[Item]  # These come before `newest`, and get less of the room.
    newest: list[Item]  # These begin with the last session in which the user has said something.
    source: Snapshot  # This is the last session of all. Its `left_out` is that of all sessions.
    too_old: Sequence[Item] = ()  # These lie past CHAIN_SIZE, and are only counted.


class SessionPart(NamedTuple):
    """What a handover has of one session."""

    session: str
    items: list[Item]
    left_out: list[str]
    is_past_size: bool = False


def build(
    records: Records,
    source: Snapshot,
    *,
    is_resumed: bool,
    trusts_run: bool,
    is_quick: bool = False,
) -> Handover:
    """Join a session with those that it has resumed, and drop what later items have overtaken.

    is_resumed  says that another session gets it. Otherwise its own does, after a compaction.
    trusts_run  says that a headless run gets its own work, whose prompts are its user's words.
    is_quick    says that the compaction writes no summary, so that an earlier one still counts.
    """
    own_items = _with_speakers(source, trusts_run=trusts_run, trusts_opening=not is_resumed)
    if not is_resumed:
        own_items = carrying.after_compaction(own_items)
    parts = list(_chain(records, source._replace(items=own_items)))
    sessions = [
        of_kind(part.items, *KEPT_PAST_SIZE) if part.is_past_size else part.items for part in parts
    ]
    newest_count = _count_newest(sessions)
    newest = _joined(sessions[:newest_count])
    earlier = _joined(sessions[newest_count:])

    # An old record, or a fork, has copies of what came before it.
    newest_ids = {item.id for item in newest if item.id}
    earlier = _distinct([item for item in earlier if item.id not in newest_ids])
    newest = _distinct(newest)

    last_of_kind = {item.kind: item for item in earlier + newest}
    if not is_resumed and not is_quick:
        last_of_kind.pop("summary", None)  # The compaction has just written a newer one.
    earlier = _without_overtaken(earlier, last_of_kind, is_past_context=True)
    newest = _without_overtaken(newest, last_of_kind, is_past_context=False)
    earlier, newest = carrying.carry_forward(earlier, newest)
    tasks = _open_tasks(sessions[: newest_count + 1], is_resumed)

    past_size = _distinct(_joined([part.items for part in parts if part.is_past_size]))
    too_old = [item for item in past_size if item.kind not in KEPT_PAST_SIZE]
    left_out = list(dict.fromkeys(what for part in parts for what in part.left_out))
    return Handover(earlier, newest + tasks, source._replace(left_out=left_out), too_old)


def _with_speakers(source: Snapshot, *, trusts_run: bool, trusts_opening: bool) -> list[Item]:
    """Return a session's items, in which only the user's own prompts have the kind "user".

    The model can start a headless run itself, or add to the user's session with `claude -p -c`.
    But a person who goes on with a headless run has made its prompts their own: `trusts_opening`
    accepts those that come before the person's first.
    """
    if source.record.is_headless and not trusts_run:
        items = [item for item in source.items if item.kind != "choice"]
        return [item._replace(kind="headless") if item.kind == "user" else item for item in items]
    items = []
    is_in_opening = True
    for item in source.items:
        if item.kind == "user":
            is_in_opening = False
        elif item.kind == "headless" and (trusts_run or (trusts_opening and is_in_opening)):
            item = item._replace(kind="user")
        items.append(item)
    return items


def _chain(records: Records, source: Snapshot) -> Iterator[SessionPart]:
    """Yield the part of each session, the newest session first.

    A link moves to the end of the session that it names. Resumed notes take the place of theirs.
    Of a deleted or paused session only a remark is left, and those before it follow.
    """
    own_part = SessionPart(source.record.session, source.items, source.left_out)
    waiting: list[tuple[SessionPart, list[Item]]] = [(own_part, [])]  # A part, and the link to it.
    visited = {source.record.name}
    budget = CHAIN_SIZE
    while waiting:
        part, closing = waiting.pop()
        items = []
        for item in part.items:
            if item.kind != "resumed":
                items.append(item)
                continue
            if record := links.shown_record(records, item.about):
                resumed = [record]
            else:
                items.append(Item("ending", about=GONE, id=item.id))
                resumed = links.behind_gap(records, part.session)
            for record in resumed:
                if record.name in visited:
                    continue
                visited.add(record.name)
                earlier = _handed_over(records, record, item)._replace(is_past_size=budget <= 0)
                budget -= record.size
                if record.kind == NOTES:
                    items += earlier.items
                else:
                    link = Item("resumed", about=record.name, id=record.name, time=item.time)
                    waiting.append((earlier, [link]))
        yield part._replace(items=items + closing)


def _handed_over(records: Records, record: Record, link: Item) -> SessionPart:
    """Return what a record held when a link was made, as its session may have gone on since.

    The link names the last item, unless it leads to a gap. Then its time has to do. The lists of
    files, commits and tasks have neither ids nor times, and stay.
    """
    resumed = snapshot.from_record(records, record)
    items = _with_speakers(resumed, trusts_run=False, trusts_opening=False)
    ids = [item.id for item in items]
    if link.text and link.text in ids:
        end = ids.index(link.text) + 1
        items = items[:end] + [item for item in items[end:] if not item.id]
    elif link.time and link.about != record.name:
        items = [item for item in items if item.time <= link.time]
    return SessionPart(record.session, items, resumed.left_out)


def _count_newest(sessions: list[list[Item]]) -> int:
    """Count the sessions from the newest back to the first that has a prompt."""
    for count, items in enumerate(sessions, 1):
        if of_kind(items, "user", "headless"):
            return count
    return len(sessions)


def _joined(sessions: list[list[Item]]) -> list[Item]:
    """Return the items of sessions that are given newest first, in the order of time."""
    return [item for items in reversed(sessions) for item in items]


def _distinct(items: list[Item]) -> list[Item]:
    """Keep each item once: its last copy, at the place of its first."""
    return list({item.id or item: item for item in items}.values())


def _without_overtaken(
    items: list[Item], last_of_kind: dict[str, Item], *, is_past_context: bool
) -> list[Item]:
    """Drop the tasks, and each item that a later one of its kind has replaced.

    A checkpoint from a past context, such as one before a summary, loses its next steps.
    """
    kept = []
    for item in reversed(items):
        if item.kind == "summary":
            is_past_context = True
        is_replaced = item.kind in ONLY_NEWEST and item is not last_of_kind.get(item.kind)
        if is_replaced or item.kind in TASKS:
            continue
        if item.kind == "checkpoint" and is_past_context:
            item = item._replace(text=_without_next_steps(item.text))
        kept.append(item)
    return kept[::-1]


def _open_tasks(sessions: list[list[Item]], is_resumed: bool) -> list[Item]:
    """Return the open tasks of the newest session that has a task list."""
    for index, items in enumerate(sessions):
        if of_kind(items, *TASKS):
            is_own_list = index == 0 and not is_resumed
            about = "" if is_own_list else TO_CREATE
            return [task._replace(about=about) for task in of_kind(items, "task")]
    return []


def _without_next_steps(checkpoint: str) -> str:
    """Drop the section "Next steps". Those are likely done by now, and would be done again."""
    kept = []
    dropped_level = 0  # This is the level of the heading whose section is being dropped.
    for line, outside_fences in zip(checkpoint.split("\n"), prose.without_fences(checkpoint)):
        heading = re.match(r"(#+)[ \t]+\W*(next steps\b)?", outside_fences, re.IGNORECASE)
        if heading:
            level = len(heading[1])
            is_next_steps = bool(heading[2])
            if is_next_steps:
                dropped_level = level
            elif level <= dropped_level:
                dropped_level = 0
        if not dropped_level:
            kept.append(line)
    return "\n".join(kept).strip()
