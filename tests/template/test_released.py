"""Updating a project that a release generated and worked in."""

import pytest

from support import released
from support.project import tree


@pytest.mark.parametrize(
    "flags", [pytest.param(("-f", "-s"), marks=pytest.mark.quick), ("-f",)], ids=" ".join
)
def test_after_an_update_everything_works(generate, work, flags):
    project = released.ReleasedProject.copied(work)
    old_module = project.write(f"{released.PACKAGE}/state.py", "raise SystemExit('old code')")
    theirs = ("eidos/rules/migrations.md", ".eidos/checkpoints/", ".eidos/sessions/")
    kept = {name: data for name, data in tree(work).items() if name.startswith(theirs)}

    done = generate(*flags, "project_slug=.")

    assert done.returncode == 0, done.stdout + done.stderr
    assert not old_module.exists()
    assert tree(work).items() >= kept.items()
    doctor = project.cli("doctor")
    assert doctor.returncode == 0, doctor.stdout
    for check in released.CHECKS:
        check(project)


@pytest.mark.parametrize(
    "kind",
    [
        released.SecondReleasedProject,
        pytest.param(released.ThirdReleasedProject, marks=pytest.mark.quick),
    ],
)
def test_after_an_update_from_a_later_release_everything_works(generate, command, work, kind):
    project = kind.copied(work)
    kept = tree(work / ".eidos")
    done = generate("-f", "-s", "project_slug=.")
    assert done.returncode == 0, done.stdout + done.stderr
    assert command("--user").returncode == 0
    assert tree(work / ".eidos").items() >= kept.items()
    doctor = project.cli("doctor")
    assert doctor.returncode == 0, doctor.stdout
    for check in (*released.LATER_CHECKS, released.check_the_status_line_shows):
        check(project)


def test_after_an_update_from_the_fourth_release_everything_works(generate, command, work):
    project = released.FourthReleasedProject.copied(work)
    kept = tree(project.folder)
    done = generate("-f", "-s", "project_slug=.")
    assert done.returncode == 0, done.stdout + done.stderr
    assert command("--user").returncode == 0
    assert tree(project.folder).items() >= kept.items()
    doctor = project.cli("doctor")
    assert doctor.returncode == 0, doctor.stdout
    for check in (
        *released.FOURTH_RECORD_CHECKS,
        *released.FOURTH_STATE_CHECKS,
        released.check_rules_and_specs_are_sent,
        released.check_the_status_line_shows,
    ):
        check(project)
