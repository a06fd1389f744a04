"""Removes our entries and, with --purge, our files. Specs, config and checkpoints stay."""

from __future__ import annotations

import contextlib
import shutil
from argparse import Namespace
from pathlib import Path

from eidos_hooks import MARK
from eidos_hooks.claude import settings_file, wiring
from eidos_hooks.claude.settings import LOCAL, SHARED
from eidos_hooks.cli.wire import save
from eidos_hooks.project import backups

SHARED_FOLDERS = (".claude/commands/eidos-*.md", ".github/workflows/eidos.yml")


def run(root: str, arguments: Namespace) -> int:
    names = [LOCAL] if arguments.local and not arguments.purge else [SHARED, LOCAL]
    documents = [settings_file.load_to_edit(root, x) for x in names if Path(root, x).exists()]
    for document in documents:
        before = document.text
        wiring.unwire(document)
        if document.text == before:
            print(f"{document.name} has none of our entries.")
        else:
            save(root, document, dry_run=arguments.dry_run)
    if arguments.purge:
        _purge(Path(root), dry_run=arguments.dry_run)
    return 0


def _purge(root: Path, *, dry_run: bool) -> None:
    ours = [root / ".claude/hooks/eidos.py", root / ".claude/hooks/eidos_hooks"]
    ours += [x for pattern in SHARED_FOLDERS for x in root.glob(pattern) if MARK in x.read_bytes()]
    backup = backups.new_folder()
    for path in ours:
        name = path.relative_to(root).as_posix()
        print(f"Would remove {name}" if dry_run else f"Removed {name}")
        if not dry_run:
            shutil.move(path, backups.place(str(root), backup, name))
            with contextlib.suppress(OSError):  # Only folders that are now empty go.
                path.parent.rmdir()
                path.parent.parent.rmdir()
    if not dry_run:
        print(f"Copies are in {backup}. Specs, config and checkpoints stay.")
