import json
import os
import re
import shutil
import stat
import subprocess

import pytest
import yaml

from eidos_hooks import VERSION
from eidos_hooks.config import KEYS
from support.generation import (
    HERE,
    PACKAGE,
    SETTINGS,
    THEIRS,
    WORKFLOW,
    commit,
    everything,
    saved,
    visible,
)
from support.project import TREE, Project, tree
from support.released import SETTINGS as RELEASED_SETTINGS
from support.settings import findings


@pytest.mark.quick
def test_adding_keeps_the_users_files_and_a_second_run_changes_nothing(generate, project, flags):
    done = generate(*flags, HERE)
    for line in ("kept     README.md", "updated  .claude/settings.json", f"added    {PACKAGE}"):
        assert line in done.stdout
    first = tree(project.root)
    assert [name for name in THEIRS if first[name] != THEIRS[name]] == [".claude/settings.json"]
    assert not (project.root / ".git").exists()
    again = generate(*flags, HERE)
    assert tree(project.root) == first
    assert ("added" in again.stdout, "updated" in again.stdout) == (False, False)
    assert project.cli("doctor").returncode == 0
    project.cli("unwire")
    assert project.settings.read_bytes() == SETTINGS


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


def test_an_update_keeps_choices_and_saves_what_it_replaces(generate, work, flags):
    generate("-f", HERE, "github_actions=no", "context_delivery=quiet", "status_line=yes")
    project = Project(work)
    project.cli("unwire")
    project.cli("wire", "--local")
    for name in ("README.md", "eidos/rules/sensitive-files.md", ".claude/settings.json"):
        (work / name).unlink()
    before = visible(work)
    changed = {
        f"{PACKAGE}/hook/dispatch.py": b"edited",
        f"{PACKAGE}/stale.py": b"stale",
        ".claude/commands/eidos-stale.md": b"Managed by cookiecutter-eidos",
    }
    for name, content in changed.items():
        project.write(name, content)
    done = generate(*flags, HERE, "checkpoints=no")
    assert visible(work) == {name: x for name, x in before.items() if "__pycache__" not in name}
    assert tree(work / done.stdout.split("is saved in ")[1].split()[0]) == changed
    assert "keeps `checkpoints: true`" in done.stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "latin-1"])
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


def test_settings_that_cannot_be_understood_change_nothing(generate, project, flags):
    project.write(".claude/settings.json", '{\n"a": 1,\n}')
    before = everything(project.root)
    done = generate(*flags, HERE)
    assert (done.returncode, everything(project.root)) == (1, before)
    assert ".claude/settings.json:2: trailing comma" in done.stderr


@pytest.mark.quick
def test_a_failed_check_gives_back_the_earlier_version(generate, project, template):
    generate("-f", HERE)
    before = tree(project.root)
    (template / TREE.name / PACKAGE / "hook/dispatch.py").write_text("broken (")
    assert generate("-f", HERE, source=template).returncode == 1
    assert tree(project.root) == before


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


def test_a_missing_readme_is_titled_after_the_repository(generate, work):
    (work / "main.py").touch()
    generate("-f", HERE)
    assert (work / "README.md").read_text().startswith("# work\n\n## Working")
    assert not (work / ".eidos").exists()


def test_a_name_and_a_description_that_were_given_count(generate, work):
    (work / "main.py").touch()
    generate("-f", HERE, "project_name=Shop", "description=Sells hats.")
    assert (work / "README.md").read_text().startswith("# Shop\n\nSells hats.\n\n## Working")


@pytest.mark.parametrize("route", ["command", "-f", "-f -s"])
def test_an_existing_repository_gets_only_rules_in_eidos(generate, command, work, route):
    (work / "main.py").touch()
    commit(work)
    for _ in ("install", "update"):
        done = command(".") if route == "command" else generate(*route.split(), HERE)
        assert (done.returncode, "WARNING" in done.stdout, "seed" in done.stdout) == (
            0,
            False,
            False,
        )
        assert os.listdir(work / "eidos") == ["rules"]
    report = json.loads(Project(work).cli("doctor", "--json").stdout)
    assert report["findings"] == []


def test_a_new_project_keeps_its_seed_and_its_spec_through_an_update(generate, work, flags):
    generate("-f", HERE)
    starters = tree(work / "eidos")
    assert starters["seed.md"].startswith(b"# work\n\nWrite the idea")
    assert any(name.startswith("spec - ") for name in starters)
    generate(*flags, HERE)
    assert tree(work / "eidos") == starters


def test_an_update_names_both_versions(generate, project):
    assert f"Installed eidos {VERSION}." in generate("-f", HERE).stdout
    assert f"eidos {VERSION}, as before" in generate("-f", HERE).stdout
    project.write(f"{PACKAGE}/__init__.py", 'VERSION = "0.0.7"\r\n')
    assert f"Updated eidos from 0.0.7 to {VERSION}." in generate("-f", HERE).stdout


