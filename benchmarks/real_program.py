"""Measures what our hooks add to a tool call in the real Claude Code.

It times the gap from a reply to the next request. The program and its scripted API are those of
the tests.
"""

from __future__ import annotations

import importlib
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from harness import Check

TESTS = Path(__file__).parents[1] / "tests"
FLOOR = [sys.executable, "-IS", "-c", "import json"]
WINDOW = 400_000
PERCENTAGES = (10, 65)
CALLS = 20  # Each session has this many timed calls.
WARM_UP = 3  # This many calls come before them.
GROWTH = 400  # Each call adds this many tokens.
MOST_FLOORS = 3.5
# These are the three set-ups. Each lacks the folder that LEFT_OUT names.
BARE = "No hooks"
BRIDGE = "With the bridge"
TABLE = "Without it"
LEFT_OUT = {BARE: ".claude", BRIDGE: "", TABLE: ".claude/skills"}
FIGURES_FROM = {BRIDGE: "claude-code", TABLE: "table"}


class Timings(NamedTuple):
    """The milliseconds of each gap between a reply and a request, and of a floor after each."""

    gaps: list[float]
    floors: list[float]

    def in_floors(self) -> float:
        """Return the median gap, each in the floor that followed it, as speeds drift."""
        return statistics.median(gap / floor for gap, floor in zip(self.gaps, self.floors))


class Model:
    """A scripted model that keeps reading a file, and times a floor before each reply."""

    def __init__(self, answer: Any, file: Path, tokens: int) -> None:
        self.timings = Timings([], [])
        self._answer = answer
        self._file = file
        self._tokens = tokens
        self._replied_at = 0.0

    def __call__(self, request: Any) -> Any:
        asked_at = time.perf_counter()
        if request.turns > WARM_UP:
            subprocess.run(FLOOR, check=True)
            self.timings.floors.append((time.perf_counter() - asked_at) * 1000)
            self.timings.gaps.append((asked_at - self._replied_at) * 1000)
        self._replied_at = time.perf_counter()
        if request.turns == WARM_UP + CALLS:
            return self._answer("Done.", self._tokens)
        # A large first request would raise the window.
        tokens = self._tokens + GROWTH * request.turns if request.turns else 20_000
        read = {"file_path": str(self._file), "offset": request.turns + 1, "limit": 20}
        return self._answer("", tokens, ("Read", read))


def time_session(project: Path, set_up: str, percent: int) -> Timings:
    """Time one headless session in a copy of the project, with an empty home."""
    sys.path.append(str(TESTS))
    apis = importlib.import_module("support.api")
    programs = importlib.import_module("support.claude")
    with tempfile.TemporaryDirectory() as scratch, apis.Api() as api:
        os.environ.setdefault("TMPDIR", tempfile.gettempdir())
        root = Path(shutil.copytree(project, Path(scratch, "project")))
        if LEFT_OUT[set_up]:
            shutil.rmtree(root / LEFT_OUT[set_up])
        file = root / "notes.txt"
        file.write_text("A line of text.\n" * 100)
        home = Path(scratch, "home")
        home.mkdir()
        model = Model(apis.answer, file, WINDOW * percent // 100)
        api.script = model
        results = programs.Claude(api, root, home).headless("Read the notes.")
        api.shutdown()
        if results != ["Done."]:
            raise SystemExit(f"The session ended with {results}, so its times would mean nothing.")
        if set_up != BARE:
            _check_figures(root, home, FIGURES_FROM[set_up])
    return model.timings


def _check_figures(root: Path, home: Path, expected: str) -> None:
    """End the run unless the hooks had no error, and took their figures from where expected."""
    command = [sys.executable, str(root / ".claude/hooks/eidos.py"), "doctor", "--json"]
    environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
    report = json.loads(subprocess.run(command, env=environment, capture_output=True).stdout)
    if report["errors"] or report["window"]["figures_from"] != expected:
        raise SystemExit(f"The hooks did not work as meant, so the times mean nothing: {report}")


def measure(project: Path, sessions: int = 9) -> Iterator[Check]:
    """Time the three set-ups at each percentage, print a table, and yield the checks."""
    print(f"| Full | Floor | {BARE} | {BRIDGE} | Added / floor | {TABLE} | Added / floor |")
    print("|---" * 7 + "|")
    for percent in PERCENTAGES:
        times = {set_up: Timings([], []) for set_up in LEFT_OUT}
        for _ in range(sessions):  # The set-ups take turns, so that a busy moment slows them all.
            for set_up in LEFT_OUT:
                timings = time_session(project, set_up, percent)
                times[set_up].gaps.extend(timings.gaps)
                times[set_up].floors.extend(timings.floors)
        floor = statistics.median(times[BRIDGE].floors)
        gap = {set_up: statistics.median(times[set_up].gaps) for set_up in LEFT_OUT}
        bare_floors = times[BARE].in_floors()
        added = {set_up: times[set_up].in_floors() - bare_floors for set_up in FIGURES_FROM}
        cells = [f"{percent}%", f"{floor:.1f} ms", f"{gap[BARE]:.1f} ms"]
        for set_up in FIGURES_FROM:
            cells += [f"{gap[set_up]:.1f} ms", f"{added[set_up]:.2f}"]
        print(f"| {' | '.join(cells)} |", flush=True)
        yield Check(f"Tool call in Claude Code at {percent}% / floor", added[BRIDGE], MOST_FLOORS)
