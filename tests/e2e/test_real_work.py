"""The work of a turn comes back, and a session that never said goodbye is found."""

import os
import signal

import pytest

from support.api import answer
from support.claude import recorded_step
from support.processes import wait_until

SMALL = ("--model", "claude-sonnet-4-6")
COMMAND = "echo 'E  offset is' $((40 + 2)); exit 3"
CAUSE = "The cause is the time zone."
REVIEW = {"description": "Review", "prompt": "HELPER TASK", "subagent_type": "general-purpose"}
WORK = (
    f"Failed:\n> {COMMAND}\n| Exit code 3\n| E  offset is 42\nYou:\n> {CAUSE}\n",
    'You asked a subagent, for "Review":\n> HELPER TASK\n',
    'A subagent\'s report, for "Review", with the id "',
    '":\n| The cursor leaks if a < b.\n',
)


@pytest.fixture(autouse=True)
def quiet(project):
    project.configure(context_delivery="quiet", checkpoint_threshold=None)


@pytest.mark.quick
def test_the_work_is_there_after_a_compaction_in_mid_turn_and_after_a_resume(api, any_claude):
    def script(request):
        if "HELPER TASK" in request.opening and not api.summaries:
            return answer("The cursor leaks if a < b.")
        if api.summaries:
            return answer("All mended.")
        if "cursor leaks" in request.text:
            return answer("", 190_000, recorded_step())
        if "offset is 42" in request.news:
            return answer(CAUSE, 20_000, ("Agent", REVIEW))
        if request.turns:  # The subagent runs in the background.
            return answer("", 20_000, ("Bash", {"command": "sleep 0.2"}))
        return answer("", 20_000, ("Bash", {"command": COMMAND}))

    api.script = script
    with any_claude.terminal(*SMALL) as terminal:
        terminal.say("Have a reviewer look, and fix all that it finds")
        terminal.expect("All mended.")
        terminal.rest()
        compacted = next(x for x in api.requests if "Some work was done." in x.text)
        terminal.say("/clear")
        terminal.say("/eidos-resume")
        terminal.expect("steps of work")
    for request in (compacted, api.requests[-1]):
        assert [text for text in WORK if text not in request.text] == []
    assert "not part of this conversation" not in api.requests[-1].text


def test_all_entries_arrive_whole_and_in_order(api, any_claude):
    any_claude.env["EIDOS_CONTEXT_WINDOW"] = "400k"
    replies = [f"Reply {n}. " + "word " * 2500 + "end." for n in range(10)]
    api.script = [answer(text) for text in replies]
    with any_claude.terminal() as terminal:
        for n in range(10):
            terminal.say(f"Do part {n}")
        terminal.say("/compact")
        terminal.say("go on")
        compacted = api.requests[-1]
        terminal.say("/clear")
        terminal.say("/eidos-resume")
    for request, entries in ((compacted, 8), (api.requests[-1], 13)):
        told = request.text.partition("# The conversation so far")[2]
        places = [told.index(f"The conversation so far, part {n}\n") for n in range(2, entries + 1)]
        assert (places == sorted(places), told.count(" end.\n") >= 10) == (True, True)


def test_after_a_kill_that_session_is_offered_and_one_that_is_open_is_not(api, any_claude):
    with any_claude.terminal() as terminal:
        terminal.say("Build the invoice export")
        terminal.quit()
    with any_claude.terminal() as first:
        first.say("/clear")
        api.script = [answer("The importer is half done.")]
        first.say("Port the importer now")
        wait_until(lambda: any_claude.recorded("half done"))
        with any_claude.terminal() as second:
            second.expect('go on with "Build the invoice export"')
            second.say("/eidos-search importer")
            assert "> The importer is half done." in api.requests[-1].news
        api.script = [answer("It reads CSV now.")]
        first.say("Make it read CSV")
        wait_until(lambda: any_claude.recorded("reads CSV now"))
        os.kill(first.child.pid, signal.SIGKILL)
    with any_claude.terminal() as terminal:
        terminal.expect('go on with "Port the importer now"')
        terminal.say("/eidos-resume -- and then the docs")
    told = api.requests[-1].text
    assert "> Make it read CSV\nYou:\n> It reads CSV now." in told
    assert ("and then the docs" in told, "invoice" in told) == (True, False)
