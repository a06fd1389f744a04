"""Finishes an install or an update, once Cookiecutter has written the template's files.

It gives the user's files back, proves that the wiring works, completes the config and the settings,
and reports. If anything fails, the whole run is rolled back. `main` at the end has the steps.
"""

from __future__ import annotations

import contextlib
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

# The first hook has left a copy of itself in .eidos/, and the new package is in .claude/hooks.
sys.dont_write_bytecode = True
sys.path += [os.path.abspath(".eidos/unfinished-update"), os.path.abspath(".claude/hooks")]

import pre_gen_project as safeguard  # noqa: E402
from pre_gen_project import (  # noqa: E402
    CONFIG,
    PACKAGE,
    README,
    RENDERED,
    SEED,
    SETTINGS,
    STARTER_SPEC,
    STARTERS,
    VENDORED,
    WORKFLOW,
    RefusalError,
)

ANSWERS = json.loads(r"""{{ cookiecutter | tojson }}""")
DEFAULT_NAME = "My Project"
DEFAULT_DESCRIPTION = "A project in which Claude Code knows how full its context is."
NOTE_ON_AUTO = (
    "`context_delivery: auto` shows the percentage in the footer, and spares the request that"
    " `stop` costs each turn."
)
# These variables send git to another repository's files, or change how it reads a path.
LEADS_GIT_AWAY = r"""(?x) GIT_ (?: DIR | COMMON_DIR | (?:IMPLICIT_)?WORK_TREE | INDEX_FILE | PREFIX
    | NAMESPACE | CONFIG | \w*OBJECT_DIRECTOR\w+ | GRAFT_FILE | SHALLOW_FILE | \w+_PATHSPECS )"""
EVENTS_IN_A_TURN = (
    "PreToolUse",
    "PostToolBatch",
    "SubagentStart",
    "SubagentStop",
    "Stop",
    "StopFailure",
)

RUN = safeguard.Run.resume()
ABSENT = RUN.journal.absent  # The project lacked these paths before this run.
IS_UPDATE = PACKAGE not in ABSENT

# The package is imported only now, so that a damaged one rolls the run back.
try:
    from eidos_hooks import SCRIPT, VERSION
    from eidos_hooks.claude import shells
    from eidos_hooks.claude.settings import LOCAL, adopt_chosen_git_bash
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
    from eidos_hooks.storage import backups
    from eidos_hooks.storage.copies import Copy
    from eidos_hooks.storage.store import Store
    from eidos_hooks.util import files, git
    from eidos_hooks.util.jsontext import JsonText
except Exception as damage:
    RUN.abandon(damage)


# Which of the new files the project keeps


def wants_starter(name: str) -> bool:
    """Tell whether the project is to keep a starter file that it did not have before."""
    if IS_UPDATE:
        return False  # The user has deleted it.
    if name == README:
        other_names = [other for other in os.listdir() if other != README]
        return not any(other.lower().startswith("readme") for other in other_names)
    if name in (SEED, STARTER_SPEC):
        return RUN.journal.empty  # Only a new project needs a first idea and a sample of a spec.
    return True


def reason_against_workflow() -> str:
    """Say why the project does not get our workflow even if it asks. Return "" if it may.

    The text completes the sentence "The workflow is left out, ...".
    """
    how_to_get_it = "To get it, create it empty and rerun."
    path = Path(WORKFLOW)
    has_text = WORKFLOW not in ABSENT and path.is_file() and path.read_bytes().strip()
    if has_text and not layout.is_marked(path):
        return "as you have a workflow of that name."
    if IS_UPDATE:
        return f"as before. {how_to_get_it}" if WORKFLOW in ABSENT else ""
    if RUN.journal.empty and not is_part_of_repository():
        return ""  # The project will be a repository of its own.
    if git.top_or_start(".") != os.getcwd():
        return "as GitHub runs only the workflows at the top of a repository."
    if ignored.is_private(".") or wiring.target(".") == LOCAL:
        return f"as this install is private. {how_to_get_it}"
    return ""


