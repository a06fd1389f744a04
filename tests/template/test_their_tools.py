"""What a repository's own ruff, git and CI make of our files."""

import shutil
import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path

import pytest
import yaml

from support.generation import HERE, PACKAGE, WORKFLOW, commit, everything, git, visible
from support.project import REPOSITORY, TREE, Project

RUFF = Path(sys.executable).with_name("ruff")
STRICT = 'target-version = "py313"\nline-length = 60\npreview = true\nlint.select = ["ALL"]\n'
OWN_HOOK = ".claude/hooks/mine.py"


@pytest.mark.parametrize(
    ("config", "text"), [("ruff.toml", STRICT), ("pyproject.toml", f"[tool.ruff]\n{STRICT}")]
)
def test_their_ruff_sees_their_hook_and_none_of_ours(generate, work, config, text):
    project = Project(work)
    project.write(config, text)
    generate("-f", HERE)
    ours = {name: data for name, data in visible(work).items() if name.startswith(".claude/")}
    named = [OWN_HOOK, *(name for name in ours if name.endswith(".py"))]
    for paths in (["."], named, ["--force-exclude", *named]):
        for job in (["check", "--fix", "--unsafe-fixes"], ["format"]):
            hook = project.write(OWN_HOOK, "import os;x='a'\n")
            command = [RUFF, *job, "--output-format=concise", *paths]
            done = subprocess.run(command, cwd=work, capture_output=True, text=True)
            assert "eidos" not in done.stdout
            assert hook.read_text() != "import os;x='a'\n"
    assert visible(work).items() >= ours.items()
    assert "updated" not in generate("-f", HERE).stdout


@pytest.mark.parametrize("name", [".claude/hooks/eidos.py", f"{PACKAGE}/hook/dispatch.py"])
@pytest.mark.parametrize(("line", "said"), [("import shelve\n", "F401"), ("X  = 1\n", "format")])
def test_our_own_lint_gets_past_the_marks(template, name, line, said):
    shutil.copy(REPOSITORY / "Makefile", template)
    make = ["make", "--silent", "ruff", f"RUFF={RUFF}"]
    assert subprocess.run(make, cwd=template).returncode == 0
    with (template / TREE.name / name).open("a") as file:
        file.write("\n\n" + line if "dispatch" in name else line)
    done = subprocess.run(make, cwd=template, capture_output=True, text=True)
    assert done.returncode != 0
    assert said in done.stdout + done.stderr


def generated(folder):
    """The files that GitHub would fold away in a pull request."""
    names = git(folder, "ls-files", "-z").split("\0")[:-1]
    words = git(folder, "check-attr", "-z", "linguist-generated", *names).split("\0")
    return {name for name, value in zip(words[0::3], words[2::3]) if value == "true"}


def test_the_vendored_folders_are_marked_as_generated_but_not_at_home(generate, project, template):
    generate("-f", HERE)
    commit(project.root)
    folders = (f"{PACKAGE}/", ".claude/skills/eidos-meter/")
    assert generated(project.root) == {x for x in visible(project.root) if x.startswith(folders)}
    shutil.copy(REPOSITORY / ".gitattributes", template)
    commit(template)
    assert generated(template) == set()


@pytest.mark.parametrize(
    ("name", "text", "advised"),
    [
        (".prettierrc.json", "{}", ["prettier"]),
        ("package.json", '{"devDependencies": {"prettier": "3"}}', ["prettier"]),
        ("package.json", '{"description": "A game of biomes"}', []),
        ("eslint.config.mjs", "export default [];", ["ESLint"]),
        (".eslintrc.json", "{}", []),
        ("pyproject.toml", "[tool.black]\n", ["black"]),
        ("pyproject.toml", 'select = ["B"]  # flake8 bugbear, as black has it\n', []),
        ("pyproject.toml", '[tool.isort]\nprofile = "black"\n[tool.ruff.lint.flake8-x]\n', []),
        (".pre-commit-config.yaml", "- id: ruff\n  args: [--config, a.toml]\n", ["ruff"]),
        (".pre-commit-config.yaml", "- id: ruff\n- id: mypy\n  args: [--config, a]\n", []),
        ("setup.cfg", "[flake8]\n", ["flake8"]),
        (".pre-commit-config.yaml", "- id: black\n- id: flake8\n", ["black", "flake8"]),
    ],
)
def test_other_linters_get_the_line_that_excludes_us(generate, work, name, text, advised):
    (work / name).write_text(text)
    lines = generate("-f", HERE).stdout.split("To keep ")[1:]
    assert [line.split()[0] for line in lines] == advised


BIOME_1 = 'files.ignore in its config: "./.claude/*/eidos*", "./.claude/settings.json"\n'
BIOME_2 = '"**") in its config: "!.claude/*/eidos*", "!.claude/settings.json", "!eidos"\n'


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("biome.json", '{"$schema": "https://biomejs.dev/schemas/1.9.4/schema.json"}', BIOME_1),
        ("package.json", '{"devDependencies": {"@biomejs/biome": "^1.9.4"}}', BIOME_1),
        ("package.json", '{"devDependencies": {"@biomejs/biome": "2.1.1"}}', BIOME_2),
        ("biome.jsonc", "{}", BIOME_2),
    ],
)
def test_biome_gets_the_advice_for_its_version(generate, work, name, text, advice):
    (work / name).write_text(text)
    [note] = generate("-f", HERE).stdout.split("To keep ")[1:]
    assert advice in note


