import re
import threading

import pytest

from support import processes
from support.api import answer
from support.claude import current, until_recorded
from support.processes import PATIENCE
from support.project import CHECKPOINT

STEP = ("Bash", {"command": "true"})
DONE = "All set.\n<promise>DONE</promise>"
TASK = ("TaskCreate", {"subject": "Write the docs", "description": "All of them"})
ENDLESS = ("Bash", {"command": "touch running; tail -f /dev/null"})
UNTIL_RELEASED = "until [ -e released ]; do sleep 0.02; done"
UNTIL_NOTIFIED = until_recorded("enqueue.*<task-notification>")


def rounds(api):
    found = (re.search(r"Work loop, round (\d+)", request.news) for request in api.requests)
    return [int(match[1]) for match in found if match]


def busy(request):
    return answer("Not yet.") if "tool_result" in request.news else answer("", 20_000, STEP)


def test_a_loop_ends_on_its_promise_and_its_task_meets_no_shell(api, any_claude, project):
    task = 'fix "it" $(touch a) `touch b` !`touch c` {x}'
    api.script = [answer("```\n<promise>DONE</promise>\n```", 40_000), answer(DONE)]
    assert any_claude.headless(f"/eidos-loop {task}", args=["--model", "claude-sonnet-4-6"]) == [
        DONE
    ]
    assert rounds(api) == [1, 2]
    assert task in api.requests[1].news
    assert "[context used: 20%]" in api.requests[1].news
    assert not any((project.root / name).exists() for name in "abc")


def test_a_loop_that_is_never_done_ends_at_its_limit(api, claude):
    api.script = busy
    claude.headless("ultrawork --max 10 polish")
    assert rounds(api) == list(range(1, 11))
    assert "it has run its 10 round" in str(claude.printed)


def test_a_loop_that_only_talks_ends_after_three_rounds(api, claude):
    claude.headless("/eidos-loop polish")
    assert rounds(api) == [1, 2, 3]


def test_a_loop_is_cancelled_by_a_prompt_and_captures_no_other_session(api, claude, project):
    project.configure(context_delivery="quiet")
    api.script = [answer("Not yet."), answer("", 20_000, ENDLESS)]
    with claude.terminal() as terminal:
        terminal.type("/eidos-loop polish")
        terminal.until((project.root / "running").exists)
        claude.headless("another session")
        assert len(api.requests) == 3
        terminal.press("Escape")
        terminal.expect("Interrupted")
        terminal.rest()
        terminal.say("something else")
        terminal.expect("the loop has ended, because you typed a new prompt")
    assert len(api.requests) == 4
    assert "Work loop" not in api.requests[2].text


def test_a_loop_goes_through_a_checkpoint_and_a_compaction(api, claude):
    api.script = [answer("One.", 100_000), answer("Two.", 290_000), answer(CHECKPOINT, 291_000)]
    api.script += [answer("", 380_000, STEP), answer("Three.", 30_000), answer(DONE, 31_000)]
    with claude.terminal() as terminal:
        terminal.say("/eidos-loop --max 4 polish")
        terminal.expect("the task is done, in round 4")
    assert (len(api.requests), len(api.summaries)) == (6, 1)
    assert "Write a checkpoint" in api.requests[2].news
    assert "round 3 of 4" in api.requests[3].news
    assert "Use a table" in api.requests[4].text
    assert "round 4 of 4" in api.requests[5].news


def test_a_loop_waits_for_a_background_task(api, any_claude, project):
    background = ("Bash", {"command": UNTIL_RELEASED, "run_in_background": True})
    api.script = [answer("", 20_000, background), answer("Waiting."), answer("Seen."), answer(DONE)]
    any_claude.headless("ultrawork build", (project.root / "released").touch)
    assert "<task-notification>" in api.requests[2].news
    assert rounds(api) == [1, 2]
    assert "round 2" in api.requests[3].news


def test_a_loop_does_not_wait_for_a_server_that_was_started_before_it(api, any_claude, project):
    server = ("Bash", {"command": UNTIL_RELEASED, "run_in_background": True})
    api.script = [answer("", 20_000, server), answer("Up."), answer("Not yet."), answer(DONE)]
    any_claude.headless("serve", "ultrawork build", (project.root / "released").touch)
    assert "round 2" in api.requests[3].news
    assert "<task-notification>" not in api.requests[3].text


