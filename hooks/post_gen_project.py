"""Finishes an install or an update, once Cookiecutter has written the template's files.

It gives the user's files back, proves that the wiring works, completes the config and the settings,
and reports. If anything fails, the whole run is rolled back. `main` at the end has the steps.
"""

from __future__ import annotations

import contextlib
import functools
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

sys.dont_write_bytecode = True
sys.path += [os.path.abspath(".eidos/unfinished-update"), os.path.abspath(".claude/hooks")]

import pre_gen_project as safe  # noqa: E402
from pre_gen_project import (  # noqa: E402
    CONFIG,
    PACKAGE,
    README,
    RENDERED,
    SEED,
    SETTINGS,
    STARTER_SPEC,
    STARTERS,
    STASH,
    VENDORED,
    WORKFLOW,
    RefusalError,
)

ANSWERS = json.loads(r"""{{ cookiecutter | tojson }}""")
DEFAULT_NAME = "My Project"
DEFAULT_DESCRIPTION = "A project in which Claude Code knows how full its context is."
AUTO_EXISTS = (
    "`context_delivery: auto` shows the reading in the footer, and spares the request that `stop`"
    " costs each turn."
)
IN_A_TURN = ("PreToolUse", "PostToolBatch", "SubagentStart", "SubagentStop", "Stop", "StopFailure")

RUN = safe.Run.resume()
ABSENT = RUN.journal.absent
IS_UPDATE = PACKAGE not in ABSENT

try:
    from eidos_hooks import VERSION
    from eidos_hooks.claude.settings import LOCAL, SCRIPT
    from eidos_hooks.config import KEYS, LIMIT, Config, spell
    from eidos_hooks.doctor import (
        FAULT,
        Finding,
        Setup,
        config_file,
        folders,
        settings_files,
        wired_entries,
    )
    from eidos_hooks.install import check, ignored, layout, settings_file, transaction, wiring
    from eidos_hooks.install.entries import ENTRIES
    from eidos_hooks.storage.copies import AT_ROOT, Copy
    from eidos_hooks.storage.store import Store
    from eidos_hooks.util import files, git
except Exception as damage:
    RUN.abandon(damage)


# Which of the new files the project keeps


def has_specs_of_its_own() -> bool:
    for path in Path("eidos").rglob("*.md"):
        is_spec = path.parts[1] not in ("rules", "inject")
        if is_spec and path.as_posix() not in STARTERS:
            return True
    return False


def wants_starter(name: str) -> bool:
    if IS_UPDATE:
        return False  # The user has deleted it.
    if name == README:
        return not any(x.lower().startswith("readme") and x != README for x in os.listdir())
    if name == STARTER_SPEC:
        return not has_specs_of_its_own()
    return True


def reason_against_workflow() -> str:
    """Why the project does not get our workflow, though it may be asked for. Empty if it does."""
    how_to_get_it = "To get it, create it empty and rerun."
    path = Path(WORKFLOW)
    has_text = WORKFLOW not in ABSENT and path.is_file() and path.read_bytes().strip()
    if has_text and not layout.is_marked(path):
        return "as you have a workflow of that name."
    if IS_UPDATE:
        return f"as before. {how_to_get_it}" if WORKFLOW in ABSENT else ""
    if RUN.journal.empty and not is_part_of_repository():  # It will be a repository of its own.
        return ""
    if not RUN.journal.empty and git.top_or_start(".") != os.getcwd():
        return "as GitHub runs only the workflows at the top of a repository."
    if ignored.is_private(".") or wiring.target(".") == LOCAL:
        return f"as this install is private. {how_to_get_it}"
    return ""


def wants_workflow() -> bool:
    """An update keeps the earlier choice."""
    was_chosen = IS_UPDATE and layout.is_marked(Path(WORKFLOW))
    return (ANSWERS["github_actions"] or was_chosen) and not reason_against_workflow()


