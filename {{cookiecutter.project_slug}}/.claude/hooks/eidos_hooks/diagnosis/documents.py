"""The specs and rules in eidos/."""

from __future__ import annotations

from collections.abc import Iterator

from eidos_hooks.diagnosis import FAULT, WARNING, Finding
from eidos_hooks.project import library_check


def findings(root: str) -> Iterator[Finding]:
    for found in library_check.findings(root):
        yield Finding(FAULT if found.is_fault else WARNING, found.problem, found.fix)
