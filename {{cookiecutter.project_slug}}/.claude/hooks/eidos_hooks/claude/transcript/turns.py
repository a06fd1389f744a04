"""The model's side of a transcript: what it wrote, and how each turn ended."""

from __future__ import annotations

import re

from eidos_hooks import Json, prose
from eidos_hooks.claude import transcript
from eidos_hooks.claude.transcript.found import Found, in_quotes, placed
from eidos_hooks.items import Item

# What Claude Code puts around a summary, which tells the model to go on without a word.
BEFORE_SUMMARY = r"""(?xs)
    \A This[ ]session[ ]is[ ]being[ ]continued [^\n]* \n \s*
    (?: <system-reminder> .*? </system-reminder> \s* )?
    (?: Summary: \s* )?
"""
AFTER_SUMMARY = "If you need specific details from before compaction"
# A request of ours whose answer is no work: it has our mark, or is a reading alone.
ASIDE = r"(?m)^\[eidos aside\]|^\[context used: \d+%\].*\s*\Z"
INTERRUPTED = "The user interrupted this turn."
CUT_OFF = "This turn ended without a reply."


class Turns:
    """Is told in order of each text and call of the model's, and of what prompts it."""

    def __init__(self, found: Found) -> None:
        self.last_call = -1  # Its offset, for as long as no text or ending has followed it.
        self._found = found
        self._undecided: list[Item] = []  # Steps if a call follows them, and otherwise answers.
        self._requests: list[str] = []  # Of Stop hooks, which the model is answering.
        self._has_answered = False
        self._owes_checkpoint = False

    def see_text(self, offset: int, row: Json, text: str) -> None:
        if row.get("isApiErrorMessage"):
            error = in_quotes(text.partition("\n")[0])
            self.end(f"This turn failed, with the error {error}.", offset, row)
        elif transcript.is_reply(row):
            self._undecided.append(placed(Item("reply", text), offset, row))
            self._has_answered = True
            self.last_call = -1

    def see_call(self, offset: int) -> None:
        """With it the model is at work, whatever it was asked."""
        for item in self._undecided:
            self._found.add(item._replace(kind="step"))
        self._undecided = []
        self._requests = []
        self.last_call = offset

    def see_prompt(self, *, asks_for_checkpoint: bool = False) -> None:
        self.take_answers()
        self._requests = []
        self._owes_checkpoint = asks_for_checkpoint

    def see_request(self, text: str) -> None:
        """Several hooks can send the model on at one Stop."""
        if self._has_answered:
            self.see_prompt()
        self._requests.append(text)
        self._owes_checkpoint |= "## Goal" in text

    def see_summary(self, offset: int, row: Json) -> None:
        """One can come between a request and its answer."""
        self.take_answers()
        text = re.sub(BEFORE_SUMMARY, "", transcript.text(row))
        text = text.rpartition(AFTER_SUMMARY)[0].strip() or text
        self._found.add(placed(Item("summary", text), offset, row))

    def end(self, how: str, offset: int, row: Json) -> None:
        """For a turn that ends otherwise than with a reply."""
        self.take_answers()
        self._found.add(placed(Item("ending", about=how), offset, row, "end"))
        self.last_call = -1

    def take_answers(self) -> None:
        """No call has followed the last texts."""
        is_aside = bool(self._requests) and all(re.search(ASIDE, x) for x in self._requests)
        for item in self._undecided:
            if self._owes_checkpoint and prose.has_goal(item.text):
                self._found.add(item._replace(kind="checkpoint"))
            elif not is_aside:
                self._found.add(item)
            elif item.text != ".":
                self._found.add(item._replace(kind="aside"))
        self._undecided = []
        self._has_answered = False
