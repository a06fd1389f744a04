"""Times each wired command as a whole process, against the cost of starting Python at all."""

from __future__ import annotations

import argparse
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

from workload import add_library, append_reply, make_transcript

TEMPLATE = Path(__file__).parents[1]
FLOOR = ["python3", "-IS", "-c", "import json"]
SIZES = (1, 10, 100)
EVERY_TURN = ("UserPromptSubmit", "PreToolUse", "PostToolBatch", "Stop")
Check = tuple[str, float, float]  # What was measured, its figure, and the most that it may be.


class Bench:
    def __init__(self, folder: Path, runs: int) -> None:
        self.folder, self.runs, self.root = folder, runs, folder / "my-project"
        # The interpreter itself comes first: a version manager's shim would drown all else.
        path = os.pathsep.join([os.path.dirname(sys.executable), os.defpath])
        self.env = {"PATH": path, "HOME": str(folder), "CLAUDE_PROJECT_DIR": str(self.root)}
        self.generate(TEMPLATE, folder, "status_line=true")
        settings = json.loads((self.root / ".claude/settings.json").read_text())
        self.commands = {name: x[0]["hooks"][0]["command"] for name, x in settings["hooks"].items()}
        self.commands["statusLine"] = settings["statusLine"]["command"]

    def run(self, command: list[str], data: bytes = b"") -> tuple[float, bytes]:
        started = time.perf_counter()
        done = subprocess.run(command, input=data, env=self.env, capture_output=True, check=True)
        return (time.perf_counter() - started) * 1000, done.stdout

    def generate(self, template: Path, output: Path, *answers: str) -> float:
        return self.run(["cookiecutter", str(template), "--no-input", "-o", str(output), *answers])[
            0
        ]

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
            "last_assistant_message": append_reply(transcript),
            "tool_calls": [{**call, "tool_response": "1\tcode\n" * 300}],
        }
        if name == "UserPromptSubmit":
            data["prompt_id"] = uuid.uuid4().hex
        if name.startswith("Subagent") or name == "StopFailure":
            data.update(agent_id="a1", agent_type="general-purpose")
        return json.dumps({**data, **call, **more}).encode()

    def hook(self, name: str, transcript: Path, **more: object) -> tuple[float, bytes]:
        return self.run(["sh", "-c", self.commands[name]], self.event(name, transcript, **more))

    def medians(self, *jobs: Callable[[], float], runs: int = 0) -> list[float]:
        """The jobs take turns, so that a busy moment slows them all. The first round warms up."""
        rounds = [[job() for job in jobs] for _ in range((runs or self.runs) + 1)]
        return [statistics.median(times) for times in zip(*rounds[1:])]

    def against_floor(self, name: str, transcripts: list[Path], **more: object) -> list[float]:
        def job(transcript: Path) -> Callable[[], float]:
            return lambda: self.hook(name, transcript, **more)[0]

        runs = 5 if name == "PreCompact" else self.runs
        return self.medians(lambda: self.run(FLOOR)[0], *map(job, transcripts), runs=runs)

    def peak_megabytes(self, name: str, transcript: Path) -> float:
        """From a small parent, since a child's peak starts at its parent's size."""
        script = (
            "import os, resource, sys; os.system(sys.argv[1]);"
            "print('', resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        command = ["python3", "-IS", "-c", script, self.commands[name]]
        peak = int(self.run(command, self.event(name, transcript))[1].split()[-1])
        return peak / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def measure(bench: Bench) -> Iterator[Check]:
    transcripts = [make_transcript(bench.folder / f"{size}mb.jsonl", size) for size in SIZES]
    if b"[context used: 30%]" not in bench.hook("Stop", transcripts[-1])[1]:
        raise SystemExit("Stop gave no reading, so its time would mean nothing.")
    print("| Event | Floor | 1 MB | 10 MB | 100 MB | Worst / floor | Peak memory |")
    print("|---" * 7 + "|")
    for name in bench.commands:
        floor, *times = bench.against_floor(name, transcripts)
        memory = bench.peak_megabytes(name, transcripts[-1])
        cells = " | ".join(f"{x:.1f} ms" for x in (floor, *times))
        print(f"| {name} | {cells} | {max(times) / floor:.2f} | {memory:.0f} MB |", flush=True)
        yield f"{name}: peak memory, MB", memory, 30
        if name in EVERY_TURN:
            yield f"{name} / floor", max(times) / floor, 1.4
            yield f"{name}: 100 MB / 1 MB", times[-1] / times[0], 1.1
        if name == "PreCompact":
            yield "Snapshot of 100 MB, ms", times[-1], 1000
    guidance = json.loads(bench.hook("SessionStart", transcripts[0])[1])
    yield "Guidance, characters", len(guidance["hookSpecificOutput"]["additionalContext"]), 1500
    add_library(bench.root, specs=200, rules=50)
    if b"spec - part7 -" not in bench.hook("PreToolUse", transcripts[0])[1]:
        raise SystemExit("No spec matched, so the time would mean nothing.")
    shell = {"command": "git diff src/part7/api.py && make test ARGS=-x | tail -n 20"}
    for tool, more in (("Read", {}), ("Bash", {"tool_name": "Bash", "tool_input": shell})):
        floor, spent = bench.against_floor("PreToolUse", transcripts[:1], **more)
        yield f"PreToolUse of {tool}, 200 specs and 50 rules / floor", spent / floor, 1.6
    empty = bench.folder / "empty"
    (empty / "{{cookiecutter.name}}").mkdir(parents=True)
    (empty / "cookiecutter.json").write_text('{"name": "empty"}')
    bare, ours = bench.medians(
        lambda: bench.generate(empty, bench.folder / uuid.uuid4().hex),
        lambda: bench.generate(TEMPLATE, bench.folder / uuid.uuid4().hex),
        runs=9,
    )
    yield f"Generation ({ours:.0f} ms) / empty template", ours / bare, 4
    if (errors := bench.root / ".eidos/errors.jsonl").exists():
        raise SystemExit(errors.read_text())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    runs = parser.parse_args().runs
    print(f"Python {platform.python_version()}, {platform.platform()}, medians of {runs} runs\n")
    with tempfile.TemporaryDirectory() as folder:
        checks = list(measure(Bench(Path(folder), runs)))
    print("\n| Target | Measured | At most | |\n|---|---|---|---|")
    for name, figure, most in checks:
        print(f"| {name} | {figure:.2f} | {most} | {'ok' if figure <= most else 'MISSED'} |")
    return any(figure > most for _, figure, most in checks)


if __name__ == "__main__":
    sys.exit(main())
