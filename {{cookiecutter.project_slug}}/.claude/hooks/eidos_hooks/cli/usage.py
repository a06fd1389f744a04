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

WIDTH = 40
LARGEST = 5
COMPACTED = "     " + " compacted ".center(WIDTH, "─")


class ToolResult(NamedTuple):
    offset: int
    size: int  # In characters.
    call: str


def run(store: Store, arguments: Namespace) -> int:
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
    talk, replies, results = _read(path)
    # What a fork has from its parent's transcript lies before offset 0, and is not charted.
    prompts = [x for x in of_kind(talk.items, "user", "headless") if x.offset >= 0 and not x.about]
    starts = [prompt.offset for prompt in prompts]
    # By the turn and the compactions before it, so a turn with one in it appears twice.
    last_replies = {
        (bisect.bisect(starts, offset), bisect.bisect(talk.compactions, offset)): reply
        for offset, reply in replies.items()
    }
    meter = Meter(store, Config(store.root, os.environ), State.read(store, Path(path).stem))
    windows = _windows(meter, list(last_replies.values()))
    rows = []
    compactions_before = 0
    for ((turn, compactions), reply), window in zip(last_replies.items(), windows):
        row = {
            "turn": turn,
            "prompt": _short(prompts[turn - 1].text, 40) if turn else "",
            "after_compaction": compactions > compactions_before,
            "tokens": reply.tokens,
            "window": window.tokens,
            "percent": window.percent(reply.tokens),
        }
        rows.append(row)
        compactions_before = compactions
    return {
        "transcript": path,
        "turns": rows,
        "ends_in_compaction": len(talk.compactions) > compactions_before,
        "largest_results": [
            {"characters": size, "turn": bisect.bisect(starts, offset), "call": _short(call, 90)}
            for offset, size, call in sorted(results, key=lambda result: -result.size)[:LARGEST]
        ],
    }


def _read(path: str) -> tuple[conversation.Conversation, dict[int, Reply], list[ToolResult]]:
    """The replies are by their offsets. What was rewound is left out."""
    replies: dict[int, Reply] = {}
    results: list[ToolResult] = []
    calls: dict[str, str] = {}

    def see(offset: int, row: dict[str, Json]) -> None:
        for call in map(Call.from_transcript, transcript.blocks(row, "tool_use")):
            calls[call.id] = call.describe()
        is_users = row.get("type") == "user"  # A row of another type can repeat a result.
        for block in transcript.blocks(row, "tool_result") if is_users else ():
            name = calls.pop(value_at(block, str, "tool_use_id"), "unknown tool")
            results.append(ToolResult(offset, len(transcript.text({"message": block})), name))
        if transcript.is_reply(row) and (reply := Reply(row)).tokens:
            replies[offset] = reply

    talk = conversation.read(path, is_in_turn=True, watcher=see)
    kept = {offset: reply for offset, reply in replies.items() if offset not in talk.undone}
    return talk, kept, [result for result in results if result.offset not in talk.undone]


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
    if report["largest_results"]:
        print("\nLargest tool results, in characters:")
    for result in report["largest_results"]:
        print(f"{result['characters']:>10,}  turn {result['turn']}  {result['call']}")


def _short(text: str, room: int) -> str:
    return fitting.one_line(excerpt(text, room))