def wants_workflow() -> bool:
    """Tell whether the project is to have our workflow. An update keeps the earlier choice."""
    was_chosen = IS_UPDATE and layout.is_marked(Path(WORKFLOW))
    return (ANSWERS["github_actions"] or was_chosen) and not reason_against_workflow()


def withdraw_unwanted_files() -> None:
    """Take away the new files that the project is not to have, and any bytecode that came along."""
    for name in STARTERS:
        if name in ABSENT and not wants_starter(name):
            RUN.withdraw(name)
    if SETTINGS in ABSENT and wiring.is_wired(".", LOCAL):
        RUN.withdraw(SETTINGS)
    if WORKFLOW in ABSENT and not wants_workflow():
        RUN.withdraw(WORKFLOW)
    for name in VENDORED:
        for cache in list(Path(name).rglob("__pycache__")):
            safeguard.delete(cache)


# What has to change in the files that stay


class Plan:
    """Works out the new contents of files from what is in place. Making a plan changes nothing.

    `before` has the contents that the plan was made from, and `contents` has those that are to be
    written. `notes` are for the report.
    """

    def __init__(self) -> None:
        existing = [name for name in (*RENDERED, LOCAL) if os.path.isfile(name)]
        self.before = {name: Path(name).read_bytes() for name in existing}
        self.contents: dict[str, bytes] = {}
        self.notes: list[str] = []
        self.config = Config(".", {})
        self.complete_config()
        self.replace_workflow()
        self.retitle_starters()
        documents = [self.wire(name) for name in wiring.targets(".")]
        self.settings = next(each for each in documents if wiring.runs_here(each.name))

    def wire(self, name: str) -> JsonText:
        """Plan to bring our entries in a settings file up to date, and return its new text."""
        document = settings_file.load_to_edit(".", name)
        wiring.wire(".", document, self.config)
        self.change(name, document.text.encode())
        return document

    def change(self, name: str, data: bytes) -> None:
        """Plan to give a file this content, unless it has that. Refuse if it cannot be written."""
        if self.before.get(name) == data:
            return
        real = Path(name).resolve()
        if not os.access(real.parent, os.W_OK):
            raise RefusalError(f"{name} has to change, but {real.parent} cannot be written.")
        self.contents[name] = data

    def is_fresh_from_template(self, name: str) -> bool:
        """Tell whether this run added a file, and nobody has edited it since."""
        return name in ABSENT and name in self.before and RUN.wrote(name, self.before[name])

    def complete_config(self) -> None:
        """Plan to add the keys that the config lacks. A value that it has beats the answer."""
        missing = {}
        for name, key in KEYS.items():
            answer = ANSWERS.get(name, key.default)
            value = self.config.value(key)
            if name not in self.config.entries:
                missing[name] = answer
            elif answer not in (key.default, value):
                self.notes.append(f"{CONFIG} keeps `{name}: {spell(value)}`. Change it there.")
        if self.config.context_delivery == "stop" and CONFIG not in ABSENT:
            self.notes.append(NOTE_ON_AUTO)
        is_small_enough_to_read = len(self.before.get(CONFIG, b"")) <= LIMIT
        if missing and is_small_enough_to_read:
            self.append_to_config(missing)

    def append_to_config(self, values: dict[str, object]) -> None:
        """Plan to append keys with their meanings, unless the result would not be YAML."""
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
        """Return the indentation of the config's first key, which the others have to share."""
        if not self.config.entries:
            return ""
        first_line_number = min(line for _, line in self.config.entries.values())
        line = text.split("\n")[first_line_number - 1]
        return line.removesuffix(line.lstrip())

    def replace_workflow(self) -> None:
        """Plan to renew our workflow, and note it if the outcome differs from the answer."""
        is_wanted = wants_workflow()
        if is_wanted and WORKFLOW not in ABSENT:
            rendering = safeguard.renderings()[WORKFLOW]
            if safeguard.with_plain_line_ends(self.before.get(WORKFLOW, b"")) != rendering:
                self.change(WORKFLOW, rendering)
        if is_wanted == ANSWERS["github_actions"]:
            return
        if is_wanted:
            self.notes.append(f"{WORKFLOW} stays as you chose before. Delete it to be rid of it.")
            return
        self.notes.append(f"{WORKFLOW} is left out, {reason_against_workflow()}")

    def retitle_starters(self) -> None:
        """Plan to keep the template's sample name and description out of an existing project."""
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
    """Return the number of the line at which a text stops being YAML, or None if it is valid."""
    import yaml  # A new project's config is complete, and is spared this import.

    try:
        yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        return error.problem_mark.line + 1 if error.problem_mark else 1
    except yaml.YAMLError:
        return 1
    return None