@pytest.mark.parametrize(("value", "is_named"), [("200000", True), ("null", False)])
def test_the_plugins_own_reading_is_named(generate, project, value, is_named):
    project.write(".eidos-config.yaml", f"context_tracking_max: {value}\n")
    assert ("give a second percentage" in generate("-f", HERE).stdout) == is_named


def test_the_workflow_is_replaced_or_asked_for_by_an_empty_file(generate, project, flags):
    generate("-f", HERE, "github_actions=no")
    workflow = project.write(WORKFLOW, "")
    generate(*flags, HERE)
    assert workflow.read_bytes() == (TREE / WORKFLOW).read_bytes()
    edited = workflow.read_bytes() + b"# edited\n"
    workflow.write_bytes(edited)
    assert f"updated  {WORKFLOW}" in generate(*flags, HERE, "github_actions=no").stdout
    assert edited in saved(project.root)


def test_the_command_asks_an_existing_project_nothing(command, project, work):
    for _ in ("install", "update"):
        done = command(".", "context_delivery=quiet")
        assert (done.returncode, "?" in done.stdout) == (0, False)
    assert yaml.safe_load((work / ".eidos-config.yaml").read_text())["context_delivery"] == "quiet"


def test_the_command_asks_a_new_project_only_what_a_newcomer_can_decide(command, work):
    assert "add --no-input" in command("shop").stderr
    done = command("shop", "checkpoints=no", ask="{{ 7 * 7 }}\nn\n")
    assert re.findall(r"\[\d/\d\] \w+", done.stdout) == ["[1/2] What", "[2/2] Add"]
    assert (work / "shop/eidos/seed.md").read_text().startswith("# shop\n\n{{ 7 * 7 }}\n")
    assert yaml.safe_load((work / "shop/.eidos-config.yaml").read_text())["checkpoints"] is False
    assert not (work / "shop" / WORKFLOW).exists()
    assert command("description=Given.", ask="A {{ Cart }}\n\n\n").returncode == 0
    assert (work / "a-cart/README.md").read_text().startswith("# A {{ Cart }}\n\nGiven.\n")
    assert (work / "a-cart" / WORKFLOW).exists()


def test_a_workflow_of_the_users_with_our_name_stays(generate, project):
    workflow = project.write(WORKFLOW, "name: Test the eidos library\n")
    for _ in ("install", "update"):
        assert "as you have a workflow of that name" in generate("-f", HERE).stdout
        assert workflow.read_text() == "name: Test the eidos library\n"


def test_an_update_keeps_a_hook_of_the_users_that_runs_one_of_our_commands(generate, project):
    hook = {"type": "command", "command": "python3 .claude/hooks/eidos.py search TODO"}
    generate("-f", HERE)
    project.settings.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}))
    assert generate("-f", HERE).returncode == 0
    assert {"hooks": [hook]} in json.loads(project.settings.read_text())["hooks"]["Stop"]


def test_an_update_repairs_both_wired_files(generate, work):
    generate("-f", HERE)
    project = Project(work)
    project.write(".claude/settings.local.json", json.dumps(RELEASED_SETTINGS))
    assert "updated  .claude/settings.local.json" in generate("-f", HERE).stdout
    assert findings(project) == []


@pytest.mark.parametrize("fault", ["disableAllHooks is on", "a link that leads out"])
def test_what_silences_the_hooks_is_the_last_word(generate, project, home, tmp_path, fault):
    if "link" in fault:
        (project.root / "eidos").symlink_to(shutil.move(project.root / "eidos", tmp_path))
    else:
        project.write(home / ".claude/settings.json", '{"disableAllHooks": true}')
    ending = generate("-f", HERE).stdout.split("  ok  ")[-1]
    assert (fault in ending, "Next: mend that" in ending) == (True, True)


@pytest.mark.parametrize("value", ["stop", "quiet"])
def test_an_update_keeps_the_delivery_and_names_auto_only_beside_stop(generate, project, value):
    project.configure(context_delivery=value)
    printed = generate("-f", "-s", HERE).stdout
    assert f'context_delivery: "{value}"' in (project.root / ".eidos-config.yaml").read_text()
    assert printed.count("`context_delivery: auto`") == (value == "stop")


@pytest.mark.parametrize("is_ignored", [True, False])
def test_a_new_folder_that_git_ignores_gets_its_own_repository(work, generate, is_ignored):
    subprocess.run(["git", "init", "--quiet", str(work)], check=True)
    (work / ".gitignore").write_text("/my-project/\n" if is_ignored else "")
    done = generate()
    assert "WARNING" not in done.stdout or not is_ignored
    assert (work / "my-project/.git").exists() == is_ignored
    assert (work / "my-project" / WORKFLOW).exists() == is_ignored
    assert ("only the workflows at the top" in done.stdout) != is_ignored
