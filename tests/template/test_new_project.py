import fnmatch
import itertools
import json
import os
import runpy
import subprocess
import sys

import pytest
import yaml

from eidos_hooks.config import KEYS, Config
from eidos_hooks.install import layout
from support.generation import killed
from support.project import REPOSITORY, TREE, Project, tree

PACKAGE = ".claude/hooks/eidos_hooks/"
FILES = {
    ".claude/commands/eidos-checkpoint.md",
    ".claude/commands/eidos-fresh.md",
    ".claude/commands/eidos-loop.md",
    ".claude/commands/eidos-pause.md",
    ".claude/commands/eidos-resume.md",
    ".claude/commands/eidos-search.md",
    ".claude/hooks/eidos.py",
    ".claude/settings.json",
    ".claude/skills/eidos-meter/.gitattributes",
    *(f".claude/{name}" for name in layout.BRIDGE_TEXTS),
    ".eidos-config.yaml",
    ".github/workflows/eidos.yml",
    "README.md",
    "eidos/rules/interactive-commands.md",
    "eidos/rules/sensitive-files.md",
    "eidos/seed.md",
    "eidos/spec - context tracking - the model knows how full its window is.md",
}
VENDORED = {name for name in tree(TREE) if name.startswith(PACKAGE) and "__pycache__" not in name}
CHOICES = {
    "context_tracking": (True, False),
    "context_delivery": ("auto", "stop", "quiet"),
    "checkpoints": (True, False),
    "status_line": (True, False),
    "github_actions": (True, False),
}


def bake(cookies, **answers):
    result = cookies.bake(answers, template=str(REPOSITORY))
    assert result.exception is None
    return result.project_path


@pytest.mark.parametrize("values", list(itertools.product(*CHOICES.values())), ids=str)
def test_every_combination_of_answers(cookies, values):
    answers = dict(zip(CHOICES, values))
    project = Project(bake(cookies, **answers))
    workflow = answers.pop("github_actions")
    left_out = set() if workflow else {".github/workflows/eidos.yml"}
    assert set(tree(project.root)) == (FILES | VENDORED) - left_out
    assert [(project.root / x).exists() for x in (".github", ".eidos")] == [workflow, False]
    assert (
        yaml.safe_load((project.root / ".eidos-config.yaml").read_text()).items() >= answers.items()
    )
    assert ("statusLine" in json.loads(project.settings.read_text())) == answers["status_line"]
    reply = json.loads(project.run("Stop", context_window={"used_percentage": 9}) or "{}")
    field = "systemMessage" if answers["context_delivery"] == "quiet" else "reason"
    assert reply.get(field) == ("[context used: 9%]" if answers["context_tracking"] else None)


@pytest.mark.quick
def test_the_config_and_the_docs_explain_each_key():
    config = (TREE / ".eidos-config.yaml").read_text()
    page = (REPOSITORY / "docs/settings.md").read_text()
    for key, declared in KEYS.items():
        assert f"# {declared.meaning}\n{key}: " in config
        assert f"| `{key}` |" in page


@pytest.mark.parametrize(
    ("name", "slug"),
    [
        ('It\'s """ \\n $(x) `y` \\', "it-s-n-x-y"),
        ("🎉", "my-project"),
        ("Проект 日本", "proekt-ri-ben"),
    ],
)
def test_names_stay_text(cookies, name, slug):
    root = bake(cookies, project_name=name, description=f"a: {name}")
    assert root.name == slug
    for file in ("README.md", "eidos/seed.md"):
        assert (root / file).read_text().startswith(f"# {name}\n\na: {name}\n")


@pytest.mark.quick
def test_the_prompts_have_labels_and_typed_braces_stay_text(generate, work):
    done = generate(ask="{{ 7 * 7 }}\nmön projet\n" + "\n" * 6)
    assert "in the footer (recommended)" in done.stdout
    assert "one more request a turn" in done.stdout
    assert (work / "mön projet/README.md").read_text().startswith("# {{ 7 * 7 }}\n")


@pytest.mark.parametrize("slug", ["..", "../x", "ghost/../repo", "~/code", "~", "{{ '{{' }} x"])
def test_a_dangerous_slug_is_refused_before_anything_is_written(generate, work, slug):
    (work / "repo").mkdir()
    done = generate("-f", f"project_slug={slug}")
    assert done.returncode != 0
    assert "project_slug may not hold" in done.stderr.splitlines()[-1]
    assert [x.name for x in work.rglob("*")] == ["repo"]


@pytest.mark.quick
def test_git_init_with_no_commit_and_not_inside_a_repository(generate, work):
    generate()
    log = subprocess.run(["git", "log"], cwd=work / "my-project", capture_output=True, text=True)
    assert "does not have any commits" in log.stderr
    (work / "my-project/.gitignore").write_bytes(b"*.pyc\r\n\r\nbuild/\r\n")
    generate("-o", "my-project")
    assert (work / "my-project/my-project/eidos").exists()
    assert not (work / "my-project/my-project/.git").exists()


