"""Gives the user's files back, wires the settings, and proves that the wiring works."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

sys.dont_write_bytecode = True
sys.path += [os.path.abspath(".eidos/update"), os.path.abspath(".claude/hooks")]

import pre_gen_project as stash  # noqa: E402
from pre_gen_project import CONFIG, JOURNAL, PACKAGE, SETTINGS, STASH, WORKFLOW  # noqa: E402

ANSWERS = json.loads(r"""{{ cookiecutter | tojson }}""")
MARK = b"Managed by cookiecutter-eidos"


def is_marked(path: Path) -> bool:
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
    for cache in list(Path(PACKAGE).rglob("__pycache__")):
        shutil.rmtree(cache)


def complete_config(is_new: bool) -> bytes:
    """The config with the keys that it lacks, in the encoding and line ends that it has."""
    from eidos_hooks import config, files

    found, data = config.Config(".", {}), Path(CONFIG).read_bytes()
    values = {key: ANSWERS.get(key, default) for key, (_, default, _) in config.KEYS.items()}
    text = files.read_text(CONFIG, len(data))
    if is_new and (yaml.safe_load(text) != values or found.values != values):
        raise ValueError(f"{CONFIG} does not hold the answers and the defaults")
    for problem, fix in found.problems:
        print(f"  note     {problem} {fix}")
    for key in found.entries.keys() & values.keys():
        if values[key] not in (config.KEYS[key][1], found[key]):
            print(
                f"  note     {CONFIG} keeps `{key}: {config.spell(found[key])}`. Change it there."
            )
    missing = [key for key in values if key not in found.entries]
    if not missing:
        return data
    first = text.split("\n")[min(x for _, x in found.entries.values()) - 1] if found.entries else ""
    margin = first[: len(first) - len(first.lstrip())]
    added = "\n" * (text[-1:] not in "\n") + "".join(
        f"\n{margin}# {config.KEYS[key][2]}\n{margin}{key}: {config.spell(values[key])}\n"
        for key in missing
    )
    try:
        yaml.safe_load(text + added)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = min(mark.line + 1 if mark else 1, len(text.splitlines()))
        print(f"  note     {CONFIG}:{line}: not YAML that keys can be added to. Mend it and rerun.")
        return data
    encoding = files.encoding(data)
    newline = "\r\n" if "\r\n".encode(encoding) in data else "\n"
    return data + added.replace("\n", newline).encode(encoding)


def plan(absent: list[str]) -> tuple[dict[str, bytes], list[str]]:
    """The new config and settings, once their commands have passed the check, and the checklist."""
    from eidos_hooks import config
    from eidos_hooks.claude import settings, wiring
    from eidos_hooks.claude.events import EVENTS
    from eidos_hooks.claude.window import LOCAL
    from eidos_hooks.cli import check

    name = wiring.target(".")
    if SETTINGS in absent:
        rendered = settings.load_to_edit(".", SETTINGS)
        before = rendered.text
        wiring.set_hooks(rendered, list(EVENTS))
        if rendered.text != before or list(settings.hazards(rendered)):
            raise ValueError(f"{SETTINGS} in the template does not hold our entries")
        if wiring.is_wired(".", LOCAL):
            name = LOCAL
            Path(SETTINGS).unlink()
    document = settings.load_to_edit(".", name)
    completed, chosen = complete_config(CONFIG in absent), config.Config(".", {})
    chosen.values.update(
        {k: ANSWERS[k] for k in config.KEYS if k in ANSWERS and k not in chosen.entries}
    )
    wiring.wire(".", document, chosen)
    for hazard in settings.hazards(document):
        print(f"  WARNING  The hooks will not run until this is mended. {hazard}")
    results = check.run(os.getcwd(), wiring.commands(document.value()), chosen["context_delivery"])
    for result in results:
        if result.fault:
            raise ValueError(f"the check of {result.event} failed: {result.fault}")
    checklist = [f"{x.event} {x.claim}" for x in results if x.claim != "runs"]
    checklist.append(f"{len(results) - len(checklist)} more hooks run without error")
    return {CONFIG: completed, name: document.text.encode()}, checklist


def commit(planned: dict[str, bytes], absent: list[str]) -> None:
    from eidos_hooks import files

    backup = stash.new_backup()
    backup.parent.mkdir(exist_ok=True)
    os.replace(STASH, backup)  # From here on, nothing is rolled back.
    for name in ("pre_gen_project.py", JOURNAL.name):
        (backup / name).unlink()
    changed = set()
    for name, data in planned.items():
        if not os.path.exists(name) or Path(name).read_bytes() != data:
            if name not in absent and os.path.exists(name):
                (backup / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(name, backup / name)
            files.rewrite(name, data)
            changed.add(name)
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
