"""Runs that are killed, that overlap, or that meet an edit. None may lose a version of a file."""

import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.generation import (
    CHECK,
    HERE,
    PACKAGE,
    THEIRS,
    commit,
    git,
    killed,
    saved,
    stepping,
    visible,
)
from support.project import REPOSITORY, TREE, tree

STASH = ".eidos/unfinished-update"
AFTER_README = "^open .claude/hooks/eidos.py"  # Cookiecutter has passed the README, and writes on.
HOOK = runpy.run_path(str(REPOSITORY / "hooks/pre_gen_project.py"))
# To keep the copies small, __init__.py stands for the whole package. Backups go with them.
COPY = """
    state=../states/$(ls ../states | wc -l | tr -d ' ') && mkdir $state
    tar -cf - --exclude 'eidos_hooks/[!_]*' . | tar -xf - -C $state
    for backups in "$HOME"/.claude/projects/*/eidos/backups; do
        [ ! -d "$backups" ] || { mkdir -p $state/.eidos && cp -R "$backups" $state/.eidos; }
    done
"""


def recover(folder):
    """The first thing that the next run does, which is much quicker than all of it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        HOOK["recover"]()


def without_modules(files):
    return {name: data for name, data in files.items() if not re.search("eidos_hooks/[^_]", name)}


def states_of_a_run(generate, work, flags):
    """Copies of the project before each step, which is what a kill at that step would leave."""
    states = work.parent / "states"
    states.mkdir()
    done = generate(*flags, HERE, **stepping(work, "^(?!start)", COPY, once=False))
    assert done.returncode == 0, done.stderr
    found = sorted(states.iterdir(), key=lambda state: int(state.name))
    assert len(found) > 50
    return found


@pytest.fixture
def installed(generate, project):
    """An install in which an update has something to replace, to complete and to leave out."""
    generate("-f", HERE)
    (project.root / "eidos/rules/interactive-commands.md").unlink()
    project.write(".claude/hooks/eidos.py", "edited")
    project.write(".eidos-config.yaml", "work_loop: false\n")
    shutil.rmtree(project.stored)
    return project


@pytest.fixture
def repository(installed):
    """An install in a repository, whose stash is in git's folder."""
    git(installed.root, "init", "-q", "--template=")
    return installed


