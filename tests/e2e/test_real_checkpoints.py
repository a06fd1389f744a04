import threading

from support.api import SUMMARY, answer
from support.processes import PATIENCE
from support.project import CHECKPOINT

SMALL = ("--model", "claude-sonnet-4-6")
ASKED = "Write a checkpoint as your reply"
STEP = ("Bash", {"command": "true"})


def test_a_decision_survives_a_manual_compaction(api, any_claude, project, by_stop):
    api.script = [answer("Built.", 145_000), answer(CHECKPOINT, 146_000)]
    api.script += [answer("More.", 147_000), answer(".", 147_000)]
    with any_claude.terminal(*SMALL) as terminal:
        terminal.say("build it")
        assert len(api.requests) == 2
        terminal.say("and more")
        terminal.say("/compact")
        terminal.say("go on")
    assert all(x in api.requests[1].news for x in ("73%", "145,000", "200,000", ASKED))
    assert ASKED not in api.requests[3].news
    assert "each decision with its reason" in api.summaries[0].news
    assert "Use a table" not in SUMMARY
    history = api.requests[4].text.partition("You, in a checkpoint")[2]
    assert "Use a table, as it reads best." in history
    assert "[2] User:\n> and more" in history
    assert len(project.records("checkpoint")) == 1


def test_a_constraint_survives_an_automatic_compaction(api, any_claude, project):
    write = ("Write", {"file_path": str(project.root / "new.py"), "content": "x = 1\n"})
    api.script = [answer("a"), answer("b"), answer("", 90_000, write), answer("", 180_000, STEP)]
    any_claude.headless("start", "Never touch the billing tables.", "carry on", args=SMALL)
    after = api.requests[4].text
    assert len(api.summaries) == 1
    assert "Some work was done" in after
    assert after.count("Never touch the billing tables.") == 1
    assert "-->\n  new.py" in project.records("snapshot")[0].read_text()
    assert not any(ASKED in request.text for request in api.requests)


def test_a_prompt_typed_while_the_checkpoint_is_written_does_not_lose_it(api, claude, project):
    def script(request):
        if not request.turns:  # A large first request would raise the window.
            return answer("", 20_000, STEP)
        if ASKED not in request.news:
            return answer("Built.", 290_000)
        typed.wait(PATIENCE)
        return answer(CHECKPOINT, 291_000)

    api.script, typed = script, threading.Event()
    with claude.terminal() as terminal:
        terminal.type("build it")
        terminal.until(lambda: len(api.requests) == 3)
        terminal.queue("and more")
        typed.set()
        terminal.until(lambda: "and more" in api.requests[-1].text)
    assert len(project.records("checkpoint")) == 1


def test_a_snapshot_has_the_users_answers_and_a_subagents_files(api, claude, project):
    options = [{"label": name, "description": name} for name in ("Postgres", "SQLite")]
    question = {"question": "Which?", "header": "DB", "multiSelect": False, "options": options}
    helper = {"description": "write", "prompt": "HELPER", "subagent_type": "general-purpose"}
    main = [("AskUserQuestion", {"questions": [question]}), ("Agent", helper)]
    write = [("Write", {"file_path": str(project.root / "helped.py"), "content": ""})]

    def script(request):
        steps = main if "MAIN TASK" in request.opening else write
        return answer("Done.", 20_000, *steps[request.turns : request.turns + 1])

    api.script = script
    with claude.terminal() as terminal:
        terminal.say("MAIN TASK")
        terminal.confirm("1. Postgres")
        terminal.until(lambda: "<task-notification>" in api.requests[-1].text)
        terminal.rest()
        terminal.say("/compact")
    snapshot = project.records("snapshot")[0].read_text()
    assert ("Which?" in snapshot and "\n  Postgres" in snapshot, "\n  helped.py" in snapshot) == (
        True,
        True,
    )


def test_open_tasks_survive_a_compaction(api, claude):
    api.script = [
        answer("", 20_000, ("TaskCreate", {"subject": "Add tests", "description": "All"}))
    ]
    claude.headless("plan", "/compact", "go on")
    assert "Open tasks:\n> (pending) Add tests: All" in api.requests[-1].text


def test_the_guardian_speaks_once_and_saves_a_snapshot(api, claude, project):
    api.script = [answer(), *[answer("a", 265_000)] * 3]
    claude.headless("zero", "one", "two", "three")
    assert ["record is saved" in request.news for request in api.requests] == [
        False,
        False,
        True,
        False,
    ]
    [record] = project.records("snapshot")
    assert "\n  one" in record.read_text()


def test_the_guard_holds_compact_once_and_a_typed_checkpoint_lets_it_through(api, claude, project):
    project.configure(compact_guard=True, context_delivery="quiet")
    api.script = [answer("a"), answer("b"), answer(CHECKPOINT)]
    with claude.terminal() as terminal:
        terminal.say("one")
        terminal.say("/compact")
        terminal.expect("no fresh checkpoint")
        assert api.summaries == []
        terminal.say("/compact")
        assert len(api.summaries) == 1
        terminal.say("two")
        terminal.say("/eidos-checkpoint mind the index")
        terminal.expect("checkpoint saved as")
        terminal.say("/compact")
    assert "Their note: mind the index" in api.requests[2].news
    assert (len(api.requests), len(api.summaries)) == (3, 2)


def test_a_turning_point_and_the_nudge_each_get_a_stop_of_their_own(api, claude, project):
    project.configure(semantic_checkpoints=True, remember_nudge=True, context_delivery="quiet")
    write = ("Write", {"file_path": str(project.root / "new.py"), "content": ""})
    api.script = [answer("", 9000, write), answer("That rules out polling."), answer(CHECKPOINT)]
    with claude.terminal() as terminal:
        for prompt in ("one", "two", "three"):
            terminal.say(prompt)
    assert "turning point: constraint discovered" in api.requests[2].news
    assert "no spec in eidos/" in api.requests[4].news
    assert len(api.requests) == 6


def test_a_new_session_gets_a_pointer_and_not_the_others_recall(api, claude):
    with claude.terminal() as terminal:
        terminal.say("the first session's aim")
        terminal.quit()
    claude.headless("another aim", "/compact", "go on")
    assert 'Earlier work, "the first session\'s aim" (' in api.requests[1].text
    assert "another aim" in api.requests[2].text
    assert "first session's aim" not in api.requests[2].text


def test_a_subagents_compaction_is_not_the_sessions(api, any_claude, project):
    steps = [answer("", 50_000, STEP), answer("", 190_000, STEP), answer("Found it.")]
    helper = {"description": "look", "prompt": "HELPER TASK", "subagent_type": "general-purpose"}

    def script(request):
        if "MAIN TASK" not in request.opening:
            return steps.pop(0)
        return answer() if request.turns else answer("", 20_000, ("Agent", helper))

    api.script = script
    any_claude.headless("MAIN TASK", args=SMALL)
    assert len(api.summaries) == 1
    assert project.records() == []
    helpers = [request for request in api.requests if "MAIN TASK" not in request.opening]
    assert not any("context used" in request.text for request in helpers)
