"""Marks for the tests of what not every system has."""

import os
import sys
import tempfile

import pytest

IS_WINDOWS = sys.platform == "win32"


def posix_only(reason):
    return pytest.mark.skipif(IS_WINDOWS, reason=f"POSIX only: {reason}")


def windows_only(reason):
    return pytest.mark.skipif(not IS_WINDOWS, reason=f"Windows only: {reason}")


def _can_link():
    """Windows lets only some users make a symbolic link, and Wine only pretends to make one."""
    with tempfile.TemporaryDirectory() as folder:
        link = os.path.join(folder, "link")
        try:
            os.symlink("target", link)
        except OSError:
            return False
        return os.path.islink(link)


CAN_LINK = _can_link()
needs_symlinks = pytest.mark.skipif(not CAN_LINK, reason="no symbolic link can be made here")
needs_sh = posix_only("it runs a script in /bin/sh")
