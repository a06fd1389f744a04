"""Settings files for the tests of wiring, and what `doctor` says of them."""

import json
import subprocess
import sys

import pytest

from eidos_hooks.install import wiring
from support.project import Project
from support.systems import HAS_SHELL, NO_SHELL

EVENTS = wiring.hooks_for()
OUR_STOP = EVENTS["Stop"][0]["hooks"][0]
THEIRS = {"type": "command", "command": "ruff check .claude/hooks/eidos.py"}
PERCENT = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"


def put(project, value, name=".claude/settings.json"):
    return project.write(
        name, value if isinstance(value, (str, bytes)) else json.dumps(value, indent=2)
    )


def load(project):
    return json.loads(project.settings.read_bytes())


def findings(project, **env):
    return findings_in(project.cli("doctor", "--json", **env))


def findings_in(done):
    """Of a run of `doctor --json`, each as "level: problem"."""
    if not HAS_SHELL:
        pytest.skip(NO_SHELL)
    report = json.loads(done.stdout)
    assert done.returncode == (not report["ok"])
    assert all(finding["fix"] for finding in report["findings"])
    return [f"{finding['level']}: {finding['problem']}" for finding in report["findings"]]


def git(folder, *words):
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(["git", "-C", folder, *author, *words], encoding="utf-8")


def bare_repository(folder):
    """A repository that has opted in to personal hooks, and has none of its own."""
    (folder / "eidos").mkdir(parents=True)
    git(folder, "init", "-q")
    return Project(folder)


def personal_cli(claude_folder, cwd, *words):
    command = [sys.executable, "-B", claude_folder / "hooks/eidos.py", *words]
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert "Traceback" not in done.stderr
    return done
