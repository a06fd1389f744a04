"""Gives the user's files back, wires the settings, and proves that the wiring works."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import yaml

sys.dont_write_bytecode = True
sys.path += [os.path.abspath(".eidos/unfinished-update"), os.path.abspath(".claude/hooks")]

import pre_gen_project as stash  # noqa: E402
from pre_gen_project import CONFIG, JOURNAL, PACKAGE, SETTINGS, STASH, WORKFLOW  # noqa: E402

# The vendored package is imported where it is used, so that a damaged one is rolled back too.
if TYPE_CHECKING:
    from eidos_hooks.config import Config
    from eidos_hooks.text.jsontext import Document

ANSWERS = json.loads(r"""{{ cookiecutter | tojson }}""")


def note(text: object) -> None:
    print(f"  note     {text}")


def is_marked(path: Path) -> bool:
    from eidos_hooks import MARK

    return path.is_file() and MARK in path.read_bytes()


def settle_files(absent: list[str]) -> None:
    """An update takes a missing starter file or workflow for the user's choice."""
    updating = PACKAGE not in absent
    workflow = ANSWERS["github_actions"]
    if updating:
        workflow = WORKFLOW not in absent and (workflow or is_marked(STASH / WORKFLOW))
    for name in (*stash.THEIRS, *[WORKFLOW] * (not workflow)):
        if name not in absent:
            stash.move(STASH / name, Path(name))
        elif name == WORKFLOW or (updating and name in stash.STARTERS):
            Path(name).unlink()
        elif name == "README.md" and len(list(Path().glob("[Rr][Ee][Aa][Dd][Mm][Ee]*"))) > 1:
            Path(name).unlink()  # There is one by another name.
    if workflow != ANSWERS["github_actions"]:
        how = "Delete it to be rid of it." if workflow else "To get it, create it empty and rerun."
        note(f"{WORKFLOW} stays as you chose before. {how}")
    for cache in list(Path(PACKAGE).rglob("__pycache__")):
        shutil.rmtree(cache)


def complete_config(found: Config, is_new: bool) -> bytes:
    """The config with the keys that it lacks, in its encoding and line ends. Updates `found`."""
    from eidos_hooks.config import KEYS, spell
    from eidos_hooks.project import files

    data = Path(CONFIG).read_bytes()
    text = files.read_text(CONFIG, len(data))
    values = {name: ANSWERS.get(name, key.default) for name, key in KEYS.items()}
    if is_new and (yaml.safe_load(text) != values or found.values != values):
        raise ValueError(f"{CONFIG} does not hold the answers and the defaults")
    for problem, fix in found.problems:
        note(f"{problem} {fix}")
    missing = {key: value for key, value in values.items() if key not in found.entries}
    for key, value in values.items():
        if key not in missing and value not in (KEYS[key].default, found.value(KEYS[key])):
            note(f"{CONFIG} keeps `{key}: {spell(found.value(KEYS[key]))}`. Change it there.")
    if not missing:
        return data
    first = text.split("\n")[min(x for _, x in found.entries.values()) - 1] if found.entries else ""
    margin = first[: len(first) - len(first.lstrip())]
    added = "\n" * (text[-1:] not in "\n") + "".join(
        f"\n{margin}# {KEYS[key].meaning}\n{margin}{key}: {spell(x)}\n"
        for key, x in missing.items()
    )
    try:
        yaml.compose(text + added, yaml.SafeLoader)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = min(mark.line + 1 if mark else 1, len(text.splitlines()))
        note(f"{CONFIG}:{line}: not YAML, so your answers were not added. Mend it and rerun.")
        return data
    found.values.update(missing)
    marked = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}  # What is added needs no mark.
    encoding = marked.get(data[:2], json.detect_encoding(data).removesuffix("-sig"))
    newline = "\r\n" if "\r\n".encode(encoding) in data else "\n"
    return data + added.replace("\n", newline).encode(encoding)