def test_a_checkpoint_a_round_and_a_command_show_no_problem(api, claude, project):
    api.script = [answer("Not yet.", 290_000), answer(CHECKPOINT, 291_000), answer(DONE, 292_000)]
    with claude.terminal("--autocompact", "400k") as terminal:
        terminal.say("/eidos-loop build")
        terminal.say("/eidos-pause")
        terminal.expect("eidos is paused")
        assert "problem" not in terminal.screen
        assert "Original prompt" not in terminal.screen
    assert "\n[eidos aside] The context is 73% full" in api.requests[1].news
    assert "round 2" in api.requests[2].news
    assert "[eidos aside]" not in api.requests[2].news
    assert len(project.records("checkpoint")) == 1


def test_a_loop_does_not_wait_for_a_task_that_ended_during_the_round(api, any_claude):
    background = ("Bash", {"command": until_recorded("Meanwhile"), "run_in_background": True})
    meanwhile = ("Bash", {"command": UNTIL_NOTIFIED})
    api.script = [answer("", 9000, background), answer("Meanwhile.", 9000, meanwhile)]
    api.script += [answer("Not yet."), answer(DONE)]
    any_claude.headless("ultrawork build")
    assert rounds(api) == [1, 2]


def test_a_loop_typed_during_a_turn_starts_after_it(api, by_stop, claude):
    api.script, typed = lambda _: typed.wait(PATIENCE) and answer("Not yet."), threading.Event()
    with claude.terminal() as terminal:
        terminal.type("hello")
        terminal.until(lambda: api.requests)
        terminal.queue("ultrawork --max 2 polish")
        typed.set()
        terminal.expect("it has run its 2 round")
    assert (rounds(api), len(api.requests)) == ([1, 2], 4)
    assert "[context used: 5%]" in api.requests[1].news


def test_open_tasks_send_the_model_on_three_times(api, claude, project):
    project.configure(todo_continuation=True)
    blocked = ("TaskCreate", {"subject": "Publish", "description": "After the docs"})
    order = ("TaskUpdate", {"taskId": "2", "addBlockedBy": ["1"]})
    api.script = [answer("", 20_000, TASK, blocked, order)]
    claude.headless("work")
    assert [("- Write the docs" in x.news) for x in api.requests] == [False] * 2 + [True] * 3
    assert "- Publish" not in api.requests[-1].text


def test_open_tasks_stay_quiet_in_plan_mode(api, claude, project):
    project.configure(todo_continuation=True)
    api.script = [answer("", 20_000, TASK), answer("Here is the plan.")]
    claude.headless("plan", args=["--permission-mode", "plan"])
    assert "created successfully" in api.requests[1].news
    assert len(api.requests) == 2


def test_open_tasks_wait_for_a_background_task(api, claude, project):
    project.configure(todo_continuation=True)
    background = ("Bash", {"command": UNTIL_RELEASED, "run_in_background": True})
    api.script = [answer("", 20_000, TASK, background)]
    claude.headless("work", (project.root / "released").touch)
    assert "<task-notification>" in api.requests[2].news
    assert ["open items" in x.news for x in api.requests] == [False] * 3 + [True] * 3


def test_open_todos_do_so_on_an_old_version(api, old_claude, project):
    project.configure(todo_continuation=True)

    def todos(status):
        item = {"content": "Write the docs", "status": status, "activeForm": "Writing"}
        return answer("", 20_000, ("TodoWrite", {"todos": [item]}))

    api.script = [todos("pending"), answer(), todos("completed"), answer()]
    old_claude.headless("work")
    assert [("open items" in x.news) for x in api.requests] == [False, False, True, False]


@pytest.mark.parametrize(("tokens", "aside"), [(40_000, "."), (290_000, CHECKPOINT)])
def test_an_aside_does_not_hide_a_question(api, by_stop, claude, project, tokens, aside):
    project.configure(todo_continuation=True, context_monitor=False)
    api.script = [
        answer("", 20_000, TASK),
        answer("English or French?", tokens),
        answer(aside, tokens),
    ]
    with claude.terminal() as terminal:
        terminal.say("work")
        terminal.expect("English or French?")
    assert len(api.requests) == 3
    assert "open items" not in api.requests[-1].text


def with_helper(behave, command, afterwards=lambda: None):
    """The main agent starts a subagent, runs the command, and works on for one more step."""
    helper = {"description": "look", "prompt": "HELPER TASK", "subagent_type": "general-purpose"}
    steps = [("Agent", helper), ("Bash", {"command": command}), STEP]

    def script(request):
        if "MAIN TASK" not in request.opening:
            return behave()
        if request.turns < len(steps):
            return answer("", 20_000, steps[request.turns])
        afterwards()
        return answer()

    return script


