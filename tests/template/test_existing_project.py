import json
import os
import shutil
import stat

import pytest
import yaml

from eidos_hooks.config import KEYS
from support.project import TREE, Project, tree

BOTH = pytest.mark.parametrize("flags", [("-f", "-s"), ("-f",)], ids=" ".join)
HERE = "project_slug=."
PACKAGE = ".claude/hooks/eidos_hooks"
SETTINGS = '{\r\n\t"hooks": {\r\n\t\t"Stop": [{"hooks": [{"command": "mine"}]}]\r\n\t}\r\n}'
THEIRS = {
    "README.md": b"caf\xe9\r\n",
    "eidos/seed.md": b"my seed",
    "eidos/rules/sensitive-files.md": b"my rule",
    ".claude/hooks/json.py": b"raise SystemExit(2)",
    ".claude/commands/eidos-mine.md": b"my command",
    ".github/workflows/ci.yml": b"my workflow",
    ".gitignore": b"mine",
}


@pytest.fixture
def project(work):
    project = Project(work)
    for name, content in {**THEIRS, ".claude/settings.json": SETTINGS}.items():
        project.write(name, content)
    return project


def visible(project):
    return {name: x for name, x in tree(project.root).items() if not name.startswith(".eidos/")}


@BOTH
def test_adding_keeps_the_users_files_and_a_second_run_changes_nothing(generate, project, flags):
    done = generate(*flags, HERE)
    for line in ("kept     README.md", "updated  .claude/settings.json", f"added    {PACKAGE}"):
        assert line in done.stdout
    first = tree(project.root)
    assert first.items() >= THEIRS.items()
    assert not (project.root / ".git").exists()
    again = generate(*flags, HERE)
    assert tree(project.root) == first
    assert ("added" in again.stdout, "updated" in again.stdout) == (False, False)
    assert project.cli("doctor").returncode == 0
    project.cli("unwire")
    assert project.settings.read_bytes().decode() == SETTINGS


@BOTH
def test_links_and_modes_survive(generate, project, tmp_path, flags):
    for name in ("README.md", ".claude/settings.json"):
        real = shutil.move(project.root / name, tmp_path)
        (project.root / name).symlink_to(os.path.relpath(real, (project.root / name).parent))
    (project.root / "eidos/seed.md").chmod(0o400)
    assert generate(*flags, HERE).returncode == 0
    assert [(project.root / "README.md").is_symlink(), project.settings.is_symlink()] == [True] * 2
    assert (tmp_path / "README.md").read_bytes() == THEIRS["README.md"]
    assert "eidos.py" in (tmp_path / "settings.json").read_text()
    assert stat.S_IMODE((project.root / "eidos/seed.md").stat().st_mode) == 0o400


@BOTH
def test_an_update_keeps_choices_and_saves_what_it_replaces(generate, work, flags):
    generate("-f", HERE, "github_actions=no", "context_delivery=quiet", "status_line=yes")
    project = Project(work)
    project.cli("unwire")
    project.cli("wire", "--local")
    for name in ("README.md", "eidos/rules/sensitive-files.md", ".claude/settings.json"):
        (work / name).unlink()
    before = visible(project)
    changed = {
        f"{PACKAGE}/dispatch.py": b"edited",
        f"{PACKAGE}/stale.py": b"stale",
        ".claude/commands/eidos-stale.md": b"Managed by cookiecutter-eidos",
    }
    for name, content in changed.items():
        project.write(name, content)
    done = generate(*flags, HERE, "checkpoints=no")
    assert visible(project) == {name: x for name, x in before.items() if "__pycache__" not in name}
    assert tree(work / done.stdout.split("is saved in ")[1].split()[0]) == changed
    assert "keeps `checkpoints: true`" in done.stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "latin-1"])
def test_the_config_keeps_its_text_and_gains_what_it_lacks(generate, project, encoding):
    old = "# café\r\ngit_workflow: yes\r\ncheckpoints: Off".encode(encoding)
    path = project.write(".eidos-config.yaml", old)
    generate("-f", HERE, "status_line=yes")
    assert path.read_bytes().startswith(old)
    text = path.read_bytes().decode(encoding)
    assert f"\r\n# {KEYS['work_loop'].meaning}\r\nwork_loop: true\r\n" in text
    assert (text.count("\ncheckpoints:"), len(yaml.safe_load(text))) == (1, len(KEYS) + 1)
    assert "statusLine" in json.loads(project.settings.read_text())