def open_settings(absent: list[str]) -> Document:
    """The file to wire. Settings fresh from the template have to be right as they are."""
    from eidos_hooks.claude import settings_file, wiring
    from eidos_hooks.claude.events import EVENTS
    from eidos_hooks.claude.settings import LOCAL

    if SETTINGS in absent:
        rendered = settings_file.load_to_edit(".", SETTINGS)
        before = rendered.text
        wiring.set_hooks(rendered, list(EVENTS))
        if rendered.text != before or list(settings_file.hazards(rendered)):
            raise ValueError(f"{SETTINGS} in the template does not hold our entries")
        if wiring.is_wired(".", LOCAL):
            Path(SETTINGS).unlink()
    target = settings_file.load_to_edit(".", wiring.target("."))
    for name in (SETTINGS, LOCAL):
        try:
            problems = list(map(str, settings_file.hazards(settings_file.load(".", name))))
        except ValueError as error:
            problems = [str(error)]
        for problem in problems:
            print(f"  WARNING  {problem}")
    return target


def plan(absent: list[str]) -> tuple[dict[str, bytes], list[str]]:
    """The files that need changing, once the commands have passed the check, and the checklist."""
    from eidos_hooks.claude import wiring
    from eidos_hooks.cli import check
    from eidos_hooks.config import Config

    document, config = open_settings(absent), Config(".", {})
    planned = {CONFIG: complete_config(config, CONFIG in absent)}
    wiring.wire(".", document, config)
    planned[document.name] = document.text.encode()
    for name, data in list(planned.items()):
        real = Path(name).resolve()
        if real.exists() and real.read_bytes() == data:
            del planned[name]
        elif not os.access(real.parent, os.W_OK):
            raise ValueError(f"{name} has to change, but {real.parent} cannot be written")
    results = check.run(os.getcwd(), wiring.commands(document.value()), config.context_delivery)
    for result in results:
        if result.fault:
            raise ValueError(f"the check of {result.event} failed: {result.fault}")
    checklist = [f"{x.event} {x.claim}" for x in results if x.claim != "runs"]
    checklist.append(f"{len(results) - len(checklist)} more hooks run without error")
    return planned, checklist


def commit(planned: dict[str, bytes], absent: list[str]) -> None:
    from eidos_hooks.project import files

    backup = stash.new_backup()
    backup.parent.mkdir(exist_ok=True)
    os.replace(STASH, backup)  # From here on, nothing is rolled back.
    for name in ("pre_gen_project.py", JOURNAL.name):
        (backup / name).unlink()
    changed = set(planned)
    for name, data in planned.items():
        if name not in absent and os.path.exists(name):
            (backup / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(name, backup / name)
        files.rewrite(name, data)
    for path in Path(".claude/commands").glob("eidos-*.md"):
        if path.as_posix() not in stash.COMMANDS and is_marked(path):
            stash.move(path, backup / path)
            print(f"  removed  {path.as_posix()}")
    if any(not (backup / path).exists() for path in Path(PACKAGE).rglob("*")):
        changed.add(PACKAGE)
    for old in sorted(backup.rglob("*"), reverse=True):
        path = old.relative_to(backup)
        if "__pycache__" in path.parts or (old.is_dir() and not any(old.iterdir())):
            stash.delete(old)
        elif not old.is_symlink() and stash.same(old, path):
            stash.move(old, path)  # The same text, so it keeps its time and mode too.
    for name in dict.fromkeys((*stash.THEIRS, *planned, *stash.OURS)):
        if stash.exists(name):
            updated = name in changed or stash.exists(backup / name)
            print(f"  {'added' if name in absent else 'updated' if updated else 'kept':<8} {name}")
    if any(backup.iterdir()):
        print(f"What was replaced is saved in {backup.as_posix()}")
    else:
        backup.rmdir()
    stash.tidy(absent)


def start_repository() -> None:
    if not shutil.which("git"):
        print("git was not found, so this is not a repository yet.")
    elif subprocess.run(["git", "rev-parse"], capture_output=True).returncode:
        done = subprocess.run(["git", "init", "--quiet"], capture_output=True, text=True)
        print(f"git init failed: {done.stderr}" if done.returncode else "Ran git init.")


def main() -> None:
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    journal = json.loads(JOURNAL.read_text())
    try:
        settle_files(journal["absent"])
        planned, checklist = plan(journal["absent"])
    except Exception as error:
        stash.roll_back()
        sys.exit(f"eidos: {error}\nNothing was changed.")
    commit(planned, journal["absent"])
    print("\nChecked by running the wired commands:", *checklist, sep="\n  ok  ")
    if journal["empty"]:
        start_repository()
    if not os.path.isdir("eidos"):
        print("There is no eidos/ folder, so every hook stays silent until you make one.")
    print(f"\nNext: start claude in {os.getcwd()}")


if __name__ == "__main__":
    main()