@pytest.mark.parametrize(
    ("outcome", "told"),
    [(answer(""), ["returned nothing"]), ("broken", ["ended in an error"]), (answer("Found."), [])],
)
def test_the_main_agent_hears_what_became_of_a_subagent(api, any_claude, outcome, told):
    in_background = any_claude.program == current()  # On old versions, the call itself waits.
    api.script = with_helper(lambda: outcome, UNTIL_NOTIFIED if in_background else "true")
    any_claude.headless("MAIN TASK")
    assert (
        re.findall(r"The subagent \w+ \(general-purpose\) ([\w ]+)", api.requests[-1].text) == told
    )


def test_the_main_agent_hears_of_a_silent_subagent(api, claude, project):
    watch = project.root / ".claude/hooks/eidos_hooks/features/subagents.py"
    impatient, changes = re.subn(r"(?m)(?<=^LONGEST_SILENCE = )\d+", "1", watch.read_text())
    assert changes == 1
    watch.write_text(impatient)
    main_has_finished = threading.Event()

    def keep_silent():
        project.write("silent", "")
        main_has_finished.wait(PATIENCE)
        return answer("Found.")

    outlast_the_limit = "until [ -e silent ]; do sleep 0.02; done; sleep 1"
    api.script = with_helper(keep_silent, outlast_the_limit, main_has_finished.set)
    claude.headless("MAIN TASK")
    assert api.requests[-1].text.count("has been silent for") == 1


def test_pause_ends_an_interrupted_loop(api, claude, project):
    api.script = [answer("Not yet."), answer("", 20_000, ENDLESS)]
    with claude.terminal() as terminal:
        terminal.type("/eidos-loop polish")
        terminal.until((project.root / "running").exists)
        terminal.press("Escape")
        terminal.expect("Interrupted")
        terminal.rest()
        terminal.say("/eidos-pause")
        terminal.expect("and its loop has ended")
    assert len(api.requests) == 2


def test_pause_silences_the_session_at_no_request_and_resumes(api, by_stop, claude):
    with claude.terminal() as terminal:
        terminal.say("/eidos-pause")
        terminal.expect("eidos is paused in this session")
        terminal.say("one")
        assert len(api.requests) == 1
        terminal.say("/eidos-pause")
        terminal.expect("eidos has resumed")
        terminal.say("two")
    assert len(api.requests) == 3
    assert "[context used: 5%]" in api.requests[2].news


def test_a_loop_waits_for_a_wake_up_and_goes_on_there(api, claude, monkeypatch):
    monkeypatch.setattr(processes, "PATIENCE", 200)  # The wake-up comes within two minutes.
    given = {"delaySeconds": 60, "reason": "CI", "prompt": "<<autonomous-loop-dynamic>>"}
    api.script = [answer("", 20_000, ("ScheduleWakeup", {**given, "noop": False})), answer("Wait.")]
    api.script.append(answer("<promise>DONE</promise>"))
    with claude.terminal() as terminal:
        terminal.say("/eidos-loop get CI green")
        terminal.expect("the loop waits for the wake-up")
        assert len(api.requests) == 2
        terminal.expect("the task is done, in round 2")
    assert "Work loop, round 2 of 20" in api.requests[2].news


def test_a_wake_up_starts_no_loop_and_the_same_words_typed_do(api, claude, monkeypatch):
    monkeypatch.setattr(processes, "PATIENCE", 200)
    given = {"delaySeconds": 60, "reason": "CI", "prompt": "ultrawork get CI green", "noop": False}
    api.script = [answer("", 20_000, ("ScheduleWakeup", given)), answer("Wait."), answer("Red.")]
    api.script.append(answer("<promise>DONE</promise>"))
    with claude.terminal() as terminal:
        terminal.say("ultrawork get CI green --max 1")
        terminal.expect("Red.")
        terminal.rest()
        assert "Work loop" not in api.requests[2].news
        terminal.say("ultrawork get CI green")
        terminal.say("/compact")
        terminal.say("Go on.")
    assert "Work loop, round 1 of 20" in api.requests[3].news
    arrival = "scheduled as a prompt:\n| ultrawork get CI green\nYou:\n> Red."
    assert arrival in api.requests[-1].text


def test_a_named_task_list_is_found(api, any_claude):
    any_claude.env = {"CLAUDE_CODE_TASK_LIST_ID": "feature/x", "CLAUDE_CODE_ENABLE_TASKS": "1"}
    task = ("TaskCreate", {"subject": "Add the lexer", "description": "All of it"})
    api.script = [answer("", 20_000, task)]
    any_claude.headless("work", "/compact", "go on")
    assert "Open tasks:\n> (pending) Add the lexer: All of it" in api.requests[-1].text