def test_a_config_that_is_not_yaml_is_left_alone(generate, project):
    path = project.write(".eidos-config.yaml", "a: 1\nb: 'open\n")
    assert ".eidos-config.yaml:2: not YAML" in generate("-f", HERE).stdout
    assert path.read_text() == "a: 1\nb: 'open\n"


@BOTH
def test_settings_that_cannot_be_understood_change_nothing(generate, project, flags):
    def everything():
        return {
            x: x.is_file() and (x.read_bytes(), x.stat().st_mtime) for x in project.root.rglob("*")
        }

    project.write(".claude/settings.json", '{\n"a": 1,\n}')
    before = everything()
    done = generate(*flags, HERE)
    assert (done.returncode, everything()) == (1, before)
    assert ".claude/settings.json:2: trailing comma" in done.stderr


def test_a_failed_check_gives_back_the_earlier_version(generate, project, template):
    generate("-f", HERE)
    before = tree(project.root)
    (template / TREE.name / PACKAGE / "dispatch.py").write_text("broken (")
    assert generate("-f", HERE, source=template).returncode == 1
    assert tree(project.root) == before


# Kills the whole run at its nth change to the project, in cookiecutter or in either hook.
KILLER = """
import os, signal, sys
def watch(event, arguments):
    writing = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if writing or event in ("os.rename", "os.remove", "os.rmdir"):
        path = os.path.abspath(str(arguments[0]))
        if path.startswith(os.environ["WORK"]) and "eidos_hooks/" not in path:
            os.symlink("x", f"{os.environ['COUNT']}/{len(os.listdir(os.environ['COUNT']))}")
            if len(os.listdir(os.environ["COUNT"])) == int(os.environ["KILL_AT"]):
                os.killpg(0, signal.SIGKILL)
sys.addaudithook(watch)
"""


def kill(generate, project, tmp_path, step, flags=("-f",)):
    (tmp_path / "count").mkdir()
    (tmp_path / "sitecustomize.py").write_text(KILLER)
    env = {
        "PYTHONPATH": tmp_path,
        "WORK": project.root,
        "COUNT": tmp_path / "count",
        "KILL_AT": step,
    }
    env = {**os.environ, **{name: str(value) for name, value in env.items()}}
    assert generate(*flags, HERE, env=env, start_new_session=True).returncode == -9


@pytest.mark.parametrize("step", range(1, 76, 4))
def test_a_killed_update_loses_nothing_and_the_next_run_recovers(generate, project, tmp_path, step):
    generate("-f", HERE)
    (project.root / "eidos/rules/interactive-commands.md").unlink()
    expected = visible(project)
    project.write(".claude/hooks/eidos.py", "edited")
    originals = set(visible(project).values())
    kill(generate, project, tmp_path, step)
    assert originals <= set(tree(project.root).values())
    assert generate("-f", HERE).returncode == 0
    assert visible(project) == expected
    assert b"edited" in tree(project.root).values()
    assert not (project.root / ".eidos/unfinished-update").exists()


@BOTH
def test_a_later_edit_stays_unless_it_is_of_the_templates_text(generate, project, tmp_path, flags):
    kill(generate, project, tmp_path, 24, flags)
    assert "update was interrupted" in project.cli("doctor").stdout
    edited = project.write("README.md", "a week's work")
    os.utime(edited, (0, edited.stat().st_mtime + 60))
    assert "Recovered" in generate("-f", HERE).stdout
    versions = [THEIRS["README.md"], b"a week's work"]
    assert edited.read_bytes() == versions.pop("-s" in flags)
    assert versions[0] in tree(project.root / ".eidos/backups").values()
    assert not os.access(edited, os.X_OK)


def test_another_readme_another_tools_yaml_and_local_trouble(generate, project):
    (project.root / "README.md").rename(project.root / "readme.rst")
    config = project.write(".eidos-config.yaml", "x: !ref foo\ndue: 2024-13-45\n")
    project.write(".claude/settings.local.json", '{"disableAllHooks": true}')
    done = generate("-f", HERE, "context_tracking=no")
    assert "WARNING  .claude/settings.local.json:1: disableAllHooks" in done.stdout
    assert "context_tracking: false" in config.read_text()
    assert not (project.root / "README.md").exists()


def test_the_home_folder_is_refused(generate, home):
    assert "your home folder" in generate("-f", "-o", str(home), HERE).stderr
    assert not (home / ".claude").exists()
