"""The model's task list: files from TaskCreate, or the last TodoWrite on older versions."""

from __future__ import annotations

import os
from collections.abc import Sequence

from eidos_hooks import Json
from eidos_hooks.claude import environment, value_at
from eidos_hooks.util import files, fitting

OPEN = ("pending", "in_progress")


class Task:
    def __init__(self, data: Json, open_ids: set[str]) -> None:
        self.subject = value_at(data, str, "subject") or value_at(data, str, "content")
        self.description = value_at(data, str, "description")
        self.status = value_at(data, str, "status")
        self.is_open = self.status in OPEN
        self.blocked = any(str(other) in open_ids for other in value_at(data, list, "blockedBy"))


def listed(list_id: str, todos: Sequence[Json]) -> list[Task]:
    """A list's tasks. `todos` is the newest list of a TodoWrite, if there was one."""
    tasks = _stored(list_id) or todos
    open_ids = {str(task.get("id")) for task in tasks if value_at(task, str, "status") in OPEN}
    return [Task(task, open_ids) for task in tasks]


def without_secrets(todos: Sequence[Json]) -> list[Json]:
    """What `listed` needs of a TodoWrite's list, in a form that may be stored."""
    from eidos_hooks.redact import excerpt

    subjects = [excerpt(value_at(todo, str, "content"), 300) for todo in todos]
    statuses = [value_at(todo, str, "status") for todo in todos]
    return [{"content": subject, "status": status} for subject, status in zip(subjects, statuses)]


def _folder_name(list_id: str) -> str:
    """Claude Code replaces each other UTF-16 unit, so feature/x is feature-x."""
    return "".join(
        sign if sign.isascii() and (sign.isalnum() or sign == "_") else "-" * fitting.size(sign)
        for sign in list_id
    )


def _stored(list_id: str) -> list[dict[str, Json]]:
    folder = os.path.join(environment.home(), "tasks", _folder_name(list_id))
    tasks = []
    for name in sorted(files.names(folder), key=len):  # So that 2.json comes before 10.json.
        if name.endswith(".json"):
            data = files.read_object(os.path.join(folder, name))
            tasks.append({"id": name.removesuffix(".json"), **data})
    return tasks
