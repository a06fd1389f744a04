"""Follows the work that runs in the background, and reads what arrives in the user's place.

Such a notice is no prompt of the user's. It tells of a background task or a monitor, brings the
output of a `!` command, or is a message from a teammate, another session or a chat channel.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from eidos_hooks import Json, redact
from eidos_hooks.claude import transcript, value_at, voices
from eidos_hooks.claude.transcript import results
from eidos_hooks.claude.transcript.buffer import Place, in_quotes
from eidos_hooks.claude.transcript.results import BACKGROUND, FinishedCall, Limits
from eidos_hooks.claude.voices import within
from eidos_hooks.items import Item

STOPPERS = ("TaskStop", "KillShell", "CronDelete")
OUTPUT_FILE = re.compile(r"Output is being written to: (.+?\.output)\b")
BEFORE_OUTPUT_FILE = "\nIts output goes to "
COMES_ONCE = "a prompt that you have scheduled once"
WAKE_UP = "wake-up at "  # A wake-up has no id, so it goes by this and the time at which it is due.
AGENT = "a subagent"
UNSEEN_START = "1"  # This stands for the time of a start that the transcript does not have.
RECURS = "a prompt that you have scheduled to recur"
SCHEDULED = "which you had scheduled as a prompt"
UNKNOWN_PROMPT = "(Its text is only in the call that scheduled it.)"
SHORT_PROMPT = 300  # Characters. The call that schedules a prompt has all of its text.
MESSAGE = re.compile(
    r"(?s)<(?P<tag>teammate-message|agent-message|cross-session-message|channel)"
    r"(?P<facts>(?: [^>\n]*)?)>(?P<body>.*?)</(?P=tag)>"
)
FACT = re.compile(r'(\w+)="([^"]*)"')
IDLE_FACTS = ("color", "summary", "ts")  # These do not say who has sent a message.


class Background:
    """Knows the tasks that are running, and makes items of what they send."""

    def __init__(self) -> None:
        self.running: dict[str, Item] = {}  # An item of the kind "running", by the task's id.
        self.subagents: dict[str, int] = {}  # The offset of its call's result, by a subagent's id.
        self.start_times: dict[str, str] = {}  # The timestamp of its start, by a task's id.
        self._users_command = ""  # The last `!` command, whose output comes in the next row.

    def see_success(self, finished: FinishedCall, place: Place) -> None:
        """Note the task that a call has started or stopped, if any."""
        call, _, outcome = finished
        agent = value_at(outcome, str, "agentId")
        if agent:
            self.subagents.setdefault(agent, place.offset)
        if task := value_at(outcome, str, "backgroundTaskId"):
            self.start(task, results.describe(call) + _output_file_line(finished), place)
        elif outcome.get("status") == "async_launched":
            purpose = results.for_task(call.given("description") or call.tool)
            self.start(agent or value_at(outcome, str, "taskId"), f"{AGENT}, {purpose}", place)
        elif call.tool == "Monitor" and (task := value_at(outcome, str, "taskId")):
            self.start(task, f"a monitor, {results.for_task(call.given('description'))}", place)
        elif call.tool == "CronCreate" and (task := value_at(outcome, str, "id")):
            what = RECURS if outcome.get("recurring") else COMES_ONCE
            when = results.for_task(call.given("cron"))
            prompt = in_quotes(call.given("prompt"), SHORT_PROMPT)
            self.start(task, f"{what}, {when}: {prompt}", place)
        elif call.tool == "ScheduleWakeup":
            self._end_wake_up()  # There is only one at a time, and a call with `stop` sets none.
            if milliseconds := value_at(outcome, int, "scheduledFor"):
                task = WAKE_UP + transcript.timestamp(milliseconds / 1000)
                prompt = in_quotes(call.given("prompt"), SHORT_PROMPT)
                self.start(task, f"{COMES_ONCE}: {prompt}", place)
        elif call.tool in STOPPERS:
            task = call.given("task_id") or call.given("shell_id") or call.given("id")
            self.running.pop(task, None)

    def see_scheduled_prompt(self, named_task: str, text: str) -> Item:
        """Return the item of a scheduled prompt that has come. Unless it recurs, its task ends.

        The prompt of an unknown task may have been scheduled in a pause, so its text is left out.
        """
        task = named_task if named_task in self.start_times else self._task_with_prompt(text)
        if task in self.running and self.running[task].text.startswith(f"{task}: {COMES_ONCE}"):
            del self.running[task]
        message = Item("message", about=SCHEDULED, output=text if task else UNKNOWN_PROMPT)
        return self.with_start(message, task)

    def _task_with_prompt(self, text: str) -> str:
        """Return the id of the newest running task that is to send this prompt, or ""."""
        ending = f": {in_quotes(text, SHORT_PROMPT)}"
        matching = [task for task, item in self.running.items() if item.text.endswith(ending)]
        return matching[-1] if matching else ""

    def end_wake_up_due_by(self, timestamp: str) -> None:
        """Drop a wake-up that is overdue as a turn begins. It has come, or was cancelled."""
        if self._wake_up().removeprefix(WAKE_UP) <= timestamp:
            self._end_wake_up()

    def _wake_up(self) -> str:
        """Return the id of the wake-up that is pending, or ""."""
        return next((task for task in self.running if task.startswith(WAKE_UP)), "")

    def _end_wake_up(self) -> None:
        self.running.pop(self._wake_up(), None)

    def start(self, task: str, description: str, place: Place) -> None:
        self.start_times[task] = value_at(place.row, str, "timestamp")
        item = Item("running", f"{task}: {description}", id=task, offset=place.offset)
        self.running[task] = self.with_start(item, task)

    def with_start(self, item: Item, task: str) -> Item:
        """Return an item that comes from a task, with the time of that task's start."""
        return item._replace(started=self.start_times.get(task, UNSEEN_START))

    def fetched(self, task: Json, limits: Limits) -> Item | None:
        """Return the end of a task that the model has asked for, which then sends no notice."""
        task_id = value_at(task, str, "task_id")
        output = value_at(task, str, "output")
        if task.get("status") in (None, "running", "pending"):
            return None
        if task.get("task_type") == "local_bash" or self._is_plain_call(task_id):
            end = self._ended(task_id, output, limits, has_failed=task.get("status") == "failed")
        else:
            self.running.pop(task_id, None)
            end = results.report(value_at(task, str, "description"), task_id, output, limits)
        return self.with_start(end, task_id)

    def items_in(self, text: str) -> Iterator[Item]:
        """Yield the items of a text that stands in the user's place, with nothing cut."""
        if text.startswith("<bash-input>"):
            self._users_command = within("bash-input", text)
        elif text.startswith("<bash-stdout>") and self._users_command:
            output = f"{within('bash-stdout', text)}\n{within('bash-stderr', text)}".strip()
            yield Item("command", self._users_command, "by the user", unsaved_output=output)
        elif voices.sender_tag(text) in voices.MESSAGE_TAGS:
            yield from filter(None, map(_message, MESSAGE.finditer(text)))
        else:
            for notification in text.split("<task-notification>")[1:]:
                facts = re.split("<result>|<event>", notification)[0]  # The rest may quote tags.
                task = within("task-id", facts)
                for item in self._notified(task, facts, notification):
                    yield self.with_start(item, task)

    def _notified(self, task: str, facts: str, notification: str) -> Iterator[Item]:
        status = within("status", facts)
        summary = within("summary", facts)
        name = summary.partition('"')[2].rpartition('"')[0] or summary
        if not task:
            return
        if notification.startswith("<event>", len(facts)):
            event = within("event", notification)
            yield Item("event", about=results.for_task(name), unsaved_output=event)
            report = ""
        else:
            report = within("result", notification)
        if status and (report or task in self.subagents) and not self._is_plain_call(task):
            self.running.pop(task, None)
            yield results.report(name, task, report or summary, results.WHOLE)
        elif status:
            yield self._ended(task, report or summary, results.WHOLE, has_failed=status == "failed")

    def _is_plain_call(self, task: str) -> bool:
        """Tell whether a task is a call in the background. Its result is output, and no report."""
        return task in self.running and not self.running[task].text.startswith(f"{task}: {AGENT}")

    def _ended(self, task: str, output: str, limits: Limits, *, has_failed: bool) -> Item:
        started = self.running.pop(task, None)
        command = started.text.partition(": ")[2] if started else f"(the task {task})"
        command = without_output_file(command)
        if has_failed:
            return results.failure(command, output, limits)._replace(about=BACKGROUND)
        output = results.cut_output(output, limits)
        return Item("command", command, f"and ended {BACKGROUND}", unsaved_output=output)