def withdraw_unwanted_files() -> None:
    for name in STARTERS:
        if name in ABSENT and not wants_starter(name):
            RUN.withdraw(name)
    if SETTINGS in ABSENT and wiring.is_wired(".", LOCAL):
        RUN.withdraw(SETTINGS)
    if WORKFLOW in ABSENT and not wants_workflow():
        RUN.withdraw(WORKFLOW)
    for name in VENDORED:
        for cache in list(Path(name).rglob("__pycache__")):
            safe.delete(cache)


# What has to change in the files that stay


class Plan:
    """The new contents of files, worked out from what is in place. Making one changes nothing."""

    def __init__(self) -> None:
        self.before = {x: Path(x).read_bytes() for x in (*RENDERED, LOCAL) if os.path.isfile(x)}
        self.contents: dict[str, bytes] = {}
        self.notes: list[str] = []
        self.config = Config(".", {})
        self.complete_config()
        self.replace_workflow()
        self.retitle_starters()
        self.settings = settings_file.load_to_edit(".", wiring.target("."))
        wiring.wire(".", self.settings, self.config)
        self.change(self.settings.name, self.settings.text.encode())
        if self.settings.name != LOCAL and wiring.is_wired(".", LOCAL):
            local = settings_file.load_to_edit(".", LOCAL)
            wiring.wire(".", local, self.config)
            self.change(LOCAL, local.text.encode())

    def change(self, name: str, data: bytes) -> None:
        if self.before.get(name) == data:
            return
        real = Path(name).resolve()
        if not os.access(real.parent, os.W_OK):
            raise RefusalError(f"{name} has to change, but {real.parent} cannot be written.")
        self.contents[name] = data

    def is_fresh_from_template(self, name: str) -> bool:
        return name in ABSENT and name in self.before and RUN.wrote(name, self.before[name])

    def complete_config(self) -> None:
        """Adds the keys that the config lacks. A value that it has beats the answer."""
        missing = {}
        for name, key in KEYS.items():
            answer = ANSWERS.get(name, key.default)
            value = self.config.value(key)
            if name not in self.config.entries:
                missing[name] = answer
            elif answer not in (key.default, value):
                self.notes.append(f"{CONFIG} keeps `{name}: {spell(value)}`. Change it there.")
        if self.config.context_delivery == "stop" and CONFIG not in ABSENT:
            self.notes.append(AUTO_EXISTS)
        if missing and len(self.before.get(CONFIG, b"")) <= LIMIT:
            self.append_to_config(missing)

    def append_to_config(self, values: dict[str, object]) -> None:
        text = files.read_text(CONFIG)
        margin = self.margin_of_config(text)
        addition = ""
        if text and not text.endswith("\n"):
            addition = "\n"
        for name, value in values.items():
            addition += f"\n{margin}# {KEYS[name].meaning}\n{margin}{name}: {spell(value)}\n"
        bad_line = line_of_yaml_error(text + addition)
        if bad_line:
            place = f"{CONFIG}:{min(bad_line, len(text.splitlines()))}"
            self.notes.append(
                f"{place}: not YAML, so your answers were not added. Mend it and rerun."
            )
            return
        self.config.values.update(values)
        self.change(CONFIG, appended(self.before[CONFIG], addition))

    def margin_of_config(self, text: str) -> str:
        """The indentation of the first key, which the others have to share."""
        if not self.config.entries:
            return ""
        number = min(line for _, line in self.config.entries.values())
        line = text.split("\n")[number - 1]
        return line.removesuffix(line.lstrip())

    def replace_workflow(self) -> None:
        is_wanted = wants_workflow()
        if is_wanted and WORKFLOW not in ABSENT:
            rendering = safe.renderings()[WORKFLOW]
            if safe.with_plain_line_ends(self.before.get(WORKFLOW, b"")) != rendering:
                self.change(WORKFLOW, rendering)
        if is_wanted == ANSWERS["github_actions"]:
            return
        if is_wanted:
            self.notes.append(f"{WORKFLOW} stays as you chose before. Delete it to be rid of it.")
            return
        self.notes.append(f"{WORKFLOW} is left out, {reason_against_workflow()}")

    def retitle_starters(self) -> None:
        """A project that was there before us is not called by the template's sample answers."""
        is_current_folder = ANSWERS["project_slug"] in (".", "./", "")
        if RUN.journal.empty and not is_current_folder:
            return
        title = ANSWERS["project_name"]
        description = ANSWERS["description"]
        rendered_heading = f"# {title}\n\n{description}\n\n"
        if title == DEFAULT_NAME:
            title = Path.cwd().name
        heading = f"# {title}\n\n"
        if description != DEFAULT_DESCRIPTION:
            heading += f"{description}\n\n"
        for name in (README, SEED):
            if self.is_fresh_from_template(name):
                text = files.read_text(name).replace(rendered_heading, heading, 1)
                self.change(name, text.encode(errors="replace"))


