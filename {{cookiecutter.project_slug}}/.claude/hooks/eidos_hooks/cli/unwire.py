"""Removes our entries and, with --purge, our files. Specs, config and checkpoints stay."""

from __future__ import annotations

from argparse import Namespace
from pathlib import Path

from eidos_hooks.claude import layout, settings, settings_file, wiring
from eidos_hooks.claude.settings import LOCAL, SHARED
from eidos_hooks.cli import personal
from eidos_hooks.cli.changes import Changes
from eidos_hooks.cli.undo import all_or_nothing, edited_settings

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
        wiring.unwire(document)
    edited = edited_settings(changes, documents)
    purged = _our_parts(changes.root) if arguments.purge else []
    verb = "Would remove" if arguments.dry_run else "Removed"
    with all_or_nothing(changes, [*edited, *purged]):
        for document in documents:
            if changes.root / document.name in edited:
                changes.save_settings(document)
            else:
                print(f"{document.name} has none of our entries.")
        for path in purged:
            changes.remove(path)
            print(f"{verb} {path.relative_to(root).as_posix()}")
    if arguments.purge:
        changes.report_backups()
        print("Specs, config and checkpoints stay.")
    if not only_local and layout.is_personal(Path(settings.home())):
        print("Your personal hooks serve this project for as long as it has an eidos/ folder.")
    return 0


def _our_parts(root: Path) -> list[Path]:
    parts = layout.parts(root / layout.FOLDER)
    if layout.is_marked(root / WORKFLOW):
        parts.append(root / WORKFLOW)
    return parts
