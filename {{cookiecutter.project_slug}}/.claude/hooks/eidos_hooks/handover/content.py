"""What a handover holds. Every text in it has been cleared of secrets."""

from __future__ import annotations

import re

from eidos_hooks import prose
from eidos_hooks.prose import smalltalk
from eidos_hooks.util import fitting

TITLE = 70
UNTITLED = "Untitled"
GOAL = r"(?im)^[ \t]*## Goal(?::|[ \t]*$)\s*(?:[-*] )?([^#\s].*)"


class Utterance:
    """One message of the user's."""

    def __init__(self, message_id: str, words: str, lead_in: str = "") -> None:
        self.id = message_id  # Empty for a prompt that is not in the transcript yet.
        self.words = words
        self.lead_in = lead_in  # One line that is not the user's, on what the words refer to.


class Checkpoint:
    def __init__(self, text: str, saved: str, messages_after: int, path: str) -> None:
        self.text = text
        self.saved = saved  # The date and time, for people.
        self.messages_after = messages_after
        self.path = path  # Of its record.

    def without_next_steps(self) -> Checkpoint:
        """Steps that were next before a compaction are likely done, and would be done again."""
        kept = []
        dropped_level = 0  # Of the heading whose section is being dropped.
        for line, plain in zip(self.text.split("\n"), prose.without_fences(self.text)):
            heading = re.match(r"(#+)[ \t]+\W*(next steps\b)?", plain, re.IGNORECASE)
            if heading and heading[2]:
                dropped_level = len(heading[1])
            elif heading and len(heading[1]) <= dropped_level:
                dropped_level = 0
            if not dropped_level:
                kept.append(line)
        return Checkpoint("\n".join(kept).strip(), self.saved, self.messages_after, self.path)


class Handover:
    def __init__(self) -> None:
        self.checkpoint: Checkpoint | None = None
        self.entries: list[Utterance] = []  # Oldest first.
        self.tasks: list[str] = []
        self.notes: dict[str, str] = {}  # Texts from files, by path. They are not the user's words.
        self.left_out: list[str] = []  # In words, what lay past a limit.

    def is_empty(self) -> bool:
        return not (self.checkpoint or self.entries or self.tasks or self.notes)

    def extend(self, later: Handover) -> None:
        """Adds what came later. A message that both hold stays in its first place."""
        known = {entry.id for entry in self.entries if entry.id}
        new = [entry for entry in later.entries if entry.id not in known]
        self.entries += new
        if later.checkpoint:
            self.checkpoint = later.checkpoint
        elif self.checkpoint:
            self.checkpoint.messages_after += len(new)
        self.tasks = later.tasks or self.tasks
        self.notes.update(later.notes)
        self.left_out = list(dict.fromkeys(self.left_out + later.left_out))

    def title(self) -> str:
        """The checkpoint's goal, or else the first message of substance."""
        candidates = [goal(self.checkpoint.text)] if self.checkpoint else []
        requests = [x.words for x in self.entries if not smalltalk.is_small_talk(x.words)]
        candidates += [words for words in requests if len(words.split(None, 3)) > 2][:1]
        candidates += requests[:1]
        candidates += [goal(text) or f"Notes from {path}" for path, text in self.notes.items()]
        return as_title(next(filter(None, candidates), ""))


def goal(checkpoint: str) -> str:
    """The first line below a checkpoint's heading `## Goal`."""
    found = re.search(GOAL, checkpoint)
    return found[1] if found else ""


def as_title(text: str) -> str:
    return fitting.clip(fitting.one_line(text[: TITLE * 10]), TITLE) or UNTITLED
