"""The README's example is what Claude Code really sends."""

import re

import pytest

from support.api import answer
from support.project import REPOSITORY


@pytest.mark.quick
def test_what_survives_three_compactions(api, claude, project):
    project.configure(context_delivery="quiet")
    drop = ("Bash", {"command": "dropdb legacy"})
    api.script = [answer(), answer("", 20_000, drop), answer("Should empty rows be skipped?")]
    with claude.terminal("--settings", '{"permissions": {"ask": ["Bash(dropdb:*)"]}}') as terminal:
        terminal.say("Port the importer. Never write to the ledger table.")
        terminal.say("/compact")
        terminal.say("Clear out the old schema.")
        terminal.amend("rename it instead", "Up", "Tab")
        terminal.expect("Should empty rows be skipped?")
        terminal.rest()
        for prompt in ("yes", "/compact", "Log in with DB_PASSWORD=hunter2", "/compact", "go on"):
            terminal.say(prompt)
    assert len(api.summaries) == 3
    shown = re.search(
        r"(?s)# What the user has said.*?(?=```)", (REPOSITORY / "README.md").read_text()
    )
    assert " ".join(shown[0].split()) in " ".join(api.requests[-1].text.split())
