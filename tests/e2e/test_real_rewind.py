"""What /rewind has taken back stays gone, however the session is left afterwards."""

import signal

import pytest

from support import claude as programs
from support.api import answer
from support.meter import change_bridge, with_the_bridge
from support.processes import wait_until

KEPT = "Add an index to the LEDGER."
UNDONE = "DROP the ledger table."


def rewind(terminal, project):
    terminal.rewind_last_prompt()
    terminal.until(lambda: list(project.stored.glob("rewinds/*.json")))


def leave(terminal, way):
    if way == "/exit":
        return terminal.quit()
    if way == "/clear":
        terminal.say("/clear")
        return terminal.quit()

    def has_left():
        if isinstance(way, str) and not terminal.ended:
            terminal.child.send(way)
            terminal._read(0.2)
        return not terminal.family.head_is_alive()

    if not isinstance(way, str):
        terminal.child.kill(way)
    return wait_until(has_left, lambda: terminal.screen, terminal._read)


def resumed(api, claude):
    with claude.terminal() as terminal:
        assert "DROP" not in terminal.screen
        terminal.say("/eidos-resume")
    return api.requests[-1].text


WAYS = {
    "exit": "/exit",
    "clear": "/clear",
    "Ctrl+C": "\x03",
    "Ctrl+D": "\x04",
    "closed": signal.SIGHUP,
    "SIGTERM": signal.SIGTERM,
    "killed": signal.SIGKILL,
}


@pytest.mark.parametrize("way", WAYS)
def test_a_resume_lacks_what_was_rewound(api, claude, project, way):
    api.script = [answer("Added."), answer("Dropped.")]  # With the same count of tokens.
    with claude.terminal() as terminal:
        terminal.say(KEPT)
        terminal.say(UNDONE)
        assert "DROP" in project.cli("search", "ledger").stdout  # Now a snapshot has it.
        rewind(terminal, project)
        leave(terminal, WAYS[way])
    assert "DROP" not in project.cli("search", "ledger").stdout
    told = resumed(api, claude)
    assert KEPT in told
    assert "DROP" not in told
    assert "Dropped." not in told


@with_the_bridge
@pytest.mark.parametrize("sdk", [None, programs.FIRST_SDK_WITH_MODS])
def test_a_continued_session_is_rewound_and_left_for_another(api, claude, project, bridge, sdk):
    if sdk:
        claude.program = programs.old(sdk)
    api.script = [answer("Hello.", 10_000), answer("Added.", 20_000), answer("Dropped.", 30_000)]
    with claude.terminal() as terminal:
        terminal.say("Another matter.")
        other = claude.transcript().stem
        terminal.say("/clear")
        terminal.say(KEPT)
        terminal.say(UNDONE)
    session = claude.transcript().stem
    with claude.terminal("--continue") as terminal:
        rewind(terminal, project)
        terminal.say(f"/resume {other}")
        terminal.expect("Another matter.")
        terminal.say(f"/eidos-resume {session[:8]}")
    assert KEPT in api.requests[-1].text
    assert "DROP" not in api.requests[-1].text
    assert [note.stem for note in project.stored.glob("rewinds/*.json")] == [session]


def test_what_claude_code_brings_back_itself_counts_again(api, claude, project):
    with claude.terminal() as terminal:
        terminal.say(KEPT)
        terminal.say(UNDONE)
        rewind(terminal, project)
    with claude.terminal("--continue") as terminal:
        terminal.expect(UNDONE)
        terminal.say("Yes, do that.")
    with claude.terminal() as terminal:
        terminal.say("/eidos-resume")
    assert all(text in api.requests[-1].text for text in (KEPT, UNDONE, "Yes, do that."))


def test_clearing_and_compacting_take_nothing_back(api, claude, project):
    with claude.terminal() as terminal:
        for prompt in (KEPT, "/compact", "Go on.", "/clear", "/eidos-resume"):
            terminal.say(prompt)
        terminal.quit()
    assert all(text in api.requests[-1].text for text in (KEPT, "Go on."))
    assert list(project.stored.glob("rewinds/*.json")) == []


@pytest.mark.parametrize("commands", [["/compact", "Go on."], ["/clear", "/eidos-resume"]])
def test_a_command_that_comes_before_the_bridge_has_looked(api, claude, project, commands):
    change_bridge(project, "if (event.isInteractive)", "if (false)")
    with claude.terminal() as terminal:
        terminal.say(KEPT)
        terminal.say(UNDONE)
        terminal.rewind_last_prompt()
        for command in commands:
            terminal.say(command)
    assert KEPT in api.requests[-1].text
    assert "DROP" not in api.requests[-1].text
