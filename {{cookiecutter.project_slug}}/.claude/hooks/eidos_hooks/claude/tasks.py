"""The model's task list: files from TaskCreate, or the last TodoWrite on older versions."""

from __future__ import annotations

import os

from eidos_hooks import Json
from eidos_hooks.claude import settings
from eidos_hooks.claude.events import Call
from eidos_hooks.claude.fields import field, objects
from eidos_hooks.claude.session import Hook
from eidos_hooks.project import files


class Task:
    def __init__(self, data: Json, open_ids: set[str]) -> None:
        self.subject: str = field(data, str, "subject") or field(data, str, "content")
        self.status: str = data["status"]
        self.blocked = any(str(other) in open_ids for other in field(data, list, "blockedBy"))


def written(call: Call) -> list[Json] | None:
    return objects(call.input, "todos") if call.tool == "TodoWrite" and call.succeeded() else None


def unfinished(hook: Hook, todos: list[Json]) -> list[Task]:
    name = os.environ.get("CLAUDE_CODE_TASK_LIST_ID") or hook.event.session
    folder = os.path.join(settings.home(), "tasks", name)
    names = sorted((x for x in files.names(folder) if x.endswith(".json")), key=len)
    found = [{"id": x[:-5], **files.read_object(os.path.join(folder, x))} for x in names] or todos
    found = [task for task in found if task.get("status") in ("pending", "in_progress")]
    open_ids = {str(task.get("id")) for task in found}
    return [Task(task, open_ids) for task in found]
