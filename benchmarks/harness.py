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
# A child's peak starts at its parent's size, so it is started from a small one.
PEAK_OF_CHILD = (
    "import os, resource, sys; os.system(sys.argv[1]);"
    "print('', resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


class Check(NamedTuple):
    name: str
    figure: float
    most: float


class Run(NamedTuple):
    milliseconds: float
    output: str


class Bench:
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
        """The folder of the project's records."""
        script = str(self.root / ".claude/hooks/eidos.py")
        return Path(json.loads(self.run(["python3", script, "doctor", "--json"]).output)["records"])

    def commands(self, event: str) -> list[str]:
        """Those of all entries for an event, the plain one first."""
        if event == "statusLine":
            return [self.settings["statusLine"]["command"]]
        groups = sorted(self.settings["hooks"][event], key=lambda group: "matcher" in group)
        return [hook["command"] for group in groups for hook in group["hooks"]]

    def run(self, command: list[str], data: bytes = b"") -> Run:
        started = time.perf_counter()
        done = subprocess.run(command, input=data, env=self.env, capture_output=True, check=True)
        return Run((time.perf_counter() - started) * 1000, done.stdout.decode())

    def floor(self) -> float:
        return self.run(FLOOR).milliseconds

    def generate(self, template: Path, output: Path, *answers: str) -> float:
        command = ["cookiecutter", str(template), "--no-input", "-o", str(output), *answers]
        return self.run(command).milliseconds

    def event(self, name: str, transcript: Path, **more: object) -> bytes:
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
        return json.dumps({**data, **call, **more}).encode()

    def hook(self, name: str, transcript: Path, **more: object) -> Run:
        return self.run(["sh", "-c", self.commands(name)[0]], self.event(name, transcript, **more))

    def medians(self, *jobs: Callable[[], float], runs: int = 0) -> list[float]:
        """The jobs take turns, and the first round is a warm-up.

        A machine's speed drifts, so each time counts as a multiple of the first job's in its round.
        """
        rounds = [[job() for job in jobs] for _ in range((runs or self.runs) + 1)]
        first = statistics.median(times[0] for times in rounds[1:])
        multiples = [[spent / times[0] for spent in times] for times in rounds[1:]]
        return [first * statistics.median(of_job) for of_job in zip(*multiples)]

    def against_floor(self, name: str, transcripts: list[Path], **more: object) -> list[float]:
        """The time of the floor, and then of the hook with each transcript."""

        def job(transcript: Path) -> Callable[[], float]:
            return lambda: self.hook(name, transcript, **more).milliseconds

        return self.medians(self.floor, *map(job, transcripts))

    def peak_megabytes(self, name: str, transcript: Path, **more: object) -> float:
        command = ["python3", "-IS", "-c", PEAK_OF_CHILD, self.commands(name)[0]]
        peak = int(self.run(command, self.event(name, transcript, **more)).output.split()[-1])
        return peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)