def _output_file_line(finished: FinishedCall) -> str:
    """Return the line that names a background command's output file. Only its result has that."""
    match = OUTPUT_FILE.search(results.text_of(finished.result))
    return BEFORE_OUTPUT_FILE + match[1] if match else ""


def without_output_file(description: str) -> str:
    return description.partition(BEFORE_OUTPUT_FILE)[0]


def shortened(item: Item) -> Item:
    """Return an item from a notice, cut to what is kept of it."""
    limits = results.OLDER._replace(unsaved_output=results.SAVED_ERROR)
    return item._replace(
        text=redact.without_middle(item.text, limits.call),
        output=redact.without_middle(item.output, limits.output),
        unsaved_output=results.cut_output(item.unsaved_output, limits),
    )


def _message(match: re.Match[str]) -> Item | None:
    """Return the item for one message. A teammate's is its report."""
    facts = {name: value for name, value in FACT.findall(match["facts"]) if name not in IDLE_FACTS}
    body = match["body"].strip()
    if match["tag"] != "teammate-message":
        sender = " ".join([match["tag"], *(f"{name}={value}" for name, value in facts.items())])
        return Item("message", about=f"through {in_quotes(sender, 300)}", output=body)
    body = _without_envelope(body)
    about = f"from the teammate {in_quotes(facts.get('teammate_id', ''))}"
    return Item("report", about=about, output=body) if body else None


def _without_envelope(body: str) -> str:
    """Return a teammate's last words out of the JSON which says that it has gone idle."""
    try:
        envelope = json.loads(body)
    except (ValueError, RecursionError):
        return body
    if value_at(envelope, str, "type") != "idle_notification":
        return body
    return value_at(envelope, str, "result") or value_at(envelope, str, "failureReason")
