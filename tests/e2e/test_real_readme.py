"""The README's example is what Claude Code really sends."""

import re

import pytest

from support.api import answer
from support.project import REPOSITORY


@pytest.mark.quick
def test_what_survives_three_compactions(api, claude, project):
    project.write("test.sh", "echo test_due_date is a day early; exit 1")
    edit = ("Write", {"file_path": str(project.root / "importer.py"), "content": "UTC = True"})
    api.script = [
        answer("", 20_000, ("Bash", {"command": "sh test.sh"})),
        answer("The dates are read in local time.", 20_000, edit),
        answer("Ported, with dates in UTC."),
        answer("", 20_000, ("Bash", {"command": "dropdb legacy"})),
        answer("Renamed to legacy_old. Should empty rows be skipped?"),
    ]
    with claude.terminal("--settings", '{"permissions": {"ask": ["Bash(dropdb:*)"]}}') as terminal:
        terminal.say("Port the importer. Never write to the ledger table.")
        terminal.say("/compact")
        terminal.say("Clear out the old schema.")
        terminal.amend("rename it instead", "Up", "Tab")
        terminal.expect("Should empty rows be skipped?")
        terminal.rest()
        for prompt in ("/compact", "Yes. Use DB_PASSWORD=hunter2", "/compact", "go on"):
            terminal.say(prompt)
    assert len(api.summaries) == 3
    shown = re.search(r"(?s)\[1\] User:.*?(?=```)", (REPOSITORY / "README.md").read_text())
    assert shown[0] in api.requests[-1].text
