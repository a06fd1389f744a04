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
from eidos_hooks.history.records import IMPORTED_FILE, Record, Records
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
    is_for_other_session: bool,
    headless_prompts_are_users: bool,
    is_quick: bool = False,
) -> Handover:
    """Join a session with those that it has resumed, and drop what later items have replaced.

    is_for_other_session        Another session resumes the work. If False, the session gets its
                                own work back after a compaction.
    headless_prompts_are_users  A headless run gets its own work, so its prompts are its user's.
    is_quick                    The compaction writes no summary, so an earlier one still counts.
    """
    own_items = _with_speakers(
        source,
        headless_prompts_are_users=headless_prompts_are_users,
        opening_prompts_are_users=not is_for_other_session,
    )
    if not is_for_other_session:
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
    if not is_for_other_session and not is_quick:
        last_of_kind.pop("summary", None)  # The compaction has just written a newer one.
    earlier = _without_replaced_items(earlier, last_of_kind, is_past_context=True)
    newest = _without_replaced_items(newest, last_of_kind, is_past_context=False)
    earlier, newest = carrying.carry_forward(earlier, newest)
    tasks = _open_tasks(sessions[: newest_count + 1], is_for_other_session)

    past_size = _distinct(_joined([part.items for part in parts if part.is_past_size]))
    too_old = [item for item in past_size if item.kind not in KEPT_PAST_SIZE]
    left_out = list(dict.fromkeys(what for part in parts for what in part.left_out))
    return Handover(earlier, newest + tasks, source._replace(left_out=left_out), too_old)


def _with_speakers(
    source: Snapshot, *, headless_prompts_are_users: bool, opening_prompts_are_users: bool
) -> list[Item]:
    """Return a session's items, in which only the user's own prompts have the kind "user".

    The model can start a headless run itself, or add to the user's session with `claude -p -c`.
    So a headless prompt counts as the user's in only two cases:

    headless_prompts_are_users  All do, because the headless run itself gets the handover.
    opening_prompts_are_users   Those before a person's first do, as the person went on with them.
    """
    if source.record.is_headless and not headless_prompts_are_users:
        items = [item for item in source.items if item.kind != "choice"]
        return [item._replace(kind="headless") if item.kind == "user" else item for item in items]
    items = []
    is_in_opening = True
    for item in source.items:
        if item.kind == "user":
            is_in_opening = False
        is_adopted = opening_prompts_are_users and is_in_opening
        if item.kind == "headless" and (headless_prompts_are_users or is_adopted):
            item = item._replace(kind="user")
        items.append(item)
    return items


def _chain(records: Records, source: Snapshot) -> Iterator[SessionPart]:
    """Yield the part of each session, the newest session first.

    Each earlier session's items end with a link to its record. Imported notes are inserted where
    their link stood. Of a deleted or paused session only a remark is left, and those before it
    follow.
    """
    follower = _LinkFollower(records, source)
    while follower.waiting:
        part, end_link = follower.waiting.pop()
        items = []
        for item in part.items:
            if item.kind == "resumed":
                items += follower.follow(item, part.session)
            else:
                items.append(item)
        yield part._replace(items=items + end_link)


class _LinkFollower:
    """Reads the records that links lead to, each only once, and counts their size."""

    def __init__(self, records: Records, source: Snapshot) -> None:
        own_part = SessionPart(source.record.session, source.items, source.left_out)
        # Each part waits with the link that is to end it. The newest session's has none.
        self.waiting: list[tuple[SessionPart, list[Item]]] = [(own_part, [])]
        self._records = records
        self._visited = {source.record.file_name}
        self._bytes_left = CHAIN_SIZE

    def follow(self, link: Item, session: str) -> list[Item]:
        """Add the sessions behind a session's link to `waiting`. Return what replaces the link."""
        in_its_place = []
        if record := links.shown_record(self._records, link.about):
            resumed = [record]
        else:
            in_its_place.append(Item("ending", about=GONE, id=link.id))
            resumed = links.behind_gap(self._records, session)
        for record in resumed:
            name = record.file_name
            if name in self._visited:
                continue
            self._visited.add(name)
            earlier = _handed_over(self._records, record, link)
            earlier = earlier._replace(is_past_size=self._bytes_left <= 0)
            self._bytes_left -= record.size
            if record.kind == IMPORTED_FILE:
                in_its_place += earlier.items
            else:
                end_link = Item("resumed", about=name, id=name, time=link.time)
                self.waiting.append((earlier, [end_link]))
        return in_its_place


def _handed_over(records: Records, record: Record, link: Item) -> SessionPart:
    """Return what a record held when a link was made, as its session may have gone on since.

    The link names the last item, unless it leads to a gap. Then its time has to do. The lists of
    files, commits and tasks have neither ids nor times, and stay.
    """
    resumed = snapshot.from_record(records, record)
    items = _with_speakers(
        resumed, headless_prompts_are_users=False, opening_prompts_are_users=False
    )
    ids = [item.id for item in items]
    if link.text and link.text in ids:
        end = ids.index(link.text) + 1
        items = items[:end] + [item for item in items[end:] if not item.id]
    elif link.time and link.about != record.file_name:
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


def _without_replaced_items(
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


def _open_tasks(sessions: list[list[Item]], is_for_other_session: bool) -> list[Item]:
    """Return the open tasks of the newest session that has a task list."""
    for index, items in enumerate(sessions):
        if of_kind(items, *TASKS):
            is_own_list = index == 0 and not is_for_other_session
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
