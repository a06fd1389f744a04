"""Makes what a command prints the same on every system.

On Windows, Python would write to a pipe or a file in a code page such as Windows-1252, which turns
Japanese into question marks. Claude Code reads a command's output as UTF-8.
"""

from __future__ import annotations

import errno
import io
import os
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer


def prepare() -> None:
    """Set up standard output and standard error, unless a caller has put its own in their place."""
    if sys.__stdout__ and sys.stdout is sys.__stdout__:
        sys.stdout = _portable(sys.__stdout__)
    if sys.__stderr__ and sys.stderr is sys.__stderr__:
        sys.stderr = _portable(sys.__stderr__)


def _portable(stream: io.TextIOWrapper) -> io.TextIOWrapper:
    """Return a stream that writes UTF-8 with Unix line ends. A terminal keeps its own encoding."""
    if stream.isatty():
        stream.reconfigure(errors="replace")  # The terminal may lack some of our characters.
        return stream
    return io.TextIOWrapper(
        io.BufferedWriter(_PipeOrFile(stream.fileno(), "w", closefd=False)),
        encoding="utf-8",
        errors="replace",
        newline="\n",
        line_buffering=bool(stream.line_buffering or stream.write_through),
    )


class _PipeOrFile(io.FileIO):
    """An output that raises a BrokenPipeError when its reader is gone, and then discards the rest.

    Windows calls a closed pipe an invalid argument. Only here can that be told from a bad path.
    """

    def write(self, data: ReadableBuffer) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno not in (errno.EPIPE, errno.EINVAL):
                raise
            # Python flushes once more as it exits, and would complain of the pipe.
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from None