def appended(data: bytes, addition: str) -> bytes:
    """Return a file's bytes with more text, in the file's encoding and with its line ends."""
    encoding = json.detect_encoding(data)
    text = data.decode(encoding, "surrogateescape")
    if "\r\n" in text:
        addition = addition.replace("\n", "\r\n")
    return (text + addition).encode(encoding, "surrogateescape")


def prove_wiring(plan: Plan) -> list[str]:
    """Run the commands that the plan wires, and return what they were seen to do."""
    if faults := layout.faults(Path(layout.FOLDER)):
        name, state = next(iter(faults.items()))
        raise RefusalError(f"{layout.FOLDER}/{name} is {state}.")
    commands = wiring.commands(plan.settings)
    for entry in ENTRIES:
        # A further entry differs from its event's first only by a number. `doctor` runs it.
        if entry.part:
            commands.pop(entry.words, None)
    # Most of the time goes into compiling. Two halves that need different modules run side by side.
    in_turn = {words: commands.pop(words) for words in EVENTS_IN_A_TURN if words in commands}
    pool = ThreadPoolExecutor()  # A `with` block would keep the rollback waiting after Ctrl+C.
    first_half = pool.submit(check.run, os.getcwd(), commands)
    second_half = pool.submit(check.run, os.getcwd(), in_turn)
    results = first_half.result() + second_half.result()
    for result in results:
        if result.fault:
            raise RefusalError(f"the check of {result.event} failed: {result.fault}")
    claims = [f"{result.event} {result.claim}" for result in results if result.claim != "runs"]
    return [*claims, f"{len(results) - len(claims)} more hooks run without error"]


def link_or_copy(source: Path, target: Path) -> None:
    """Give a file a second name, or copy it where hard links are not possible.

    A hard link needs no room, and it also gets an edit that is still being written.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def put_back(name: str, old_version: Path, written: bytes) -> None:
    """Undo the writing of a file. If it was edited since, that version is set aside."""
    real = Path(name).resolve()
    link_or_copy(real, safeguard.scratch())
    safeguard.move(old_version, real)
    if safeguard.scratch().read_bytes() != written:
        safeguard.move(safeguard.scratch(), safeguard.free_place_aside(name))
    safeguard.delete(safeguard.scratch())


def carry_out(plan: Plan) -> None:
    """Write all of the plan's files or none. The versions that they replace are set aside."""
    copies_of_template = []
    with contextlib.ExitStack() as undo:
        for name, data in plan.contents.items():
            real = Path(name).resolve()
            if not real.exists():
                files.rewrite(name, data)
                undo.callback(safeguard.delete, real)
                continue
            old_version = safeguard.free_place_aside(name)
            try:
                link_or_copy(real, old_version)
                transaction.rewrite(real, data, safeguard.scratch())
            except OSError:
                safeguard.delete(old_version)
                raise
            undo.callback(put_back, name, old_version, data)
            if old_version.read_bytes() != plan.before.get(name):
                raise RefusalError(f"{name} was saved just as it was to change. Try again.")
            if plan.is_fresh_from_template(name):
                copies_of_template.append(old_version)
        undo.pop_all()
    for old_version in copies_of_template:
        old_version.unlink()


# Backups


