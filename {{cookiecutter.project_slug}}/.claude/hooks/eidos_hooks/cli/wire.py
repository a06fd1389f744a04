"""Writes our entries into a settings file, or repairs them there."""

from __future__ import annotations

import sys
from argparse import Namespace

from eidos_hooks.claude import shells
from eidos_hooks.claude.settings import LOCAL
from eidos_hooks.config import Config
from eidos_hooks.install import personal, settings_file, wiring
from eidos_hooks.install.transaction import Transaction
from eidos_hooks.storage.store import Store
from eidos_hooks.util import git
from eidos_hooks.util.files import BadFileError


def run(store: Store, arguments: Namespace) -> int:
    """Install the personal hooks or wire the project's, and warn of what would stop them."""
    if personal.is_meant(store.copy, user=arguments.user, local=arguments.local):
        personal.install(store.copy, dry_run=arguments.dry_run, force=arguments.force)
        return 0
    root = store.root
    names = [LOCAL] if arguments.local else wiring.targets(root)
    config = Config(root, {})
    for problem, fix in config.problems:
        _warn(f"{problem} {fix}")
    transaction = Transaction(root, store, dry_run=arguments.dry_run)
    hazards: list[BadFileError] = []
    for name in names:
        document = settings_file.load_or_start_anew(root, name, force=arguments.force)
        wiring.wire(root, document, config)
        transaction.save_settings(document)
        hazards += settings_file.hazards(document, root)
    transaction.commit()

    if shells.is_powershell() and not arguments.dry_run:
        print(wiring.finish_for_powershell(root))
    for hazard in hazards:
        _warn(str(hazard))
    if arguments.local and git.top(root) != root:
        _warn(
            "this project is not the top of a git repository, so Claude Code will not load "
            f"{LOCAL} in its subfolders. For those, run: {store.copy.command} wire --user"
        )
    return 0


def _warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)
