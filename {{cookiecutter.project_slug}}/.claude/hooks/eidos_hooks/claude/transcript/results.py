"""Makes an item of one tool call and its result.

Every call becomes an item, whatever its tool. The tables here only say which tools need a form of
their own, so that a tool which nobody has heard of still comes back with all its arguments.
"""

from __future__ import annotations

import json
import os
import re
from typing import NamedTuple

from eidos_hooks import Json, redact
from eidos_hooks.claude import transcript, value_at, voices
from eidos_hooks.claude.calls import Call
from eidos_hooks.claude.transcript.buffer import in_quotes
from eidos_hooks.items import Item
from eidos_hooks.redact.values import MARK

SHELLS = ("Bash", "PowerShell")
AGENTS = ("Agent", "Task")
# These tools are known to change nothing, so a call of one is left out once it is old.
READS = frozenset(
    """
    Read Grep Glob LS NotebookRead LSP ToolSearch TaskList TaskGet CronList ListAgents
    ListMcpResourcesTool ReadMcpResourceTool
    """.split()  # noqa: SIM905
)
# The results of these tools only repeat the call, or what the user has typed in its dialog.
WITHOUT_NEWS = ("AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "TodoWrite", "TaskUpdate")
BACKGROUND = "in the background"
REFUSALS = ("The user doesn't want to ", "Permission for this tool use was denied")
TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
LINE_NUMBER = re.compile(r"(?m)^ *(\d+)(?:[\t→]|$)")  # Read puts one before each line.
NEEDS_ESCAPES = re.compile(r'["\\\n]')
FIELD_LABELS = ("element", "name", "label", "selector", "field", "placeholder", "locator")
FIELD_CONTENTS = ("text", "value", "keys", "input")
SECRET_FIELD = re.compile(r"(?i)pass(?:word|phrase|code|wd)|secret|token|api.?key|\b(?:pin|otp)\b")
DEEPEST_FIELD = 4


class Limits(NamedTuple):
    """The characters that are kept of each part of an item."""

    call: int
    output: int
    unsaved_output: int


WHOLE = Limits(call=1 << 24, output=1 << 24, unsaved_output=1 << 24)
NEWEST = Limits(call=4000, output=30_000, unsaved_output=30_000)
OLDER = Limits(call=4000, output=30_000, unsaved_output=600)
SAVED_ERROR = 2000
LONG_COMMAND = 300


class FinishedCall(NamedTuple):
    """A call, with the block that holds its result and the facts that Claude Code has added."""

    call: Call
    result: Json
    outcome: dict[str, Json]

    @property
    def has_failed(self) -> bool:
        return bool(self.result.get("is_error"))


def as_item(finished: FinishedCall, limits: Limits) -> Item:
    """Return the item for a call, cut to these limits."""
    call, _, outcome = finished
    if finished.has_failed:
        return _failed_call(finished, limits)
    if call.writes:
        about = f"deleting the cell {in_quotes(call.given('cell_id'))}" if _deletes(call) else ""
        return Item("edit", call.file, about, unsaved_output=_written(call, limits))
    if call.tool == "Read":
        return _file_read(finished, limits)
    if call.tool in AGENTS:
        text = transcript.text({"message": outcome}) or text_of(finished.result)
        return report(call.given("description"), value_at(outcome, str, "agentId"), text, limits)
    if reply := _as_reply(call):
        return reply
    kind = "command" if call.tool in SHELLS else "read" if call.tool in READS else "call"
    text = describe(call, limits)
    if outcome.get("backgroundTaskId"):
        return Item(kind, text, BACKGROUND)
    # The start of a long script says little, once the rest has been cut.
    is_script = kind == "command" and len(text) > LONG_COMMAND
    about = for_task(call.given("description")) if is_script else ""
    output = "" if call.tool in WITHOUT_NEWS else _output(finished, limits)
    return Item(kind, text, about, unsaved_output=cut_output(output, limits))


def describe(call: Call, limits: Limits = OLDER) -> str:
    """Return a shell command as it was written, and any other call with its arguments.

    What an edit would write is left out unless the call is wanted whole: no record may have it.
    """
    if call.tool in SHELLS:
        text = call.command
    elif (call.writes or call.tool == "Read") and limits is not WHOLE:
        text = call.describe()
    else:
        text = _with_arguments(call.tool, _without_typed_secrets(call.arguments))
    return redact.without_middle(text, limits.call)


def failure(call_text: str, error: str, limits: Limits = OLDER) -> Item:
    """Return the item for a call that has failed, or that was not allowed to run."""
    if error.startswith(REFUSALS):
        return Item("unfinished", call_text, "as it was not allowed to run")
    if error.startswith("<tool_use_error>"):
        error = voices.within("tool_use_error", error)
    saved = redact.without_middle(TERMINAL_CODE.sub("", error), SAVED_ERROR)
    in_full = "" if limits is OLDER else cut_output(error, limits)
    return Item("failure", call_text, output=saved, unsaved_output=in_full)


def report(description: str, agent: str, text: str, limits: Limits = OLDER) -> Item:
    """Return the item for a subagent's report. By its id, the model can send it a further task."""
    facts = [for_task(description), f"with the id {in_quotes(agent)}" if agent else ""]
    about = ", ".join(filter(None, facts))
    return Item("report", about=about, output=redact.without_middle(text, limits.output))


def sends_reply(tool: str) -> bool:
    """Tell whether the model answers through this tool: in brief mode, or in a chat channel."""
    return tool == "SendUserMessage" or (tool.startswith("mcp__") and tool.endswith("__reply"))


def for_task(description: str) -> str:
    return f"for {in_quotes(description)}" if description else ""


def cut_output(output: str, limits: Limits = OLDER) -> str:
    """Return output without its colours, and without its middle if it is past the limit."""
    return TERMINAL_CODE.sub("", redact.without_middle(output, limits.unsaved_output))


def text_of(result: Json) -> str:
    """Return the text of a result's block, without the reminders that Claude Code has added."""
    text = voices.without_additions(transcript.text({"message": result}))
    # Of long output the model was given where it was saved, and its start.
    return text.removeprefix("<persisted-output>").removesuffix("</persisted-output>").strip()


def _failed_call(finished: FinishedCall, limits: Limits) -> Item:
    """Return the item for a failed call. A new edit also has the text that it meant to write."""
    item = failure(describe(finished.call, limits), _output(finished, limits), limits)
    if limits is NEWEST and finished.call.writes and finished.call.new_text():
        meant = f"(It was to write this:)\n{_written(finished.call, limits)}"
        return item._replace(unsaved_output=f"{item.unsaved_output}\n{meant}".strip())
    return item


def _deletes(call: Call) -> bool:
    return call.given("edit_mode") == "delete"


def _output(finished: FinishedCall, limits: Limits) -> str:
    """Return what a call gave back. Of long output, the transcript only names a file with it."""
    path = value_at(finished.outcome, str, "persistedOutputPath")
    if not (path and os.path.isfile(path) and os.access(path, os.R_OK)):
        return text_of(finished.result)
    size = max(limits.unsaved_output, NEWEST.unsaved_output)
    with open(path, "rb") as file:
        data = file.read(size)
        if (start_of_end := os.path.getsize(path) - size) > size:
            file.seek(start_of_end)
            data += b"\n"  # The joint lies in the middle, which is then cut out.
        data += file.read(size)
    return data.decode("utf-8", "replace").strip()


def _with_arguments(tool: str, arguments: dict[str, Json]) -> str:
    """Return the plain arguments as JSON, and below them each text that JSON would mangle."""
    texts = {
        name: value
        for name, value in arguments.items()
        if isinstance(value, str) and NEEDS_ESCAPES.search(value)
    }
    plain = {name: value for name, value in arguments.items() if name not in texts}
    lines = [f"{tool} {json.dumps(plain, ensure_ascii=False)}" if plain else tool]
    # The short ones come first, so that a cut falls into the longest.
    lines += sorted((f"{name}: {text}" for name, text in texts.items()), key=len)
    return "\n".join(lines)


def _without_typed_secrets(value: Json, depth: int = 0) -> Json:
    """Return a call's arguments without what it types into a field for a password or the like.

    A browser's tools name the field in one argument, and give the text in another.
    """
    if isinstance(value, list) and depth < DEEPEST_FIELD:
        return [_without_typed_secrets(each, depth + 1) for each in value]
    if not isinstance(value, dict) or depth >= DEEPEST_FIELD:
        return value
    labels = [value[key] for key in FIELD_LABELS if isinstance(value.get(key), str)]
    secret_keys = FIELD_CONTENTS if any(map(SECRET_FIELD.search, labels)) else ()
    return {
        key: MARK if key in secret_keys else _without_typed_secrets(each, depth + 1)
        for key, each in value.items()
    }


def _as_reply(call: Call) -> Item | None:
    """Return the reply that a call has sent, or None if it is another kind of call."""
    text_key = "text" if call.given("text") else "message"
    # Other servers have a tool of that name too, such as for mail. A channel's names its chat.
    is_to_user = call.tool == "SendUserMessage" or "chat_id" in call.arguments
    if not (sends_reply(call.tool) and is_to_user and call.given(text_key)):
        return None
    others = {name: value for name, value in call.arguments.items() if name != text_key}
    sent_by = " ".join([call.tool, *(f"{name}={value}" for name, value in others.items())])
    return Item("reply", call.given(text_key), f"sent by {in_quotes(sent_by, 300)}")


def _written(call: Call, limits: Limits) -> str:
    """Return the text that an edit wrote or removed, or all its arguments if wanted whole."""
    if limits is OLDER:
        return ""
    if limits is WHOLE:
        return describe(call, WHOLE)
    text = call.new_text()
    if not text and call.given("old_string"):
        text = f"(It removed this:)\n{call.given('old_string')}"
    return redact.without_middle(text, limits.unsaved_output)


def _file_read(finished: FinishedCall, limits: Limits) -> Item:
    """Return the item for a Read. One range stands for the numbers of all its lines."""
    text = text_of(finished.result)
    line_numbers = LINE_NUMBER.findall(text)
    about = f"lines {line_numbers[0]} to {line_numbers[-1]}" if line_numbers else ""
    text = redact.without_middle(LINE_NUMBER.sub("", text), limits.unsaved_output)
    return Item("read", finished.call.file, about, unsaved_output=text)
