"""A handover is a session's items, after those of the sessions that it has resumed."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from eidos_hooks import prose
from eidos_hooks.history import snapshot
from eidos_hooks.history.records import RESUMED, Records
from eidos_hooks.history.snapshot import Snapshot
from eidos_hooks.items import Item, of_kind

CHAIN_SIZE = 8 << 20  # Bytes of earlier records that are read.
ONLY_NEWEST = ("checkpoint", "summary", "plan")
TASKS = ("task", "finished task")
GONE = "Earlier work was resumed here. The user has since deleted or paused it."
TO_CREATE = "from an earlier session. Create them again, unless your task list has them"


class Handover(NamedTuple):
    earlier: list[Item]
    newest: list[Item]  # Of the last session in which the user has said something, and after it.
    source: Snapshot


def build(records: Records, source: Snapshot, *, is_resumed: bool, trusts_run: bool) -> Handover:
    """`trusts_run` is for a headless run, whose own prompts are its user's words."""
    own = _with_speakers(source, trusts_run=trusts_run, trusts_opening=not is_resumed)
    sessions = list(_chain(records, source, own))  # Newest first.
    spoken = [n for n, items in enumerate(sessions) if of_kind(items, "user", "headless")]
    count = spoken[0] + 1 if spoken else len(sessions)
    earlier = [item for items in reversed(sessions[count:]) for item in items]
    newest = [item for items in reversed(sessions[:count]) for item in items]
    # An old record, or a fork, has copies of what came before it.
    known = {item.id for item in newest}
    earlier = list({x.id or x: x for x in earlier if not (x.id and x.id in known)}.values())
    newest = list({x.id or x: x for x in newest}.values())

    last = {item.kind: item for item in earlier + newest}
    if not is_resumed:
        last["summary"] = Item("summary")  # The compaction has just written a newer one.
    earlier = _current(earlier, last, is_over=True)
    newest = _current(newest, last, is_over=False)
    return Handover(earlier, newest + _open_tasks(sessions[: count + 1], is_resumed), source)


def _with_speakers(source: Snapshot, *, trusts_run: bool, trusts_opening: bool) -> list[Item]:
    """The model can start a headless run itself, or add to the user's session with `claude -p -c`.

    But a person who goes on with a headless run has made its prompts their own.
    """
    if source.record.is_headless and not trusts_run:
        return [x._replace(kind="headless") if x.kind == "user" else x for x in source.items]
    items = []
    for item in source.items:
        trusts_opening &= item.kind != "user"
        is_trusted = item.kind == "headless" and (trusts_run or trusts_opening)
        items.append(item._replace(kind="user") if is_trusted else item)
    return items


def _chain(records: Records, source: Snapshot, own: list[Item]) -> Iterator[list[Item]]:
    """Each session's items, newest session first. An earlier one's end with the link to it."""
    waiting: list[tuple[list[Item], list[Item]]] = [(own, [])]
    unread = {record.name: record for record in records.all if record is not source.record}
    budget = CHAIN_SIZE
    while waiting:
        items, ending = waiting.pop()
        session = []
        for item in items:
            if item.kind != "resumed":
                session.append(item)
            elif not _is_available(records, item.about):
                session.append(Item("ending", about=GONE, id=item.id))
            elif budget > 0 and (record := unread.pop(item.about, None)):
                budget -= record.size
                resumed = snapshot.stored(records, record)
                held = _with_speakers(resumed, trusts_run=False, trusts_opening=False)
                ids = [x.id for x in held]
                if item.text and item.text in ids:  # That session may have gone on since.
                    end = ids.index(item.text) + 1
                    held[end:] = [x for x in held[end:] if not x.id]
                if record.kind == RESUMED:
                    session += held
                else:
                    waiting.append((held, [item._replace(text="")]))
        yield session + ending


def _is_available(records: Records, name: str) -> bool:
    record = records.named(name)
    return record is not None and not records.is_paused(record.session)


def _current(items: list[Item], last: dict[str, Item], *, is_over: bool) -> list[Item]:
    """Without what a later item has overtaken, and without tasks."""
    kept = []
    for item in reversed(items):
        is_over |= item.kind == "summary"
        if item.kind in TASKS or (item.kind in ONLY_NEWEST and item is not last[item.kind]):
            continue
        if item.kind == "checkpoint" and is_over:
            item = item._replace(text=_without_next_steps(item.text))
        kept.append(item)
    return kept[::-1]


def _open_tasks(sessions: list[list[Item]], is_resumed: bool) -> list[Item]:
    """Those of the newest session that has a list."""
    for number, items in enumerate(sessions):
        if of_kind(items, *TASKS):
            about = TO_CREATE if is_resumed or number else ""
            return [task._replace(about=about) for task in of_kind(items, "task")]
    return []


def _without_next_steps(text: str) -> str:
    """Steps that were next a whole context ago are likely done, and would be done again."""
    kept = []
    dropped_level = 0  # Of the heading whose section is being dropped.
    for line, plain in zip(text.split("\n"), prose.without_fences(text)):
        heading = re.match(r"(#+)[ \t]+\W*(next steps\b)?", plain, re.IGNORECASE)
        if heading and heading[2]:
            dropped_level = len(heading[1])
        elif heading and len(heading[1]) <= dropped_level:
            dropped_level = 0
        if not dropped_level:
            kept.append(line)
    return "\n".join(kept).strip()
