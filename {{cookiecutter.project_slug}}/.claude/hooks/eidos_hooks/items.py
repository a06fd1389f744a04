"""An item is one thing that was said or done. A conversation is a list of them, oldest first.

claude/transcript/ reads items from a transcript, history/ keeps them in records, and briefing/
gives them to the model. One more kind is a row in KINDS, and a rung in briefing/ladder.py.
"""

from __future__ import annotations

from typing import Literal, NamedTuple


class Item(NamedTuple):
    kind: str  # A key of KINDS.
    text: str = ""  # A paste in it has voices.PASTE_EDGE at both ends.
    about: str = ""  # One line in our own words, on what the item refers to.
    output: str = ""  # What came back from a tool or a subagent. It is never trusted.
    id: str = ""  # The same in a fork of the conversation.
    time: str = ""  # In UTC. Empty if it is not known.
    offset: int = 0  # Of its line, if it was read from a transcript.


class Kind(NamedTuple):
    """`heading` stands above it in a record, and `opener` when the model gets it."""

    whose: Literal["user", "model", "work", "notes", "list"]
    heading: str
    opener: str


KINDS = {
    "user": Kind("user", "What the user said", "[{number}] User{comma}{about}:"),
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
    "reply": Kind("model", "What the model replied", "You{comma}{about}:"),
    "step": Kind("model", "What the model wrote between calls", "You:"),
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
    "failure": Kind("work", "Calls that failed", "Failed{comma}{about}:"),
    "unfinished": Kind("work", "Calls without a result", "No result{comma}{about}:"),
    "edit": Kind("work", "Files edited or written", "Edited{comma}{about}:"),
    "request": Kind("work", "What a subagent was asked", "You asked a subagent{comma}{about}:"),
    "report": Kind("work", "What a subagent reported", "A subagent's report{comma}{about}:"),
    "plan": Kind("list", "Approved plan", "The plan that the user approved is in:"),
    "resumed": Kind(
        "list", "Resumed here", "(That was an earlier session. Its record is {about}.)"
    ),
    "file": Kind("list", "Files changed", "Other files that were changed:"),
    "commit": Kind("list", "Commits", "Commits that were made:"),
    "running": Kind("list", "Background work", "Still running in the background:"),
    "task": Kind("list", "Open tasks", "Open tasks{comma}{about}:"),
    "finished task": Kind("list", "Finished tasks", ""),
}


def of_kind(items: list[Item], *kinds: str) -> list[Item]:
    return [item for item in items if item.kind in kinds]