def line_of_yaml_error(text: str) -> int | None:
    import yaml  # A new project's config is complete, and is spared this import.

    try:
        yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        return error.problem_mark.line + 1 if error.problem_mark else 1
    except yaml.YAMLError:
        return 1
    return None


def appended(data: bytes, addition: str) -> bytes:
    """A file's bytes with more text, in the file's encoding and with its line ends."""
    encoding = json.detect_encoding(data)
    text = data.decode(encoding, "surrogateescape")
    if "\r\n" in text:
        addition = addition.replace("\n", "\r\n")
    return (text + addition).encode(encoding, "surrogateescape")


def prove_wiring(plan: Plan) -> list[str]:
    """Runs the commands that the plan wires, and returns what they were seen to do."""
    for name, state in layout.faults(Path(layout.FOLDER)).items():
        raise RefusalError(f"{layout.FOLDER}/{name} is {state}.")
    commands = wiring.commands(plan.settings)
    for entry in ENTRIES:
        if entry.part:  # It differs from its event's first entry by a number. `doctor` runs it.
            commands.pop(entry.words, None)
    # Most of the time goes into compiling. These two halves need different modules.
    in_turn = {words: commands.pop(words) for words in IN_A_TURN if words in commands}
    pool = ThreadPoolExecutor()  # Not in a `with`, for which the undoing after Ctrl+C would wait.
    first, second = pool.map(functools.partial(check.run, os.getcwd()), (commands, in_turn))
    results = first + second
    for result in results:
        if result.fault:
            raise RefusalError(f"the check of {result.event} failed: {result.fault}")
    claims = [f"{result.event} {result.claim}" for result in results if result.claim != "runs"]
    return [*claims, f"{len(results) - len(claims)} more hooks run without error"]


def link_or_copy(source: Path, target: Path) -> None:
    """A hard link needs no room, and it gets an edit that is still being written."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def put_back(name: str, old: Path, written: bytes) -> None:
    """Undoes the writing of a file. If it was edited since, that version is set aside."""
    real = Path(name).resolve()
    link_or_copy(real, safe.SCRATCH)
    safe.move(old, real)
    if safe.SCRATCH.read_bytes() != written:
        safe.move(safe.SCRATCH, safe.place_aside(name))
    safe.delete(safe.SCRATCH)


def carry_out(plan: Plan) -> None:
    """Writes all of the plan's files or none. The versions that they replace are set aside."""
    needless = []
    with contextlib.ExitStack() as undo:
        for name, data in plan.contents.items():
            real = Path(name).resolve()
            if not real.exists():
                files.rewrite(name, data)
                undo.callback(safe.delete, real)
                continue
            old = safe.place_aside(name)
            try:
                link_or_copy(real, old)
                files.rewrite(name, data)
            except OSError:
                safe.delete(old)
                raise
            undo.callback(put_back, name, old, data)
            if old.read_bytes() != plan.before.get(name):
                raise RefusalError(f"{name} was saved just as it was to change. Try again.")
            if plan.is_fresh_from_template(name):
                needless.append(old)
        undo.pop_all()
    for old in needless:
        old.unlink()


# Backups


def vendored_texts(path: Path) -> dict[Path, bytes]:
    """What a vendored file or folder holds, without what a checkout or a cache makes of it."""
    return {
        found.relative_to(path): safe.with_plain_line_ends(found.read_bytes())
        for found in safe.everything_in(path)
        if safe.is_plain_file(found) and layout.LITTER.isdisjoint(found.relative_to(path).parts)
    }


