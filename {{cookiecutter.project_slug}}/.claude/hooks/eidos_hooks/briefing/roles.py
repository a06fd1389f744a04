"""Says what part each item plays in a conversation. allowances.py weighs an item by its role.

Most items have the role of their kind. The others are told by what stands in or around them.
"""

from __future__ import annotations

import re

from eidos_hooks import prose
from eidos_hooks.briefing import commands
from eidos_hooks.items import Item, is_document, of_kind

ROLE_OF_KIND = {
    "user": "typed",
    "choice": "typed",
    "headless": "typed",
    "assignment": "typed",
    "ending": "typed",  # Without its ending, an interrupted request would pass for finished.
    "image": "typed",
    "resumed": "typed",
    "notes": "checkpoint",
    "draft": "plan",
    "goal": "standing",
    "folder": "standing",
    "running": "standing",
    "task": "standing",
    "call": "command",
    "event": "command",
    "unfinished": "failure",
    "message": "report",
}
SHORT_ANSWER = 60  # Characters.
SHORT_MESSAGE = 200
LONG_REMARK = 200
LONG_OUTPUT = 200  # A shorter output that comes again costs little, and says little of its call.
NUMBER = re.compile(r"\d+")
LIST_ENTRY = re.compile(r"(?m)^\W{0,4}(?:\w+ )?[\dA-D][.):]")
SIGN_OF_FAILURE = re.compile(
    r"(?m)\bFAIL(?:ED)?\b|\b[1-9]\d* (?:failed|errors?)\b|^(?:[Ee]rror|panic)\b"
)
ANNOUNCEMENT = re.compile(r"(?i)(?:now|let me|let's|i'll|next)\b[^.!]{0,100}[.:]?$")
# The open tasks stand at a handover's end, so the calls that changed the list say little more.
TASK_CALLS = ("TaskCreate", "TaskUpdate", "TodoWrite")


def roles_of(items: list[Item]) -> list[str]:
    """Return the role of each item, in their order."""
    roles = [_own_role(items, index) for index in range(len(items))]
    typed = "\n".join(item.text for item in of_kind(items, "user"))
    later_work: set[tuple[str, ...]] = set()
    has_later_reply = False
    for index, item in reversed(list(enumerate(items))):
        if item.kind == "reply" and not has_later_reply:
            roles[index] = "newest reply"
            has_later_reply = True
        elif item.kind == "user":  # Each turn names the files that it has edited.
            later_work = {sign for sign in later_work if sign[0] != "edit"}
        elif sign := _sign_of_repeat(item):
            if sign in later_work:
                roles[index] = "edited again" if item.kind == "edit" else _repeat_of(roles[index])
            elif item.kind in ("read", "edit") and is_document(item.text):
                is_named = re.split(r"[/\\]", item.text)[-1] in typed
                roles[index] = "named document" if is_named else f"{item.kind} of a document"
            later_work.add(sign)
    return roles


def _own_role(items: list[Item], index: int) -> str:
    item = items[index]
    if item.kind == "user" and len(item.text) <= SHORT_MESSAGE:
        return "short message"
    if item.kind == "command" and commands.only_looks(item.text):
        return "look"
    if item.kind == "call" and item.text.startswith(TASK_CALLS):
        return "bookkeeping"
    if _has_failed(item):
        return "failure"
    if item.kind == "command" and commands.only_checks(item.text):
        return "check"
    if item.kind == "reply" and _has_short_answer(items, index):
        return "answered reply"
    if item.kind == "remark" and not _tells_something(item, items[index - 1]):
        return "bookkeeping"
    return ROLE_OF_KIND.get(item.kind, item.kind)


def _repeat_of(role: str) -> str:
    """Return the role of a step that comes again later. A call with an effect still had one."""
    return "repeated command" if role in ("command", "check", "failure") else "repeated"


def _sign_of_repeat(item: Item) -> tuple[str, ...]:
    """Return what a step shares with a later one that makes it needless, or nothing."""
    output = item.unsaved_output or item.output
    if item.kind in ("edit", "read"):
        return (item.kind, item.text, item.about)
    if item.kind == "report":
        return (item.kind, output)
    if item.kind not in ("command", "call", "failure"):
        return ()
    if len(output) > LONG_OUTPUT:  # Times and counts differ between two runs with one error.
        return ("output", NUMBER.sub("", output))
    return (item.kind, item.text, output)


def _has_failed(item: Item) -> bool:
    """Tell whether a call has failed. A pipe hides the exit status, but not the last lines."""
    if item.kind == "command":
        return bool(SIGN_OF_FAILURE.search(item.unsaved_output[-500:]))
    return item.kind == "failure"


def _tells_something(remark: Item, previous: Item) -> bool:
    """Tell whether a text between calls does more than announce the next call."""
    is_conclusion = previous.kind == "report" or _has_failed(previous)
    return is_conclusion or len(remark.text) > LONG_REMARK or not ANNOUNCEMENT.match(remark.text)


def _has_short_answer(items: list[Item], index: int) -> bool:
    """Tell whether a reply got an answer such as "yes" or "do 2 and 4", which needs the reply."""
    answers = [item for item in items[index + 1 : index + 6] if item.kind == "user"]
    if not answers or len(answers[0].text) > SHORT_ANSWER:
        return False
    reply = items[index].text
    return bool(LIST_ENTRY.search(reply)) or prose.asks(reply[-600:])
