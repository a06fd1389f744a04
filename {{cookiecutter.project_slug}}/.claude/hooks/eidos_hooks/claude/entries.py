"""The table of our hook entries. Wiring, repair, the check and unwiring all go by it."""

from __future__ import annotations


class Entry:
    """One command hook in a settings file. An event may have several."""

    def __init__(self, event: str, *, timeout: int, matcher: str = "", part: str = "") -> None:
        self.event = event
        self.timeout = timeout  # In seconds.
        self.matcher = matcher  # Empty for every occurrence of the event.
        self.part = part  # Tells the entries of one event apart.
        self.words = f"{event} {part}".strip()  # What follows `hook` in the command.


ENTRIES = (
    Entry("SessionStart", timeout=10),
    Entry("UserPromptSubmit", timeout=5),
    Entry("PreToolUse", timeout=5),
    Entry("PostToolBatch", timeout=5),
    Entry("Stop", timeout=10),
    Entry("PreCompact", timeout=10),
    Entry("SubagentStart", timeout=5),
    Entry("SubagentStop", timeout=5),
    Entry("StopFailure", timeout=5),
)
