"""Marks for the tests of what not every system has."""

import sys

import pytest

from eidos_hooks.claude import shells

IS_WINDOWS = sys.platform == "win32"
PRIVATE_MODE = 0o666 if IS_WINDOWS else 0o600  # On Windows the profile keeps files private.


def posix_only(reason):
    return pytest.mark.skipif(IS_WINDOWS, reason=f"POSIX only: {reason}")


def windows_only(reason):
    return pytest.mark.skipif(not IS_WINDOWS, reason=f"Windows only: {reason}")


HAS_SHELL = bool(shells.sh())
NO_SHELL = "it checks the wired commands, which on Windows takes Git Bash"
needs_shell = pytest.mark.skipif(not HAS_SHELL, reason=NO_SHELL)
needs_sh = posix_only("it runs a script in /bin/sh")
