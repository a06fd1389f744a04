"""The time from typing /eidos-fresh to the model's request, in the real Claude Code."""

from __future__ import annotations

import importlib
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness import TEMPLATE, Bench, Check
from workload import make_transcript

RUNS = 5
MEGABYTES = 10
MOST_FLOORS = 60


def measure(bench: Bench) -> Iterator[Check]:
    """The program and its scripted API are those of the tests."""
    sys.path.append(str(TEMPLATE / "tests"))
    os.environ.setdefault("TMPDIR", tempfile.gettempdir())
    work = make_transcript(bench.folder / "work.jsonl", MEGABYTES, 80)
    floors = []
    times = []
    for run in range(RUNS):
        home = bench.folder / f"home-{run}"
        home.mkdir()
        times.append(_time_one(bench.root, home, work))
        floors += [bench.floor() for _ in range(5)]
    spent = statistics.median(times)
    name = f"/eidos-fresh with {MEGABYTES} MB ({spent:.0f} ms) / floor"
    yield Check(name, spent / statistics.median(floors), MOST_FLOORS)


def _time_one(project: Path, home: Path, work: Path) -> float:
    """In milliseconds, from Enter. The work is added to the transcript of a session of one turn."""
    apis = importlib.import_module("support.api")
    programs = importlib.import_module("support.claude")
    asked_at = []

    def model(_: Any) -> Any:
        asked_at.append(time.perf_counter())
        return apis.answer()

    with apis.Api() as api:
        api.script = model
        claude = programs.Claude(api, project, home)
        with claude.terminal() as terminal:
            terminal.say("Begin.")
            with claude.transcript().open("ab") as transcript:
                transcript.write(work.read_bytes())
            terminal.write("/eidos-fresh go on")
            terminal.rest()
            typed_at = time.perf_counter()
            terminal.child.send("\r")
            # Drawing the screen here would take a core from the hooks.
            while len(asked_at) < 2 and time.perf_counter() < typed_at + 30:
                terminal.child.expect([".+", importlib.import_module("pexpect").TIMEOUT], 0.05)
        api.shutdown()
    if "Reply 80 ends" not in api.requests[-1].text:
        raise SystemExit("Nothing was handed over, so the time would mean nothing.")
    return (asked_at[1] - typed_at) * 1000
