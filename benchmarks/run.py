"""Times each wired command as a whole process, against the cost of starting Python at all."""

from __future__ import annotations

import argparse
import json
import platform
import sys
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path

import compaction
import fresh
import quick
import real_program
from harness import TEMPLATE, Bench, Check
from workload import add_library, add_records, make_transcript

TRANSCRIPT_MEGABYTES = (1, 10, 100)
EVERY_TURN = ("UserPromptSubmit", "PreToolUse", "PostToolBatch", "Stop")
OTHERS = ("SessionStart", "SubagentStart", "SubagentStop", "StopFailure", "statusLine")

# A floor is the time that Python takes to start and import `json`.
MOST_FLOORS_FOR_HOOK = 1.7
MOST_FLOORS_WITH_SPECS = 2.2
# A hook that read all of a 100 MB transcript would be many times slower, so this can leave room.
MOST_GROWTH_WITH_TRANSCRIPT = 1.25


def events(bench: Bench) -> Iterator[Check]:
    """Time each kind of hook with transcripts of three sizes, and print a table."""
    transcripts = [
        make_transcript(bench.folder / f"{size}mb.jsonl", size) for size in TRANSCRIPT_MEGABYTES
    ]
    if "[context used: 30%]" not in bench.hook("Stop", transcripts[-1]).output:
        raise SystemExit("Stop gave no reading, so its time would mean nothing.")
    print("| Event | Floor | 1 MB | 10 MB | 100 MB | Worst / floor | Peak memory |")
    print("|---" * 7 + "|")
    for name in (*EVERY_TURN, *OTHERS):
        floor, *times = bench.against_floor(name, transcripts)
        memory = bench.peak_megabytes(name, transcripts[-1])
        cells = " | ".join(f"{time:.1f} ms" for time in (floor, *times))
        print(f"| {name} | {cells} | {max(times) / floor:.2f} | {memory:.0f} MB |", flush=True)
        yield Check(f"{name}: peak memory, MB", memory, 30)
        if name in EVERY_TURN:
            yield Check(f"{name} / floor", max(times) / floor, MOST_FLOORS_FOR_HOOK)
            yield Check(f"{name}: 100 MB / 1 MB", times[-1] / times[0], MOST_GROWTH_WITH_TRANSCRIPT)
    start = json.loads(bench.hook("SessionStart", transcripts[0]).output)
    guidance = start["hookSpecificOutput"]["additionalContext"]
    yield Check("Guidance, characters", len(guidance), 1500)


def library(bench: Bench) -> Iterator[Check]:
    """Time the hook before a tool call, and the `specs` command, with many specs and rules."""
    add_library(bench.root, specs=200, rules=50)
    transcript = make_transcript(bench.folder / "library.jsonl", 1)
    if "spec - part7 -" not in bench.hook("PreToolUse", transcript).output:
        raise SystemExit("No spec matched, so the time would mean nothing.")
    shell = {"command": "git diff src/part7/api.py && make test ARGS=-x | tail -n 20"}
    for tool, fields in (("Read", {}), ("Bash", {"tool_name": "Bash", "tool_input": shell})):
        floor, spent = bench.against_floor("PreToolUse", [transcript], **fields)
        name = f"PreToolUse of {tool}, 200 specs and 50 rules / floor"
        yield Check(name, spent / floor, MOST_FLOORS_WITH_SPECS)
    listing = ["python3", str(bench.root / ".claude/hooks/eidos.py"), "specs"]
    floor, spent = bench.medians(bench.floor, lambda: bench.run(listing).milliseconds, runs=5)
    yield Check("`specs` with 200 specs / floor", spent / floor, 90)


def many_records(bench: Bench) -> Iterator[Check]:
    """Time the hooks that save or offer a record, in a project that has 2,000 of them."""
    (bench.folder / "second").mkdir()
    crowded = Bench(bench.folder / "second", bench.runs)
    add_records(crowded.records, 2000, 1000)
    transcript = make_transcript(bench.folder / "records.jsonl", 1, 20)
    for name in ("PreCompact", "SessionEnd", "SessionStart"):
        few, many = _compare(bench, crowded, name, transcript)
        yield Check(f"{name} with 2,000 records ({many:.0f} ms) / with none", many / few, 2)


