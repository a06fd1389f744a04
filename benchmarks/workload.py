"""The transcripts, specs and rules that the benchmark runs on."""

from __future__ import annotations

import json
import uuid
from pathlib import Path


def line(kind: str, content: object, **message: object) -> str:
    record = {"type": kind, "uuid": str(uuid.uuid4()), "version": "2.1.358", "gitBranch": "main"}
    whole = {**record, "message": {"role": kind, "content": content, **message}}
    return json.dumps(whole, separators=(",", ":")) + "\n"


def reply(block: dict[str, object]) -> str:
    usage = {"input_tokens": 5, "cache_read_input_tokens": 119_995, "output_tokens": 300}
    return line("assistant", [block], model="claude-opus-5-6", usage=usage)


def make_transcript(path: Path, megabytes: int) -> Path:
    """Turns of a prompt, four reads and edits with 8 KB results, and a reply."""
    with path.open("w") as file:
        while file.tell() < megabytes << 20:
            file.write(line("user", f"Please work on item {file.tell()}."))
            for tool in ("Read", "Edit", "Read", "Read"):
                call = {"id": uuid.uuid4().hex, "name": tool, "input": {"file_path": "src/a.py"}}
                result = {"tool_use_id": call["id"], "content": '1\tx = f("y")\n' * 500}
                file.write(reply({"type": "tool_use", **call}))
                file.write(line("user", [{"type": "tool_result", **result}]))
            file.write(reply({"type": "text", "text": "That is done. " * 40}))
    return path


def append_reply(path: Path) -> str:
    """Every event comes after a reply of its own, as in a real session."""
    text = f"Finished {uuid.uuid4()}."
    with path.open("a") as file:
        file.write(reply({"type": "text", "text": text}))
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