def set_stale_commands_aside() -> list[str]:
    """Takes away the slash commands that only an earlier version had, and returns their names."""
    stale = []
    for path in sorted(Path(".claude/commands").glob("eidos-*.md")):
        name = path.as_posix()
        if name not in VENDORED and layout.is_marked(path):
            safe.move(path, safe.place_aside(name))
            stale.append(name)
    return stale


def prune(folder: Path) -> None:
    """Leaves in a folder of set-aside files only those that differ from what is in place."""
    for old in safe.everything_in(folder):
        current = old.relative_to(folder)
        if current.name in layout.LITTER:
            safe.delete(old)
        elif not (safe.is_plain_file(old) and safe.is_plain_file(current)):
            safe.remove_if_empty(old)
        elif current in RUN.vendored and vendored_texts(old) == vendored_texts(current):
            safe.move(old, current)  # The same text, so it keeps its line ends, time and mode.
        elif old.read_bytes() == current.read_bytes():
            old.unlink()


def make_backups() -> list[str]:
    """Turns what this run and killed ones set aside into backups, and returns their folders."""
    made = []
    for number in files.names(str(safe.SET_ASIDE)):  # The oldest first.
        folder = safe.SET_ASIDE / number
        prune(folder)
        if folder.exists():
            backup = transaction.new_backup_folder()
            safe.move(folder, Path(backup))
            made.append(backup)
    safe.remove_unused_local_folder()
    return made


# The report


def outcome_of(name: str, plan: Plan) -> str:
    """One word for what became of a path. Empty if the project never had it."""
    if name in ABSENT:
        return "added" if safe.exists(name) else ""
    if not safe.exists(name):
        return "removed"
    if name in VENDORED:
        is_changed = vendored_texts(STASH / name) != vendored_texts(Path(name))
    else:
        is_changed = name in plan.contents
    return "updated" if is_changed else "kept"


def headline() -> str:
    """Return the report's first line, which names the old version and the new one."""
    if not IS_UPDATE:
        return f"Installed eidos {VERSION}."
    old_version = layout.version_in(STASH / layout.FOLDER) or "an unknown version"
    if old_version == VERSION:
        return f"This project has eidos {VERSION}, as before."
    return f"Updated eidos from {old_version} to {VERSION}."


def findings() -> list[Finding]:
    """What `doctor` would say of the things around the hooks, which the check cannot see."""
    copy = Copy(os.path.abspath(SCRIPT), is_at_hand=True)
    setup = Setup(Store(os.getcwd(), copy))
    return [
        *settings_files.findings(setup),
        *config_file.findings(setup.root, Config(setup.root, {})),
        *folders.findings(setup),
        *wired_entries.personal_of_another_version(setup),
    ]


def closing_lines() -> Iterator[str]:
    """The warnings come last, where no "ok" follows them."""
    found = findings()
    for finding in found:
        yield f"\n  WARNING  {finding.problem} {finding.fix}"
    if any(finding.level == FAULT for finding in found):
        yield f"\nNext: mend that, then run this in {os.getcwd()}: {AT_ROOT} doctor"
    else:
        yield f"\nNext: start claude in {os.getcwd()}"


class Linter(NamedTuple):
    """A tool that cannot be told from inside our folders to leave them alone."""

    name: str
    sign: str  # A regular expression for the name or the text of a file that shows it in use.
    where: str
    exclusion: str

    def from_above(self, way_down: str) -> str:
        """The exclusion for a config in a folder above the project. Black's fits at any depth."""
        if EXCLUDED in self.exclusion:
            return self.exclusion
        return self.exclusion.replace(".claude/", f"{way_down}/.claude/")


EXCLUDED = r"\.claude/(hooks|commands|skills)/eidos"
LINTERS = (
    Linter(
        "ruff",
        r"(?s)id: ruff((?!id:).)*--config",  # The flag overrules our ruff.toml.
        "the file that --config names",
        f'extend-exclude = ["{PACKAGE}"]',
    ),
    Linter("prettier", r"\bprettier", ".prettierignore", ".claude/*/eidos*"),
    Linter(
        "black", r"\bblack\b", "[tool.black] in pyproject.toml", f"force-exclude = '{EXCLUDED}'"
    ),
    Linter(
        "flake8",
        r"\bflake8\b(?!-)",
        "its [flake8] section",
        "extend-exclude = .claude/hooks/eidos*",
    ),
)
TOOL_FILES = (
    ".flake8",
    ".pre-commit-config.yaml",
    ".prettier*",
    "package.json",
    "prettier.config.*",
    "pyproject.toml",
    "requirements*.txt",
    "setup.cfg",
    "tox.ini",
)