def vendored_texts(path: Path) -> dict[Path, bytes]:
    """Read a vendored file or folder for comparison, without litter and with plain line ends."""
    texts = {}
    for file in filter(safeguard.is_plain_file, safeguard.everything_in(path)):
        name = file.relative_to(path)
        if layout.LITTER.isdisjoint(name.parts):
            texts[name] = safeguard.with_plain_line_ends(file.read_bytes())
    return texts


def set_stale_commands_aside() -> list[str]:
    """Take away the slash commands that only an earlier version had, and return their names."""
    stale = []
    for path in sorted(Path(".claude/commands").glob("eidos-*.md")):
        name = path.as_posix()
        if name not in VENDORED and layout.is_marked(path):
            safeguard.move(path, safeguard.free_place_aside(name))
            stale.append(name)
    return stale


def prune(folder: Path) -> None:
    """Leave in a folder of set-aside files only those that differ from what is in place."""
    for old in safeguard.everything_in(folder):
        current = old.relative_to(folder)
        if current.name in layout.LITTER:
            safeguard.delete(old)
        elif not (safeguard.is_plain_file(old) and safeguard.is_plain_file(current)):
            safeguard.remove_if_empty(old)
        elif current in RUN.vendored and vendored_texts(old) == vendored_texts(current):
            # The text is the same, so the old file returns, with its line ends, time and mode.
            safeguard.move(old, current)
        elif old.read_bytes() == current.read_bytes():
            old.unlink()


def project_store() -> Store:
    return Store(os.getcwd(), Copy(os.path.abspath(SCRIPT), is_run_from_root=True))


def make_backups() -> list[str]:
    """Turn what this run and killed ones set aside into backups, and return the lines to report.

    The backups that an earlier release kept in the project move to the store too.
    """
    store = project_store()
    lines = []
    obstacle = files.obstacle_to_writing(store.path(backups.FOLDER))
    for number in files.names(str(safeguard.aside_folder())):  # The oldest has the lowest number.
        folder = safeguard.aside_folder() / number
        prune(folder)
        if folder.exists() and obstacle:
            lines.append(f"What was replaced stays in {folder}, as {obstacle} cannot be written.")
        elif folder.exists():
            lines.append(f"What was replaced is saved in {backups.take_folder(store, str(folder))}")
    if not obstacle and backups.move_out_of(store, store.root):
        lines.append(f"Moved earlier backups out of the project, to {store.path(backups.FOLDER)}")
    safeguard.remove_our_folder_if_unused()
    return lines


# The report


def outcome_of(name: str, plan: Plan) -> str:
    """Say in one word what became of a path. Return "" if the project never had it."""
    is_new_from_plan = name in plan.contents and name not in plan.before
    if name in ABSENT or is_new_from_plan:
        return "added" if safeguard.exists(name) else ""
    if not safeguard.exists(name):
        return "removed"
    if name in VENDORED:
        is_changed = vendored_texts(safeguard.stash_folder() / name) != vendored_texts(Path(name))
    else:
        is_changed = name in plan.contents
    return "updated" if is_changed else "kept"


def headline() -> str:
    """Return the report's first line, which names the old version and the new one."""
    if not IS_UPDATE:
        return f"Installed eidos {VERSION}."
    old_version = (
        layout.version_in(safeguard.stash_folder() / layout.FOLDER) or "an unknown version"
    )
    if old_version == VERSION:
        return f"This project has eidos {VERSION}, as before."
    return f"Updated eidos from {old_version} to {VERSION}."


def findings() -> list[Finding]:
    """Return what `doctor` would say of the things around the hooks, which the check cannot see."""
    setup = Setup(project_store())
    return [
        *settings_files.findings(setup),
        *config_file.findings(setup.root, Config(setup.root, {})),
        *folders.findings(setup),
        *wired_entries.personal_of_another_version(setup),
    ]