def all_contents(folder):
    return {path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("start", ["project", "repository"])
def test_a_kill_at_any_step_loses_nothing(generate, request, work, flags, start):
    request.getfixturevalue(start)
    before = without_modules(visible(work))
    states = states_of_a_run(generate, work, flags)
    after = visible(work)
    unrecovered = [shutil.copytree(state, f"{state}-again") for state in states[15::30]]
    for number, state in enumerate(states):
        assert set(before.values()) <= all_contents(state), number
        recover(state)
        assert set(before.values()) <= all_contents(state), number
        assert not (state / STASH).exists()
        for name, data in visible(state).items():
            is_in_part = data not in (before.get(name), after.get(name))
            assert not is_in_part, (number, name)
    for state in map(Path, unrecovered):
        assert generate(*flags, HERE, cwd=state).returncode == 0
        assert visible(state) == after, state.name
        assert set(before.values()) <= {*after.values(), *saved(state)}


def test_an_edit_after_a_kill_at_any_step_stays_in_place(generate, installed, work, flags):
    for state in states_of_a_run(generate, work, flags):
        had_original = (state / STASH / "README.md").exists()
        (state / "README.md").write_text("a week's work")
        recover(state)
        assert (state / "README.md").read_text() == "a week's work", state.name
        is_set_aside = (state / ".eidos/set-aside/0/README.md").exists()
        assert is_set_aside == had_original, state.name


def test_a_kill_at_any_step_of_the_recovery_loses_nothing(generate, installed, work):
    before = without_modules(visible(work))
    assert generate("-f", HERE, **killed(work, AFTER_README)).returncode == -9
    states = states_of_a_run(generate, work, ["-f"])
    for state in states[:40]:
        recover(state)
        assert visible(state) == before, state.name


@pytest.mark.parametrize("at", [AFTER_README, CHECK], ids=["rendering", "check"])
def test_what_git_pull_brings_after_a_kill_stays(generate, installed, work, tmp_path, flags, at):
    commit(work)
    git(tmp_path, "clone", "-q", work, "teammate")
    (tmp_path / "teammate/README.md").write_text("the newer one\n")
    commit(tmp_path / "teammate")
    assert generate(*flags, HERE, **killed(work, at)).returncode == -9
    if "-s" not in flags:
        git(work, "checkout", "README.md")  # Git would not pull over the template's text.
    git(work, "pull", "-q", "--ff-only", tmp_path / "teammate")

    done = generate(*flags, HERE)

    assert "Recovered from an interrupted run" in done.stdout
    assert (work / "README.md").read_text() == "the newer one\n"
    assert "README.md" not in git(work, "status", "--porcelain")
    assert b"edited" in saved(work)
    if at == AFTER_README:
        assert "README.md has changed in the meantime, and stays" in done.stdout
        assert THEIRS["README.md"] in saved(work)


@pytest.mark.parametrize("left", [b"", b"# My Project\n\nA proj"], ids=["empty", "cut short"])
def test_half_a_rendering_is_not_taken_for_an_edit(generate, project, work, left):
    generate("-f", HERE, **killed(work, "^open README.md"))
    project.write("README.md", left)
    assert generate("-f", HERE).returncode == 0
    assert (work / "README.md").read_bytes() == THEIRS["README.md"]


def test_doctor_names_a_killed_run_and_other_answers_recover_it(generate, project, work):
    generate("-f", HERE, "project_name=One", **killed(work, "^open eidos/seed.md"))
    assert "update was interrupted" in project.cli("doctor").stdout
    assert generate("-f", HERE, "project_name=Another").returncode == 0
    assert (work / "README.md").read_bytes() == THEIRS["README.md"]


def test_a_hook_that_outlives_its_cookiecutter_changes_nothing(project, work):
    before = tree(work)
    hook = shlex.join([sys.executable, str(REPOSITORY / "hooks/pre_gen_project.py")])
    script = f"(while kill -0 $$ 2>/dev/null; do :; done; exec {hook}) & exit"
    shell = subprocess.Popen(
        ["/bin/sh", "-c", script], cwd=work, stderr=subprocess.PIPE, start_new_session=True
    )
    shell.wait()
    assert b"this run was interrupted" in shell.communicate()[1]
    assert tree(work) == before


def test_a_journal_that_a_power_cut_emptied_loses_nothing(generate, project, work):
    generate("-f", HERE, **killed(work, AFTER_README))
    project.write(f"{STASH}/journal.json", "")
    assert generate("-f", HERE).returncode == 0
    assert (work / "README.md").read_bytes() == THEIRS["README.md"]


@pytest.mark.parametrize("at", ["^os.rename README.md", AFTER_README, CHECK])
def test_a_second_run_is_refused_while_the_first_is_alive(generate, project, work, flags, at):
    second = shlex.join([sys.executable, "-m", "cookiecutter", str(REPOSITORY), "-f", HERE])
    do = f"{second} --no-input 2> ../second; echo exit $? >> ../second"
    first = generate(*flags, HERE, **stepping(work, at, do))
    said = (work.parent / "second").read_text()
    assert "Another run is at work" in said
    assert said.endswith("exit 1\n")
    assert first.returncode == 0
    assert (work / "README.md").read_bytes() == THEIRS["README.md"]


@pytest.mark.parametrize("at", [AFTER_README, CHECK], ids=["rendering", "check"])
def test_an_edit_during_a_run_stays(generate, project, work, flags, at):
    do = "echo newer > README.md; echo 'work_loop: off' > .eidos-config.yaml"
    assert generate(*flags, HERE, **stepping(work, at, do)).returncode == 0
    assert (work / "README.md").read_text() == "newer\n"
    assert (work / ".eidos-config.yaml").read_text().startswith("work_loop: off\n\n# ")


def test_settings_that_are_saved_during_the_check_are_wired_as_saved(generate, project, work):
    do = """echo '{"model": "opus"}' > .claude/settings.json"""
    assert generate("-f", HERE, **stepping(work, CHECK, do)).returncode == 0
    settings = json.loads(project.settings.read_text())
    assert (settings["model"], "Stop" in settings["hooks"]) == ("opus", True)


@pytest.mark.parametrize("name", ["README.md", ".eidos-config.yaml"])
def test_a_line_added_before_every_step_is_never_lost(generate, installed, work, name):
    do = f'echo "# edit $$." | tee -a ../lines >> {name}'
    generate("-f", "-s", HERE, **stepping(work, "", do, once=False))
    lines = (work.parent / "lines").read_bytes().splitlines()
    on_disk = b"".join([*tree(work).values(), *saved(work)])
    assert len(lines) > 50
    assert [line for line in lines if line not in on_disk] == []


def test_edits_during_a_run_that_fails_are_kept(generate, installed, work, template):
    (template / TREE.name / PACKAGE / "hook/dispatch.py").write_text("broken (")
    do = f"echo newer > README.md; echo mine > {PACKAGE}/mine.py"
    done = generate("-f", HERE, source=template, **stepping(work, CHECK, do))
    assert (done.returncode, (work / "README.md").read_text()) == (1, "newer\n")
    assert "are in .eidos/set-aside" in done.stderr
    assert tree(work / ".eidos/set-aside") == {f"0/{PACKAGE}/mine.py": b"mine\n"}


def test_ctrl_c_during_the_check_puts_everything_back(generate, installed, work):
    before = tree(work)
    done = generate("-f", HERE, **stepping(work, CHECK, "kill -INT $PPID"))
    assert "eidos: Interrupted.\nNothing was changed." in done.stderr
    assert tree(work) == before


def test_what_a_run_of_release_0_1_0_left_is_pointed_out_and_not_touched(generate, project, work):
    project.write(f"{STASH}/README.md", "the original")
    project.write(f"{STASH}/journal.json", json.dumps({"time": 0, "empty": False, "absent": []}))
    before = tree(work)
    done = generate("-f", HERE)
    assert (done.returncode, tree(work)) == (1, before)
    assert f"Your original files are in {STASH}." in done.stderr
