import shutil
import subprocess
import sys

import pytest

from support.project import REPOSITORY, TREE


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
def generate(work):
    """Runs cookiecutter in `work`, as a person would."""

    def run(*words, source=REPOSITORY, ask=None, **options):
        command = [sys.executable, "-m", "cookiecutter", str(source), *words]
        command += ["--no-input"] * (ask is None)
        return subprocess.run(
            command, cwd=work, input=ask, capture_output=True, text=True, **options
        )

    return run