def many_transcripts(bench: Bench) -> Iterator[Check]:
    """Time a start and a first search in a project with 2,000 transcripts and no records."""
    (bench.folder / "second").mkdir()
    crowded = Bench(bench.folder / "second", bench.runs)
    folder = crowded.records.parents[1]
    folder.mkdir(parents=True, exist_ok=True)
    for _ in range(2000):
        make_transcript(folder / f"{uuid.uuid4()}.jsonl", 0.25, 5)
    own = make_transcript(bench.folder / "own.jsonl", 0.01, 1)
    few, many = _compare(bench, crowded, "SessionStart", own)
    yield Check(f"SessionStart with 2,000 transcripts ({many:.0f} ms) / with none", many / few, 2)
    first = crowded.hook("UserPromptSubmit", own, prompt="/eidos-search what is the cause?")
    if "The cause of" not in first.output:
        raise SystemExit("The search found nothing, so its time would mean nothing.")
    timeout = crowded.settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]["timeout"]
    yield Check("A first /eidos-search of 500 MB, seconds", first.milliseconds / 1000, timeout)


def _compare(empty: Bench, crowded: Bench, event: str, transcript: Path) -> list[float]:
    """Return the milliseconds that a hook takes in an empty project and in a crowded one."""
    return empty.medians(
        lambda: empty.hook(event, transcript).milliseconds,
        lambda: crowded.hook(event, transcript).milliseconds,
        runs=15,
    )


def search(bench: Bench) -> Iterator[Check]:
    """Time the `search` command on 20 MB of records."""
    add_records(bench.records, 200, 105_000)
    script = str(bench.root / ".claude/hooks/eidos.py")
    command = ["python3", script, "search", "why did we drop the cache of the invoice export?"]
    if bench.run(command).output.count("(record ") != 5:
        raise SystemExit("The search found too little, so its time would mean nothing.")
    floor, spent = bench.medians(bench.floor, lambda: bench.run(command).milliseconds, runs=9)
    yield Check(f"Search of 20 MB ({spent:.0f} ms) / floor", spent / floor, 50)


def generation(bench: Bench) -> Iterator[Check]:
    """Time the generation of a project against that of an empty template."""
    empty = bench.folder / "empty"
    (empty / "{{cookiecutter.name}}").mkdir(parents=True)
    (empty / "cookiecutter.json").write_text('{"name": "empty"}')
    bare, ours = bench.medians(
        lambda: bench.generate(empty, bench.folder / uuid.uuid4().hex),
        lambda: bench.generate(TEMPLATE, bench.folder / uuid.uuid4().hex),
        runs=21,
    )
    yield Check(f"Generation ({ours:.0f} ms) / empty template", ours / bare, 4)


def in_claude_code(bench: Bench) -> Iterator[Check]:
    """Time what the hooks add to a tool call in the real Claude Code."""
    yield from real_program.measure(bench.root)


PARTS = {
    "events": events,
    "compaction": compaction.measure,
    "library": library,
    "records": many_records,
    "transcripts": many_transcripts,
    "search": search,
    "generation": generation,
    "claude": in_claude_code,
    "fresh": fresh.measure,
    "quick": quick.measure,
}


def measure(part: str, runs: int) -> list[Check]:
    """Run one part of the benchmark in a fresh project, and end the run if a hook has failed."""
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), runs)
        checks = list(PARTS[part](bench))
        for errors in Path(folder).rglob("errors.jsonl"):
            raise SystemExit(errors.read_text())
    print()
    return checks


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    machine = f"Python {platform.python_version()}, {platform.platform()}"
    print(f"{machine}, medians of {arguments.runs} runs\n")
    checks = [check for part in arguments.only for check in measure(part, arguments.runs)]
    print("| Target | Measured | At most | |\n|---|---|---|---|")
    for check in checks:
        verdict = "ok" if check.figure <= check.most else "MISSED"
        print(f"| {check.name} | {check.figure:.2f} | {check.most} | {verdict} |")
    return any(check.figure > check.most for check in checks)


if __name__ == "__main__":
    sys.exit(main())
