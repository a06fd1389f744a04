"""Reads Claude Code's transcript, a file with one JSON object on each line. We call each a row.

This module reads single rows, and finds the newest reply from the file's end, so that the file's
size does not matter. To read a whole conversation, start at conversation.py:

conversation.py  gives a session's items, without what was rewound.
scan.py          is the one pass over a file. It hands each row to the modules below.
typed.py         finds the user's own words.
turns.py         finds what the model wrote, and how each turn ended.
work.py          pairs calls with their results.
held.py          holds the newest calls, which are shown in full.
results.py       makes an item of one call and its result.
background.py    follows background tasks, and reads messages from other senders.
surroundings.py  follows the skills, the plans, /goal and the shell's folder.
unwritten.py     finds out whether prompts never reached the file.
exposure.py      finds the secrets that the model has seen.
printed.py       finds those of them that a command such as `op read` has printed.
rewinds.py       finds what was undone.
repeats.py       finds what was written twice.
marks.py         finds our own handovers again.
branch.py        follows the git branch.
buffer.py        holds the items, in little memory.
lines.py         reads the lines, in little memory.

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
DECODER = json.JSONDecoder()
INPUTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class LimitError(ValueError):
    """The transcript is past one of the limits above."""


class Reply:
    """What one row of the model's says of its request. `Reply({})` stands for no reply."""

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
    """Return the version of Claude Code that wrote a row."""
    parts = value_at(row, str, "version").split(".")
    return tuple(int(part) for part in parts if part.isdecimal())


def timestamp(seconds: float) -> str:
    """Return a time as a row would have it. Timestamps compare as their times do."""
    milliseconds = int(seconds % 1 * 1000)
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds)) + f".{milliseconds:03d}Z"


def seconds(stamp: str) -> float:
    """Return the time of a timestamp in seconds, or 0 if it is none."""
    from datetime import datetime  # An ordinary event does not need it.

    try:
        return datetime.fromisoformat(stamp.replace("Z", "+00:00")).timestamp()
    except ValueError:
        return 0


def tokens(usage: Json) -> int:
    """Return the number of tokens that a request held."""
    # A usage that sums several iterations is larger than the context ever was.
    requests = [part for part in objects_at(usage, "iterations") if part.get("type") == "message"]
    last = requests[-1] if requests else usage
    return sum(max(value_at(last, int, key), 0) for key in INPUTS)


def blocks(row: Json, kind: str) -> list[dict[str, Json]]:
    """Return the blocks of one type in a row's message."""
    content = value_at(row, list, "message", "content")
    return [block for block in content if type(block) is dict and block.get("type") == kind]


def text(row: Json) -> str:
    """Return the text of a row's message, which is a string or a list of blocks."""
    if whole := value_at(row, str, "message", "content"):
        return whole.strip()
    return "\n".join(value_at(block, str, "text") for block in blocks(row, "text")).strip()


def parse(line: bytes, *, of_subagent: bool = False) -> dict[str, Json]:
    """Return a line's row. A half-written one is empty, and so is a subagent's unless asked for."""
    try:
        row, _ = DECODER.raw_decode(line.decode("utf-8", "replace").lstrip("\ufeff \t\r"))
    except (ValueError, RecursionError):
        return {}
    if not isinstance(row, dict) or (row.get("isSidechain") and not of_subagent):
        return {}
    return row


def is_reply(row: Json) -> bool:
    """Tell whether the model has written a row. Claude Code writes API errors in its place."""
    stands_for_api_error = value_at(row, str, "message", "model") == "<synthetic>"
    return value_at(row, str, "type") == "assistant" and not stands_for_api_error


def is_headless(row: Json) -> bool:
    """Tell whether `claude -p` wrote a row. An app does not count, as a person may be using it."""
    return value_at(row, str, "entrypoint") == "sdk-cli"


def is_from_program(row: Json) -> bool:
    """Tell whether `claude -p`, or an app that drives Claude Code, wrote a row."""
    return value_at(row, str, "entrypoint").startswith("sdk-")


def is_boundary(row: Json) -> bool:
    """Tell whether a row marks a compaction."""
    return value_at(row, str, "subtype") == "compact_boundary"


