"""Reads files as people save them, and writes files whole or not at all."""

from __future__ import annotations

import json
import os
import stat

from eidos_hooks import Json

BINARY = getattr(os, "O_BINARY", 0)  # Windows would otherwise change the line ends.


def read(path: str, limit: int) -> bytes:
    """Anything but a plain file within the limit is an OSError: a pipe would never end."""
    info = os.stat(path)
    if not stat.S_ISREG(info.st_mode):
        raise OSError(0, "not a file")
    if info.st_size > limit:
        raise OSError(0, f"larger than {limit // 1024:,} KB")
    with open(path, "rb", buffering=0) as file:
        return file.read()


def read_text(path: str, limit: int = 1 << 20) -> str:
    """The text of a file in UTF-8, UTF-16 or Windows-1252, with plain line ends."""
    data = read(path, limit)
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        text = data.removeprefix(b"\xef\xbb\xbf").decode("cp1252", "replace")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_object(path: str) -> dict[str, Json]:
    """The JSON object in a file that a program wrote; an empty one if there is none."""
    try:
        value = json.loads(read(path, 8 << 20).decode())
    except (OSError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def write(path: str, data: bytes, mode: int = 0o600, *, modified: int = 0) -> None:
    """Goes through a temporary file, so that no reader sees a part of it.

    `modified` is the time that it is to have, in nanoseconds.
    """
    temporary = f"{path}.{os.getpid()}.tmp"
    try:
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | BINARY
        with open(os.open(temporary, flags, mode), "wb") as file:
            file.write(data)
        if modified:
            os.utime(temporary, ns=(modified, modified))
        os.replace(temporary, path)
    except OSError:
        remove(temporary)
        raise


def rewrite(path: str, data: bytes) -> None:
    """Writes one of the user's files, keeping its mode and any link to it."""
    path = os.path.realpath(path)
    if not os.path.exists(path):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        write(path, data, 0o666)
        return
    mode = stat.S_IMODE(os.stat(path).st_mode)
    write(path, data, mode)
    os.chmod(path, mode)  # The umask may have narrowed it.


def touch(path: str, note: str = "") -> None:
    """Leaves a mark, if it can. Without a note, one that is there stays as it is."""
    try:
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        if note or not os.path.exists(path):
            write(path, note.encode())
    except OSError:
        return


def remove(path: str) -> None:
    try:
        os.remove(path)
    except OSError:
        return  # Gone already, or not ours to remove.


def names(folder: str) -> list[str]:
    """What a folder holds, sorted. Nothing if it cannot be read."""
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def stats(folder: str) -> dict[str, os.stat_result]:
    """The facts of each plain file in a folder, by its name."""
    found = {}
    try:
        with os.scandir(folder) as entries:
            plain = [entry for entry in entries if entry.is_file(follow_symlinks=False)]
    except OSError:
        return {}
    for entry in plain:
        try:
            found[entry.name] = entry.stat()
        except OSError:
            continue  # It has just been removed.
    return found


def obstacle_to_writing(folder: str) -> str:
    """What keeps files from being made in a folder, which need not exist yet. Empty if nothing."""
    while not os.path.lexists(folder):
        folder = os.path.dirname(folder)
    return "" if os.path.isdir(folder) and os.access(folder, os.W_OK) else folder


def inside(root: str, path: str) -> bool:
    """Whether the path is below the root once links are followed."""
    return os.path.realpath(path).startswith(os.path.join(os.path.realpath(root), ""))


class BadFileError(ValueError):
    """Names the file, the line, the problem and the fix."""

    def __init__(self, path: str, line: int, problem: str, fix: str) -> None:
        self.problem = f"{path}:{line}: {problem}."
        self.fix = fix
        super().__init__(f"{self.problem} {fix}")
