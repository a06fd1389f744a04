"""A message of either side, and how to find the user's own words in one record of a transcript.

Claude Code's own marks decide where a version sets them, and the wording only where it does not.
"""

from __future__ import annotations

import re

from eidos_hooks import Json, redact
from eidos_hooks.claude import field, objects, transcript, voices
from eidos_hooks.claude.calls import Call
from eidos_hooks.util import fitting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Literal

    Occasion = Literal[
        "prompt", "rejection", "approval", "answer",  # The user's.
        "reply",  # The model's text with which it stopped.
        "step",  # What it wrote between two calls.
        "summary",  # What it wrote for a compaction.
        "interruption", "failure", "silence",  # How a turn ended that has no reply.
    ]  # fmt: skip
    FindCall = Callable[[str], Call | None]

MESSAGE_LIMIT = 100_000  # Characters.
SHORTENED = 1000
OVERHEAD = 100  # What a message counts towards a total beyond its words.

USERS = ("prompt", "rejection", "approval", "answer")
INTERRUPTION = "[Request interrupted by user"
BLOCK_FEEDBACK = "Stop hook feedback:"
# How Claude Code's own texts begin, where they stand in the user's place without a mark.
HOST_TEXTS = (
    BLOCK_FEEDBACK,
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    INTERRUPTION,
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
    """Something that the user or the model said."""

    def __init__(self, occasion: Occasion, words: str, subject: str = "") -> None:
        self.occasion = occasion
        self.words = words
        self.subject = subject  # The call or the question that words typed in a dialog are about.
        self.begins_turn = False
        self.can_be_withdrawn = False  # Escape takes it back until the model has answered.
        self.blocks: tuple[str, ...] = ()  # Of a reply: the reasons of Stop hooks that it answers.
        self.id = ""  # The same in a fork of the conversation.
        self.offset = 0
        self.timestamp = ""
        self.is_headless = False

    @property
    def is_users(self) -> bool:
        return self.occasion in USERS

    def stand_at(self, offset: int, record: Json, number: int = 0) -> Message:
        """Notes the record that it is from, and which of that record's messages it is."""
        name = field(record, str, "uuid")[-17:] or f"{offset}-{fitting.digest(self.words[:100])}"
        self.id = f"{name}.{number}"
        self.offset = offset
        self.timestamp = field(record, str, "timestamp")
        self.is_headless = transcript.is_headless(record)
        return self


class BoundedList:
    """Messages within a limit on memory. Past it long ones are cut, and then the middle goes."""

    def __init__(self, characters: int) -> None:
        self.messages: list[Message] = []
        self.cut = 0
        self.dropped = 0
        self._most = characters
        self._total = 0
        self._longest = MESSAGE_LIMIT

    def add(self, message: Message) -> None:
        self._shorten(message)
        self.messages.append(message)
        self._total += len(message.words) + OVERHEAD
        if self._total <= self._most:
            return
        if self._longest > SHORTENED:
            self._longest = SHORTENED
            for earlier in self.messages:
                self._shorten(earlier)
        else:
            middle = slice(len(self.messages) * 4 // 10, len(self.messages) // 2)
            self.dropped += len(self.messages[middle])
            del self.messages[middle]
        self._total = sum(len(kept.words) + OVERHEAD for kept in self.messages)

    def _shorten(self, message: Message) -> None:
        if len(message.words) > self._longest:
            message.words = redact.without_middle(message.words, self._longest)
            self.cut += 1


def of_user(record: Json, find_call: FindCall) -> list[Message]:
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
        for message in found:
            message.begins_turn = True
            message.can_be_withdrawn = _can_be_withdrawn(record)
    for message in found:
        words = message.words.replace(voices.PASTE_EDGE, "")
        message.words = voices.without_paste_tags(words, voices.PASTE_EDGE)
    return [message for message in found if message.words.strip()]


def is_block_feedback(record: Json) -> bool:
    """Whether the record is the reason with which a Stop hook has blocked."""
    return not is_marked_human(record) and transcript.text(record).startswith(BLOCK_FEEDBACK)


def is_interruption(record: Json) -> bool:
    """Whether the record is Claude Code's note that the user has pressed Escape."""
    return not is_marked_human(record) and transcript.text(record).startswith(INTERRUPTION)


def _can_be_withdrawn(record: Json) -> bool:
    """A prompt that was sent to the model from a terminal. A built-in command expects no answer."""
    is_built_in = transcript.text(record).startswith("<command-name>")
    return "promptId" in record and not is_built_in and not transcript.is_headless(record)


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
    if looks_like_another and not is_marked_human(marks):
        return []
    return [Message("prompt", text)]


def is_marked_human(marks: Json) -> bool:
    return field(marks, str, "origin", "kind") == "human"


def _is_marked_as_another(marks: Json) -> bool:
    flags = ("isMeta", "isCompactSummary", "isSidechain", "scheduledTaskId")
    return (
        any(marks.get(flag) for flag in flags)
        or field(marks, str, "origin", "kind") not in ("", "human")
        or marks.get("promptSource") == "system"
        or marks.get("rowSource") == "hook"  # A plugin has added it.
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
