"""Moves aside every file that cookiecutter is about to write, so that none can be lost.

A copy stands in for each of the user's files meanwhile. post_gen_project.py imports this module
from the stash, and either commits or rolls back. After a killed run, the next one rolls back.
"""

from __future__ import annotations

import contextlib
import filecmp
import json
import os
import shutil
import sys
import time
from pathlib import Path

LOCAL = Path(".eidos")
STASH = LOCAL / "unfinished-update"
JOURNAL = STASH / "journal.json"
CONFIG, SETTINGS = ".eidos-config.yaml", ".claude/settings.json"
PACKAGE, WORKFLOW = ".claude/hooks/eidos_hooks", ".github/workflows/eidos.yml"
STARTERS = (
    "README.md",
    "eidos/seed.md",
    "eidos/spec - context tracking - the model knows how full its window is.md",
    "eidos/rules/sensitive-files.md",
    "eidos/rules/interactive-commands.md",
)
COMMANDS = tuple(f".claude/commands/eidos-{name}.md" for name in ("checkpoint", "loop", "pause"))
THEIRS = (*STARTERS, CONFIG, SETTINGS)
OURS = (".claude/hooks/eidos.py", PACKAGE, *COMMANDS, WORKFLOW)
FOLDERS = sorted({str(x) for name in THEIRS + OURS for x in Path(name).parents} - {"."})
# Telling an edit made after a killed run from that run's own writing: rendering takes a moment,
# and gives a file the template's mode. An edit comes later, and leaves the stand-in its mode.
RENDERING_SECONDS, STAND_IN = 10, 0o700


def exists(path: Path | str) -> bool:
    return os.path.lexists(path)


def delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif exists(path):
        path.unlink()


def move(source: Path, target: Path) -> None:
    """A rename keeps links, mode and owner. The target is never there in part."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.replace(source, target)
    except OSError:  # Another file system, or a folder is in the way.
        part = target.with_name(target.name + ".eidos-part")
        delete(part)
        if source.is_dir() and not source.is_symlink():
            shutil.copytree(source, part, symlinks=True)
        else:
            shutil.copy2(source, part, follow_symlinks=False)
        delete(target)
        os.replace(part, target)
        delete(source)


def same(one: Path, other: Path) -> bool:
    return one.is_file() and other.is_file() and filecmp.cmp(one, other, shallow=False)


def new_backup() -> Path:
    return LOCAL / "backups" / time.strftime(f"%Y%m%d-%H%M%S-{os.getpid()}", time.gmtime())


def tidy(absent: list[str]) -> None:
    """Removes the folders that this run made and left empty."""
    for cache in Path(".claude/hooks").glob("__pycache__/eidos.*.pyc"):
        cache.unlink()  # pip compiles the scripts of an installed template.
    for folder in [".eidos/backups", ".claude/hooks/__pycache__", *reversed(FOLDERS)]:
        if folder in absent or folder not in FOLDERS:
            with contextlib.suppress(OSError):
                os.rmdir(folder)
    if str(LOCAL) in absent and os.listdir(LOCAL) == [".gitignore"]:
        shutil.rmtree(LOCAL)


def is_edited(path: Path, original: Path, started: float) -> bool:
    if not path.is_file() or original.is_symlink() or same(path, original):
        return False
    unrendered = not original.exists() or path.stat().st_mode & 0o777 == STAND_IN
    return unrendered and path.stat().st_mtime > started + RENDERING_SECONDS


def roll_back(keep_in: Path | None = None) -> None:
    """Puts every original back. With `keep_in`, whatever has to give way is saved there."""
    journal = json.loads(JOURNAL.read_text())
    for name in THEIRS + OURS:
        path, original = Path(name), STASH / name
        if not (exists(original) or name in journal["absent"]):
            continue
        if keep_in and name in THEIRS and is_edited(path, original, journal["time"]):
            if exists(original):
                shutil.copymode(original, path)
                move(original, keep_in / name)
            continue
        if keep_in and exists(path) and not same(path, original):
            move(path, keep_in / name)
        if exists(original):
            move(original, path)
        else:
            delete(path)
    JOURNAL.unlink()
    shutil.rmtree(STASH)
    tidy(journal["absent"])


def main() -> None:
    if Path.cwd() == Path.home().resolve():
        sys.exit("This is your home folder, whose .claude/ is for every project. Choose another.")
    for name in (*FOLDERS, str(LOCAL), *THEIRS):
        if exists(name) and os.path.isdir(name) == (name in THEIRS):
            kind = "a file" if name in THEIRS else "a folder"
            sys.exit(f"{name} has to be {kind}. Rename it and try again. Nothing was changed.")
    if JOURNAL.exists():
        roll_back(keep_in := new_backup())
        note = f" The versions that had to give way are in {keep_in}" if keep_in.exists() else ""
        print(f"Recovered from an interrupted run.{note}", flush=True)
    journal = {
        "time": time.time(),
        "empty": not os.listdir(),
        "absent": [x for x in (*THEIRS, *OURS, *FOLDERS, str(LOCAL)) if not exists(x)],
    }
    LOCAL.mkdir(0o700, exist_ok=True)
    if not (ignore := LOCAL / ".gitignore").exists() or not ignore.stat().st_size:
        ignore.write_text("*\n")
    STASH.mkdir(exist_ok=True)
    shutil.copyfile(__file__, STASH / "pre_gen_project.py")
    JOURNAL.with_suffix(".part").write_text(json.dumps(journal))
    os.replace(JOURNAL.with_suffix(".part"), JOURNAL)
    try:
        for name in filter(exists, THEIRS + OURS):
            content = Path(name).read_bytes() if name in THEIRS and os.path.isfile(name) else None
            move(Path(name), STASH / name)
            if content is not None:
                Path(name).touch(STAND_IN)
                Path(name).write_bytes(content)
    except OSError as error:
        roll_back()
        sys.exit(f"{error}. Nothing was changed.")


if __name__ == "__main__":
    main()
