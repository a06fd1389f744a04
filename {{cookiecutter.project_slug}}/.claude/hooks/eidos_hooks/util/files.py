"""Reads files as people save them, and writes files whole or not at all."""

from __future__ import annotations

import codecs
import json
import os
import stat
import sys
import time
import unicodedata
from collections.abc import Callable

from eidos_hooks import Json, T

BINARY = getattr(os, "O_BINARY", 0)  # Windows would otherwise change the line ends.
# Windows refuses to replace, move or remove a file that is open, or to open one meanwhile.
OPEN_FILES_BLOCK = sys.platform == "win32"
PATIENCE = 0.5  # We wait this many seconds for such a file. Other hooks wait longer for our locks.
POLL = 0.02
# The drives of Windows appear in these folders in Cygwin, WSL and Git Bash.
FOLDERS_OF_DRIVES = ("/cygdrive/", "/mnt/", "/")


def when_free(action: Callable[[], T]) -> T:
    """Return the result of an action on a file. On Windows, a refused one is tried for a while.

    The bridge, another hook or a virus scanner has a file open only for a moment.
    """
    retries = round(PATIENCE / POLL) if OPEN_FILES_BLOCK else 0
    for _ in range(retries):
        try:
            return action()
        except PermissionError:
            time.sleep(POLL)
    return action()


def read(path: str, limit: int) -> bytes:
    """Return the bytes of a regular file of at most `limit` bytes.

    Anything else raises an OSError, since reading a pipe, for one, might never end.
    """
    info = os.stat(path)
    if not stat.S_ISREG(info.st_mode):
        raise OSError(0, "not a file")
    if info.st_size > limit:
        raise OSError(0, f"larger than {limit // 1024:,} KB")
    with when_free(lambda: open(path, "rb", buffering=0)) as file:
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


def decode_path(data: bytes) -> str:
    """Decode a path, or a text with paths. Unlike `os.fsdecode` on Windows, this never fails."""
    return data.decode(sys.getfilesystemencoding(), "surrogateescape")


def read_object(path: str) -> dict[str, Json]:
    """Return the JSON object in a file that a program wrote, or an empty one if there is none."""
    try:
        value = json.loads(read(path, 8 << 20).decode())
    except (OSError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def write(path: str, data: bytes | bytearray, mode: int = 0o600, *, modified: int = 0) -> None:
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
        replace(temporary, path)
    except OSError:
        remove(temporary)
        raise


def replace(draft: str, path: str) -> None:
    """Put a finished draft in a file's place.

    On Windows, a file that another program keeps open cannot be replaced, so it is overwritten.
    """
    try:
        move(draft, path)
    except PermissionError:
        is_plain_file = os.path.isfile(path) and not os.path.islink(path)
        if not (OPEN_FILES_BLOCK and is_plain_file):
            raise
        _overwrite(path, draft)
        remove(draft)


def _overwrite(path: str, draft: str) -> None:
    """Give a file the content and the times of a draft. The file is not emptied first."""
    info = os.stat(draft)
    data = read(draft, info.st_size)
    with open(path, "r+b") as file:
        file.write(data)
        file.truncate()
    os.utime(path, ns=(info.st_atime_ns, info.st_mtime_ns))


def move(source: str, target: str) -> None:
    """Move a file within its file system, over any file that is at the target."""
    when_free(lambda: os.replace(source, target))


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


def remove_or_raise(path: str) -> None:
    """Remove a file, or raise an OSError if it stays."""
    try:
        when_free(lambda: os.remove(path))
    except FileNotFoundError:
        return


def remove(path: str) -> None:
    """Remove a file, and ignore a failure."""
    try:
        remove_or_raise(path)
    except OSError:
        return  # The file is not ours to remove.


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
    except (OSError, ValueError):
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
        parent = os.path.dirname(nearest_existing)
        if parent == nearest_existing:  # This is a drive that is not there.
            return parent
        nearest_existing = parent
    is_writable = os.path.isdir(nearest_existing) and os.access(nearest_existing, os.W_OK)
    return "" if is_writable else nearest_existing


def is_inside(root: str, path: str) -> bool:
    """Tell whether a path is below the root once links are followed."""
    root_with_separator = os.path.join(os.path.realpath(root), "")
    return os.path.realpath(path).startswith(root_with_separator)


def native(path: str) -> str:
    """Translate a path as a shell takes it to one that this system's programs take."""
    if path.startswith(("~/", f"~{os.sep}")):
        return os.path.expanduser(path)
    return with_drive_letter(path) if sys.platform == "win32" else path


def with_drive_letter(path: str) -> str:
    """Make c:/code of what stands for it in a shell on Windows, such as /c/code in Git Bash."""
    with_slashes = path.replace("\\", "/")
    if with_slashes.startswith("//?/") and with_slashes[5:6] == ":":
        return with_slashes.removeprefix("//?/")
    for folder in FOLDERS_OF_DRIVES:
        letter, _, rest = with_slashes.removeprefix(folder).partition("/")
        is_drive = len(letter) == 1 and letter.isascii() and letter.isalpha()
        if is_drive and path.startswith(folder):
            return f"{letter}:/{rest}"
    return path


def real(absolute: str) -> str:
    """Follow the links in a path. One that no file can have, as with half an emoji, has none."""
    try:
        return os.path.realpath(absolute)
    except ValueError:
        return absolute


def is_on_network(absolute: str) -> bool:
    """Tell whether Windows would ask another computer for a path, which can take seconds."""
    return absolute.startswith("\\\\")


def identity(path: str) -> tuple[int, int] | None:
    """Return what all names of a file or folder have in common, or None if that is not known."""
    try:
        info = os.stat(path)
    except (OSError, ValueError):
        return None
    return (info.st_dev, info.st_ino) if info.st_ino else None  # Some network drives give only 0.


def is_same(path: str, other: str) -> bool:
    """Tell whether two paths are names of one existing file or folder."""
    its_identity = identity(path)
    return its_identity is not None and its_identity == identity(other)


def composed(name: str) -> str:
    """Return a name with each accented letter as one character. A Mac may write it as two."""
    return unicodedata.normalize("NFC", name)


def common_spelling(path: str, start: str = "") -> str:
    """Return the one spelling of a path that stands for all which the file system takes for it.

    That is in lower case where case is ignored. A relative path is taken from `start`.
    """
    for spelling in (composed(path).lower(), composed(path)):
        if spelling == path or is_same(os.path.join(start, spelling), os.path.join(start, path)):
            return spelling
    return path


class BadFileError(ValueError):
    """A user's file has a mistake. The message names the file, line, problem and fix."""

    def __init__(self, path: str, line: int, problem: str, fix: str) -> None:
        self.problem = f"{path}:{line}: {problem}."
        self.fix = fix
        super().__init__(f"{self.problem} {fix}")
