"""Finds what in Claude Code's settings turns hooks off."""

from __future__ import annotations

from collections.abc import Iterator

from eidos_hooks.claude import settings
from eidos_hooks.doctor import FAULT, WARNING, Finding, Setup
from eidos_hooks.install import settings_file, wiring
from eidos_hooks.util.files import BadFileError


def findings(setup: Setup) -> Iterator[Finding]:
    """Yield the findings on the user's, the project's and the administrator's settings."""
    for name in (setup.home_settings, settings.SHARED, settings.LOCAL):
        yield from _file_findings(setup.root, name)
    for key in settings_file.managed_bans():
        problem = f"{settings_file.MANAGED}: {key} turns off the hooks of users and projects."
        yield Finding(FAULT, problem, "Ask your administrator to allow them.")


def _file_findings(root: str, name: str) -> Iterator[Finding]:
    """Yield the findings on one settings file, apart from the state of our entries in it."""
    try:
        document = settings_file.load(root, name)
    except BadFileError as error:
        yield Finding(FAULT, error.problem, error.fix)
        return
    for blemish in settings_file.blemishes(document):
        yield Finding(WARNING, blemish.problem, blemish.fix)
    for event in wiring.second_runs(document):
        problem = f"{name}: a command of yours for {event} runs our hook a second time."
        yield Finding(WARNING, problem, "Take that part out of it.")
    for hazard in settings_file.hazards(document, root):
        yield Finding(FAULT, hazard.problem, hazard.fix)
