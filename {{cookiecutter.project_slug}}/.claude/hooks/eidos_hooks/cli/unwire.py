"""Removes our entries and, with --purge, our files. Specs, config and records stay."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from eidos_hooks.claude import environment, settings
from eidos_hooks.claude.settings import LOCAL, SHARED
from eidos_hooks.install import layout, personal, settings_file, wiring
from eidos_hooks.install.transaction import Transaction
from eidos_hooks.storage.store import RECORDS, Store

WORKFLOW = ".github/workflows/eidos.yml"


def run(store: Store, arguments: Namespace) -> int:
    """Unwire the personal hooks or the project's, and say which other copy still serves it."""
    if personal.is_meant(store.copy, user=arguments.user, local=arguments.local):
        personal.remove(store.copy, dry_run=arguments.dry_run)
        return 0
    root = Path(store.root)
    only_local = arguments.local and not arguments.purge
    transaction = Transaction(root, store, dry_run=arguments.dry_run)
    names = [LOCAL] if only_local else [SHARED, LOCAL]
    for name in names:
        if (root / name).exists():
            document = settings_file.load_to_edit(store.root, name)
            wiring.unwire(document)
            transaction.save_settings(document, if_unchanged="has none of our entries")
    if arguments.purge:
        for path in _our_paths(root):
            transaction.remove(path, shown=path.relative_to(root).as_posix())
    transaction.commit()

    if arguments.purge:
        transaction.report_backups()
        print(f"Your specs and config stay, and so do the records in {store.path(RECORDS)}")
    if not only_local and layout.is_personal(Path(environment.home())):
        print("Your personal hooks serve this project for as long as it has an eidos/ folder.")
    if not only_local and settings.file_that_enables_plugin(store.root):
        print("The plugin serves this project for as long as it has an eidos/ folder.")
    return 0


def _our_paths(root: Path) -> list[Path]:
    """List the files and folders that --purge removes from a project."""
    paths = layout.parts(root / layout.FOLDER)
    if layout.is_marked(root / WORKFLOW):
        paths.append(root / WORKFLOW)
    return paths
