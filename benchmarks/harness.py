"""Runs the wired commands of a generated project as whole processes, and times them."""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from workload import append_reply

TEMPLATE = Path(__file__).parents[1]
FLOOR = ["python3", "-IS", "-c", "import json"]
# This program runs a command and prints its peak memory. A child's peak starts at its parent's
# size, so the benchmark itself is too large a parent.
PEAK_OF_CHILD = (
    "import os, resource, sys; os.system(sys.argv[1]);"
    "print('', resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


class Check(NamedTuple):
    """A measured figure, and the most that it may be."""

    name: str
    figure: float
    most: float


class Run(NamedTuple):
    """The time that a command took, and what it printed."""

    milliseconds: float
    output: str


class Bench:
    """A newly generated project with its own home folder. Times are medians of `runs` runs."""

    def __init__(self, folder: Path, runs: int) -> None:
        self.folder = folder
        self.runs = runs
        self.root = folder / "my-project"
        # The interpreter itself comes first: a version manager's shim would drown all else.
        path = os.pathsep.join([os.path.dirname(sys.executable), os.defpath])
        self.env = {"PATH": path, "HOME": str(folder), "CLAUDE_PROJECT_DIR": str(self.root)}
        self.generate(TEMPLATE, folder, "status_line=true")
        self.settings = json.loads((self.root / ".claude/settings.json").read_text())

    @property
    def records(self) -> Path:
        """Return the folder of the project's records."""
        script = str(self.root / ".claude/hooks/eidos.py")
        report = json.loads(self.run(["python3", script, "doctor", "--json"]).output)
        return Path(report["records"])

    def commands(self, event: str) -> list[str]:
        """List the commands of an event's entries, the one without a matcher first."""
        if event == "statusLine":
            return [self.settings["statusLine"]["command"]]
        groups = sorted(self.settings["hooks"][event], key=lambda group: "matcher" in group)
        return [hook["command"] for group in groups for hook in group["hooks"]]

    def run(self, command: list[str], data: bytes = b"") -> Run:
        started = time.perf_counter()
        done = subprocess.run(command, input=data, env=self.env, capture_output=True, check=True)
        return Run((time.perf_counter() - started) * 1000, done.stdout.decode())

    def floor(self) -> float:
        """Return the milliseconds that Python takes to start and import `json`."""
        return self.run(FLOOR).milliseconds

    def generate(self, template: Path, output: Path, *answers: str) -> float:
        """Generate a project, and return the milliseconds that it took."""
        command = ["cookiecutter", str(template), "--no-input", "-o", str(output), *answers]
        return self.run(command).milliseconds

    def event(self, name: str, transcript: Path, **fields: object) -> bytes:
        """Make an event's input. For an event that follows a reply, add one to the transcript."""
        call = {"tool_name": "Read", "tool_input": {"file_path": f"{self.root}/src/part7/api.py"}}
        window = {"context_window_size": 1_000_000, "current_usage": {"input_tokens": 120_000}}
        data = {
            "session_id": transcript.stem,
            "transcript_path": str(transcript),
            "cwd": str(self.root),
            "model": "claude-opus-5-6",
            "context_window": window,
            "source": "startup",
            "prompt": "Now add the tests.",
            "tool_calls": [{**call, "tool_response": "1\tcode\n" * 300}],
        }
        if name not in ("PreCompact", "SessionStart", "SessionEnd"):
            data["last_assistant_message"] = append_reply(transcript)
        if name == "UserPromptSubmit":
            data["prompt_id"] = uuid.uuid4().hex
        if name.startswith("Subagent") or name == "StopFailure":
            data.update(agent_id="a1", agent_type="general-purpose")
        return json.dumps({**data, **call, **fields}).encode()

    def hook(self, name: str, transcript: Path, **fields: object) -> Run:
        """Run an event's first entry, with any further fields in its input."""
        command = ["sh", "-c", self.commands(name)[0]]
        return self.run(command, self.event(name, transcript, **fields))

    def medians(self, *jobs: Callable[[], float], runs: int = 0) -> list[float]:
        """Return each job's median time. The jobs take turns, after one round to warm up.

        A machine's speed drifts, so each time counts as a multiple of the first job's in its round.
        """
        for job in jobs:
            job()
        rounds = [[job() for job in jobs] for _ in range(runs or self.runs)]
        median_of_first = statistics.median(times[0] for times in rounds)
        multiples = [[spent / times[0] for spent in times] for times in rounds]
        return [median_of_first * statistics.median(of_job) for of_job in zip(*multiples)]

    def against_floor(self, name: str, transcripts: list[Path], **fields: object) -> list[float]:
        """Return the milliseconds of the floor, and then of the hook with each transcript."""

        def job(transcript: Path) -> Callable[[], float]:
            return lambda: self.hook(name, transcript, **fields).milliseconds

        return self.medians(self.floor, *map(job, transcripts))

    def peak_megabytes(self, name: str, transcript: Path, **fields: object) -> float:
        command = ["python3", "-IS", "-c", PEAK_OF_CHILD, self.commands(name)[0]]
        peak = int(self.run(command, self.event(name, transcript, **fields)).output.split()[-1])
        units_in_megabyte = 1 << 20 if sys.platform == "darwin" else 1 << 10
        return peak / units_in_megabyte
