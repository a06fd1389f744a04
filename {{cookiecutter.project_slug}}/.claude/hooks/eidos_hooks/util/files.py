"""Reads files as people save them, and writes files whole or not at all."""

from __future__ import annotations

import codecs
import json
import os
import stat

from eidos_hooks import Json

BINARY = getattr(os, "O_BINARY", 0)  # Windows would otherwise change the line ends.


def read(path: str, limit: int) -> bytes:
    """Return the bytes of a regular file of at most `limit` bytes.

    Anything else raises an OSError, since reading a pipe, for one, might never end.
    """
    info = os.stat(path)
    if not stat.S_ISREG(info.st_mode):
        raise OSError(0, "not a file")
    if info.st_size > limit:
        raise OSError(0, f"larger than {limit // 1024:,} KB")
    with open(path, "rb", buffering=0) as file:
        return file.read()


def read_text(path: str, limit: int = 1 << 20) -> str:
    """Return the text of a file in UTF-8, UTF-16 or Windows-1252, with Unix line ends."""
    data = read(path, limit)
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        text = data.removeprefix(codecs.BOM_UTF8).decode("cp1252", "replace")
    text = text.lstrip("\N{BYTE ORDER MARK}")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_object(path: str) -> dict[str, Json]:
    """Return the JSON object in a file that a program wrote, or an empty one if there is none."""
    try:
        value = json.loads(read(path, 8 << 20).decode())
    except (OSError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def write(path: str, data: bytes, mode: int = 0o600, *, modified: int = 0) -> None:
    """Write a file by way of a temporary one, so that no reader sees only a part of it.

    `modified` is the time of last change that the file is to have, in nanoseconds.
    """
    temporary = f"{path}.{os.getpid()}.tmp"
    try:
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | BINARY
        handle = os.open(temporary, flags, mode)
        with open(handle, "wb") as file:
            file.write(data)
        if modified:
            os.utime(temporary, ns=(modified, modified))
        os.replace(temporary, path)
    except OSError:
        remove(temporary)
        raise


def rewrite(path: str, data: bytes) -> None:
    """Write one of the user's files, keeping its mode and any link to it."""
    path = os.path.realpath(path)
    if not os.path.exists(path):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        write(path, data, 0o666)
        return
    mode = stat.S_IMODE(os.stat(path).st_mode)
    write(path, data, mode)
    os.chmod(path, mode)  # The umask may have narrowed it.


def remove(path: str) -> None:
    """Remove a file, and ignore a failure."""
    try:
        os.remove(path)
    except OSError:
        return  # The file is gone already, or is not ours to remove.


def remove_if_empty(folder: str) -> None:
    """Remove a folder that holds nothing, and ignore a failure."""
    try:
        os.rmdir(folder)
    except OSError:
        return


def names(folder: str) -> list[str]:
    """List the names in a folder, sorted. A folder that cannot be read has none."""
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def stats(folder: str) -> dict[str, os.stat_result]:
    """Return what `os.stat` says of each regular file in a folder, by the file's name."""
    try:
        with os.scandir(folder) as entries:
            regular_files = [entry for entry in entries if entry.is_file(follow_symlinks=False)]
    except OSError:
        return {}
    stats_by_name = {}
    for entry in regular_files:
        try:
            stats_by_name[entry.name] = entry.stat()
        except OSError:
            continue  # The file has just been removed.
    return stats_by_name


def obstacle_to_writing(folder: str) -> str:
    """Return the path that keeps files from being created in a folder, or "" if none does.

    The folder need not exist yet.
    """
    nearest_existing = folder
    while not os.path.lexists(nearest_existing):
        nearest_existing = os.path.dirname(nearest_existing)
    is_writable = os.path.isdir(nearest_existing) and os.access(nearest_existing, os.W_OK)
    return "" if is_writable else nearest_existing


def is_inside(root: str, path: str) -> bool:
    """Tell whether a path is below the root once links are followed."""
    root_with_separator = os.path.join(os.path.realpath(root), "")
    return os.path.realpath(path).startswith(root_with_separator)


class BadFileError(ValueError):
    """A user's file has a mistake. The message names the file, line, problem and fix."""

    def __init__(self, path: str, line: int, problem: str, fix: str) -> None:
        self.problem = f"{path}:{line}: {problem}."
        self.fix = fix
        super().__init__(f"{self.problem} {fix}")