def backwards(path: str, end: int | None = None, *, strict: bool = False) -> Iterator[bytes]:
    """Yield the lines before an offset or the file's end, the last first.

    At LINE_LIMIT or SEARCH_LIMIT it stops, or with `strict` raises a LimitError.
    """
    if not os.path.isfile(path):
        return
    with open(path, "rb") as file:
        if end is None:
            end = file.seek(0, os.SEEK_END)
        position = end
        pieces: list[bytes] = []  # The pieces of a line whose start is still unread, last first.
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
    """Return the newest reply, or None if a compaction or a change of model has followed it."""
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
    """Return the model's newest row beyond an offset, or an empty one if there is none."""
    return last_message(path, after, has_typed_words=None)


def last_message(
    path: str, after: int, has_typed_words: Callable[[Json], object] | None
) -> dict[str, Json]:
    """Return the newest row beyond an offset that is the model's or has typed words, or else {}."""
    offset = size(path)
    try:
        for line in backwards(path, offset, strict=True):
            if offset <= after:
                break
            offset -= len(line) + 1
            if b'"assistant"' in line and (row := parse(line)).get("type") == "assistant":
                return row
            may_be_prompt = b'"user"' in line or b'"queued_command"' in line
            if may_be_prompt and has_typed_words and has_typed_words(row := parse(line)):
                return row
    except LimitError:
        return {"type": "assistant"}  # With so much written, one can be assumed.
    return {}


def continued_in(path: str) -> str:
    """Return the session in which a conversation went on after it was sent to the background."""
    for row in map(parse, itertools.islice(backwards(path), HEAD_LINES)):
        if row.get("type") in ("continued-in", "assistant"):
            return value_at(row, str, "continuedInSessionId")
    return ""


def in_folder(folder: str) -> list[str]:
    """Return the paths of a folder's transcripts. The one written to last comes first."""
    paths = [os.path.join(folder, name) for name in files.names(folder) if name.endswith(".jsonl")]
    return sorted(filter(os.path.isfile, paths), key=os.path.getmtime, reverse=True)


def head(path: str) -> Iterator[dict[str, Json]]:
    """Yield the first rows of a transcript."""
    if os.path.isfile(path):
        with open(path, "rb") as file:
            for _ in range(HEAD_LINES):
                yield parse(file.readline(LINE_LIMIT))


def first_reply(path: str) -> Reply:
    """Return a transcript's first reply, or an empty one if there is none near its start."""
    return Reply(next(filter(is_reply, head(path)), {}))


def _changes_model(row: Json) -> bool:
    if row.get("type") not in ("user", "system"):
        return False
    content = value_at(row, str, "content") or text(row)
    return content.startswith("<command-") and MODEL_COMMAND in content


def await_reply(path: str, is_awaited: Callable[[Reply], bool]) -> Reply | None:
    """Wait briefly for a reply to reach the transcript, and return it.

    Once the wait is over, the newest reply is returned instead, as an empty answer leaves no row.
    """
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
    """Return the bytes written so far. The file may not exist at a session's first events."""
    return os.path.getsize(path) if os.path.isfile(path) else 0


def start_context(path: str) -> str:
    """Return what hooks have told the model at a session's start, since the last compaction."""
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
    """Return the window in a recent notice such as "Raised ... to 572.3k tokens", or else 0."""
    for line in itertools.islice(backwards(path), 100):
        if b"auto_compact_window" not in line:
            continue
        row = parse(line)
        match = re.match(r"(?i)Raised .* to ([\d.]+[km])", value_at(row, str, "content"))
        if match and row.get("tag") == "auto_compact_window":
            return round(numbers.parse(match[1], numbers.TOKENS))
    return 0


def unreported(path: str, call_ids: Sequence[str]) -> list[str]:
    """Return the background calls whose notification is not among the recent rows."""
    recent = itertools.islice(backwards(path), 2000)
    notices = b"".join(line for line in recent if b"<task-notification>" in line)
    return [call_id for call_id in call_ids if f">{call_id}<".encode() not in notices]
