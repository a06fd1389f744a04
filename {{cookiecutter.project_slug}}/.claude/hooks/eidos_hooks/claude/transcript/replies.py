"""The model's side of a transcript: what it wrote, and how each turn ended."""

from __future__ import annotations

import re
from array import array

from eidos_hooks import Json
from eidos_hooks.claude import field, transcript
from eidos_hooks.claude.transcript import messages
from eidos_hooks.claude.transcript.messages import BoundedList, Message

TOTAL_LIMIT = 3_000_000  # Characters.
# What Claude Code puts around a summary, which tells the model to go on without a word.
BEFORE_SUMMARY = r"""(?xs)
    \A This[ ]session[ ]is[ ]being[ ]continued [^\n]* \n \s*
    (?: <system-reminder> .*? </system-reminder> \s* )?
    (?: Summary: \s* )?
"""
AFTER_SUMMARY = "If you need specific details from before compaction"


class Replies:
    """Is told in order of each record of the model's, and of each on the user's side."""

    def __init__(self) -> None:
        self.said = BoundedList(TOTAL_LIMIT)
        self.places: dict[str, int] = {}  # The offset of each text, by the uuid of its record.
        self.responses = array("q")  # Where each answer to a request begins.
        self.last_offset = -1  # Of the newest record that shows a prompt to have been taken up.
        self._is_responding = False
        self._undecided: list[Message] = []  # Replies, unless a call follows them.
        self._blocks: tuple[str, ...] = ()
        self.is_unfinished = False  # A call was the last thing that the model did.

    def see_response(self, offset: int) -> None:
        if not self._is_responding:
            self.responses.append(offset)
        self._is_responding = True
        self.last_offset = offset

    def see_text(self, offset: int, record: Json) -> None:
        text = transcript.text(record)
        if record.get("isApiErrorMessage"):
            self._end_turn(Message("failure", text.partition("\n")[0]).stand_at(offset, record))
        elif text and transcript.is_reply(record):
            message = Message("reply", text).stand_at(offset, record)
            message.blocks = self._blocks
            self.said.add(message)
            self.places[field(record, str, "uuid")] = offset
            self._undecided.append(message)
            self.is_unfinished = False

    def see_call(self) -> None:
        """With it the model is at work, whatever it was asked."""
        for message in self._undecided:
            message.occasion = "step"
            message.blocks = ()
        self._undecided = []
        self._blocks = ()
        self.is_unfinished = True

    def see_result(self) -> None:
        self._is_responding = False

    def see_prompt(self, offset: int, record: Json, *, is_typed: bool) -> None:
        """For whatever stands in the user's place, other than a tool's result."""
        follows_block = not self._is_responding
        self._is_responding = False
        self._undecided = []
        if record.get("isCompactSummary"):  # One can come between a block and its answer.
            self.said.add(Message("summary", _summary(record)).stand_at(offset, record))
        elif messages.is_block_feedback(record):
            earlier = self._blocks if follows_block else ()
            self._blocks = (*earlier, transcript.text(record))
        elif messages.is_interruption(record):
            self._end_turn(Message("interruption", "").stand_at(offset, record))
        else:
            self._blocks = ()
            if is_typed and self.is_unfinished:
                # It belongs to the turn before, which a rewind of this prompt leaves standing.
                self._end_turn(Message("silence", "").stand_at(offset - 1, record, -1))

    def see_request(self, text: str) -> None:
        """For context that a Stop hook has added, which sends the model on as a block does."""
        self._blocks = (text,) if self._is_responding else (*self._blocks, text)
        self._is_responding = False
        self._undecided = []

    def _end_turn(self, ending: Message) -> None:
        self.said.add(ending)
        self.last_offset = ending.offset
        self._undecided = []
        self.is_unfinished = False


def _summary(record: Json) -> str:
    text = re.sub(BEFORE_SUMMARY, "", transcript.text(record))
    return text.rpartition(AFTER_SUMMARY)[0].strip() or text
