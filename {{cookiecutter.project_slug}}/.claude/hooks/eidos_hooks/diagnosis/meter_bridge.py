"""The plugin that passes on Claude Code's own figures. Everything works without it."""

from __future__ import annotations

from collections.abc import Iterator

from eidos_hooks.claude import bridge_files, layout
from eidos_hooks.diagnosis import WARNING, Finding
from eidos_hooks.diagnosis.install import Install

EFFECT = "Readings fall back on our table."


def findings(install: Install) -> Iterator[Finding]:
    if install.in_project:
        for fault in bridge_files.faults(install.root):
            yield Finding(WARNING, f"{fault} {EFFECT}", "Update the project.")
    if install.has_personal:
        for fault in bridge_files.faults(str(install.home), layout.BRIDGE):
            problem = f"In {install.home}, {fault} {EFFECT}"
            yield Finding(WARNING, problem, "Run: cookiecutter-eidos --user")
