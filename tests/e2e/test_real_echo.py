"""What /compact prints of the hooks that ran before it."""

import pytest

from support.settings import load, put

ADVICE = "In the summary, keep the goal"


@pytest.fixture(autouse=True)
def hook_of_the_user(project):
    values = load(project)
    values["hooks"]["PreCompact"].append({"hooks": [{"type": "command", "command": "echo MINE"}]})
    put(project, values)


def test_the_screen_shows_only_the_users_own_hook(claude, api, project):
    project.cli("wire", "--local")  # An entry that stands down is echoed as well.
    with claude.terminal() as terminal:
        for prompt in ("One", "Two", "/compact"):
            terminal.say(prompt)
        terminal.expect("eidos: brought back")
        assert "Compacted (ctrl+o" in terminal.screen
        assert "PreCompact [echo MINE] completed successfully: MINE" in terminal.screen
        assert "eidos.py" not in terminal.screen
        assert ADVICE not in terminal.screen
        terminal.say("Three")
    assert ADVICE in api.summaries[0].news
    assert "hook PreCompact" not in api.requests[-1].text


def test_a_headless_run_does_not_send_our_line_to_the_model(claude, api):
    claude.headless("One", "Two", "/compact", "Three")
    sent = api.requests[-1].text
    assert "<local-command-stdout>Compacted" in sent
    assert "PreCompact [echo MINE]" in sent
    assert "hook PreCompact" not in sent
