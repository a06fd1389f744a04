"""/eidos-fresh: one step, one request, and never a clear before the work is safe."""

import shutil
import threading

import pytest

from support import claude as programs
from support.api import answer
from support.meter import remove_bridge, with_the_bridge
from support.plugin import install
from support.processes import PATIENCE
from support.project import said_by
from support.settings import bare_repository

TASK = "Keep the LEXER small."
WORDS = "now run the TESTS"


def start_afresh(api, terminal, command=f"/eidos-fresh {WORDS}"):
    """Returns the one request that follows, which is the first of a new context."""
    before = len(api.requests)
    terminal.type(command)
    terminal.until(lambda: len(api.requests) > before)
    terminal.expect(": resumed")
    terminal.rest()
    terminal.until(lambda: "eidos-fresh" not in terminal.box)
    [request] = api.requests[before:]
    assert request.turns == 0
    return request


def works(api, claude, cwd=None, command="/eidos-fresh"):
    api.script = [answer("It has one TABLE.")]
    with claude.terminal(cwd=cwd) as terminal:
        terminal.say(TASK)
        first = start_afresh(api, terminal, f"{command} {WORDS}")
        assert "type /eidos-resume" not in terminal.screen
        second = start_afresh(api, terminal, command)
    assert (len(api.requests), len(claude.transcripts())) == (3, 3)
    assert all(text in first.text for text in (TASK, "one TABLE", WORDS))
    assert said_by("User", second.text) == [TASK, WORDS]


def is_refused(api, claude, terminal, reason):
    before = len(api.requests)
    terminal.say(f"/eidos-fresh {WORDS}")
    terminal.expect(reason)
    terminal.until(lambda: "eidos-fresh" not in terminal.box)
    terminal.say("Still here?")
    assert len(api.requests) == before + 1
    assert api.requests[-1].turns == before
    assert len(claude.transcripts()) == 1


@pytest.mark.quick
def test_it_clears_and_hands_over_in_one_request(api, claude):
    works(api, claude)


@pytest.mark.parametrize("bridge", ["guarded"])
def test_under_managed_settings(api, claude, bridge):
    works(api, claude)


def test_on_the_first_version_with_mods(api, claude):
    claude.program = programs.old(programs.FIRST_SDK_WITH_MODS)
    works(api, claude)


def test_with_a_personal_copy_in_a_subfolder(api, claude, project, tmp_path):
    project.cli("wire", "--user")
    other = bare_repository(tmp_path / "other")
    works(api, claude, other.write("src/a.py", "").parent)


@pytest.mark.parametrize("command", ["/eidos-fresh", "/eidos:eidos-fresh"])
def test_as_a_plugin(api, claude, marketplace, tmp_path, command):
    other = bare_repository(tmp_path / "other")
    install(claude, other.root, marketplace.root)
    works(api, claude, other.root, command)


def test_as_a_plugin_in_a_subfolder(api, claude, marketplace, tmp_path):
    other = bare_repository(tmp_path / "other")
    package = other.write("apps/pay/card.py", "").parent
    install(claude, other.root, marketplace.root)
    works(api, claude, package)


def test_two_copies_clear_once(api, claude, project):
    project.cli("wire", "--user")
    works(api, claude)


def test_twice_in_a_row_with_no_words(api, claude):
    with claude.terminal() as terminal:
        terminal.say(TASK)
        start_afresh(api, terminal, "/eidos-fresh")
        request = start_afresh(api, terminal, "/eidos-fresh")
    assert TASK in request.text
    assert "eidos-fresh</command-name>" not in request.text


def test_the_words_arrive_as_typed(api, claude, project):
    words = '--max "it\'s" $1 $ARGUMENTS !`touch ran` <b> \\n ü\nline 2\nline 3\nline 4\nline 5'
    with claude.terminal() as terminal:
        terminal.say(TASK)
        terminal.write("/eidos-fresh ")
        terminal.child.send(f"\x1b[200~{words}\x1b[201~")
        terminal.expect("Pasted text")
        request = start_afresh(api, terminal, " END")
    assert words in request.text
    assert not (project.root / "ran").exists()


def test_typed_during_a_turn_it_waits_for_the_reply(api, claude):
    typed = threading.Event()
    api.script = lambda _: typed.wait(PATIENCE) and answer(f"Reply {len(api.requests)}.")
    with claude.terminal() as terminal:
        terminal.type(TASK)
        terminal.until(lambda: api.requests)
        terminal.queue(f"/eidos-fresh {WORDS}")
        typed.set()
        terminal.expect("Reply 2.")
    assert [request.turns for request in api.requests] == [0, 0]
    assert all(text in api.requests[1].text for text in (TASK, "Reply 1.", WORDS))


def test_without_the_bridge_it_says_what_to_type(api, any_claude, project):
    remove_bridge(project)
    any_claude.env["EIDOS_CONTEXT_DELIVERY"] = "quiet"
    with any_claude.terminal() as terminal:
        terminal.say(TASK)
        is_refused(api, any_claude, terminal, f"Type /clear, and then: /eidos-resume -- {WORDS}")
        terminal.say("/clear")
        terminal.say(f"/eidos-resume -- {WORDS}")
    assert all(text in api.requests[-1].text for text in (TASK, WORDS))


def test_with_nothing_said_yet(api, claude):
    with claude.terminal() as terminal:
        is_refused(api, claude, terminal, "nothing to hand over")


def test_in_a_paused_session(api, claude):
    with claude.terminal() as terminal:
        terminal.say(TASK)
        terminal.say("/eidos-pause")
        terminal.until(lambda: "eidos-pause" not in terminal.box)
        is_refused(api, claude, terminal, "Type /eidos-pause to resume.")


@with_the_bridge
def test_it_does_not_clear_what_it_cannot_save(api, claude, project, bridge):
    project.errors_expected = True
    with claude.terminal() as terminal:
        terminal.say(TASK)
        shutil.rmtree(project.stored / "checkpoints", ignore_errors=True)
        project.write(project.stored / "checkpoints", "A file is in the way.")
        is_refused(api, claude, terminal, "nothing was cleared")


def test_a_headless_run_is_told_so(api, claude):
    claude.headless(TASK, f"/eidos-fresh {WORDS}", "Still here?")
    assert "a headless run cannot start afresh" in str(claude.printed)
    assert [request.turns for request in api.requests] == [0, 1]


def test_a_fork_of_the_new_session_is_the_same_work(api, claude, project):
    with claude.terminal() as terminal:
        terminal.say(TASK)
        start_afresh(api, terminal)
        terminal.rest()
        terminal.quit()
    with claude.terminal("--continue", "--fork-session") as terminal:
        terminal.say("Now write the DOCS.")
        terminal.quit()
    assert project.cli("checkpoints").stdout.count("  earlier") == 2
    before = len(api.requests)
    with claude.terminal() as terminal:
        terminal.say("/eidos-resume LEXER small -- add a CHANGELOG")
        assert said_by("User", api.requests[before].text) == [TASK, WORDS, "Now write the DOCS."]
        told = start_afresh(api, terminal).text
    assert said_by("User", told)[-1] == "add a CHANGELOG"
