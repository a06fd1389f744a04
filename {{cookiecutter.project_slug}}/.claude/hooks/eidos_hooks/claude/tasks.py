"""Reads the model's task list: TaskCreate's files, or the last TodoWrite on older versions."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from eidos_hooks import Json
from eidos_hooks.claude import environment, value_at
from eidos_hooks.util import files, fitting

OPEN = ("pending", "in_progress")
CARRIED_KEYS = ("id", "subject", "description", "activeForm", "metadata", "status", "blockedBy")
LONGEST_STORED_SUBJECT = 300


class Task:
    """One task of the model's list. It is blocked while a task that it waits for is open."""

    def __init__(self, data: Json, open_ids: set[str]) -> None:
        self.subject = value_at(data, str, "subject") or value_at(data, str, "content")
        self.description = value_at(data, str, "description")
        self.status = value_at(data, str, "status")
        self.is_open = self.status in OPEN
        blockers = value_at(data, list, "blockedBy")
        self.is_blocked = any(str(blocker) in open_ids for blocker in blockers)


def list_tasks(list_id: str, todos: Sequence[Json]) -> list[Task]:
    """Return a list's tasks. If it has no files, use `todos`, the list of the newest TodoWrite."""
    tasks = _stored(list_id) or todos
    open_ids = {str(task.get("id")) for task in tasks if value_at(task, str, "status") in OPEN}
    return [Task(task, open_ids) for task in tasks]


def to_create(list_id: str) -> list[Json]:
    """Return a list's open tasks, with what it takes to create them again in another session."""
    tasks = [task for task in _stored(list_id) if task.get("status") in OPEN]
    return [{key: task[key] for key in CARRIED_KEYS if key in task} for task in tasks]


def without_secrets(todos: Sequence[Json]) -> list[Json]:
    """Reduce a TodoWrite's list to what `listed` needs, cleared of secrets so it can be stored."""
    from eidos_hooks.redact import excerpt

    cleared = []
    for todo in todos:
        subject = excerpt(value_at(todo, str, "content"), LONGEST_STORED_SUBJECT)
        cleared.append({"content": subject, "status": value_at(todo, str, "status")})
    return cleared


def _folder_name(list_id: str) -> str:
    """Return the name of a list's folder, such as feature-x for feature/x.

    Claude Code writes a dash for each UTF-16 unit that it replaces, so an emoji becomes two.
    """
    return re.sub(r"[^A-Za-z0-9_]", lambda sign: "-" * fitting.size(sign[0]), list_id)


def _stored(list_id: str) -> list[dict[str, Json]]:
    """Read the files in which Claude Code keeps a list's tasks, in the order of their ids."""
    folder = os.path.join(environment.home(), "tasks", _folder_name(list_id))
    tasks = []
    for name in sorted(files.names(folder), key=len):  # This puts 2.json before 10.json.
        if name.endswith(".json"):
            data = files.read_object(os.path.join(folder, name))
            tasks.append({"id": name.removesuffix(".json"), **data})
    return tasks