def closing_lines() -> Iterator[str]:
    """Yield the end of the report: the warnings, where no "ok" follows them, and the next step."""
    all_findings = findings()
    for finding in all_findings:
        yield f"\n  WARNING  {finding.problem} {finding.fix}"
    if any(finding.level == FAULT for finding in all_findings):
        command = project_store().copy.command
        yield f"\nNext: mend that, then run this in {os.getcwd()}: {command} doctor"
    else:
        yield f"\nNext: start claude in {os.getcwd()}"


class Linter(NamedTuple):
    """A tool that cannot be told from inside our folders to leave them alone."""

    name: str
    sign: str  # If this regular expression matches the name or text of a tool's file, it is in use.
    where: str  # The user puts the exclusion there.
    form: str  # The exclusion of one path has this form, with the path in place of %s.
    paths: tuple[str, ...]

    def exclusions(self, way_down: str) -> list[str]:
        """Return the exclusion of each path, for a config in the project or in a folder above it.

        `way_down` leads from there to the project. A regular expression fits at any depth as it is.
        """
        is_prefix_needed = way_down != "." and OUR_FILES_PATTERN not in self.paths
        prefix = f"{way_down}/" if is_prefix_needed else ""
        return [self.form % f"{prefix}{path}" for path in self.paths]

    def listed(self, exclusions: list[str]) -> str:
        """Lay exclusions out for pasting. An ignore file would take an indentation for a name."""
        if self.where == PRETTIER_IGNORE:
            return "".join(f"\n{exclusion}" for exclusion in exclusions)
        return " " + ", ".join(exclusions)


