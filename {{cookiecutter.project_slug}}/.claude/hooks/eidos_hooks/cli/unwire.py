"""Removes our entries and, with --purge, our files. Specs, config and checkpoints stay."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from eidos_hooks.claude import layout, settings_file, wiring
from eidos_hooks.claude.settings import LOCAL, SHARED
from eidos_hooks.cli import personal
from eidos_hooks.cli.changes import Changes

WORKFLOW = ".github/workflows/eidos.yml"


def run(root: str, arguments: Namespace) -> int:
    if personal.is_meant(arguments):
        return personal.remove(arguments)
    only_local = arguments.local and not arguments.purge
    names = [LOCAL] if only_local else [SHARED, LOCAL]
    # All are opened first, so that nothing changes if one is refused.
    documents = [settings_file.load_to_edit(root, x) for x in names if Path(root, x).exists()]
    changes = Changes(Path(root), dry_run=arguments.dry_run)
    for document in documents:
        before = document.text
        wiring.unwire(document)
        if document.text == before:
            print(f"{document.name} has none of our entries.")
        else:
            changes.save_settings(document)
    if arguments.purge:
        _purge(changes)
    return 0


def _purge(changes: Changes) -> None:
    ours = layout.parts(changes.root / layout.FOLDER)
    if layout.is_marked(changes.root / WORKFLOW):
        ours.append(changes.root / WORKFLOW)
    verb = "Would remove" if changes.dry_run else "Removed"
    for path in ours:
        changes.remove(path)
        print(f"{verb} {path.relative_to(changes.root).as_posix()}")
    changes.report_backups()
    print("Specs, config and checkpoints stay.")