def test_advice_ends_for_each_tool_once_it_is_followed(generate, work):
    for name in (".prettierignore", "biome.json", "eslint.config.js"):
        (work / name).touch()
    prettier, biome, eslint = generate("-f", HERE).stdout.split("To keep ")[1:]
    (work / "biome.json").write_text(biome.partition(": ")[2])
    (work / "eslint.config.js").write_text(eslint.splitlines()[0].replace('"', "'"))
    (work / ".prettierignore").write_text("/.claude/*/eidos*\n")
    [rest] = generate("-f", HERE).stdout.split("To keep ")[1:]
    assert rest.startswith(
        "prettier off our files, add to .prettierignore:\n/.claude/settings.json\n"
    )
    (work / ".prettierignore").write_text(prettier.partition(":\n")[2])
    assert "To keep" not in generate("-f", HERE).stdout


@pytest.mark.parametrize("trigger", ["push", "pull_request"])
def test_the_workflow_runs_for_all_that_it_checks_and_for_nothing_else(generate, work, trigger):
    project = Project(work)
    theirs = {"README.md", "src/eidos/a.py", OWN_HOOK, ".claude/commands/mine.md"}
    for name in theirs:
        project.write(name, "")
    generate("-f", HERE)
    project.write("eidos/pay/spec - refunds - whole cents.md", "")
    triggers = yaml.safe_load((work / WORKFLOW).read_text())[True]  # YAML 1.1 reads `on` so.
    patterns = triggers[trigger]["paths"]
    unwatched = {name for name in visible(work) if not any(fnmatch(name, x) for x in patterns)}
    assert unwatched == theirs


def test_an_update_of_a_crlf_checkout_changes_nothing(generate, work, flags):
    generate()
    commit(work / "my-project")
    git(work, "clone", "-q", "-c", "core.autocrlf=true", "my-project", "windows")
    clone = work / "windows"
    assert b"\r\n" in (clone / PACKAGE / "hook/dispatch.py").read_bytes()
    before = everything(clone)
    done = generate(*flags, HERE, cwd=clone)
    assert (done.returncode, "updated" in done.stdout, "saved" in done.stdout) == (0, False, False)
    assert everything(clone) == before


def run_workflow(work):
    """Runs the workflow's step on what a commit of the project holds."""
    commit(work)
    clone = work.parent / "clone"
    shutil.rmtree(clone, ignore_errors=True)
    git(work, "clone", "-q", ".", clone)
    script = yaml.safe_load((clone / WORKFLOW).read_text())["jobs"]["doctor"]["steps"][-1]["run"]
    return subprocess.run(["bash", "-ec", script], cwd=clone, capture_output=True, text=True)


@pytest.mark.parametrize(
    "loss", ["config", "entries", "settings", "eidos", PACKAGE, ".claude/hooks", ".claude/commands"]
)
def test_the_workflow_fails_on_a_fault_and_on_what_a_bad_merge_has_lost(generate, work, loss):
    generate("-f", HERE)
    project = Project(work)
    assert run_workflow(work).returncode == 0
    if loss == "config":
        project.configure(work_loop="flase")
    elif loss == "entries":
        project.settings.write_text('{"model": "sonnet"}')
    elif loss == "settings":
        project.settings.unlink()
    else:
        shutil.rmtree(work / loss)
    assert run_workflow(work).returncode == 1


@pytest.mark.parametrize(
    "line", [".claude/", "hooks/", "settings.json", "/eidos", "eidos_hooks", "commands/", "*.md"]
)
def test_the_workflow_passes_when_our_files_are_ignored_later(generate, work, line):
    generate("-f", HERE)
    (work / ".gitignore").write_text(line)
    assert run_workflow(work).returncode == 0


def test_an_install_that_git_ignores_names_the_line_and_adds_no_workflow(generate, work):
    (work / ".gitignore").write_text("dist\n.claude/\n")
    commit(work)
    done = generate("-f", HERE)
    assert ".gitignore:2" in done.stdout
    assert "left out, as this install is private" in done.stdout
    assert not (work / ".github").exists()
    assert (work / ".gitignore").read_text() == "dist\n.claude/\n"


def test_a_package_of_a_monorepo_gets_no_workflow_and_lines_for_the_top(generate, work):
    project = Project(work)
    project.write(".prettierrc", "{}")
    package = project.write("apps/pay/card.py", "").parent
    commit(work)
    said = generate("-f", HERE, cwd=package).stdout
    assert f".prettierignore in {work}:\n/apps/pay/.claude/*/eidos*" in said
    assert "only the workflows at the top" in said
    assert not (package / ".github").exists()
