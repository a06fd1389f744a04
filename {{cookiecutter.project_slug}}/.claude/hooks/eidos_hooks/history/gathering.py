"""Collects the items of a snapshot: the conversation, what has changed in git, and the tasks."""

from __future__ import annotations

import collections
import heapq
import os
import time

from eidos_hooks.claude import tasks, transcript
from eidos_hooks.claude.transcript.conversation import Conversation
from eidos_hooks.core.context import Context
from eidos_hooks.core.state import State
from eidos_hooks.history import changes, contents, resumes, secrets
from eidos_hooks.history.records import Records
from eidos_hooks.items import Item, of_kind
from eidos_hooks.redact import without_middle
from eidos_hooks.util import fitting, git

MOST_FILES = 100
MOST_FOLDED = 50  # Folders.
FULL_FOLDER = 10  # Changed files.
MOST_COMMITS = 50
MOST_TASKS = 50
LONGEST_TASK = 600  # Characters.


def gather(talk: Conversation, state: State, records: Records, live: Context | None) -> list[Item]:
    """Return all items of a session's snapshot, cleared of secrets.

    `live` is the hook's context if the session is the running one. Only then can git tell what the
    session has changed. For another session, that is copied from its previous snapshot.
    """
    previous = records.snapshot_record(state.session_id)
    has_lost_start = previous and talk.lacks_start(previous.began)
    is_partial = talk.is_partial or has_lost_start  # The transcript may have been removed once.
    needs_previous = is_partial or not live
    saved_items = contents.read(records, previous).items if previous and needs_previous else []
    checkouts = git.Checkouts(records.store.root, live.checkout if live else "")

    items = _without_dead_background_work(talk.items, state)
    items = resumes.without_replaced(items)
    items = _with_short_paths(items, checkouts)
    if is_partial:
        items = _with_unreadable_part(items, talk, saved_items)

    git_items = _git_items(talk, live) if live else of_kind(saved_items, "file", "commit")
    edits = of_kind(items + _with_short_paths(talk.taken_back, checkouts), "edit")
    edited_paths = {edit.text for edit in edits}
    items += [item for item in git_items if item.text not in edited_paths]

    items += _task_items(talk, state)
    return secrets.redacted(items, talk.taken_back, talk.secrets_seen)


def _without_dead_background_work(items: list[Item], state: State) -> list[Item]:
    """Drop what an earlier process left running. Such work outlives /clear, but not its process."""
    alive_from = state.session.process_began_at
    return [item for item in items if item.kind != "running" or item.offset >= alive_from]


def _with_short_paths(items: list[Item], checkouts: git.Checkouts) -> list[Item]:
    """Name each file that was read or edited by its path from the checkout, if it lies in one."""
    shortened = []
    for item in items:
        names_file = item.kind == "edit" or (item.kind == "read" and os.path.isabs(item.text))
        if names_file and (location := checkouts.locate(item.text)).checkout:
            item = item._replace(text=location.path)
        shortened.append(item)
    return shortened


def _with_unreadable_part(items: list[Item], talk: Conversation, saved: list[Item]) -> list[Item]:
    """Merge in the items of the previous snapshot that the transcript no longer gives."""
    read_ids = {item.id for item in (*talk.items, *talk.taken_back)}
    lacking = [item for item in saved if item.id and item.id not in read_ids]
    return list(heapq.merge(lacking, items, key=lambda item: item.time))


def _git_items(talk: Conversation, context: Context) -> list[Item]:
    """List the files that have changed since the session began, and the commits made since."""
    checkout = context.checkout
    baseline = changes.Baseline.of(context.state)
    # On leaving a worktree that was removed, the hook runs in the main checkout.
    is_other_branch = talk.branch not in ("", git.branch(checkout))
    if is_other_branch and baseline.checkout != checkout:
        return []
    began = baseline.began_at or transcript.seconds(talk.began) or time.time()
    paths, commits = changes.since(checkout, began, baseline.head)
    newest_commits = _list_items("commit", commits[::-1], MOST_COMMITS)
    return _list_items("file", _folded(paths), MOST_FILES) + newest_commits[::-1]


def _folded(paths: list[str]) -> list[str]:
    """Return the paths. While there are too many, the fullest folder stands for what is in it.

    Otherwise one update of vendored code would crowd out the few files that matter.
    """
    all_files = list(dict.fromkeys(paths))
    single_files = all_files
    folders: list[str] = []
    while len(folders) + len(single_files) > MOST_FILES and len(folders) < MOST_FOLDED:
        folder, count = _fullest_folder(single_files)
        if count < FULL_FOLDER:
            break
        single_files = [path for path in single_files if not path.startswith(folder)]
        folders = [other for other in folders if not other.startswith(folder)] + [folder]
    counts = {folder: sum(path.startswith(folder) for path in all_files) for folder in folders}
    # The folders come first, so that a list which is still too long loses only single files.
    return [f"{folder} ({count:,} files)" for folder, count in counts.items()] + single_files


def _fullest_folder(paths: list[str]) -> tuple[str, int]:
    """Return the folder with the most paths, and their number.

    A folder that has those mostly in one subfolder gives way to that, as the rest may matter.
    """
    folder = ""
    count = 0
    while True:
        rests = [path.removeprefix(folder) for path in paths if path.startswith(folder)]
        names = collections.Counter(rest.partition("/")[0] for rest in rests if "/" in rest)
        name, inner_count = max(names.items(), key=lambda pair: pair[1], default=("", 0))
        if inner_count <= count / 2:
            return folder, count
        folder += f"{name}/"
        count = inner_count


def _task_items(talk: Conversation, state: State) -> list[Item]:
    """List the session's tasks.

    Finished ones are included, so that a finished list still replaces an earlier session's.
    """
    open_lines: list[str] = []
    finished_lines: list[str] = []
    for task in tasks.list_tasks(state.task_list, talk.todos):
        status = "blocked" if task.is_blocked and task.is_open else task.status.replace("_", " ")
        distinct_texts = dict.fromkeys(filter(None, (task.subject, task.description)))
        words = without_middle(": ".join(distinct_texts), LONGEST_TASK)
        lines = open_lines if task.is_open else finished_lines
        lines.append(f"({status}) {words}")
    finished = _list_items("finished task", finished_lines, MOST_TASKS)
    return finished + _list_items("task", open_lines, MOST_TASKS)


def _list_items(kind: str, texts: list[str], most: int) -> list[Item]:
    """Return an item for each of the first distinct texts, and one that counts the rest."""
    lines = [fitting.one_line(text) for text in dict.fromkeys(texts)]
    if len(lines) > most:
        lines[most:] = [f"… and {len(lines) - most:,} more"]
    return [Item(kind, line) for line in lines]