# A comment, or isort's `profile = "black"`, can name a tool that the project does not run.
MERE_MENTION = re.compile(r"(^|\s)#.*|^profile\b.*", re.MULTILINE)


def tool_files(folder: str) -> str:
    """The names and texts of the files in a folder that show which linters are in use."""
    evidence = ""
    for pattern in TOOL_FILES:
        for path in Path(folder).glob(pattern):
            with contextlib.suppress(OSError):
                evidence += f"{path.name}\n{files.read_text(str(path))}\n"
    return MERE_MENTION.sub("", evidence)


def linter_advice() -> Iterator[str]:
    """For each linter that the repository uses, the line that excludes us, unless it is there."""
    for folder in git.folders_up("."):
        evidence = tool_files(folder)
        way_down = Path.cwd().relative_to(folder).as_posix()
        for linter in LINTERS:
            exclusion = linter.exclusion
            where = linter.where
            if way_down != ".":
                exclusion = linter.from_above(way_down)
                where += f" in {folder}"
            if re.search(linter.sign, evidence) and exclusion not in evidence:
                yield f"To keep {linter.name} off our files, add to {where}: {exclusion}"


def summary(plan: Plan, stale: list[str]) -> list[str]:
    """The version, and what became of each file. It needs the stash, so it precedes the end."""
    lines = [headline()]
    for name in dict.fromkeys((*RENDERED, *plan.contents, *VENDORED, *stale)):
        outcome = outcome_of(name, plan)
        if outcome:
            lines.append(f"  {outcome:<8} {name}")
    lines += [f"  note     {note}" for note in (*plan.notes, *linter_advice())]
    return lines


# A new repository


def is_copy_for_cruft() -> bool:
    """`cruft diff` and `cruft update` render into a temporary folder, and compare all of it."""
    is_cruft = "_commit" in ANSWERS
    return is_cruft and Path.cwd().parent.parent == Path(tempfile.gettempdir()).resolve()


def is_part_of_repository() -> bool:
    """A folder is not if the repository around it ignores it as a whole."""
    command = ["git", "check-ignore", "--quiet", os.getcwd()]  # A blank line can match ".".
    answer = shutil.which("git") and subprocess.run(command, capture_output=True).returncode
    return answer == 1  # It is 0 for an ignored folder, and 128 outside any repository.


def start_repository() -> list[str]:
    """Returns what there is to report."""
    if not shutil.which("git"):
        return ["git was not found, so this is not a repository yet."]
    if is_part_of_repository():
        return []
    done = subprocess.run(["git", "init", "--quiet"], capture_output=True, text=True)
    return [f"git init failed: {done.stderr}" if done.returncode else "Ran git init."]


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        RUN.give_back()
        withdraw_unwanted_files()
        claims = prove_wiring(Plan())
        plan = Plan()  # Anew, since a file may have been edited while the check ran.
        carry_out(plan)
    except (Exception, KeyboardInterrupt) as error:
        RUN.abandon(error)
    try:
        lines = summary(plan, set_stale_commands_aside())
        RUN.end()
        lines += [f"What was replaced is saved in {folder}" for folder in make_backups()]
    except OSError as error:
        safe.stop(error, "The new version is in place, and the next run will tidy up.")
    lines += ["\nChecked by running the wired commands:", *(f"  ok  {x}" for x in claims)]
    if RUN.journal.empty and not is_copy_for_cruft():
        lines += start_repository()
    try:
        print(*lines, *closing_lines(), sep="\n", flush=True)
    except BrokenPipeError:  # If the hook failed for that, Cookiecutter would delete the project.
        os._exit(0)


if __name__ == "__main__":
    main()
