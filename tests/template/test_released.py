"""Updating a project that release 0.1.0 generated and worked in."""

import pytest

from support import released
from support.project import tree


@pytest.mark.parametrize("flags", [("-f", "-s"), ("-f",)], ids=" ".join)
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
