"""Charts a session's use of its context, turn by turn."""

from __future__ import annotations

import bisect
import json
import os
from argparse import Namespace
from pathlib import Path
from typing import NamedTuple

from eidos_hooks import Json
from eidos_hooks.claude import field, sessions, transcript
from eidos_hooks.claude.calls import Call
from eidos_hooks.claude.transcript import Reply, conversation
from eidos_hooks.config import Config
from eidos_hooks.core.state import State
from eidos_hooks.items import of_kind
from eidos_hooks.meter.measurement import Measurement, Window
from eidos_hooks.meter.measuring import Meter
from eidos_hooks.redact import excerpt
from eidos_hooks.store import Store
from eidos_hooks.util import fitting

WIDTH = 40
LARGEST = 5
COMPACTED = "     " + " compacted ".center(WIDTH, "─")


def run(store: Store, arguments: Namespace) -> int:
    path = arguments.transcript or sessions.newest_transcript(store.root)
    if not path or not os.path.isfile(path):
        problem = f"{path} is not a file" if path else "this project has no session yet"
        raise ValueError(f"{problem}. Give the path of a transcript, a .jsonl file.")
    report = _report(store, path)
    if arguments.json:
        print(json.dumps(report, indent=2))
    else:
        _print_chart(report)
        _print_results(report["largest_results"])
    return 0


def _report(store: Store, path: str) -> dict[str, Json]:
    meter = Meter(store, Config(store.root, os.environ), State.read(store, Path(path).stem))
    session = TurnsOfSession(path)
    rows = []
    turns = session.turns()
    for turn, window in zip(turns, _windows(meter, [turn.last_reply for turn in turns])):
        measurement = Measurement(turn.last_reply.tokens, window)
        row = {
            "turn": turn.number,
            "prompt": _short(turn.prompt, 40),
            "after_compaction": turn.after_compaction,
            "tokens": measurement.tokens,
            "window": measurement.window.tokens,
            "percent": measurement.percent,
        }
        rows.append(row)
    largest = sorted(session.results(), key=lambda result: -result.characters)[:LARGEST]
    return {
        "transcript": path,
        "turns": rows,
        "ends_in_compaction": session.ends_in_compaction(),
        "largest_results": [
            {"characters": result.characters, "turn": result.turn, "call": _short(result.call, 90)}
            for result in largest
        ],
    }


def _windows(meter: Meter, replies: list[Reply]) -> list[Window]:
    """An assumed window grows when a reply outgrows it. Then it was that large all along."""
    found = [(reply.model, meter.window_at(reply, reply.timestamp)) for reply in replies]
    largest = dict(sorted((x for x in found if x[1].assumed), key=lambda x: x[1].tokens))
    return [largest[model] if window.assumed else window for model, window in found]


def _print_chart(report: dict[str, Json]) -> None:
    print(report["transcript"])
    for before, turn in zip([*report["turns"][:1], *report["turns"]], report["turns"]):
        if turn["after_compaction"]:
            print(COMPACTED)
        if turn["window"] != before["window"]:
            print("     " + f" window is now {turn['window']:,} ".center(WIDTH, "─"))
        bar = "█" * round(turn["percent"] * WIDTH / 100)
        figures = f"{turn['percent']:>3}% {turn['tokens']:>9,}"
        print(f"{turn['turn']:>4} {bar:░<{WIDTH}} {figures}  {turn['prompt']}")
    if report["ends_in_compaction"]:
        print(COMPACTED)
    if not report["turns"]:
        print("It holds no reply with a count of tokens.")


def _print_results(results: list[dict[str, Json]]) -> None:
    if results:
        print("\nLargest tool results, in characters:")
    for result in results:
        print(f"{result['characters']:>10,}  turn {result['turn']}  {result['call']}")


def _short(text: str, room: int) -> str:
    return fitting.one_line(excerpt(text, room))


class TurnUse(NamedTuple):
    """A turn with a compaction in it appears twice."""

    number: int
    prompt: str
    after_compaction: bool
    last_reply: Reply


class ToolResult(NamedTuple):
    turn: int
    characters: int
    call: str


class TurnsOfSession:
    def __init__(self, path: str) -> None:
        self._replies: dict[int, Reply] = {}
        self._results: list[tuple[int, int, str]] = []  # The offset, the size and the call.
        self._calls: dict[str, str] = {}
        self._conversation = conversation.read(path, is_in_turn=True, watcher=self._see)
        # What a fork has from its parent's transcript lies before offset 0, and is not charted.
        said = of_kind(self._conversation.items, "user", "headless")
        self._prompts = [item for item in said if item.offset >= 0 and not item.about]
        self._starts = [prompt.offset for prompt in self._prompts]
        self._compactions = self._conversation.compactions

    def turns(self) -> list[TurnUse]:
        turns: list[TurnUse] = []
        compactions_before = 0
        for offset, reply in self._kept_replies().items():
            number = bisect.bisect(self._starts, offset)
            compactions = bisect.bisect(self._compactions, offset)
            is_after_compaction = compactions > compactions_before
            compactions_before = compactions
            if turns and turns[-1].number == number and not is_after_compaction:
                turns[-1] = turns[-1]._replace(last_reply=reply)
            else:
                prompt = self._prompts[number - 1].text if number else ""
                turns.append(TurnUse(number, prompt, is_after_compaction, reply))
        return turns

    def ends_in_compaction(self) -> bool:
        return max(self._compactions, default=-1) > max(self._kept_replies(), default=-1)

    def results(self) -> list[ToolResult]:
        return [
            ToolResult(bisect.bisect(self._starts, offset), characters, call)
            for offset, characters, call in self._results
            if offset not in self._conversation.undone
        ]

    def _kept_replies(self) -> dict[int, Reply]:
        undone = self._conversation.undone
        return {offset: reply for offset, reply in self._replies.items() if offset not in undone}

    def _see(self, offset: int, record: dict[str, Json]) -> None:
        for block in transcript.blocks(record, "tool_use"):
            call = Call.from_transcript(block)
            self._calls[call.id] = call.describe()
        for block in transcript.blocks(record, "tool_result"):
            name = self._calls.pop(field(block, str, "tool_use_id"), "unknown tool")
            self._results.append((offset, len(transcript.text({"message": block})), name))
        if transcript.is_reply(record) and (reply := Reply(record)).tokens:
            self._replies[offset] = reply
