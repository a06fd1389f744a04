"""Pairs each tool call with its result, and makes items of those that are work.

A read or a search that succeeded is none, since it can be done again.
"""

from __future__ import annotations

import os
import re
from collections import deque

from eidos_hooks import Json, redact
from eidos_hooks.claude import transcript, value_at, voices
from eidos_hooks.claude.calls import Call
from eidos_hooks.claude.transcript import typed
from eidos_hooks.claude.transcript.found import Found, in_quotes, placed
from eidos_hooks.items import Item

SHELLS = ("Bash", "PowerShell")
AGENTS = ("Agent", "Task", "Workflow", "SendMessage")
READS = ("Read", "Grep", "Glob")
STOPPERS = ("TaskStop", "KillShell")
MOST_WAITING = 200
# The characters that are kept of each.
COMMAND = 4000
OUTPUT = 500
ERROR = 2000
REPORT = 30_000

REFUSALS = ("The user doesn't want to ", "Permission for this tool use was denied")
TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# In a call that is likely to show secrets, which the model may then use with no name beside them.
SECRET_SOURCE = re.compile(
    r"env(?<!venv)(?:rc)?\b|secret|credential|token|netrc|npmrc|pypirc|tfvars|compose\b|\.ini\b"
)
# Source code speaks of passwords all the time, and those that it spells out are made up for tests.
CODE = re.compile(r"(?!.*(?:config|settings)).*\.(?:py|[jt]sx?|go|rs|java|kt|rb|[ch]|cpp|cs)$")
SEARCHED_FOR_SECRETS = 5_000_000  # Characters of results. Past that, the newest are.
LINE_NUMBER = r"(?m)^ *\d+[\t→]"  # As Read gives a file.
BACKGROUND = "in the background"


class Work:
    def __init__(self, found: Found) -> None:
        self.running: dict[str, Item] = {}  # In the background, by the id of the task.
        self.todo_lists: dict[int, list[Json]] = {}  # By offset.
        self.subagents: dict[str, int] = {}  # The offset of its call's result, by a subagent's id.
        self.secrets: set[str] = set()
        self._unsearched: deque[str] = deque(maxlen=MOST_WAITING)
        self._searched = 0
        self._found = found
        self._waiting: list[tuple[Json, int, Json]] = []  # A call's block, offset and row.
        self._early: dict[str, tuple[Json, Json]] = {}  # A result's row and block, by call.
        self._users_command = ""

    def see_call(self, offset: int, row: Json, block: Json) -> None:
        if len(self._waiting) >= MOST_WAITING:
            self.give_up_waiting()
        self._waiting.append((block, offset, row))
        if block.get("name") in AGENTS:
            call = Call.from_transcript(block)
            if task := call.given("prompt") or call.given("message"):
                about = _for_task(call.given("description"))
                request = Item("request", redact.without_middle(task, COMMAND), about)
                self._found.add(placed(request, offset, row, f"task{_name(call)}"))
        # The result of a quick call can be written before the call itself.
        if self._early and (early := self._early.pop(value_at(block, str, "id"), None)):
            self.see_result(offset, *early)

    def see_result(self, offset: int, row: Json, result: Json) -> list[Item]:
        """Returns what the user has typed in the call's dialog."""
        block = self._take_call(result.get("tool_use_id"))
        if not block:
            self._early = dict([*self._early.items()][-MOST_WAITING:])
            self._early[value_at(result, str, "tool_use_id")] = (row, result)
        if _may_show_secrets(value_at(block, dict, "input"), result):
            self._unsearched.append(_output(result)[:REPORT])
            if self._searched < SEARCHED_FOR_SECRETS:
                self.find_secrets()
        has_dialog = typed.may_have_dialog(row, result)
        if block.get("name") in READS and not has_dialog:  # As half of all calls are.
            return []
        call = Call.from_transcript(block)
        said = typed.in_dialog(row, result, call) if has_dialog else []
        if not result.get("is_error"):
            item = self._success(offset, row, result, call)
        elif said or not block:
            item = None
        else:
            item = _failure(_as_run(call), _output(result))
        if item:
            self._found.add(placed(item, offset, row, _name(call)))
        return said

    def see_notice(self, offset: int, row: Json, text: str) -> None:
        """For a text in the user's place that the user has not typed."""
        if text.startswith("<bash-input>"):
            self._users_command = redact.without_middle(_within("bash-input", text), COMMAND)
        elif text.startswith("<bash-stdout>") and self._users_command:
            output = f"{_within('bash-stdout', text)}\n{_within('bash-stderr', text)}".strip()
            item = Item("command", self._users_command, "by the user", _end_of(output))
            self._found.add(placed(item, offset, row))
        for number, notice in enumerate(text.split("<task-notification>")[1:]):
            if news := self._notified(notice):
                self._found.add(placed(news, offset, row, f"notice{number}"))

    def find_secrets(self) -> set[str]:
        while self._unsearched:
            self._searched += len(self._unsearched[0])
            redact.redact(re.sub(LINE_NUMBER, "", self._unsearched.popleft()), self.secrets)
        return self.secrets

    def give_up_waiting(self) -> None:
        for block, offset, row in self._waiting:
            call = Call.from_transcript(block)
            self._found.add(placed(Item("unfinished", _as_run(call)), offset, row, _name(call)))
        self._waiting = []

    def _take_call(self, call_id: Json) -> Json:
        for index, (block, _, _) in enumerate(self._waiting):
            if block.get("id") == call_id:
                return self._waiting.pop(index)[0]
        return {}

    def _success(self, offset: int, row: Json, result: Json, call: Call) -> Item | None:
        if call.writes:
            return Item("edit", call.file)
        outcome = value_at(row, dict, "toolUseResult")
        agent = value_at(outcome, str, "agentId")
        if agent:
            self.subagents.setdefault(agent, offset)
        if task := value_at(outcome, str, "backgroundTaskId"):
            self.running[task] = Item("running", f"{task}: {_as_run(call)}", id=task, offset=offset)
            return Item("command", _as_run(call), BACKGROUND)
        if outcome.get("status") == "async_launched":
            task = agent or value_at(outcome, str, "taskId")
            name = f"{task}: a subagent, {_for_task(call.given('description') or call.tool)}"
            self.running[task] = Item("running", name, id=task, offset=offset)
        elif call.tool in SHELLS:
            return Item(
                "command", _as_run(call), output=_end_of(_saved_end(outcome) or _output(result))
            )
        elif call.tool in ("Agent", "Task"):
            report = transcript.text({"message": outcome}) or _output(result)
            return _report(call.given("description"), report)
        elif call.tool == "TaskOutput":
            return self._fetched(value_at(outcome, dict, "task"))
        elif call.tool in STOPPERS:
            self.running.pop(call.given("task_id") or call.given("shell_id"), None)
        elif call.tool == "ExitPlanMode" and (plan := value_at(outcome, str, "filePath")):
            return Item("plan", plan)
        elif (todos := call.todos()) is not None:
            self.todo_lists = dict([*self.todo_lists.items(), (offset, todos)][-MOST_WAITING:])
        return None

    def _notified(self, notice: str) -> Item | None:
        facts = notice.partition("<result>")[0]  # The rest is the subagent's.
        task = _within("task-id", facts)
        status = _within("status", facts)
        summary = _within("summary", facts)
        if not (task and status):
            return None
        if (report := _within("result", notice)) or task in self.subagents:
            self.running.pop(task, None)
            name = summary.partition('"')[2].rpartition('"')[0]
            return _report(name or summary, report or summary)
        return self._ended(task, summary, has_failed=status == "failed")

    def _fetched(self, task: Json) -> Item | None:
        """The model has asked for the outcome of a task, which then sends no notification."""
        name = value_at(task, str, "task_id")
        output = value_at(task, str, "output")
        if task.get("status") in (None, "running", "pending"):
            return None
        if task.get("task_type") == "local_bash":
            return self._ended(name, output, has_failed=task.get("status") == "failed")
        self.running.pop(name, None)
        return _report(value_at(task, str, "description"), output)

    def _ended(self, task: str, output: str, *, has_failed: bool) -> Item:
        started = self.running.pop(task, None)
        command = started.text.partition(": ")[2] if started else f"(the task {task})"
        if has_failed:
            return _failure(command, output)._replace(about=BACKGROUND)
        return Item("command", command, f"and ended {BACKGROUND}", _end_of(output))


