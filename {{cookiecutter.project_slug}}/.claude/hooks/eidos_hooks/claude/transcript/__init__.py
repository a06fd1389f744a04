"""Claude Code's transcript. This module has its single rows, and its newest reply.

The newest reply is read from the file's end, so that the file's size does not matter.

conversation.py  is the way in: a session's items, without what was rewound.
scan.py          is the one pass over a file. It parses each line, and hands the row to:
typed.py         for the user's words,
turns.py         for what the model wrote, and how each turn ended,
work.py          for calls and their results, and
rewinds.py       for what was undone.
found.py         holds the items within a limit on memory.
lines.py         reads lines of any length in little memory.

What a row is comes from its parsed fields. A line may be passed over for lack of a word, but
never for where that word stands, or for the spaces around it.
"""

from __future__ import annotations

import itertools
import json
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence

from eidos_hooks import Json
from eidos_hooks.claude import objects_at, value_at
from eidos_hooks.util import files, numbers

BLOCK = 1 << 16
LINE_LIMIT = 16 << 20
SEARCH_LIMIT = 64 << 20
HEAD_LINES = 100
WAIT = 0.3  # A reply reaches the file up to 130 ms after its Stop.
POLL = 0.005
MODEL_COMMAND = "<command-name>/model<"
INPUTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class LimitError(ValueError):
    """The transcript is past one of the limits above."""


class Reply:
    """One row of the model's. `Reply({})` stands for none."""

    def __init__(self, row: Json, path: str = "", *, answered: bool = False) -> None:
        self.path = path
        self.tokens = tokens(value_at(row, dict, "message", "usage"))
        self.uuid = value_at(row, str, "uuid")
        self.id = f"{self.uuid} {self.tokens}"
        self.timestamp = value_at(row, str, "timestamp")
        # Only requestedModel, from 2.1.300 on, keeps a "[1m]".
        self.model = value_at(row, str, "requestedModel") or value_at(row, str, "message", "model")
        self.version = version(row)
        self.text = text(row)
        self.call_ids = [value_at(block, str, "id") for block in blocks(row, "tool_use")]
        self.ends_turn = value_at(row, str, "message", "stop_reason") != "tool_use"
        self.answered = answered  # A prompt or a tool's result follows it.


def version(row: Json) -> tuple[int, ...]:
    """The version of Claude Code that wrote a row."""
    parts = value_at(row, str, "version").split(".")
    return tuple(int(part) for part in parts if part.isdecimal())


def timestamp(seconds: float) -> str:
    """A time as a row would have it. Timestamps compare as their times do."""
    milliseconds = int(seconds % 1 * 1000)
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{milliseconds:03d}Z"


def seconds(stamp: str) -> float:
    """The time of a timestamp, or 0."""
    from datetime import datetime

    try:
        return datetime.fromisoformat(stamp.replace("Z", "+00:00")).timestamp()
    except ValueError:
        return 0


def tokens(usage: Json) -> int:
    """The tokens that a request held."""
    # A usage that sums several iterations is larger than the context ever was.
    requests = [part for part in objects_at(usage, "iterations") if part.get("type") == "message"]
    last = requests[-1] if requests else usage
    return sum(max(value_at(last, int, key), 0) for key in INPUTS)


def blocks(row: Json, kind: str) -> list[dict[str, Json]]:
    content = value_at(row, list, "message", "content")
    return [block for block in content if type(block) is dict and block.get("type") == kind]


def text(row: Json) -> str:
    """The text of a row's message, which is a string or a list of blocks."""
    parts = [value_at(block, str, "text") for block in blocks(row, "text")]
    whole = value_at(row, str, "message", "content") or "\n".join(parts)
    return whole.strip()


def parse(line: bytes, *, of_subagent: bool = False) -> dict[str, Json]:
    """A line's row. Empty for a half-written line, and for a subagent's unless asked for."""
    if not line:  # As after the last line's end. An error would cost the import of `json`.
        return {}
    try:
        row = value_at(json.loads(line.decode("utf-8", "replace").removeprefix("\ufeff")), dict)
    except (ValueError, RecursionError):
        return {}
    if row.get("isSidechain") and not of_subagent:
        return {}
    return row


def is_reply(row: Json) -> bool:
    stands_for_api_error = value_at(row, str, "message", "model") == "<synthetic>"
    return value_at(row, str, "type") == "assistant" and not stands_for_api_error


def is_headless(row: Json) -> bool:
    """Whether `claude -p` wrote it. An app may have a person behind it."""
    return value_at(row, str, "entrypoint") == "sdk-cli"


def is_from_program(row: Json) -> bool:
    """Whether `claude -p` or such an app wrote it."""
    return value_at(row, str, "entrypoint").startswith("sdk-")


def is_boundary(row: Json) -> bool:
    """Whether the row marks a compaction."""
    return value_at(row, str, "subtype") == "compact_boundary"


