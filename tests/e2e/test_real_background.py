"""The left arrow moves the user's conversation to another process, under a new id."""

import json
import shlex
import subprocess
import threading

import pytest

from eidos_hooks.core.state import State
from support.api import answer
from support.processes import PATIENCE, Family
from support.project import said_by

DONE = "<promise>DONE</promise>"


@pytest.fixture(autouse=True)
def daemon(claude):
    """Claude Code leaves one behind, with the sessions that it runs."""
    yield
    lock = claude.home / ".claude/daemon.lock"
    if lock.exists():
        Family(json.loads(lock.read_text())["pid"]).end()


def work(api):
    """Without the requests in which Claude Code has a session's state described."""
    return [request for request in api.requests if "LEDGER" in request.opening]


def open_again(terminal):
    """With one Enter: more of them, while the session starts, become lines in its prompt box."""
    terminal.expect("moved to the background")
    terminal.expect("❯ describe a task")
    terminal.rest()
    terminal.press("Enter")
    terminal.expect("← for agents")
    terminal.rest()


def fork(claude):
    [job] = [json.loads(x.read_text()) for x in claude.home.glob(".claude/jobs/*/state.json")]
    return job


@pytest.mark.parametrize("moment", ["in a call", "in a round's last reply"])
def test_a_loop_goes_on(api, claude, project, moment):
    pressed = threading.Event()
    calls = [("Bash", {"command": "true"})] if moment == "in a call" else []
    replies = [answer("Not yet."), answer("Nearly.", 20_000, *calls)]
    replies += [answer("Closer.", 20_000, ("Bash", {"command": "true"})), answer("Almost.")]

    def script(request):
        if request.turns == 1:
            pressed.wait(PATIENCE)
        return replies[request.turns] if request.turns < len(replies) else answer(DONE)

    api.script = script
    with claude.terminal() as terminal:
        terminal.type("/eidos-loop mend the LEDGER")
        terminal.until(lambda: len(api.requests) == 2)
        terminal.press("Left")
        terminal.expect("Backgrounding")
        pressed.set()
        terminal.until(lambda: claude.recorded("the loop has ended, because the task is done"))
    assert f"round {3 if calls else 4} of 20" in work(api)[4].news
    assert "you typed a new prompt" not in "".join(x.read_text() for x in claude.transcripts())


def test_a_loop_that_escape_has_stopped_stays_so(api, claude, project):
    api.script = lambda request: answer() if not request.turns else threading.Event().wait(PATIENCE)
    with claude.terminal() as terminal:
        terminal.type("/eidos-loop mend the LEDGER")
        terminal.until(lambda: len(api.requests) == 2)
        terminal.press("Escape")
        terminal.rest()
        api.script = []
        terminal.press("Left")
        open_again(terminal)
        terminal.say("/context")
        terminal.say("Something else.")
    assert not claude.recorded("has moved to the background. Go on")


def test_a_pause_follows(api, claude, project):
    with claude.terminal() as terminal:
        terminal.say("Mend the LEDGER.")
        parent = claude.transcript().stem
        terminal.say("/eidos-pause")
        terminal.until(lambda: "eidos-pause" not in terminal.box)
        terminal.press("Left")
        open_again(terminal)
        terminal.type("Go on.")
        terminal.until(lambda: len(work(api)) == 2)
    assert "context used" not in work(api)[1].news
    session = State.read(project.store, fork(claude)["sessionId"]).session
    assert (session.paused, session.continues) == (True, parent)


def test_a_resume_has_what_was_said_in_the_background(api, claude):
    with claude.terminal() as terminal:
        terminal.say("Keep the LEDGER in SQLite.")
        terminal.press("Left")
        open_again(terminal)
        terminal.type("No, use POSTGRES.")
        terminal.until(lambda: claude.recorded("turn_duration") == 3)  # One of them is a copy.
        stop = [claude.program, "stop", fork(claude)["daemonShort"]]
        subprocess.run(stop, env=claude.environment(), check=True, capture_output=True)
    with claude.terminal() as terminal:
        terminal.say("/eidos-resume")
    told = next(request.text for request in api.requests if "earlier work" in request.text)
    assert said_by("User", told) == ["Keep the LEDGER in SQLite.", "No, use POSTGRES."]


def test_it_is_attended_but_a_run_that_it_starts_is_not(api, claude, project):
    nested = f"{shlex.quote(str(claude.program))} -p /eidos-checkpoint </dev/null"
    api.script = lambda request: (
        answer("", 20_000, ("Bash", {"command": nested}))
        if "POSTGRES" in request.news
        else answer()
    )
    with claude.terminal() as terminal:
        terminal.say("Keep the LEDGER in SQLite.")
        terminal.press("Left")
        open_again(terminal)
        terminal.type("No, use POSTGRES.")
        terminal.until(lambda: len(work(api)) == 3)
        assert "a headless run takes no checkpoints" in work(api)[2].news
        terminal.expect("context 5%")
        api.script = []
        terminal.type("/eidos-fresh")
        terminal.expect(": resumed")
        terminal.until(lambda: len(work(api)) == 4)
    assert "No, use POSTGRES." in work(api)[3].opening
    assert any("POSTGRES" in record.read_text() for record in project.records("snapshot"))
