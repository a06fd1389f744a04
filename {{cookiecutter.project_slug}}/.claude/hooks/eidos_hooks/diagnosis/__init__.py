"""What `doctor` looks at. Each module has a function `findings` for one subject."""

from __future__ import annotations

from typing import NamedTuple

FAULT = "fault"
WARNING = "warning"


class Finding(NamedTuple):
    level: str  # A fault makes `doctor` exit 1.
    problem: str
    fix: str
