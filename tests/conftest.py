import os
import sys

import pytest

sys.dont_write_bytecode = True  # Bytecode in the template would be copied into projects.
pytest.register_assert_rewrite("support")

RUNNERS_VARIABLES = ("CLAUDE", "ANTHROPIC", "EIDOS", "DISABLE_", "GIT_", "NO_COLOR", "AI_", "XDG_")


def pytest_addoption(parser):
    parser.addoption("--old-claude", help="another Claude Code for the tests of old versions")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        is_vendored = "vendored" in item.path.relative_to(item.config.rootpath).parts
        if is_vendored and not item.get_closest_marker("slow"):
            item.add_marker("quick")


def places(home, temporary):
    """Return the variables by which programs find the user's folders."""
    on_any_system = {"HOME": home, "TMPDIR": temporary}
    if sys.platform != "win32":
        return on_any_system
    return {
        **on_any_system,
        "USERPROFILE": home,
        "HOMEDRIVE": home.drive,
        "HOMEPATH": str(home).removeprefix(home.drive),
        "APPDATA": home / "AppData/Roaming",
        "LOCALAPPDATA": home / "AppData/Local",
        "PROGRAMDATA": home / "ProgramData",
        "TEMP": temporary,
        "TMP": temporary,
    }


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test sees its runner's settings, and python3 is the Python under test."""
    for name in list(os.environ):
        if name.startswith(RUNNERS_VARIABLES):
            monkeypatch.delenv(name)
    for name in ("home", "tmp"):
        (tmp_path / name).mkdir()
    for name, value in places(tmp_path / "home", tmp_path / "tmp").items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    return tmp_path / "home"
