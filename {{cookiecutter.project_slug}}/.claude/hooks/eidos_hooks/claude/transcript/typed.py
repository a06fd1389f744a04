"""Finds the user's own words in one row of a transcript.

Claude Code's own marks decide where a version sets them, and the wording only where it does not.
"""

from __future__ import annotations

import re

from eidos_hooks import Json
from eidos_hooks.claude import bridge, objects_at, transcript, value_at, voices
from eidos_hooks.claude.calls import Call
from eidos_hooks.claude.transcript.buffer import in_quotes
from eidos_hooks.items import Item

LONGEST_QUESTION = 300  # Characters.
INTERRUPTION = "[Request interrupted by user"
BLOCK_FEEDBACK = "Stop hook feedback:"
# Claude Code's own texts begin like this, where they stand in the user's place without a mark.
HOST_TEXTS = (
    BLOCK_FEEDBACK,
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    INTERRUPTION,
    "Tool loaded.",
)
# The arguments of these built-in commands are a request, and no setting.
COMMANDS_WITH_WORDS = ("/goal", "/plan")
OUTCOME = "toolUseResult"
PLAN = "the plan"
MARKS_REJECTIONS = (2, 1, 358)  # From this version on, a row says that the user has rejected.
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


def in_prompt(row: Json) -> str:
    """Return the words of a prompt that begins a turn, or that was typed during one."""
    attachment = value_at(row, dict, "attachment")
    if not attachment:
        return _words_of_prompt(row, value_at(row, dict, "message").get("content"))
    if attachment.get("commandMode", "prompt") != "prompt":
        return ""
    return _words_of_prompt(attachment, attachment.get("prompt"))


def as_scheduled(row: Json) -> str:
    """Return a scheduled prompt as the model wrote it. A slash command arrives in tags."""
    text = _own_text(value_at(row, dict, "message").get("content"))
    return _command(text) if _is_command(text) else text


def on_plan(row: Json) -> Item:
    """Return what was typed on approving a plan with "clear context". The plan is the model's."""
    words = _with_paste_edges(value_at(row, str, "planFeedback").strip())
    return Item("user", words, f"approving {in_quotes(PLAN)}")


def _may_have_dialog(row: Json, result: Json) -> bool:
    """Tell whether the user may have typed anything. Most results are successes, alone in a row."""
    is_alone = len(row["message"]["content"]) == 1 and not result.get("is_error")
    return not is_alone or "userFeedback" in row or "answers" in value_at(row, dict, OUTCOME)


def in_dialog(row: Json, result: Json, call: Call) -> list[Item]:
    """Return what was typed on a call. The tool's output never counts, whatever it looks like."""
    if not _may_have_dialog(row, result):
        return []
    is_unmarked = "userFeedback" not in row and "toolDenialKind" not in row
    may_be_forged = call.tool.startswith("mcp__") and is_unmarked  # A server words its own errors.
    subject = PLAN if call.tool == "ExitPlanMode" else call.describe()
    messages = []
    if not may_be_forged and (words := _rejection(row, result)):
        messages.append(Item("user", words, f"rejecting {in_quotes(subject)}"))
    elif call.tool in ("AskUserQuestion", ""):
        messages += _answers(value_at(row, dict, OUTCOME))
    if words := _approval(row):
        messages.append(Item("user", words, f"approving {in_quotes(subject)}"))
    return [item._replace(text=_with_paste_edges(item.text)) for item in messages if item.text]


def is_marked_human(marks: Json) -> bool:
    return value_at(marks, str, "origin", "kind") == "human"


def sending_plugin(marks: Json) -> str:
    """Return the name of the plugin that has sent a prompt, or "" if none has."""
    is_plugins = value_at(marks, str, "origin", "kind") == "plugin"
    return value_at(marks, str, "origin", "name") if is_plugins else ""


def can_be_withdrawn(row: Json) -> bool:
    """Tell whether Escape could take a prompt back, for as long as the model has not answered.

    That needs a terminal. A built-in command expects no answer, and what the bridge has sent stays.
    """
    is_built_in = transcript.text(row).startswith("<command-name>")
    is_from_terminal = not transcript.is_headless(row) and not sending_plugin(row)
    return "promptId" in row and is_from_terminal and not is_built_in