def _may_show_secrets(given: Json, result: Json) -> bool:
    file = str(given.get("file_path", ""))[:500].lower()
    target = file or f"{given.get('command')} {given.get('glob')} {given.get('path')}"[:500].lower()
    if SECRET_SOURCE.search(target):
        return True
    output = "" if CODE.match(file) else _output(result)[:REPORT].lower()
    return "passw" in output or "secret" in output


def _as_run(call: Call) -> str:
    return redact.without_middle(call.command if call.tool in SHELLS else call.describe(), COMMAND)


def _name(call: Call) -> str:
    """Tells it from the other calls of its row."""
    return f"call{call.id[-6:]}"


def _failure(call: str, output: str) -> Item:
    if output.startswith(REFUSALS):
        return Item("unfinished", call, "as it was not allowed to run")
    error = _within("tool_use_error", output) if output.startswith("<tool_use_error>") else output
    return Item("failure", call, output=redact.without_middle(TERMINAL_CODE.sub("", error), ERROR))


def _report(description: str, report: str) -> Item:
    return Item("report", "", _for_task(description), redact.without_middle(report, REPORT))


def _for_task(description: str) -> str:
    return f"for {in_quotes(description)}" if description else ""


def _output(result: Json) -> str:
    text = voices.without_additions(transcript.text({"message": result}))
    if text.startswith("<persisted-output>"):  # A note on where it was saved, and its start.
        return "".join(text.split("\n", 2)[1:2])
    return text


def _saved_end(outcome: Json) -> str:
    """Of long output the transcript has only the start, and names a file with all of it."""
    path = value_at(outcome, str, "persistedOutputPath")
    if not (path and os.path.isfile(path) and os.access(path, os.R_OK)):
        return ""
    with open(path, "rb") as file:
        file.seek(max(os.path.getsize(path) - REPORT, 0))
        return file.read().decode("utf-8", "replace").strip()


def _end_of(output: str) -> str:
    return TERMINAL_CODE.sub("", redact.without_start(output, OUTPUT))


def _within(tag: str, text: str) -> str:
    """Recent versions escape it, and then it holds no `<`."""
    inner = text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()
    if "<" in inner:
        return inner
    return inner.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
