"""Charts a session's use of its context, turn by turn."""

from __future__ import annotations

import json
import os
from argparse import Namespace
from pathlib import Path
from typing import Any

from eidos_hooks.claude import history, transcript
from eidos_hooks.claude.fields import field
from eidos_hooks.config import Config
from eidos_hooks.core.meter import Measurement, Meter
from eidos_hooks.core.state import State
from eidos_hooks.text.excerpts import excerpt

WIDTH = 40


def run(root: str, arguments: Namespace) -> int:
    path = arguments.transcript or history.newest_session(root)
    if not path or not os.path.isfile(path):
        problem = f"{path} is not a file" if path else "this project has no session yet"
        raise ValueError(f"{problem}. Give the path of a transcript, a .jsonl file.")
    report = _report(root, path)
    if arguments.json:
        print(json.dumps(report, indent=2))
        return 0
    print(path)
    for turn in report["turns"]:
        if turn["after_compaction"]:
            print(f"{'':4} {' compacted ':─^{WIDTH}}")
        bar = "█" * round(turn["percent"] * WIDTH / 100)
        figures = f"{turn['percent']:>3}% {turn['tokens']:>9,}"
        print(f"{turn['turn']:>4} {bar:░<{WIDTH}} {figures}  {turn['prompt']}")
    if report["ends_in_compaction"]:
        print(f"{'':4} {' compacted ':─^{WIDTH}}")
    if not report["turns"]:
        print("It holds no reply with a count of tokens.")
    if report["largest_results"]:
        print("\nLargest tool results, in characters:")
    for result in report["largest_results"]:
        print(f"{result['characters']:>10,}  turn {result['turn']}  {result['call']}")
    return 0


def _report(root: str, path: str) -> dict[str, Any]:
    config, state = Config(root, os.environ), State.read(root, Path(path).stem)
    rows: list[dict[str, Any]] = []
    replies: list[transcript.Reply] = []
    results: list[dict[str, Any]] = []
    calls: dict[str, str] = {}
    turn, prompt, compacted = 0, "", False
    for record in map(transcript.parse, history.forwards(path)):
        compacted = compacted or transcript.is_boundary(record)
        if typed := history.request(record):
            turn, prompt = turn + 1, typed
        for call in history.calls(record):
            calls[call.id] = f"{call.tool} {call.target or call.command or call.url}"
        for block in transcript.blocks(record, "tool_result"):
            size = len(transcript.text({"message": block}))
            name = calls.pop(field(block, str, "tool_use_id"), "unknown tool")
            results.append({"characters": size, "turn": turn, "call": name})
        if transcript.is_reply(record) and (reply := transcript.Reply(record)).tokens:
            if compacted or not rows or rows[-1]["turn"] != turn:
                rows.append({"turn": turn, "prompt": _short(prompt), "after_compaction": compacted})
                replies.append(reply)
            replies[-1], compacted = reply, False
    for row, reply in zip(rows, replies):
        reading = Measurement(reply.tokens, Meter(root, config, state).window(reply))
        row.update(tokens=reply.tokens, window=reading.window.tokens, percent=reading.percent)
    largest = sorted(results, key=lambda result: -result["characters"])[:5]
    return {
        "transcript": path,
        "turns": rows,
        "ends_in_compaction": compacted,
        "largest_results": [{**result, "call": _short(result["call"], 90)} for result in largest],
    }


def _short(text: str, room: int = 40) -> str:
    """One line, with nothing in it that a terminal would obey."""
    line = " ".join(excerpt(text, room).split())
    return "".join(sign for sign in line if sign.isprintable())
