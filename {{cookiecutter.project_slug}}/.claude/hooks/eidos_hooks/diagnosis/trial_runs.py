"""Runs our wired commands on sample events. It runs no command that someone else has written."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from eidos_hooks import VERSION
from eidos_hooks.claude import settings_file, wiring
from eidos_hooks.cli import check
from eidos_hooks.diagnosis import FAULT, Finding
from eidos_hooks.diagnosis.install import Install
from eidos_hooks.text.errors import BadFileError


class Run(NamedTuple):
    file: str  # The settings file whose commands were run.
    results: list[check.Result]


def run(install: Install, delivery: str) -> list[Run]:
    """The personal copy runs nothing of a project's, which nobody may have vetted."""
    runs = []
    if install.in_project:
        for name in install.wired_files:
            runs.append(Run(name, check.run(install.root, _commands(install, name), delivery)))
    if install.personal_version == VERSION:
        runs.append(Run(install.home_settings, check.run_personal(install.home, delivery)))
    return runs


def _commands(install: Install, name: str) -> dict[str, str]:
    try:
        return wiring.commands(settings_file.load(install.root, name).value())
    except BadFileError:
        return {}  # It is reported with the other faults of the file.


def findings(install: Install, runs: list[Run]) -> Iterator[Finding]:
    for file, results in runs:
        level = FAULT
        cure = "generate the project again"
        if file == install.home_settings:
            level = install.personal_level
            cure = "run: cookiecutter-eidos --user"
        for result in results:
            if result.fault:
                fix = f"Check that python3 is 3.9 or later, then {cure}."
                yield Finding(level, f"{result.event}: {result.fault}.", fix)
