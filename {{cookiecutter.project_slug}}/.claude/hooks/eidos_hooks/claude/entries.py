"""The table of our hook entries. Wiring, repair, the check and unwiring all go by it."""

from __future__ import annotations

from typing import NamedTuple


class Entry(NamedTuple):
    """One command hook in a settings file. An event may have several."""

    event: str
    timeout: int  # In seconds.
    matcher: str = ""  # Empty for every occurrence of the event.
    part: str = ""  # Tells the entries of one event apart.

    @property
    def words(self) -> str:
        """What follows `hook` in the command."""
        return f"{self.event} {self.part}".strip()


# Every release has wired these, so a settings file that lacks one is faulty.
ESSENTIAL = (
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
ENTRIES = (
    *ESSENTIAL,
    Entry("SessionEnd", timeout=10),
    # Claude Code limits the output of each entry, so a long recall comes in several parts.
    Entry("SessionStart", timeout=10, matcher="compact", part="2"),
    Entry("SessionStart", timeout=10, matcher="compact", part="3"),
    Entry("SessionStart", timeout=10, matcher="compact", part="4"),
    Entry("UserPromptExpansion", timeout=10, matcher="eidos-resume", part="2"),
    Entry("UserPromptExpansion", timeout=10, matcher="eidos-resume", part="3"),
    Entry("UserPromptExpansion", timeout=10, matcher="eidos-resume", part="4"),
)
