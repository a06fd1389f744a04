"""Charts a session's use of its context, turn by turn."""

from __future__ import annotations

import json
import os
from argparse import Namespace
from pathlib import Path

from eidos_hooks import Json
from eidos_hooks.claude import starts
from eidos_hooks.claude.turns import Turns
from eidos_hooks.config import Config
from eidos_hooks.core.meter import Measurement, Meter
from eidos_hooks.core.state import State
from eidos_hooks.text import fitting
from eidos_hooks.text.excerpts import excerpt

WIDTH = 40
LARGEST = 5
COMPACTED = "     " + " compacted ".center(WIDTH, "─")


def run(root: str, arguments: Namespace) -> int:
    path = arguments.transcript or starts.newest_transcript(root)
    if not path or not os.path.isfile(path):
        problem = f"{path} is not a file" if path else "this project has no session yet"
        raise ValueError(f"{problem}. Give the path of a transcript, a .jsonl file.")
    report = _report(root, path)
    if arguments.json:
        print(json.dumps(report, indent=2))
    else:
        _print_chart(report)
        _print_results(report["largest_results"])
    return 0


def _report(root: str, path: str) -> dict[str, Json]:
    meter = Meter(root, Config(root, os.environ), State.read(root, Path(path).stem))
    session = Turns(path)
    rows = []
    for turn in session.turns():
        reply = turn.last_reply
        measurement = Measurement(reply.tokens, meter.window_at(reply, reply.timestamp))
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


def _print_chart(report: dict[str, Json]) -> None:
    print(report["transcript"])
    for turn in report["turns"]:
        if turn["after_compaction"]:
            print(COMPACTED)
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
