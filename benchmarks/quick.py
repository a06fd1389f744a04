"""Measures a quick compaction in the real Claude Code, against a normal one of the same session.

The scripted summariser answers at once, so a real one's time is in neither figure.
"""

from __future__ import annotations

import importlib
import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from harness import TEMPLATE, Bench, Check
from workload import SENTENCE, make_transcript

RUNS = 5
MEGABYTES = 10
READS = 30  # These fill the context with about 700,000 characters, as in a full window of 200k.
LINES_IN_FILE = 320
FULL = 190_000
MOST_FLOORS = 60
MOST_PERCENT_FOR_SUMMARISER = 3


class Compaction(NamedTuple):
    """What one compaction has cost."""

    milliseconds: float  # They pass from the reply that sets it off to the next real request.
    summarised: int  # The summariser's messages have this many characters.


def measure(bench: Bench) -> Iterator[Check]:
    """Compact one session as usual and several quickly, and yield the checks."""
    sys.path.append(str(TEMPLATE / "tests"))
    os.environ.setdefault("TMPDIR", tempfile.gettempdir())
    work = make_transcript(bench.folder / "work.jsonl", MEGABYTES, 80)
    for number in range(READS):
        (bench.root / f"notes-{number}.txt").write_text(f"{SENTENCE}\n" * LINES_IN_FILE)
    normal = _compact(bench, work, is_quick=False)
    quick = []
    floors = []
    for _ in range(RUNS):
        quick.append(_compact(bench, work, is_quick=True))
        floors += [bench.floor() for _ in range(5)]
    spent = statistics.median(each.milliseconds for each in quick)
    name = f"Quick compaction with {MEGABYTES} MB ({spent:.0f} ms) / floor"
    yield Check(name, spent / statistics.median(floors), MOST_FLOORS)
    summarised = max(each.summarised for each in quick)
    name = f"Its summariser's messages ({summarised:,} of {normal.summarised:,} characters), %"
    yield Check(name, 100 * summarised / normal.summarised, MOST_PERCENT_FOR_SUMMARISER)


def _compact(bench: Bench, work: Path, *, is_quick: bool) -> Compaction:
    """Run a session whose transcript has this earlier work, and which reads until it compacts."""
    apis = importlib.import_module("support.api")
    programs = importlib.import_module("support.claude")
    reads = [("Read", {"file_path": str(path)}) for path in bench.root.glob("notes-*.txt")]
    replies = [
        apis.answer(),
        *(apis.answer("", 20_000, read) for read in reads),
        apis.answer("", FULL, ("Read", {**reads[0][1], "limit": 20})),
        apis.answer(),
    ]
    asked_at = []

    def model(_: Any) -> Any:
        asked_at.append(time.perf_counter())
        return replies.pop(0)

    def add_work() -> None:
        with claude.transcript().open("ab") as transcript:
            transcript.write(work.read_bytes())

    with apis.Api() as api:
        api.script = model
        claude = programs.Claude(api, bench.root, Path(tempfile.mkdtemp(dir=bench.folder)))
        claude.env["EIDOS_QUICK_COMPACTION"] = str(is_quick)
        claude.headless("Begin.", add_work, "Read on.", args=["--model", "claude-sonnet-4-6"])
        api.shutdown()
    told = api.requests[-1].text
    has_summary = "Some work was done." in told
    if "Reply 80 ends" not in told or has_summary == is_quick:
        raise SystemExit("The session was not compacted as meant, so the figures mean nothing.")
    summarised = sum(len(json.dumps(request.body["messages"])) for request in api.summaries)
    return Compaction((asked_at[-1] - asked_at[-2]) * 1000, summarised)
