"""What a handover holds. Every text in it has been cleared of secrets."""

from __future__ import annotations

import re

from eidos_hooks import prose
from eidos_hooks.claude.voices import PASTE_EDGE
from eidos_hooks.prose import smalltalk
from eidos_hooks.util import fitting

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    ItemKind = Literal[
        "user",
        "headless",  # A prompt of another, headless run. The model itself may have written it.
        "notes",  # The text of a file.
        "reply",  # With which the model stopped.
        "step",  # What it wrote between two calls.
        "aside",  # Its answer to a reading, or to another question of ours.
        "checkpoint",
        "summary",
        "ending",  # Ours: a turn has ended without a reply.
    ]

TITLE = 70
UNTITLED = "Untitled"
# Three words, or as much in a script that has no spaces.
SUBSTANCE = r"\S\s+\S+\s+\S|[\u0e00-\u0eff\u3040-\u9fff]{5}"
GOAL = r"(?im)^[ \t]*## Goal(?::|[ \t]*$)\s*(?:[-*] )?([^#\s].*)"


class Item:
    """One thing that was said, or a note on how a turn ended."""

    def __init__(
        self, kind: ItemKind, text: str, item_id: str = "", lead_in: str = "", time: str = ""
    ) -> None:
        self.kind = kind
        # What was typed and what was pasted, in turns.
        self.pieces = text.split(PASTE_EDGE)
        self.id = item_id  # Empty for a prompt that is not in the transcript yet.
        # One line of ours: what the words refer to, or the path of a checkpoint or of notes.
        self.lead_in = lead_in
        self.time = time  # In UTC, or for a checkpoint as people read it. Empty if it is not known.
        self.is_headless = False  # `claude -p` was given it.
        self.is_kept = False  # Claude Code keeps it through the compaction that is under way.

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    @text.setter
    def text(self, text: str) -> None:
        self.pieces = [text]

    @property
    def is_search(self) -> bool:
        return self.pieces[0].startswith(("/eidos-search", "/eidos:eidos-search"))


class Handover:
    def __init__(self) -> None:
        self.items: list[Item] = []  # Oldest first, with one checkpoint and one summary at most.
        self.tasks: list[str] = []
        self.plan = ""  # The path of the plan that the user has approved.
        self.files: list[str] = []  # That were changed, newest first.
        self.commits: list[str] = []
        self.sessions: list[str] = []  # The ids of the earlier sessions that it holds.
        self.left_out: list[str] = []  # In words, what lay past a limit.

    def is_empty(self) -> bool:
        return not (self.items or self.tasks)

    def of_kind(self, *kinds: ItemKind) -> list[Item]:
        return [item for item in self.items if item.kind in kinds]

    @property
    def checkpoint(self) -> Item | None:
        return next(iter(self.of_kind("checkpoint")), None)

    def extend(self, later: Handover) -> None:
        """Adds what came later. What both hold stays in its first place."""
        replaced = {item.kind for item in later.of_kind("checkpoint", "summary")}
        notes = {item.id for item in later.of_kind("notes")}
        kept = [x for x in self.items if x.kind not in replaced and x.id not in notes]
        known = {item.id for item in kept if item.id}
        self.items = kept + [item for item in later.items if item.id not in known]
        self.tasks = later.tasks or self.tasks
        self.plan = later.plan or self.plan
        self.files = list(dict.fromkeys(later.files + self.files))
        self.commits = list(dict.fromkeys(self.commits + later.commits))
        self.sessions = list(dict.fromkeys(self.sessions + later.sessions))
        self.left_out = list(dict.fromkeys(self.left_out + later.left_out))

    def title(self) -> str:
        """The checkpoint's goal, or else the first message of substance."""
        candidates = [goal(self.checkpoint.text)] if self.checkpoint else []
        prompts = self.of_kind("user") or self.of_kind("headless")
        said = [item.text for item in prompts if not item.is_search]
        requests = [words for words in said if not smalltalk.is_small_talk(words)]
        candidates += [words for words in requests if re.search(SUBSTANCE, words[:500])][:1]
        candidates += requests[:1]
        candidates += [goal(x.text) or f"Notes from {x.lead_in}" for x in self.of_kind("notes")]
        return as_title(next(filter(None, candidates), ""))


def checkpoint(text: str, path: str, saved: str) -> Item:
    return Item("checkpoint", text, lead_in=path, time=saved)


def notes(text: str, path: str) -> Item:
    return Item("notes", text, f"notes:{fitting.digest(path)}", path)


def without_next_steps(text: str) -> str:
    """Steps that were next before a compaction are likely done, and would be done again."""
    kept = []
    dropped_level = 0  # Of the heading whose section is being dropped.
    for line, plain in zip(text.split("\n"), prose.without_fences(text)):
        heading = re.match(r"(#+)[ \t]+\W*(next steps\b)?", plain, re.IGNORECASE)
        if heading and heading[2]:
            dropped_level = len(heading[1])
        elif heading and len(heading[1]) <= dropped_level:
            dropped_level = 0
        if not dropped_level:
            kept.append(line)
    return "\n".join(kept).strip()


def goal(checkpoint: str) -> str:
    """The first line below a checkpoint's heading `## Goal`."""
    found = re.search(GOAL, checkpoint)
    return found[1] if found else ""


def as_title(text: str) -> str:
    return fitting.clip(fitting.one_line(text[: TITLE * 10]), TITLE) or UNTITLED
