"""Writes our entries into a settings file, or repairs them there."""

from __future__ import annotations

import os
import sys
from argparse import Namespace
from pathlib import Path

from eidos_hooks import COMMAND
from eidos_hooks.claude import compaction, settings_file, wiring
from eidos_hooks.claude.settings import LOCAL
from eidos_hooks.cli import changes, personal
from eidos_hooks.cli.undo import all_or_nothing, edited_settings
from eidos_hooks.config import Config


def run(root: str, arguments: Namespace) -> int:
    if personal.is_meant(arguments):
        return personal.install(arguments)
    name = LOCAL if arguments.local else wiring.target(root)
    config = Config(root, {})
    for problem, fix in config.problems:
        _warn(f"{problem} {fix}")
    document = changes.open_settings(root, name, force=arguments.force)
    wiring.wire(root, document, config)
    edit = changes.Changes(Path(root), dry_run=arguments.dry_run)
    with all_or_nothing(edit, edited_settings(edit, [document])):
        edit.save_settings(document)
    overruled = settings_file.turns_hooks_back_on(root)
    for hazard in settings_file.hazards(document, overruled=overruled):
        _warn(str(hazard))
    for problem in compaction.hidden_values(root):
        _warn(problem)
    if arguments.local and not _is_top_of_repository(root):
        _warn(
            "this project is not the top of a git repository, so Claude Code will not load "
            f"{LOCAL} in its subfolders. For those, run: {COMMAND} wire --user"
        )
    return 0


def _is_top_of_repository(root: str) -> bool:
    return os.path.exists(os.path.join(root, ".git"))


def _warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)
