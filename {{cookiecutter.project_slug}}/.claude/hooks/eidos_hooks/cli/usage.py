"""Charts a session's use of its context, turn by turn."""

from __future__ import annotations

import bisect
import json
import os
from argparse import Namespace
from pathlib import Path
from typing import NamedTuple

from eidos_hooks import Json
from eidos_hooks.claude import project_sessions, transcript, value_at
from eidos_hooks.claude.calls import Call
from eidos_hooks.claude.transcript import Reply, conversation
from eidos_hooks.config import Config
from eidos_hooks.core.state import State
from eidos_hooks.items import of_kind
from eidos_hooks.meter.measurement import Window
from eidos_hooks.meter.measuring import Meter
from eidos_hooks.redact import excerpt
from eidos_hooks.storage.store import Store
from eidos_hooks.util import fitting

WIDTH = 40  # A bar of the chart is this many characters wide.
LARGEST = 5  # This many of the largest tool results are listed.
COMPACTED = "     " + " compacted ".center(WIDTH, "─")


class ToolResult(NamedTuple):
    """The result of one tool call, and where its row is in the transcript."""

    offset: int
    characters: int
    call: str


def run(store: Store, arguments: Namespace) -> int:
    """Print the chart for the given transcript, or for the project's newest."""
    recent = project_sessions.in_checkout(store.project, store.root)
    path = arguments.transcript or next(iter(recent), "")
    if not path or not os.path.isfile(path):
        problem = f"{path} is not a file" if path else "this project has no session yet"
        raise ValueError(f"{problem}. Give the path of a transcript, a .jsonl file.")
    report = _report(store, path)
    if arguments.json:
        print(json.dumps(report, indent=2))
    else:
        _print_chart(report)
    return 0


def _report(store: Store, path: str) -> dict[str, Json]:
    """Measure each turn of a transcript, and return what `usage --json` prints."""
    session, replies, results = _read(path)
    messages = of_kind(session.items, "user", "headless")
    # What a fork has from its parent's transcript lies before offset 0, and is not charted.
    prompts = [item for item in messages if item.offset >= 0 and not item.about]
    turn_starts = [prompt.offset for prompt in prompts]
    # Each bar shows the last reply of a turn. A turn with a compaction in it gets two bars.
    last_replies = {}
    for offset, reply in replies.items():
        turn = bisect.bisect(turn_starts, offset)
        compactions = bisect.bisect(session.compactions, offset)
        last_replies[turn, compactions] = reply
    state = State.read(store, Path(path).stem)
    meter = Meter(store, Config(store.root, os.environ), state)
    windows = _windows(meter, list(last_replies.values()))
    bars = []
    compactions_before = 0
    for ((turn, compactions), reply), window in zip(last_replies.items(), windows):
        bar = {
            "turn": turn,
            "prompt": _short(prompts[turn - 1].text, 40) if turn else "",
            "after_compaction": compactions > compactions_before,
            "tokens": reply.tokens,
            "window": window.tokens,
            "percent": window.percent(reply.tokens),
        }
        bars.append(bar)
        compactions_before = compactions
    return {
        "transcript": path,
        "turns": bars,
        "ends_in_compaction": len(session.compactions) > compactions_before,
        "largest_results": _largest_results(results, turn_starts),
    }


def _largest_results(results: list[ToolResult], turn_starts: list[int]) -> list[dict[str, Json]]:
    """Describe the largest tool results, each with the number of its turn."""
    largest_first = sorted(results, key=lambda result: result.characters, reverse=True)
    return [
        {
            "characters": result.characters,
            "turn": bisect.bisect(turn_starts, result.offset),
            "call": _short(result.call, 90),
        }
        for result in largest_first[:LARGEST]
    ]


def _read(path: str) -> tuple[conversation.Conversation, dict[int, Reply], list[ToolResult]]:
    """Read a transcript's conversation, its replies by offset, and its tool results.

    What was rewound is left out.
    """
    replies: dict[int, Reply] = {}
    results: list[ToolResult] = []
    call_descriptions: dict[str, str] = {}

    def note_row(offset: int, row: dict[str, Json]) -> None:
        for call in map(Call.from_transcript, transcript.blocks(row, "tool_use")):
            call_descriptions[call.id] = call.describe()
        if row.get("type") == "user":  # A row of another type can repeat a result.
            for block in transcript.blocks(row, "tool_result"):
                call_id = value_at(block, str, "tool_use_id")
                description = call_descriptions.pop(call_id, "unknown tool")
                output = transcript.text({"message": block})
                results.append(ToolResult(offset, len(output), description))
        if transcript.is_reply(row) and (reply := Reply(row)).tokens:
            replies[offset] = reply

    session = conversation.read(path, is_in_turn=True, watcher=note_row)
    kept_replies = {
        offset: reply for offset, reply in replies.items() if offset not in session.undone
    }
    kept_results = [result for result in results if result.offset not in session.undone]
    return session, kept_replies, kept_results


def _windows(meter: Meter, replies: list[Reply]) -> list[Window]:
    """Return the window that each reply had.

    An assumed window grows when a reply outgrows it. Then it was that large all along, so each
    assumed window is replaced by the largest that was assumed for its model.
    """
    windows = [meter.window_at(reply, reply.timestamp) for reply in replies]
    largest_assumed: dict[str, Window] = {}
    for reply, window in zip(replies, windows):
        largest_so_far = largest_assumed.get(reply.model, window)
        if window.assumed and window.tokens >= largest_so_far.tokens:
            largest_assumed[reply.model] = window
    return [
        largest_assumed[reply.model] if window.assumed else window
        for reply, window in zip(replies, windows)
    ]


def _print_chart(report: dict[str, Json]) -> None:
    """Print a bar for each turn, and then the largest tool results."""
    print(report["transcript"])
    window_before = None
    for turn in report["turns"]:
        if turn["after_compaction"]:
            print(COMPACTED)
        if window_before is not None and turn["window"] != window_before:
            print("     " + f" window is now {turn['window']:,} ".center(WIDTH, "─"))
        window_before = turn["window"]
        bar = "█" * round(turn["percent"] * WIDTH / 100)
        figures = f"{turn['percent']:>3}% {turn['tokens']:>9,}"
        print(f"{turn['turn']:>4} {bar:░<{WIDTH}} {figures}  {turn['prompt']}")
    if report["ends_in_compaction"]:
        print(COMPACTED)
    if not report["turns"]:
        print("It holds no reply with a count of tokens.")
    if report["largest_results"]:
        print("\nLargest tool results, in characters:")
    for result in report["largest_results"]:
        print(f"{result['characters']:>10,}  turn {result['turn']}  {result['call']}")


def _short(text: str, room: int) -> str:
    """Return the start of a text on one line, cleared of secrets."""
    return fitting.one_line(excerpt(text, room))