def backwards(path: str, end: int | None = None, *, strict: bool = False) -> Iterator[bytes]:
    """The lines before an offset or the file's end, last first. At a limit, `strict` raises."""
    if not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        if end is None:
            end = file.seek(0, os.SEEK_END)
        position = end
        pieces: list[bytes] = []  # Of a line whose start has not been read yet, last first.
        while position:
            step = min(position, BLOCK)
            position = file.seek(position - step)
            first, *lines = file.read(step).split(b"\n")
            if lines:
                lines[-1] += b"".join(reversed(pieces))
                pieces = []
                yield from reversed(lines)
            pieces.append(first)
            if len(pieces) * BLOCK > LINE_LIMIT or end - position > SEARCH_LIMIT:
                if not strict:
                    return
                line = f"a transcript line is longer than {LINE_LIMIT >> 20} MB"
                raise LimitError(f"{line}, or no reply is in the last {SEARCH_LIMIT >> 20} MB")
        yield b"".join(reversed(pieces))


def newest(path: str, *, strict: bool = True) -> Reply | None:
    """The newest reply. None if there is none since the last compaction or change of model."""
    answered = False
    for line in backwards(path, strict=strict):
        row = parse(line)
        if is_reply(row) and "usage" in value_at(row, dict, "message"):
            return Reply(row, path, answered=answered)
        if is_boundary(row) or _changes_model(row):
            return None
        answered = answered or row.get("type") == "user"
    return None


def last_response(path: str, after: int) -> dict[str, Json]:
    """The model's newest row beyond an offset, if there is one. Bookkeeping follows it."""
    offset = size(path)
    try:
        for line in backwards(path, offset, strict=True):
            if offset <= after:
                break
            offset -= len(line) + 1
            if b'"assistant"' in line and (row := parse(line)).get("type") == "assistant":
                return row
    except LimitError:
        return {"type": "assistant"}  # With so much written, one can be assumed.
    return {}


def continued_in(path: str) -> str:
    """The session in which a conversation has gone on since it was sent to the background."""
    for row in map(parse, itertools.islice(backwards(path), HEAD_LINES)):
        if row.get("type") in ("continued-in", "assistant"):
            return value_at(row, str, "continuedInSessionId")
    return ""


def in_folder(folder: str) -> list[str]:
    """The paths of its transcripts. The one that was written to last comes first."""
    paths = [os.path.join(folder, name) for name in files.names(folder) if name.endswith(".jsonl")]
    return sorted(filter(os.path.isfile, paths), key=os.path.getmtime, reverse=True)


def head(path: str) -> Iterator[dict[str, Json]]:
    """The first rows."""
    if os.path.isfile(path):
        with open(path, "rb") as file:
            for _ in range(HEAD_LINES):
                yield parse(file.readline(LINE_LIMIT))


def first_reply(path: str) -> Reply:
    """An empty one if there is none near the start."""
    return Reply(next(filter(is_reply, head(path)), {}))


def _changes_model(row: Json) -> bool:
    if row.get("type") not in ("user", "system"):
        return False
    said = value_at(row, str, "content") or text(row)
    return said.startswith("<command-") and MODEL_COMMAND in said


def await_reply(path: str, is_awaited: Callable[[Reply], bool]) -> Reply | None:
    """The awaited reply, or the newest once the wait is over: an empty answer leaves no row."""
    deadline = time.monotonic() + WAIT
    reply = None
    size_when_read = 0
    while path:
        size_now = size(path)
        if size_now != size_when_read:
            size_when_read = size_now
            reply = newest(path)
        if reply and is_awaited(reply):
            break
        if time.monotonic() + POLL > deadline:
            break
        time.sleep(POLL)
    return reply


def size(path: str) -> int:
    """The bytes written so far. The file may not exist at a session's first events."""
    return os.path.getsize(path) if os.path.isfile(path) else 0


def start_context(path: str) -> str:
    """What hooks have told the model at a session's start, since the last compaction."""
    texts: list[str] = []
    for line in backwards(path):
        if b"hook_additional_context" not in line and b"compact_boundary" not in line:
            continue
        row = parse(line)
        if is_boundary(row):
            break
        if value_at(row, str, "attachment", "hookEvent") == "SessionStart":
            texts += map(str, value_at(row, list, "attachment", "content"))
    return "\n".join(texts)


def raised_window(path: str) -> int:
    """The window in a recent notice such as "Raised ... from 400k to 572.3k tokens", or 0."""
    for line in itertools.islice(backwards(path), 100):
        if b"auto_compact_window" not in line:
            continue
        row = parse(line)
        found = re.match(r"(?i)Raised .* to ([\d.]+[km])", value_at(row, str, "content"))
        if found and row.get("tag") == "auto_compact_window":
            return round(numbers.parse(found[1], numbers.TOKENS))
    return 0


def unreported(path: str, call_ids: Sequence[str]) -> list[str]:
    """The background calls whose notification is not among the recent rows."""
    recent = itertools.islice(backwards(path), 2000)
    notices = b"".join(line for line in recent if b"<task-notification>" in line)
    return [call_id for call_id in call_ids if f">{call_id}<".encode() not in notices]