OUR_FILES_PATTERN = r"\.claude/(hooks|commands|skills)/eidos"
# No layout suits every formatter's settings, so these are left out whole.
LAID_OUT_BY_US = (".claude/*/eidos*", SETTINGS)
PRETTIER_IGNORE = ".prettierignore"
BIOME_1 = r'biomejs\.dev/schemas/1\.|"@biomejs/biome": *"\D*1\.'
LINTERS = (
    Linter(
        "ruff",
        r"(?s)id: ruff((?!id:).)*--config",  # The flag overrules our ruff.toml.
        "the file that --config names",
        'extend-exclude = ["%s"]',
        (PACKAGE,),
    ),
    Linter(
        "prettier",
        r"\bprettier",
        PRETTIER_IGNORE,
        "/%s",
        (*LAID_OUT_BY_US, CONFIG, WORKFLOW, "eidos/"),
    ),
    Linter("Biome 1", BIOME_1, "files.ignore in its config", '"./%s"', LAID_OUT_BY_US),
    Linter(
        "Biome",
        rf"(?s)\A(?!.*(?:{BIOME_1})).*\bbiome(?:js|\.json)",
        'files.includes (which begins with "**") in its config',
        '"!%s"',
        # Biome 2.6 takes a rule's front matter for Markdown, and turns a * in its pattern into _.
        (*LAID_OUT_BY_US, "eidos"),
    ),
    Linter(
        "ESLint",
        r"(?m)^eslint\.config\.",  # With an .eslintrc, it skips folders such as .claude by itself.
        "the list in eslint.config.*",
        '{ ignores: ["%s/"] }',
        (f"{layout.FOLDER}/{layout.BRIDGE}",),
    ),
    Linter(
        "black",
        r"\bblack\b",
        "[tool.black] in pyproject.toml",
        "force-exclude = '%s'",
        (OUR_FILES_PATTERN,),
    ),
    Linter(
        "flake8",
        r"\bflake8\b(?!-)",
        "its [flake8] section",
        "extend-exclude = %s",
        (".claude/hooks/eidos*",),
    ),
)
TOOL_FILES = (
    ".biome.json*",
    ".flake8",
    ".pre-commit-config.yaml",
    ".prettier*",
    "biome.json*",
    "eslint.config.*",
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
    """Join the names and texts of the files in a folder that show which linters are in use."""
    evidence = ""
    for pattern in TOOL_FILES:
        for path in Path(folder).glob(pattern):
            with contextlib.suppress(OSError):
                evidence += f"{path.name}\n{files.read_text(str(path))}\n"
    return MERE_MENTION.sub("", evidence)


def with_plain_quotes(text: str) -> str:
    """Return a text with one kind of quote, since a formatter may have changed the kind."""
    return text.replace("'", '"')


def linter_advice() -> Iterator[str]:
    """Yield what excludes our files for each linter in use, unless it is there already."""
    for folder in git.folders_up("."):
        evidence = with_plain_quotes(tool_files(folder))
        way_down = Path.cwd().relative_to(folder).as_posix()
        for linter in LINTERS:
            exclusions = linter.exclusions(way_down)
            missing = [text for text in exclusions if with_plain_quotes(text) not in evidence]
            if missing and re.search(linter.sign, evidence):
                place = linter.where if way_down == "." else f"{linter.where} in {folder}"
                addition = linter.listed(missing)
                yield f"To keep {linter.name} off our files, add to {place}:{addition}"


def summary(plan: Plan, stale_commands: list[str]) -> list[str]:
    """Return the report's lines on the version and on each file. The stash must still exist."""
    lines = [headline()]
    distinct_names = dict.fromkeys((*RENDERED, *plan.contents, *VENDORED, *stale_commands))
    for name in distinct_names:
        outcome = outcome_of(name, plan)
        if outcome:
            lines.append(f"  {outcome:<8} {name}")
    lines += [f"  note     {note}" for note in (*plan.notes, *linter_advice())]
    return lines


# A new repository


def is_copy_for_cruft() -> bool:
    """Tell whether this run renders a temporary copy for `cruft diff` or `cruft update`.

    Cruft compares all of that folder, so it must not get a .git.
    """
    is_cruft = "_commit" in ANSWERS
    return is_cruft and Path.cwd().parent.parent == Path(tempfile.gettempdir()).resolve()


def run_git(*words: str) -> subprocess.CompletedProcess[str]:
    """Run git on the project, even where GIT_DIR names another repository, as in a git hook."""
    environment = {
        name: value for name, value in os.environ.items() if not re.fullmatch(LEADS_GIT_AWAY, name)
    }
    return subprocess.run(
        ["git", *words], env=environment, capture_output=True, text=True, errors="replace"
    )


def is_part_of_repository() -> bool:
    """Tell whether the project is inside a git repository that does not ignore it as a whole."""
    if not shutil.which("git"):
        return False
    # The whole path is given, since a blank line in a .gitignore can match ".".
    process = run_git("check-ignore", "--quiet", os.getcwd())
    return process.returncode == 1  # Git exits 0 for an ignored folder, 128 outside a repository.


def start_repository() -> list[str]:
    """Run `git init` unless the project is part of a repository. Return the lines to report."""
    if not shutil.which("git"):
        return ["git was not found, so this is not a repository yet."]
    if is_part_of_repository():
        return []
    process = run_git("init", "--quiet")
    return [f"git init failed: {process.stderr}" if process.returncode else "Ran git init."]


def main() -> None:
    """Finish the run and print the report, or roll the run back if a step fails."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        RUN.give_back()
        withdraw_unwanted_files()
        adopt_chosen_git_bash()
        claims = prove_wiring(Plan())
        plan = Plan()  # The plan is made again, as a file may have been edited during the check.
        carry_out(plan)
    except (Exception, KeyboardInterrupt) as error:
        RUN.abandon(error)
    try:
        stale_commands = set_stale_commands_aside()
        lines = summary(plan, stale_commands)
        RUN.end()
        lines += make_backups()
    except OSError as error:
        safeguard.stop(error, "The new version is in place, and the next run will tidy up.")
    lines.append("\nChecked by running the wired commands:")
    lines += [f"  ok  {claim}" for claim in claims]
    if RUN.journal.empty and not is_copy_for_cruft():
        lines += start_repository()
    if shells.is_powershell():
        lines.append(wiring.finish_for_powershell(os.getcwd()))
    try:
        print(*lines, *closing_lines(), sep="\n", flush=True)
    except BrokenPipeError:  # If the hook failed for that, Cookiecutter would delete the project.
        os._exit(0)


if __name__ == "__main__":
    main()
