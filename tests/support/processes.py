"""Ends a process that a test has started, and everything that it has started in turn."""

import contextlib
import os
import signal
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

PATIENCE = 90  # Seconds for anything that a test waits for. Only a failing test uses them up.
GRACE = 20  # Seconds for a process to end by itself.


class Process(NamedTuple):
    pid: int
    started: str  # Tells it from a later process with the same id.


def wait_until(condition, describe=lambda: "", pause=time.sleep):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"Waited in vain. {describe()}"
        pause(0.02)


def running():
    """Each live process, with the id of its parent. A small Linux image has no ps."""
    found = {}
    if Path("/proc/self").exists():
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError, ValueError):  # It has just ended.
                state, parent, *rest = (folder / "stat").read_text().rpartition(")")[2].split()
                if state != "Z":
                    found[Process(int(folder.name), started=rest[17])] = int(parent)
        return found
    listing = subprocess.check_output(["ps", "-axo", "pid=,ppid=,state=,lstart="], text=True)
    for line in listing.splitlines():
        pid, parent, state, started = line.split(None, 3)
        if not state.startswith("Z"):
            found[Process(int(pid), started)] = int(parent)
    return found


class Family:
    """A process and its descendants. Claude Code gives its children groups of their own."""

    def __init__(self, pid):
        self.pid = pid
        self.members = {process for process in running() if process.pid == pid}

    def alive(self):
        """Also takes note of new members, so that they are still known as orphans."""
        parents = running()
        self.members &= parents.keys()
        while True:
            ids = {member.pid for member in self.members}
            children = {process for process, parent in parents.items() if parent in ids}
            if children <= self.members:
                return self.members
            self.members |= children

    def head_is_alive(self):
        return any(member.pid == self.pid for member in self.alive())

    def end(self, pause=time.sleep):
        """Lets the head write its transcript and run its last hooks, then kills what is left."""
        if self.head_is_alive():
            os.kill(self.pid, signal.SIGTERM)
        deadline = time.monotonic() + GRACE
        while self.head_is_alive() and time.monotonic() < deadline:
            pause(0.02)
        wait_until(self._kill_all, lambda: f"Still running: {self.members}")

    def _kill_all(self):
        """Returns whether none was left."""
        for member in self.alive():
            with contextlib.suppress(ProcessLookupError):
                os.kill(member.pid, signal.SIGKILL)
        return not self.members
