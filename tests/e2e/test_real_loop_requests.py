"""Loops as people type them, and promises as models write them."""

import re

import pytest

from support.api import answer

SELECTION = "<ide_selection>The user selected: is it x?</ide_selection>"


def rounds(api):
    found = (re.search(r"round (\d+ of \d+)", request.news) for request in api.requests)
    return [match[1] for match in found if match]


@pytest.mark.parametrize("start", ["/eidos-loop", "ultrawork"])
@pytest.mark.parametrize("block", ["", SELECTION], ids=["typed", "from an editor"])
def test_options_at_the_end(api, claude, start, block):
    texts = [text for text in (block, f"{start} fix the build --max 2") if text]
    claude.headless([{"type": "text", "text": text} for text in texts])
    assert rounds(api) == ["1 of 2", "2 of 2"]
    assert "The user's task:\n\nfix the build\n\n" in api.requests[1].news


def test_a_question_starts_none(api, claude):
    claude.headless("ultrawork keeps restarting, what is wrong with it?")
    assert rounds(api) == []
    assert "this reads as a question" in str(claude.printed)


def test_a_promise_in_bold_after_a_sentence(api, claude):
    done = "The tests pass. **<promise> DONE </promise>**"
    api.script = [answer("I will end with `<promise>DONE</promise>`."), answer(done)]
    assert claude.headless("ultrawork polish") == [done]
    assert "the task is done, in round 2" in str(claude.printed)


def test_an_idle_teammate_neither_holds_up_a_loop_nor_ends_it(api, claude, project):
    project.configure(context_delivery="quiet")
    claude.env["CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS"] = "1"
    teammate = {"name": "helper", "description": "Help", "prompt": "Teammate's task"}
    replies = [answer("", 20_000, ("Agent", teammate))]

    def script(request):
        if "Teammate's task" in request.opening:
            return answer("Hello.")
        return replies.pop() if replies else answer("Not yet.")

    api.script = script
    with claude.terminal() as terminal:
        terminal.type("ultrawork polish --max 3")
        terminal.expect("it has run its 3 round")
    assert any("Teammate's task" in request.opening for request in api.requests)
