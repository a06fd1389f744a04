"""Finds out, from the heads of the transcripts, where and when Claude Code's sessions began."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from eidos_hooks import LABEL
from eidos_hooks.claude import environment, events, field, transcript
from eidos_hooks.util import git

HEAD_LINES = 50
LINE_LIMIT = 8 << 20
MOST_TRANSCRIPTS = 50


class PastSession(NamedTuple):
    id: str
    transcript: Path
    folder: Path  # Where it was started.
    began: float  # In seconds since the epoch.
    version: str
    was_guided: bool  # The transcript shows that a hook of ours gave the model a text at the start.


def in_project(root: Path) -> list[PastSession]:
    """The recent sessions that were started in a project or below it, the newest first."""
    root = root.resolve()
    transcripts = sorted(_transcripts(root), key=os.path.getmtime, reverse=True)
    found = (_read(path) for path in transcripts)
    # The folders' names are ambiguous: shop/src and shop-src give the same.
    inside = (session for session in found if session and _is_within(session.folder, root))
    recent = itertools.islice(inside, MOST_TRANSCRIPTS)
    return sorted(recent, key=lambda session: session.began, reverse=True)


def newest_transcript(root: str) -> str | None:
    """The path of the one that was written to last, wherever in the project its session began."""
    found = [str(session.transcript) for session in in_project(Path(root))]
    if at_root := _newest_at_root(root):
        found.append(at_root)
    return max(found, key=os.path.getmtime, default=None)


def moved_to(path: Path) -> str:
    """The folder to which /cd last took the session of a transcript. Empty if it never did."""
    with path.open("rb") as file:
        records = [transcript.parse(line) for line in file if b"relocatedCwd" in line]
    moves = [record for record in records if field(record, str, "type") == "relocated"]
    return field(moves[-1], str, "relocatedCwd") if moves else ""


def _is_within(folder: Path, root: Path) -> bool:
    """False for a folder that is gone, or in a repository of its own."""
    is_below = folder.is_relative_to(root) and folder.is_dir()
    return is_below and git.top(str(folder)) == git.top(str(root))


def _transcripts(root: Path) -> list[Path]:
    name = environment.folder_name(str(root))[: environment.LONGEST_NAME]
    return [x for x in Path(environment.projects()).glob(f"{name}*/*.jsonl") if x.is_file()]


def _read(path: Path) -> PastSession | None:
    """None for a transcript that cannot be read, or in which nothing has happened."""
    try:
        records = list(_head(path))
        first = next(x for x in records if field(x, str, "cwd") and field(x, str, "timestamp"))
        began = datetime.fromisoformat(first["timestamp"].replace("Z", "+00:00"))
        folder = Path(first["cwd"]).resolve()
    except (OSError, ValueError, StopIteration):
        return None
    return PastSession(
        id=events.file_name(path.stem),
        transcript=path,
        folder=folder,
        began=began.timestamp(),
        version=field(first, str, "version"),
        was_guided=any(map(_is_our_guidance, records)),
    )


def _head(path: Path) -> Iterator[dict[str, Any]]:
    with path.open("rb") as file:
        for _ in range(HEAD_LINES):
            yield transcript.parse(file.readline(LINE_LIMIT))


def _is_our_guidance(record: dict[str, Any]) -> bool:
    is_ours = field(record, str, "attachment", "command") == LABEL
    return is_ours and "additionalContext" in field(record, str, "attachment", "stdout")


def _newest_at_root(root: str) -> str | None:
    """The path of the project's newest transcript."""
    folder = Path(environment.projects(), environment.folder_name(os.path.realpath(root)))
    return max(map(str, folder.glob("*.jsonl")), key=os.path.getmtime, default=None)
