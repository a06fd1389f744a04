"""Tells whether a process is still running, on Linux, macOS and Windows."""

from __future__ import annotations

import os
import re
import sys
import time

LARGEST_PID = 2**31 - 1
SLACK = 5  # The times of a process's start and of its note may be off by this many seconds.
PS_TIMEOUT = 1.0
# `ps` prints a process's state, and its age as [[days-]hours:]minutes:seconds.
PS_LINE = r"(\S+) +(?:(?:(\d+)-)?(\d+):)?(\d+):(\d+)"

# These values are those of the Windows API.
QUERY_LIMITED_INFORMATION = 0x1000
STILL_ACTIVE = 259
TICKS_PER_SECOND = 10_000_000
SECONDS_FROM_1601_TO_1970 = 11_644_473_600


def is_running(pid: int, noted_at: float, start_ticks: str) -> bool:
    """Tell whether the process that once noted its id is still running.

    Another process may have got that id since. Such a one began after `noted_at`, a Unix time, and
    on Linux has other `start_ticks` in /proc. What the note lacks is given as 0 or "".
    """
    if not 0 < pid <= LARGEST_PID:
        return False
    if sys.platform == "win32":  # There, os.kill would interrupt the process.
        began = _start_on_windows(pid)
    elif not _is_ours(pid):
        return False
    elif _has_proc():
        return _is_in_proc(pid, start_ticks)
    else:
        began = _start_from_ps(pid)
    return began is not None and (not noted_at or began <= noted_at + SLACK)


def session_leader(pid: int) -> int:
    """Return the id of the first process in a process's terminal, or its own if none is known."""
    if sys.platform == "win32":
        return pid
    try:
        return os.getsid(pid)
    except OSError:  # The process has just ended.
        return pid


def _is_ours(pid: int) -> bool:
    """Tell whether this user has a process with this id. This is not for Windows."""
    try:
        os.kill(pid, 0)
    except OSError:
        return False
    return True


def _has_proc() -> bool:
    return os.path.exists("/proc/self/stat")


def _is_in_proc(pid: int, start_ticks: str) -> bool:
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            after_name = file.read().rpartition(b")")[2]
    except OSError:
        return False
    fields = after_name.decode().split()
    is_zombie = fields[0] == "Z"
    return not is_zombie and start_ticks in ("", fields[19])


def _start_from_ps(pid: int) -> float | None:
    """Return the Unix time at which a process began, or None if it has ended.

    If `ps` does not say, as in a sandbox, the result is 0, so that the process counts as running.
    """
    import subprocess

    command = ["/bin/ps", "-o", "state=", "-o", "etime=", "-p", str(pid)]
    asked_at = time.time()
    try:
        printed = subprocess.run(command, capture_output=True, timeout=PS_TIMEOUT).stdout
    except (OSError, subprocess.SubprocessError):
        return 0
    match = re.fullmatch(PS_LINE, printed.decode("ascii", "replace").strip())
    if not match:
        return 0
    state, *age = match.groups("0")
    if state.startswith("Z"):
        return None
    days, hours, minutes, seconds = map(int, age)
    return asked_at - (((days * 24 + hours) * 60 + minutes) * 60 + seconds)


if sys.platform == "win32":

    def _start_on_windows(pid: int) -> float | None:
        """Return the Unix time at which a process began, or None if it has ended."""
        import ctypes

        kernel = ctypes.WinDLL("kernel32")
        kernel.OpenProcess.restype = ctypes.c_void_p
        handle = ctypes.c_void_p(kernel.OpenProcess(QUERY_LIMITED_INFORMATION, False, pid))
        if not handle:
            return None
        exit_code = ctypes.c_uint32()
        created = ctypes.c_uint64()
        unused = ctypes.byref(ctypes.c_uint64())
        kernel.GetExitCodeProcess(handle, ctypes.byref(exit_code))
        kernel.GetProcessTimes(handle, ctypes.byref(created), unused, unused, unused)
        kernel.CloseHandle(handle)
        # An ended process can be opened for as long as any other has a handle to it.
        if exit_code.value != STILL_ACTIVE:
            return None
        return created.value / TICKS_PER_SECOND - SECONDS_FROM_1601_TO_1970