def test_git_init_where_the_repository_around_it_ignores_the_folder(generate, work):
    subprocess.run(["git", "init", "--quiet"], cwd=work, check=True)
    (work / ".gitignore").write_text("/my-project/\n")
    generate()
    assert (work / "my-project/.git").exists()


def test_without_git_and_with_personal_settings_it_goes_on(generate, work, home):
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text('{"autoCompactWindow": 100000}')
    personal = {"EIDOS_CONTEXT_TRACKING": "no", "CLAUDE_CODE_SESSION_ATTENDED": "0"}
    done = generate(env={**os.environ, **personal, "PATH": os.path.dirname(sys.executable)})
    assert (done.returncode, "git was not found" in done.stdout) == (0, True)


def test_without_hooks_the_project_still_works(generate, work):
    generate("--accept-hooks", "no", "status_line=true")
    assert Project(work / "my-project").cli("doctor").returncode == 0


def test_bytecode_in_the_template_does_not_reach_the_project(generate, template, work):
    subprocess.run(
        [sys.executable, "-m", "compileall", "-q", template / TREE.name / ".claude"], check=True
    )
    generate(source=template)
    assert list(work.rglob("__pycache__")) == []


# Each replaces a file of the template, so that none depends on how that file is worded.
WRONG_READING = """
import os, sys
sys.stdout.write('{"decision": "block", "reason": "[context used: 4%]"}')
"""


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (".claude/settings.json", '{\n"hooks": {,', "settings.json:2: not JSON"),
        (".claude/hooks/eidos.py", "import missing", "No module named 'missing'"),
        (".claude/hooks/eidos.py", WRONG_READING, "the check of"),
        (".claude/hooks/eidos.py", None, "eidos.py"),
        (PACKAGE + "inject/feature/context-tracking.md", "Words.", "check of SessionStart"),
        (PACKAGE + "texts/resume.md", None, "texts/resume.md is missing"),
        (PACKAGE + "features/audit.py", "def (", "SyntaxError"),
        (".claude/skills/eidos-meter/hooks/register.js", None, "register.js"),
        (PACKAGE + "config.py", None, "config"),
    ],
)
def test_a_damaged_template_fails_and_leaves_nothing(generate, template, work, name, text, cause):
    path = template / TREE.name / name
    path.unlink()
    if text is not None:
        path.write_text(text)
    done = generate(source=template)
    assert done.returncode != 0
    assert cause in done.stderr
    assert list(work.iterdir()) == []


@pytest.mark.parametrize("answers", [{}, {key: values[1] for key, values in CHOICES.items()}])
@pytest.mark.quick
def test_the_rendered_config_and_settings_need_no_mending(generate, work, answers):
    generate("--accept-hooks", "no", *(f"{key}={value}" for key, value in answers.items()))
    project = Project(work / "my-project")
    values = {name: answers.get(name, key.default) for name, key in KEYS.items()}
    assert yaml.safe_load((project.root / ".eidos-config.yaml").read_text()) == values
    assert Config(str(project.root), {}).values == values
    assert set(tree(project.root)) == FILES | VENDORED
    rendered = project.settings.read_bytes()
    assert project.cli("wire").stderr == ""
    assert project.settings.read_bytes() == rendered


@pytest.mark.quick
def test_the_hooks_know_every_file_of_the_template(generate, work):
    """One that they did not know would overwrite the user's, or be rendered as Jinja."""
    hook = runpy.run_path(str(REPOSITORY / "hooks/pre_gen_project.py"))
    generate(**killed(work, "^open my-project/.eidos-config.yaml$"))
    recorded = json.loads((work / "my-project" / hook["RENDERINGS"]).read_text())
    assert set(recorded) == set(hook["RENDERED"])
    owners = (*hook["RENDERED"], *hook["VENDORED"])
    assert [name for name in FILES | VENDORED if not name.startswith(owners)] == []
    copied = json.loads((REPOSITORY / "cookiecutter.json").read_text())["_copy_without_render"]
    for name in hook["VENDORED"]:
        assert any(fnmatch.fnmatch(name, pattern) for pattern in copied)
    assert len(VENDORED) * 2 < hook["ROOM_IN_FILES"]


def test_a_reader_that_has_had_enough_does_not_cost_the_project(work):
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "cookiecutter", REPOSITORY, "--no-input"]
    done = subprocess.run(command, cwd=work, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr, (work / "my-project/.git").is_dir()) == (0, b"", True)


def test_a_repository_that_the_environment_names_is_left_alone(generate, work, tmp_path):
    other = tmp_path / "other.git"
    env = {**os.environ, "GIT_DIR": str(other), "GIT_WORK_TREE": str(tmp_path)}
    assert "Ran git init." in generate(env=env).stdout
    assert ((work / "my-project/.git").is_dir(), other.exists()) == (True, False)
