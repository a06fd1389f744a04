import shutil
import subprocess
import sys

import pytest

from support import claude as programs
from support.api import Api
from support.meter import GUARD
from support.project import REPOSITORY, TREE, Project


@pytest.fixture(scope="session")
def generated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    command = [sys.executable, "-m", "cookiecutter", str(REPOSITORY), "--no-input"]
    env = {"HOME": str(folder), "PATH": f"{sys.prefix}/bin:/usr/bin:/bin"}
    subprocess.run(command, cwd=folder, env=env, check=True)
    return folder / "my-project"


@pytest.fixture(scope="session")
def old_program(request):
    return request.config.getoption("--old-claude") or programs.old()


@pytest.fixture
def project(generated, tmp_path):
    project = Project(shutil.copytree(generated, tmp_path / "mön projet"))
    yield project
    assert project.errors() == [] or project.errors_expected


@pytest.fixture
def api():
    with Api() as server:
        yield server
        server.shutdown()


@pytest.fixture
def claude(request, api, project, home):
    claude = programs.Claude(api, project.root, home)
    if "bridge" in request.fixturenames and request.getfixturevalue("bridge") == "guarded":
        claude.args = GUARD
    yield claude
    # Old versions ask for one more host whatever they are told, and are refused.
    assert api.other_hosts == [] or claude.program != programs.current()


@pytest.fixture
def by_stop(claude):
    """The reading is a block on every version."""
    claude.env["EIDOS_CONTEXT_DELIVERY"] = "stop"


@pytest.fixture
def old_claude(claude, old_program):
    claude.program = old_program
    return claude


@pytest.fixture(params=["claude", "old_claude"])
def any_claude(request, claude, old_program):
    """For conversations that need a 200k window on both, give --model claude-sonnet-4-6."""
    return request.getfixturevalue(request.param)


@pytest.fixture
def marketplace(tmp_path):
    folder = tmp_path / "market place"
    for name in (".claude-plugin", TREE.name):
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(REPOSITORY / name, folder / name, ignore=ignore)
    return Project(folder)
