"""Finds the user's own words in one record of a transcript.

Claude Code's own marks decide where a version sets them, and the wording only where it does not.
"""

from __future__ import annotations

import re

from eidos_hooks import Json
from eidos_hooks.claude import field, objects, transcript, voices
from eidos_hooks.claude.calls import Call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Literal

    Occasion = Literal["prompt", "rejection", "approval", "answer"]
    FindCall = Callable[[str], Call | None]

BLOCK_FEEDBACK = "Stop hook feedback:"
# How Claude Code's own texts begin, where they stand in the user's place without a mark.
HOST_TEXTS = (
    BLOCK_FEEDBACK,
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "[Request interrupted by user",
    "Tool loaded.",
)
# The built-in commands whose arguments are a request, and no setting.
COMMANDS_WITH_WORDS = ("/goal", "/plan")
PLAN = "the plan"
MARKS_REJECTIONS = (2, 1, 358)
REJECTION = re.compile(
    r"""
    (?:The\ user\ doesn't\ want\ to\ proceed\ with\ this\ tool\ use
      |Permission\ for\ this\ tool\ use\ was\ denied)  # To a subagent.
    \.[^\n]*[Tt]he\ user\ said:\n
    (?!The\ user\ (?:wants\ to\ clarify|has\ indicated))  # A button's text, and not typed.
    (?P<words>.*?)
    (?:\n\nNote:\ The\ user's\ next\ message.*)?
    """,
    re.VERBOSE | re.DOTALL,
)


class Message:
    """Something that the user said."""

    def __init__(self, occasion: Occasion, words: str, subject: str = "") -> None:
        self.occasion = occasion
        self.words = words
        # The model's text that it is about: the call, the question, or the reply before it.
        self.subject = subject
        # The reader fills these in.
        self.id = ""  # The same in a fork of the conversation.
        self.offset = 0
        self.timestamp = ""


def messages(record: Json, find_call: FindCall) -> list[Message]:
    """What the user said in a record. `find_call` gives an earlier tool call by its id."""
    attachment = field(record, dict, "attachment")
    if attachment.get("type") == "queued_command":
        found = _typed_during_turn(attachment)
    elif field(record, str, "type") != "user":
        found = []
    elif record.get("planContent"):  # The plan is the model's. It opens a cleared conversation.
        found = [Message("approval", field(record, str, "planFeedback").strip(), PLAN)]
    elif results := transcript.blocks(record, "tool_result"):
        found = _typed_at_call(record, results[0], find_call)
    else:
        found = _prompt(record, field(record, dict, "message").get("content"))
    return [message for message in found if message.words]


def is_block_feedback(record: Json) -> bool:
    """Whether the record is the reason with which a Stop hook has blocked."""
    return not _is_marked_human(record) and transcript.text(record).startswith(BLOCK_FEEDBACK)


def _typed_during_turn(attachment: Json) -> list[Message]:
    if attachment.get("commandMode", "prompt") != "prompt":
        return []
    return _prompt(attachment, attachment.get("prompt"))


def _prompt(marks: Json, content: Json) -> list[Message]:
    if _is_marked_as_another(marks):
        return []
    text = _own_text(content)
    if text.startswith(("<command-message>", "<command-name>")) and "</command-name>" in text:
        return [Message("prompt", _command(text))]
    looks_like_another = text.startswith(HOST_TEXTS) or voices.is_from_another(text)
    if looks_like_another and not _is_marked_human(marks):
        return []
    return [Message("prompt", text)]


def _is_marked_human(marks: Json) -> bool:
    return field(marks, str, "origin", "kind") == "human"


def _is_marked_as_another(marks: Json) -> bool:
    flags = ("isMeta", "isCompactSummary", "isSidechain", "scheduledTaskId")
    return (
        any(marks.get(flag) for flag in flags)
        or field(marks, str, "origin", "kind") not in ("", "human")
        or marks.get("promptSource") == "system"
    )


def _own_text(content: Json) -> str:
    """The text of a message without images, tool results, and what an editor has added."""
    if isinstance(content, str):
        return voices.without_additions(content)
    blocks = [block for block in objects(content) if block.get("type") == "text"]
    texts = [voices.without_additions(field(block, str, "text")) for block in blocks]
    return "\n".join(text for text in texts if text)


def _command(text: str) -> str:
    """A slash command as it was typed. Empty for most of Claude Code's own."""
    name = text.partition("<command-name>")[2].partition("</command-name>")[0]
    arguments = text.partition("<command-args>")[2].rpartition("</command-args>")[0].strip()
    is_built_in = text.startswith("<command-name>")  # A project's has its message first.
    if is_built_in and not (name in COMMANDS_WITH_WORDS and arguments):
        return ""
    return f"{name} {arguments}".strip()


def _typed_at_call(record: Json, result: Json, find_call: FindCall) -> list[Message]:
    """What was typed in a dialog. The tool's own output never counts, whatever it looks like."""
    rejection = _rejection(record, result)
    approval = _approval(record)
    answers = _answers(field(record, dict, "toolUseResult"))
    if not (rejection or approval or answers):
        return []
    call = find_call(field(result, str, "tool_use_id"))
    if call and call.tool != "AskUserQuestion":
        answers = []
    is_unmarked = "userFeedback" not in record and "toolDenialKind" not in record
    if call and call.tool.startswith("mcp__") and is_unmarked:
        rejection = ""  # A server chooses the whole text of its error.
    if rejection:
        return [Message("rejection", rejection, _describe(call))]
    return [*answers, Message("approval", approval, _describe(call))]


def _rejection(record: Json, result: Json) -> str:
    if record.get("feedbackTyped") is False:
        return ""
    if "userFeedback" in record:
        return field(record, str, "userFeedback").strip()
    would_be_marked = transcript.version(record) >= MARKS_REJECTIONS
    if would_be_marked and record.get("toolDenialKind") != "user-rejected":
        return ""
    found = REJECTION.fullmatch(transcript.text({"message": result}))
    return found["words"].strip() if found and result.get("is_error") else ""


def _approval(record: Json) -> str:
    """The text that follows a result in its record."""
    source = field(record, str, "permissionDecision", "source")
    user_was_asked = not source or source.startswith("user")
    text = _own_text(field(record, list, "message", "content"))
    if not user_was_asked or record.get("isMeta") or text.startswith(HOST_TEXTS):
        return ""
    return text


def _answers(outcome: Json) -> list[Message]:
    found = []
    for question, choice in field(outcome, dict, "answers").items():
        words = ", ".join(map(str, choice)) if isinstance(choice, list) else str(choice)
        note = field(outcome, str, "annotations", question, "notes")
        if note and note not in words:
            words += f"\n{note}"
        found.append(Message("answer", words.strip(), question))
    return found


def _describe(call: Call | None) -> str:
    if call is None:
        return "a tool call"
    if call.tool == "ExitPlanMode":
        return PLAN
    return f"{call.tool} {call.target or call.command or call.url}".strip()
