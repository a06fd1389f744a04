"""Reads the model's side of a transcript: what it wrote, and how each turn ended."""

from __future__ import annotations

import re

from eidos_hooks import Json, prose
from eidos_hooks.claude import transcript
from eidos_hooks.claude.transcript.buffer import ItemBuffer, Place, in_quotes
from eidos_hooks.items import Item

# Claude Code puts these around a summary. They tell the model to go on without a word.
BEFORE_SUMMARY = r"""(?xs)
    \A This[ ]session[ ]is[ ]being[ ]continued [^\n]* \n \s*
    (?: <system-reminder> .*? </system-reminder> \s* )?
    (?: Summary: \s* )?
"""
AFTER_SUMMARY = "If you need specific details from before compaction"
# An aside is a request of ours whose answer is no work. It has our mark, or is a reading alone.
ASIDE = r"(?m)^\[eidos aside\]|^\[context used: \d+%\].*\s*\Z"
INTERRUPTED = "The user interrupted this turn."
CUT_OFF = "This turn ended without a reply."
UNANSWERED = "That message got no answer. The user may have withdrawn it, so ask before you act."


class Turns:
    """Makes items of the model's texts, by following its texts, calls and prompts in order.

    What a text is shows only afterwards. If a call follows, it was a remark in the middle of the
    work. Otherwise it was an answer: a reply, a checkpoint, or the answer to an aside.
    """

    def __init__(self, buffer: ItemBuffer) -> None:
        self.ends_in_call = False  # No text and no ending has followed the model's last call.
        self._buffer = buffer
        self._undecided: list[Item] = []  # The texts since the last call or prompt.
        self._stop_requests: list[str] = []  # What Stop hooks have asked, and the model answers.
        self._has_answered = False
        self._owes_checkpoint = False

    def see_text(self, offset: int, row: Json, text: str) -> None:
        if row.get("isApiErrorMessage"):
            error = in_quotes(text.partition("\n")[0])
            self.end(f"This turn failed, with the error {error}.", offset, row)
        elif transcript.is_reply(row):
            self._undecided.append(self._buffer.next_place(offset, row).of(Item("reply", text)))
            self._has_answered = True
            self.ends_in_call = False

    def see_call(self, *, is_reply: bool = False) -> None:
        """Note that the model is at work, whatever it was asked. Some calls send a reply."""
        for item in self._undecided:
            self._buffer.add(item._replace(kind="remark"))
        self._undecided = []
        self._stop_requests = []
        self.ends_in_call = not is_reply

    def see_prompt(self, *, asks_for_checkpoint: bool = False) -> None:
        self.keep_answers()
        self._stop_requests = []
        self._owes_checkpoint = asks_for_checkpoint

    def see_stop_request(self, text: str) -> None:
        """Note that a Stop hook sends the model on. Several hooks can do so at one Stop."""
        if self._has_answered:
            self.see_prompt()
        self._stop_requests.append(text)
        self._owes_checkpoint |= "## Goal" in text

    def see_summary(self, offset: int, row: Json) -> None:
        """Keep a compaction's summary. It can come between a request and the answer to that."""
        self.keep_answers()
        text = re.sub(BEFORE_SUMMARY, "", transcript.text(row))
        text = text.rpartition(AFTER_SUMMARY)[0].strip() or text
        self._buffer.add(self._buffer.next_place(offset, row).of(Item("summary", text)))

    def end(self, how: str, offset: int, row: Json) -> None:
        """Note that a turn has ended otherwise than with a reply."""
        self.keep_answers()
        self._buffer.add(Place(offset, row).of(Item("ending", about=how), "end"))
        self.ends_in_call = False

    def keep_answers(self) -> None:
        """Keep the last texts as answers, now that no call can follow them."""
        requests = self._stop_requests
        answers_aside = bool(requests) and all(re.search(ASIDE, text) for text in requests)
        for item in self._undecided:
            if self._owes_checkpoint and prose.has_goal(item.text):
                self._buffer.add(item._replace(kind="checkpoint"))
            elif not answers_aside:
                self._buffer.add(item)
            elif item.text != ".":
                self._buffer.add(item._replace(kind="aside"))
        self._undecided = []
        self._has_answered = False
