"""Follows what is in force around a conversation: skills, plans, /goal and the shell's folder.

A compaction keeps all of these by itself, and /clear loses them.
"""

from __future__ import annotations

import os
import re

from eidos_hooks import Json, redact
from eidos_hooks.claude import value_at
from eidos_hooks.claude.calls import Call
from eidos_hooks.claude.transcript.buffer import ItemBuffer, Place, in_quotes
from eidos_hooks.claude.transcript.rewinds import Undone
from eidos_hooks.items import Item, of_kind
from eidos_hooks.util import files

LONGEST_TEXT = 30_000  # Characters of a skill or a plan.
MOST_BYTES = 1 << 20  # A larger plan file is not read.
SKILL_FOLDER = re.compile(r"Base directory for this skill: (.+)\s*")
# Claude Code sends a note like this in place of a text that the model has already.
ALREADY_LOADED = re.compile(r"\(?(?:Skill \S+ (?:is|was) already loaded|Re-invocation of )")
GOAL_CANCELLED = "Here the user cancelled the /goal. It no longer holds."
GOAL_OVER = "Here the /goal came to its end. It no longer holds."


class Surroundings:
    """Follows the rows that change what is in force, and settles what still is at the end."""

    def __init__(self, buffer: ItemBuffer) -> None:
        self._buffer = buffer
        self._skill_of_call: dict[str, str] = {}  # The skill that a call loads, by the call's id.
        self._skill_of_prompt: dict[str, str] = {}  # The last typed command, by its row's uuid.
        # Some versions write a session's first rows in any order, and so a text before its command.
        self._unclaimed_text: tuple[int, Json, str] | None = None
        self._goals: dict[int, Item | None] = {}  # The goal that holds from an offset on, if any.
        self._plan_files: dict[int, str] = {}  # The file that plan mode has named at an offset.
        self._first_folder = ""
        self._last_folder = Item("folder")

    def see_folder(self, row: Json) -> None:
        folder = row.get("cwd")
        if folder and folder != self._last_folder.text and isinstance(folder, str):
            self._first_folder = self._first_folder or folder
            self._last_folder = Item("folder", folder, time=value_at(row, str, "timestamp"))

    def see_call(self, block: Json) -> None:
        if block.get("name") == "Skill":
            call = Call.from_transcript(block)
            self._skill_of_call[call.id] = call.given("skill")

    def see_command(self, row: Json, command: str) -> None:
        """Note a prompt's first word. If that is a skill or a command, its text follows the row."""
        is_command = value_at(row, str, "message", "content").startswith("<command-message>")
        uuid = value_at(row, str, "uuid")
        if uuid and is_command and not command.startswith("/eidos-"):
            self._skill_of_prompt = {uuid: command}
            if self._unclaimed_text:
                self.see_hidden_text(*self._unclaimed_text)

    def see_hidden_text(self, offset: int, row: Json, text: str) -> None:
        """Keep a text that the user is not shown, if it is that of a skill."""
        called = self._skill_of_call.get(value_at(row, str, "sourceToolUseID"), "")
        typed = self._skill_of_prompt.get(value_at(row, str, "parentUuid"), "")
        name = (called or typed).removeprefix("/")
        self._unclaimed_text = None if name else (offset, row, text)
        if not name or ALREADY_LOADED.match(text):
            return
        about = ""
        if folder := SKILL_FOLDER.match(text):
            about = f"from the folder {in_quotes(folder[1], 300)}"
            text = text[folder.end() :]
        skill = Item("skill", name, about, unsaved_output=redact.without_middle(text, LONGEST_TEXT))
        place = self._buffer.next_place(offset, row)
        self._buffer.add(place.of(skill), place.of(skill._replace(unsaved_output=text)))

    def see_goal(self, offset: int, row: Json, status: Json) -> None:
        """Note that a goal was set, checked or ended. Cancelling counts as meeting it."""
        is_from_command = status.get("sentinel")  # Otherwise Claude Code has checked the goal.
        if status.get("met") or status.get("failed"):
            self._goals[offset] = None
            how = GOAL_CANCELLED if is_from_command else GOAL_OVER
            self._buffer.add(Place(offset, row).of(Item("ending", about=how), "goal"))
        elif is_from_command:
            condition = value_at(status, str, "condition")
            self._goals[offset] = Item("goal", condition, time=value_at(row, str, "timestamp"))

    def see_plan_mode(self, offset: int, plan_file: str) -> None:
        self._plan_files[offset] = plan_file

    def settle(self, items: list[Item], undone: Undone) -> list[Item]:
        """Return the items that were not undone, with each skill once and what else is in force."""
        newest_of_skill = {skill.text: skill for skill in of_kind(items, "skill")}
        settled = [
            item for item in items if item.kind != "skill" or item is newest_of_skill[item.text]
        ]
        settled = self._with_draft(settled, undone)
        goals = [goal for offset, goal in self._goals.items() if offset not in undone]
        if goals and goals[-1]:
            settled.append(goals[-1])
        if self._last_folder.text != self._first_folder:
            settled.append(self._last_folder)
        return settled

    def _with_draft(self, items: list[Item], undone: Undone) -> list[Item]:
        """Put the plan file's text after its last edit, unless the user has approved it since."""
        approved_at = max((plan.offset for plan in of_kind(items, "plan")), default=-1)
        plan_files = [
            path
            for offset, path in self._plan_files.items()
            if offset > approved_at and offset not in undone
        ]
        edits = [
            edit
            for edit in of_kind(items, "edit")
            if edit.offset > approved_at and edit.text in plan_files
        ]
        if not edits:
            return items
        last_edit = edits[-1]
        draft = plan_item(last_edit.text)._replace(
            kind="draft", id=f"{last_edit.id}.draft", time=last_edit.time, offset=last_edit.offset
        )
        after_edit = items.index(last_edit) + 1
        return [*items[:after_edit], draft, *items[after_edit:]]


def plan_item(path: str, text: str = "") -> Item:
    """Return the item for an approved plan. If no text is given, it is that of the file."""
    if not text and os.path.isfile(path):
        try:
            text = files.read_text(path, MOST_BYTES)
        except OSError:
            text = ""  # The model still gets the path.
    return Item("plan", path, output=redact.without_middle(text.strip(), LONGEST_TEXT))
