"""A conversation's use of its context, turn by turn, and its tool results by size."""

from __future__ import annotations

import bisect
from typing import NamedTuple

from eidos_hooks import Json
from eidos_hooks.claude import history, transcript
from eidos_hooks.claude.calls import Call
from eidos_hooks.claude.fields import field
from eidos_hooks.claude.transcript import Reply


class Turn(NamedTuple):
    """A turn with a compaction in it appears twice."""

    number: int
    prompt: str
    after_compaction: bool
    last_reply: Reply


class Result(NamedTuple):
    turn: int
    characters: int
    call: str


class Turns:
    def __init__(self, path: str) -> None:
        self._replies: dict[int, Reply] = {}
        self._results: list[tuple[int, int, str]] = []  # The offset, the size and the call.
        self._calls: dict[str, str] = {}
        self._conversation = history.read(path, watcher=self._see)
        # What a fork has from its parent's transcript lies before offset 0, and is not charted.
        own = [message for message in self._conversation.messages if message.offset >= 0]
        self._prompts = [message for message in own if message.occasion == "prompt"]
        self._starts = [prompt.offset for prompt in self._prompts]
        self._compactions = sorted(at for at in self._conversation.compactions if at >= 0)

    def turns(self) -> list[Turn]:
        turns: list[Turn] = []
        compactions_before = 0
        for offset, reply in self._kept_replies().items():
            number = bisect.bisect(self._starts, offset)
            compactions = bisect.bisect(self._compactions, offset)
            is_after_compaction = compactions > compactions_before
            compactions_before = compactions
            if turns and turns[-1].number == number and not is_after_compaction:
                turns[-1] = turns[-1]._replace(last_reply=reply)
            else:
                prompt = self._prompts[number - 1].words if number else ""
                turns.append(Turn(number, prompt, is_after_compaction, reply))
        return turns

    def ends_in_compaction(self) -> bool:
        return max(self._compactions, default=-1) > max(self._kept_replies(), default=-1)

    def results(self) -> list[Result]:
        return [
            Result(bisect.bisect(self._starts, offset), characters, call)
            for offset, characters, call in self._results
            if not self._conversation.is_undone(offset)
        ]

    def _kept_replies(self) -> dict[int, Reply]:
        is_undone = self._conversation.is_undone
        return {offset: reply for offset, reply in self._replies.items() if not is_undone(offset)}

    def _see(self, offset: int, record: dict[str, Json]) -> None:
        for block in transcript.blocks(record, "tool_use"):
            call = Call.from_transcript(block)
            self._calls[call.id] = f"{call.tool} {call.target or call.command or call.url}"
        for block in transcript.blocks(record, "tool_result"):
            name = self._calls.pop(field(block, str, "tool_use_id"), "unknown tool")
            self._results.append((offset, len(transcript.text({"message": block})), name))
        if transcript.is_reply(record) and (reply := Reply(record)).tokens:
            self._replies[offset] = reply
