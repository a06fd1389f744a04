"""The real program with hooks in PowerShell, as on Windows without Git Bash."""

import json
import os

import pytest

from support.api import answer
from support.powershell import PWSH, needs_pwsh, take_sh_away
from support.settings import load, put

pytestmark = needs_pwsh
SNIPPET = "Spell 日本語 with a ✓."


@pytest.fixture(autouse=True)
def without_git_bash(claude, project):
    """There, PowerShell also gets the shared entries. Here they have to ask for it."""
    claude.env["PATH"] = f"{claude.environment()['PATH']}:{os.path.dirname(PWSH)}"
    take_sh_away(project.root / ".claude")
    values = load(project)
    for groups in values["hooks"].values():
        for group in groups:
            group["hooks"][0]["shell"] = "powershell"
    put(project, values)


def test_the_local_entries_serve_a_session_once(any_claude, api, project):
    project.write("eidos/inject/feature/spelling.md", SNIPPET)
    project.cli("wire", "--local")
    api.script = [answer("One.", 40_000), answer("Two.", 41_000)]
    any_claude.headless("First", "Second", args=["--model", "claude-sonnet-4-6"])
    last = api.requests[-1].text
    assert (last.count(SNIPPET), last.count("[context used: 20%]")) == (1, 1)
    assert "Git Bash" not in json.dumps(any_claude.printed)
    assert not any_claude.recorded("hook_non_blocking_error")


def test_a_teammate_with_the_shared_entries_sees_advice_and_no_error(claude):
    with claude.terminal() as terminal:
        terminal.expect("eidos is not running, as Git Bash was not found.")
        terminal.expect("wire --local")
        terminal.say("Hello")
        assert "error" not in terminal.screen.lower()
