import os
import sys

import pytest

sys.dont_write_bytecode = True  # Bytecode in the template would be copied into projects.
pytest.register_assert_rewrite("support")


def pytest_addoption(parser):
    parser.addoption("--old-claude", help="another Claude Code for the tests of old versions")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        is_vendored = "vendored" in item.path.relative_to(item.config.rootpath).parts
        if is_vendored and not item.get_closest_marker("slow"):
            item.add_marker("quick")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees its runner's settings, and python3 is the Python under test."""
    for name in list(os.environ):
        if name.startswith(("CLAUDE", "ANTHROPIC", "EIDOS", "DISABLE_", "GIT_", "NO_COLOR", "AI_")):
            monkeypatch.delenv(name)
    for name in ("home", "tmp"):
        (tmp_path / name).mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    return tmp_path / "home"
