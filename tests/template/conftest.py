import os
import shutil
import subprocess
import sys

import pytest

from support.generation import THEIRS
from support.project import REPOSITORY, TREE, Project


@pytest.fixture
def template(tmp_path):
    """A copy that a test may change."""
    copy = tmp_path / "template"
    for name in (TREE.name, "hooks", "src"):
        shutil.copytree(
            REPOSITORY / name, copy / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("cookiecutter.json", "pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(REPOSITORY / name, copy)
    return copy


@pytest.fixture
def work(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.fixture
def project(work):
    """A repository of someone's own, without our hooks."""
    project = Project(work)
    for name, content in THEIRS.items():
        project.write(name, content)
    return project


@pytest.fixture(params=[("-f", "-s"), ("-f",)], ids=" ".join)
def flags(request):
    """With -f alone, Cookiecutter writes over the user's files."""
    return request.param


@pytest.fixture
def generate(work):
    """Runs cookiecutter in `work`, as a person would."""

    def run(*words, source=REPOSITORY, ask=None, cwd=work, **options):
        command = [sys.executable, "-m", "cookiecutter", str(source), *words]
        if ask is None:
            command.append("--no-input")
        return subprocess.run(
            command, cwd=cwd, input=ask, capture_output=True, text=True, **options
        )

    return run


@pytest.fixture
def command(work):
    """Runs this checkout's cookiecutter-eidos in `work`."""

    def run(*words, ask="", **options):
        program = "from cookiecutter_eidos import main; main()"
        return subprocess.run(
            [sys.executable, "-B", "-c", program, *words],
            cwd=work,
            env={**os.environ, "PYTHONPATH": str(REPOSITORY / "src")},
            input=ask,
            capture_output=True,
            text=True,
            **options,
        )

    return run
