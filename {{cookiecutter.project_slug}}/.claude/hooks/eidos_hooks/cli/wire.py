"""Regenerates our entries in a settings file."""

from __future__ import annotations

import difflib
import sys
from argparse import Namespace
from pathlib import Path

from eidos_hooks.claude import settings_file, wiring
from eidos_hooks.claude.settings import LOCAL
from eidos_hooks.config import Config
from eidos_hooks.project import backups, files
from eidos_hooks.text.errors import BadFileError
from eidos_hooks.text.jsontext import Document


def run(root: str, arguments: Namespace) -> int:
    name = LOCAL if arguments.local else wiring.target(root)
    config = Config(root, {})
    for problem, fix in config.problems:
        print(f"warning: {problem} {fix}", file=sys.stderr)
    try:
        document = settings_file.load_to_edit(root, name)
    except BadFileError:
        if not arguments.force:
            raise
        document = Document(name, "")
    wiring.wire(root, document, config)
    save(root, document, dry_run=arguments.dry_run)
    for hazard in (*settings_file.hazards(document), *wiring.hidden_values(root)):
        print(f"warning: {hazard}", file=sys.stderr)
    return 0


def save(root: str, document: Document, *, dry_run: bool) -> None:
    name, path = document.name, Path(root, document.name)
    old, new = path.read_bytes() if path.exists() else b"", document.text.encode()
    if old == new:
        print(f"{name} is up to date.")
    elif dry_run:
        sides = (data.decode("utf-8", "replace").splitlines() for data in (old, new))
        print(*difflib.unified_diff(next(sides), next(sides), name, name, lineterm=""), sep="\n")
    else:
        kept = f" The earlier one is in {backups.save(root, name, old)}" if old else ""
        files.rewrite(str(path), new)
        print(f"Wrote {name}.{kept}")
