"""The newest reply in a transcript, read from the end so that the file's size does not matter."""

from __future__ import annotations

import itertools
import json
import os
import re
import time
from collections.abc import Callable, Iterator

from eidos_hooks import Json
from eidos_hooks.claude.fields import field, objects

LINE_LIMIT = 16 << 20
SEARCH_LIMIT = 64 << 20
WAIT = 0.3  # A reply reaches the file up to 130 ms after its Stop.
MODEL_COMMAND = "<command-name>/model<"
INPUTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class LimitError(ValueError):
    """The transcript is past one of the limits above."""


class Reply:
    def __init__(self, record: Json, path: str = "") -> None:
        self.path = path
        self.tokens = tokens(field(record, dict, "message", "usage"))
        self.id = f"{field(record, str, 'uuid')} {self.tokens}"
        # Only requestedModel, from 2.1.300 on, keeps a "[1m]".
        self.model = field(record, str, "requestedModel") or field(record, str, "message", "model")
        self.version = tuple(
            int(n) for n in field(record, str, "version").split(".") if n.isdigit()
        )
        self.text = text(record)
        self.calls = [block.get("id") for block in blocks(record, "tool_use")]
        self.final = field(record, str, "message", "stop_reason") != "tool_use"
        self.answered = False  # A prompt or a tool's result follows it.


def tokens(usage: Json) -> int:
    """A usage that sums several iterations is larger than the context ever was."""
    last = [usage, *(x for x in objects(usage, "iterations") if x.get("type") == "message")][-1]
    return sum(max(field(last, int, key), 0) for key in INPUTS)


def blocks(record: Json, kind: str) -> list[dict[str, Json]]:
    return [block for block in objects(record, "message", "content") if block.get("type") == kind]


def text(record: Json) -> str:
    parts = (field(block, str, "text") for block in blocks(record, "text"))
    return str(field(record, str, "message", "content") or "\n".join(parts)).strip()


def parse(line: bytes, *, sidechain: bool = False) -> dict[str, Json]:
    """Empty for a half-written line, and for a subagent's record unless `sidechain`."""
    try:
        record = field(json.loads(line.decode("utf-8", "replace").lstrip("\ufeff")), dict)
    except (ValueError, RecursionError):
        return {}
    return {} if record.get("isSidechain") and not sidechain else dict(record)


def is_reply(record: Json) -> bool:
    """A <synthetic> record stands for an API error."""
    model: str = field(record, str, "message", "model")
    return model != "<synthetic>" and bool(record.get("type") == "assistant")


def is_boundary(record: Json) -> bool:
    return bool(record.get("subtype") == "compact_boundary")


def is_users(line: bytes) -> bool:
    return b'"type":"user"' in line or b'"type": "user"' in line


def backwards(path: str, limit: int = SEARCH_LIMIT) -> Iterator[bytes]:
    if not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        position = end = file.seek(0, os.SEEK_END)
        pieces: list[bytes] = []  # Of a line whose start has not been read yet.
        while position:
            step = min(position, 1 << 16)
            position = file.seek(position - step)
            first, *lines = file.read(step).split(b"\n")
            if lines:
                lines[-1] = b"".join([lines[-1], *reversed(pieces)])
                pieces = []
                yield from reversed(lines)
            pieces.append(first)
            if len(pieces) << 16 > LINE_LIMIT:
                raise LimitError(f"a transcript line is longer than {LINE_LIMIT >> 20} MB")
            if end - position > limit:
                raise LimitError(f"no reply in the transcript's last {limit >> 20} MB")
        yield b"".join(reversed(pieces))


def newest(path: str) -> Reply | None:
    """None if there is no reply since the last compaction or change of model."""
    answered = False
    for line in backwards(path):
        if b'"usage"' in line or b"compact_boundary" in line or MODEL_COMMAND.encode() in line:
            record = parse(line)
            if is_reply(record):
                reply = Reply(record, path)
                reply.answered = answered
                return reply
            said = field(record, str, "content") or text(record)
            command = record.get("type") in ("user", "system") and said.startswith("<command-")
            if is_boundary(record) or (command and MODEL_COMMAND in said):
                return None
        answered = answered or is_users(line)
    return None


def raised_window(path: str) -> int:
    """The window in a recent notice such as "Raised ... from 400k to 572.3k tokens", or 0."""
    for line in itertools.islice(backwards(path), 100):
        record = parse(line) if b"auto_compact_window" in line else {}
        if record.get("tag") == "auto_compact_window" and (
            found := re.match(r"Raised .* to ([\d.]+)([km])", field(record, str, "content"), re.I)
        ):
            return round(float(found[1]) * (1000 if found[2] == "k" else 10**6))
    return 0


def unreported(path: str, calls: list[str]) -> list[str]:
    """The background calls whose notification is not among the recent records."""
    recent = itertools.islice(backwards(path), 2000)
    notices = b"".join(line for line in recent if b"<task-notification>" in line)
    return [call for call in calls if f">{call}<".encode() not in notices]


def await_reply(path: str, arrived: Callable[[Reply], bool]) -> Reply | None:
    """The awaited reply, or the newest once the wait is over: an empty answer leaves no record."""
    deadline = time.monotonic() + WAIT
    reply, size = None, -1
    while path:
        if os.path.exists(path) and size != (size := os.path.getsize(path)):
            reply = newest(path)
        if (reply and arrived(reply)) or time.monotonic() + 0.005 > deadline:
            break
        time.sleep(0.005)
    return reply
