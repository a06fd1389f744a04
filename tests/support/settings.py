"""Settings files for the tests of wiring, and what `doctor` says of them."""

import json

from eidos_hooks.claude import wiring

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
    report = json.loads(done.stdout)
    assert done.returncode == (not report["ok"])
    assert all(finding["fix"] for finding in report["findings"])
    return [f"{finding['level']}: {finding['problem']}" for finding in report["findings"]]
