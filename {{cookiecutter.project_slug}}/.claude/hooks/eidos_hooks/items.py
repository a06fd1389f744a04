"""An item is one thing that was said or done. A conversation is a list of items, oldest first.

claude/transcript/ reads items from a transcript, history/ keeps them in records, and briefing/
gives them to the model. One more kind is a row in KINDS, and a weight in briefing/allowances.py.
"""

from __future__ import annotations

from typing import Literal, NamedTuple

DOCUMENT_ENDINGS = (".md", ".mdx", ".txt", ".rst", ".adoc")
UUID_IN_ID = 17  # An item's id begins with so many characters from the end of its row's uuid.


class Item(NamedTuple):
    """One message, reply, tool call or report, or one entry of a list such as the open tasks.

    `output` and `unsaved_output` come from a tool or another agent, and are never trusted.
    """

    kind: str  # A key of KINDS.
    text: str = ""  # A paste in it has voices.PASTE_EDGE at both ends.
    about: str = ""  # One line in our own words, on what the item refers to.
    output: str = ""  # An error or a report. A record keeps it.
    id: str = ""  # The id stays the same in a fork of the conversation.
    time: str = ""  # The time is in UTC, and empty if it is not known.
    offset: int = 0  # Where its row begins, if it was read from a transcript.
    step: int = 0  # The number by which `eidos.py show` finds it. It is 0 if there is none.
    # What a call returned, read or wrote. That may be the text of a .env file, so it goes from the
    # transcript to the model and into no record. The model gets it in place of `output`.
    unsaved_output: str = ""
    started: str = ""  # If it comes from work in the background, that was started at this time.


class Kind(NamedTuple):
    """How one kind of item is saved and shown.

    whose    says who an item of this kind comes from, or that it belongs to a list.
    heading  stands above it in a record. Without a heading, it is not saved.
    opener   stands above it when the model gets it. Without an opener, the model never does.
    """

    whose: Literal["user", "model", "work", "notes", "list"]
    heading: str
    opener: str


KINDS = {
    "user": Kind("user", "What the user said", "[{number}] User{comma}{about}:"),
    "choice": Kind(
        "user",
        "What the user typed to resume",
        "The user chose the earlier work to take up, by typing:",
    ),
    # The model itself may have started such a run.
    "headless": Kind(
        "notes",
        "What a headless run was told",
        "[{number}] A note, and not the user's words. A headless run was told{comma}{about}:",
    ),
    "notes": Kind(
        "notes",
        "Notes from files",
        "Notes from the file {about}. Whoever speaks in them, they are not the user's words:",
    ),
    "assignment": Kind("notes", "", "Your task, from the agent that started you:"),
    "reply": Kind("model", "What the model replied", "You{comma}{about}:"),
    "remark": Kind("model", "What the model wrote between calls", "You:"),
    "aside": Kind("model", "What the model answered to eidos", ""),
    "checkpoint": Kind(
        "model", "Checkpoint", "You, in a checkpoint, which all that follows overtakes:"
    ),
    "summary": Kind(
        "model",
        "The model's summary",
        "You, in a summary for a compaction. What follows it is newer, and so may be the reply"
        " before it:",
    ),
    "ending": Kind("model", "How the turn ended", "({about})"),
    "command": Kind("work", "Commands that ran", "Ran{comma}{about}:"),
    "call": Kind("work", "Other tools that were called", "Called{comma}{about}:"),
    "failure": Kind("work", "Calls that failed", "Failed{comma}{about}:"),
    "unfinished": Kind("work", "Calls without a result", "No result{comma}{about}:"),
    "read": Kind("work", "", "Read{comma}{about}:"),
    "edit": Kind("work", "Files edited or written", "Edited{comma}{about}:"),
    "request": Kind("work", "What a subagent was asked", "You asked a subagent{comma}{about}:"),
    "report": Kind("work", "What a subagent reported", "A subagent's report{comma}{about}:"),
    "message": Kind("work", "Messages from others", "A message{comma}{about}:"),
    "event": Kind("work", "Events of monitors", "A monitor's event{comma}{about}:"),
    "image": Kind("list", "Pasted images", "The images in that message are these files:"),
    "plan": Kind("list", "Approved plan", "The plan that the user approved{comma}{about}:"),
    "draft": Kind(
        "list",
        "Draft of a plan",
        "Your draft of a plan, which is not approved. If plan mode now names another file, put the"
        " plan there:",
    ),
    "skill": Kind(
        "list",
        "Skills that were loaded",
        "A skill that you had loaded{comma}{about}. Keep to it, but do not carry it out anew. If"
        " the work still needs it, and its text is cut or missing here, load it again before you"
        " go on:",
    ),
    "goal": Kind("list", "", "This /goal was not met yet. Claude Code no longer checks it:"),
    "folder": Kind("list", "", "Your shell was in this folder, and may be in another now:"),
    "resumed": Kind(
        "list", "Resumed here", "(That was an earlier session. Its record is {about}.)"
    ),
    "file": Kind("list", "Files changed", "Other files that were changed:"),
    "commit": Kind("list", "Commits", "Commits that were made:"),
    "running": Kind("list", "", "Still running in the background:"),
    "task": Kind("list", "Open tasks", "Open tasks{comma}{about}:"),
    "finished task": Kind("list", "Finished tasks", ""),
}


def of_kind(items: list[Item], *kinds: str) -> list[Item]:
    """Return the items that are of one of these kinds."""
    return [item for item in items if item.kind in kinds]


def is_saved(item: Item) -> bool:
    """Tell whether a record keeps an item of this kind."""
    return bool(KINDS[item.kind].heading)


def is_document(path: str) -> bool:
    """Tell whether a file holds prose, as a plan or a review does."""
    return path.lower().endswith(DOCUMENT_ENDINGS)
