"""The hooks that read a whole transcript: before and after a compaction, and on leaving."""

from __future__ import annotations

import json
import re
import statistics
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import Bench, Check, Run
from workload import make_transcript

MESSAGE = r"(?m)Item (\d+): .* in order\.$"
OPENING = r"Reply (\d+) begins"
ENDING = r"Reply (\d+) ends"
FAILURE = r"Failure (\d+)\."
RUNS = 11  # A single run can be off by a third, either way.
MOST_FLOORS = 90
MOST_FLOORS_FOR_SNAPSHOT = 60
MOST_GROWTH = 11  # In time, for ten times the size.
MOST_MEGABYTES = 50
# Name, megabytes, messages of 100 characters, and characters in a tool's result.
TRANSCRIPTS = (
    ("1 MB", 1, 20, 8000),
    ("10 MB", 10, 80, 8000),
    ("100 MB", 100, 150, 8000),
    ("10 MB of short lines", 10, 300, 800),
    ("100 MB of short lines", 100, 3000, 800),
)


def measure(bench: Bench) -> Iterator[Check]:
    times = "Floor | PreCompact | Recall | SessionEnd"
    back = "Messages back | Replies back | Whole | Failures back"
    print(f"| Transcript | {times} | Peak memory | Turns | {back} |")
    print("|---" * 11 + "|")
    slowest = {}
    for name, megabytes, messages, result_size in TRANSCRIPTS:
        path = bench.folder / f"compacted-{megabytes}-{messages}.jsonl"
        make_transcript(path, megabytes, messages, result_size)
        slowest[name] = yield from _measure_one(bench, name, path, messages)
        path.unlink()
    growth = slowest["100 MB of short lines"] / slowest["10 MB of short lines"]
    yield Check("Compaction, short lines: 100 MB / 10 MB", growth, MOST_GROWTH)


def _measure_one(
    bench: Bench, name: str, transcript: Path, messages: int
) -> Generator[Check, None, float]:
    """Returns the slowest hook's time, in floors."""
    floor, before, after, leaving = bench.medians(
        lambda: statistics.median(bench.floor() for _ in range(9)),
        lambda: bench.hook("PreCompact", transcript).milliseconds,
        lambda: max(run.milliseconds for run in _recall(bench, transcript)),
        lambda: bench.hook("SessionEnd", transcript).milliseconds,
        runs=RUNS,
    )
    outputs = [json.loads(run.output) for run in _recall(bench, transcript) if run.output]
    told = "\n".join(output["hookSpecificOutput"]["additionalContext"] for output in outputs)
    [file] = re.findall(r"are kept in (.+\.md)", told)
    record = Path(file).read_text()
    recalled, saved = _count(MESSAGE, told), _count(MESSAGE, record)
    opened, whole = _count(OPENING, told), _count(ENDING, told)
    failures = f"{_count(FAILURE, told)} of {_count(FAILURE, transcript.read_text())}"
    memory = max(
        bench.peak_megabytes("PreCompact", transcript),
        bench.peak_megabytes("SessionStart", transcript, source="compact"),
    )
    times = " | ".join(f"{time:.0f} ms" for time in (floor, before, after, leaving))
    counts = f"{messages} | {recalled} | {opened} | {whole} | {failures}"
    print(f"| {name} | {times} | {memory:.0f} MB | {counts} |", flush=True)
    slowest = max(before, after) / floor
    if "short lines" not in name:
        yield Check(f"Compaction, {name}: slowest hook / floor", slowest, MOST_FLOORS)
    yield Check(f"Compaction, {name}: peak memory, MB", memory, MOST_MEGABYTES)
    yield Check(f"Compaction, {name}: messages not saved", messages - saved, 0)
    yield Check(f"Compaction, {name}: replies not saved", messages - _count(ENDING, record), 0)
    if messages <= 20:
        yield Check(f"Compaction, {name}: replies not recalled whole", messages - whole, 0)
    if messages <= 150:
        yield Check(f"Compaction, {name}: replies not recalled", messages - opened, 0)
        yield Check(f"Compaction, {name}: messages not recalled", messages - recalled, 0)
    if name == "100 MB":
        yield Check("Snapshot of 100 MB / floor", before / floor, MOST_FLOORS_FOR_SNAPSHOT)
    return slowest


def _recall(bench: Bench, transcript: Path) -> list[Run]:
    """All entries at once, as Claude Code runs them."""
    event = bench.event("SessionStart", transcript, source="compact")
    commands = bench.commands("SessionStart")
    with ThreadPoolExecutor(len(commands)) as pool:
        return list(pool.map(lambda command: bench.run(["sh", "-c", command], event), commands))


def _count(pattern: str, text: str) -> int:
    return len(set(re.findall(pattern, text)))