def _with_paste_edges(words: str) -> str:
    return voices.without_paste_tags(words.replace(voices.PASTE_EDGE, ""), voices.PASTE_EDGE)


def _words_of_prompt(marks: Json, content: Json) -> str:
    """Return the user's words in a prompt. `marks` is the object that says who has sent it."""
    text = _own_text(content)
    if _is_marked_as_another(marks) and not _is_from_fresh(marks, text):
        return ""
    if _is_command(text):
        return _with_paste_edges(_command(text))
    looks_like_another = text.startswith(HOST_TEXTS) or voices.is_from_another(text)
    if looks_like_another and not is_marked_human(marks):
        return ""
    return _with_paste_edges(text)


def _is_from_fresh(marks: Json, text: str) -> bool:
    """Tell whether the bridge has sent the words that were typed after /eidos-fresh.

    It sends them as a prompt of the user's, or else as the arguments of /eidos-resume.
    """
    if sending_plugin(marks) not in bridge.NAMES or marks.get("isMeta"):
        return False
    if value_at(marks, bool, "origin", "asUser"):
        return text != bridge.PROMPT_WITHOUT_WORDS
    return text.startswith("<command-message>")


def _is_marked_as_another(marks: Json) -> bool:
    flags = ("isMeta", "isCompactSummary", "isSidechain", "scheduledTaskId")
    return (
        any(marks.get(flag) for flag in flags)
        or value_at(marks, str, "origin", "kind") not in ("", "human")
        or marks.get("promptSource") == "system"
        or marks.get("rowSource") == "hook"  # A plugin has added it.
    )


def _own_text(content: Json) -> str:
    """Return a message's text without images, tool results, and what an editor has added."""
    if isinstance(content, str):
        return voices.without_additions(content)
    blocks = [block for block in objects_at(content) if block.get("type") == "text"]
    texts = [voices.without_additions(value_at(block, str, "text")) for block in blocks]
    return "\n".join(text for text in texts if text)


def _is_command(text: str) -> bool:
    return text.startswith(("<command-message>", "<command-name>")) and "</command-name>" in text


def _command(text: str) -> str:
    """Return a slash command as it was typed, or "" for most of Claude Code's own."""
    name = text.partition("<command-name>")[2].partition("</command-name>")[0]
    arguments = text.partition("<command-args>")[2].rpartition("</command-args>")[0].strip()
    is_built_in = text.startswith("<command-name>")  # A project's command starts otherwise.
    if is_built_in and not (name in COMMANDS_WITH_WORDS and arguments):
        return ""
    return f"{name} {arguments}".strip()


def _rejection(row: Json, result: Json) -> str:
    """Return the words that were typed on rejecting a call."""
    if row.get("feedbackTyped") is False:
        return ""
    if "userFeedback" in row:
        return value_at(row, str, "userFeedback").strip()
    if not result.get("is_error"):
        return ""
    would_be_marked = transcript.version(row) >= MARKS_REJECTIONS
    if would_be_marked and row.get("toolDenialKind") != "user-rejected":
        return ""
    match = REJECTION.fullmatch(transcript.text({"message": result}))
    return match["words"].strip() if match else ""


def _approval(row: Json) -> str:
    """Return the words that were typed on approving a call. They follow its result in the row."""
    text = _own_text(value_at(row, list, "message", "content"))
    source = value_at(row, str, "permissionDecision", "source")
    user_was_asked = not source or source.startswith("user")
    if not user_was_asked or row.get("isMeta") or text.startswith(HOST_TEXTS):
        return ""
    return text


def _answers(outcome: Json) -> list[Item]:
    """Return the user's answers to the questions of AskUserQuestion."""
    messages = []
    for question, choice in value_at(outcome, dict, "answers").items():
        words = ", ".join(map(str, choice)) if isinstance(choice, list) else str(choice)
        note = value_at(outcome, str, "annotations", question, "notes")
        if note and note not in words:
            words += f"\n{note}"
        about = f"answering your question {in_quotes(question, LONGEST_QUESTION)}"
        messages.append(Item("user", words.strip(), about))
    return messages
