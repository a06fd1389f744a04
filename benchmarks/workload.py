"""The transcripts, specs and rules that the benchmark runs on."""

from __future__ import annotations

import itertools
import json
import random
import uuid
from datetime import datetime, timezone
from pathlib import Path
from typing import TextIO

SENTENCE = "The key of `load()` in src/a.py is checked now, and the tests pass. "


class Writer:
    """Writes records with the keys, and in the order, that Claude Code gives them."""

    def __init__(self, file: TextIO) -> None:
        self.file = file
        self.parent: str | None = None
        # Sessions that begin at the same time count as forks, whose records are then compared.
        self.time = datetime.now(timezone.utc).isoformat(timespec="milliseconds")

    def write(self, kind: str, message: dict[str, object], **more: object) -> None:
        own_id = str(uuid.uuid4())
        record = {
            "parentUuid": self.parent,
            "isSidechain": False,
            "type": kind,
            "message": {"role": kind, **message},
            "uuid": own_id,
            "timestamp": self.time.replace("+00:00", "Z"),
            **more,
            "version": "2.1.358",
            "gitBranch": "main",
        }
        self.file.write(json.dumps(record, separators=(",", ":")) + "\n")
        self.parent = own_id

    def reply(self, block: dict[str, object]) -> None:
        usage = {"input_tokens": 5, "cache_read_input_tokens": 119_995, "output_tokens": 300}
        self.write("assistant", {"model": "claude-opus-5-6", "content": [block], "usage": usage})

    def call(self, tool: str, given: dict[str, str], output: str, *, fails: bool = False) -> None:
        call_id = uuid.uuid4().hex
        self.reply({"type": "tool_use", "id": call_id, "name": tool, "input": given})
        result = {"tool_use_id": call_id, "type": "tool_result", "content": output}
        outcome = {"type": "text", "file": {"content": output}}  # The record holds it twice.
        self.write("user", {"content": [{**result, "is_error": fails}]}, toolUseResult=outcome)

    def work(self, step: int, result_size: int) -> None:
        """Half are reads, a quarter edits and a quarter commands. One in 40 fails, or reports."""
        code = '1\tx = f("y")\n' * (result_size // 32)
        log = "tests/test_a.py::test_load PASSED\n" * (result_size // 80)
        command = {"command": f"pytest -q tests/test_{step}.py 2>&1 | tail -n 200"}
        if step % 40 == 0:
            self.call("Bash", command, f"Exit code 1\n{log}Failure {step}.", fails=True)
            self.reply({"type": "text", "text": f"The cause of {step} is found. {SENTENCE}"})
            self.call("Edit", {"file_path": "src/a.py"}, code)
        elif step % 40 == 1:
            self.call("Agent", {"description": "Review", "prompt": SENTENCE}, SENTENCE * 20)
        elif step % 4 == 0:
            self.call("Bash", command, log)
        else:
            tool = "Edit" if step % 4 == 1 else "Read"
            self.call(tool, {"file_path": f"src/part{step % 50}.py"}, code)


def make_transcript(
    path: Path, megabytes: float, messages: int = 150, result_size: int = 8000
) -> Path:
    """Turns of a prompt of 100 characters, work, and a reply of 550."""
    steps = itertools.count()
    with path.open("w") as file:
        writer = Writer(file)
        for number in range(1, messages + 1):
            prompt = f"Item {number:04}: {'work on it ' * 7}so in order."
            writer.write("user", {"content": prompt})
            while file.tell() < megabytes * (1 << 20) * number / messages:
                writer.work(next(steps), result_size)
            text = f"Reply {number} begins. {SENTENCE * 8}Reply {number} ends."
            writer.reply({"type": "text", "text": text})
    return path


def append_reply(path: Path) -> str:
    """Every event comes after a reply of its own, as in a real session."""
    text = f"Finished {uuid.uuid4()}."
    with path.open("a") as file:
        Writer(file).reply({"type": "text", "text": text})
    return text


def add_library(root: Path, specs: int, rules: int) -> None:
    """Each spec maps a file, a folder and a glob. Half of the rules are regular expressions."""
    for n in range(specs):
        links = (f"src/part{n}/api.py", f"docs/part{n}/", f"tests/**/test_part{n}_*.py")
        mapping = "".join(f"> [[{link}]]\n" for link in links)
        text = f"---\ntldr: Part {n} keeps its promises to each of its callers.\n---\n"
        body = f"## Behaviour\n{'Words. ' * 300}\n## Mapping\n{mapping}"
        (root / f"eidos/spec - part{n} - it works.md").write_text(text + body)
    for n in range(rules):
        pattern = f"tools: [Bash]\npattern: '\\btool{n}\\s+(apply|destroy)\\b'"
        header = pattern if n % 2 else f"paths: ['config{n}/**/*.yaml', '!*.example']"
        (root / f"eidos/rules/rule-{n}.md").write_text(
            f"---\n{header}\n---\n{'Take care. ' * 20}\n"
        )


def add_records(folder: Path, count: int, characters: int) -> None:
    """Snapshots of as many sessions. Their words are as unevenly common as those of a language."""
    rng = random.Random(count)
    words = ["the", "test", "we", "drop", "cache", "export", "invoice", "why"]
    words += ["".join(rng.choices("etaoinshrdlucm", k=rng.randint(3, 9))) for _ in range(5000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(3, len(words) + 3)))

    def line(length: int) -> str:
        return " ".join(rng.choices(words, cum_weights=weights, k=length))

    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        text = f"---\nformat: 1\nsession: 's{number}'\ntitle: \"{line(5)}\"\ncomplete: true\n---\n"
        while len(text) < characters:
            text += f"\n## What the user said\n\n- 1. <!-- a -->\n  {line(20)}\n"
            text += f"\n## What the model replied\n\n- <!-- b -->\n  {line(60)}\n  {line(60)}\n"
        path = folder / f"snapshot-20260101-000000-{number:06}.md"
        path.write_text(text)
        path.chmod(0o600)
