"""Colours text for a terminal."""

from __future__ import annotations

import os
import sys

RED = 31
GREEN = 32
YELLOW = 33


def paint(text: str, colour: int, *, always: bool = False) -> str:
    """Colour a text if the output is a terminal, or `always`. NO_COLOR overrules both."""
    shows_colour = always or _is_colour_terminal()
    if not shows_colour or os.environ.get("NO_COLOR"):
        return text
    return f"\033[{colour}m{text}\033[0m"


def _is_colour_terminal() -> bool:
    """Tell whether the output is a terminal with colours. Windows' old console prints the codes."""
    is_named = any(name in os.environ for name in ("WT_SESSION", "TERM_PROGRAM", "TERM"))
    return sys.stdout.isatty() and (is_named or sys.platform != "win32")
