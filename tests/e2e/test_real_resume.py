"""The work carries across /clear, quitting, forks and worktrees."""

import json

import pytest

from support.api import answer
from support.project import CHECKPOINT

SMALL = ("--model", "claude-sonnet-4-6")
RULE = "Never touch the billing tables."
OWN = "These are the user's own earlier words"


@pytest.fixture(autouse=True)
def quiet(project):
    project.configure(context_delivery="quiet")


def listed(project):
    return json.loads(project.cli("checkpoints", "--json").stdout)


def work_and_save(api, terminal):
    api.script = [answer("Noted.", 50_000), answer(CHECKPOINT, 50_000)]
    terminal.say(RULE)
    terminal.say("/eidos-checkpoint")
    terminal.expect("checkpoint saved")


def test_clear_resume_compact_clear_and_resume_again(api, any_claude):
    task = ("TaskCreate", {"subject": "Add the lexer", "description": "All of it"})
    with any_claude.terminal(*SMALL) as terminal:
        api.script = [answer("", 20_000, task)]
        terminal.say("hi")
        work_and_save(api, terminal)
        terminal.say("/clear")
        terminal.expect('type /eidos-resume to go on with "Ship the parser."')
        terminal.say("what day is it")
        assert ("Ship the parser." in api.requests[-1].text, RULE in api.requests[-1].text) == (
            True,
            False,
        )
        first = len(api.requests)
        for prompt in ("/eidos-resume", "/compact", "Keep it small.", "/clear", "/eidos-resume"):
            terminal.say(prompt)
    assert len(api.requests) == first + 3
    for request in api.requests[first:]:
        counts = [request.text.count(x) for x in (RULE, "Use a table", "- Add the lexer")]
        assert counts == [1, 1, 1]
    assert "First say briefly where the work stands" in api.requests[-1].news
    assert "] Keep it small." in api.requests[-1].news


def test_two_terminals_each_resume_their_own(api, any_claude):
    with any_claude.terminal(*SMALL) as one, any_claude.terminal(*SMALL) as two:
        one.say("Work on the LEXER.")
        two.say("Work on the PARSER.")
        one.say("/clear")
        two.say("/clear")
        one.say("/eidos-resume")
        two.say("/eidos-resume")
    found = [("LEXER" in x.text, "PARSER" in x.text) for x in api.requests[2:]]
    assert found == [(True, False), (False, True)]


def test_quitting_saves_a_snapshot_with_bashs_changes_and_a_headless_run_none(
    api, any_claude, project
):
    project.commit_all()
    any_claude.headless("A headless run.")
    assert project.records() == []
    commit = "git add a.py; git -c user.name=test -c user.email=test@example.com commit -qm 'Add a'"
    api.script = [answer(), answer("", 9000, ("Bash", {"command": f"touch a.py b.py; {commit}"}))]
    with any_claude.terminal(*SMALL) as terminal:
        terminal.say("hi")
        terminal.say(RULE)
        terminal.quit()
    [record] = listed(project)
    assert (record["title"], record["branch"]) == (RULE, project.git("branch").split()[-1])
    text = project.cli("checkpoints", "1").stdout
    assert "## Files changed\n\n- b.py\n- a.py\n\n## Commits\n\n- " in text
    assert " Add a\n" in text
    with any_claude.terminal(*SMALL) as terminal:
        terminal.say("/eidos-resume")
    assert f"[2] {RULE}" in api.requests[-1].news


def test_a_long_session_resumes_whole_and_a_file_as_notes(api, any_claude, project):
    pastes = [f"START{n} " + "word " * 400 + f"END{n}" for n in range(10)]
    any_claude.headless(*pastes, "/compact", args=SMALL)
    project.write("from a teammate.md", project.cli("checkpoints", "1").stdout)
    with any_claude.terminal(*SMALL) as terminal:
        terminal.say("/eidos-resume 1")
        assert all(paste in api.requests[-1].news for paste in pastes)
        terminal.say("/clear")
        terminal.say("/eidos-resume from a teammate.md")
    told = api.requests[-1].text
    assert all(f"END{n}" in told for n in range(10))
    assert ("not this user's words" in told, OWN in told) == (True, False)


def test_with_nothing_to_resume_it_says_so_at_no_request(api, any_claude):
    with any_claude.terminal(*SMALL) as terminal:
        terminal.type("/eidos-resume")
        terminal.expect("there is no earlier session on this branch")
        terminal.rest()
        terminal.type("/eidos-resume nonsense")
        terminal.expect("there is no record or file nonsense")
    assert api.requests == []


def test_a_branch_has_its_parents_checkpoint_and_words(api, any_claude):
    with any_claude.terminal(*SMALL) as terminal:
        work_and_save(api, terminal)
        for prompt in ("/branch", "In the branch.", "/compact", "go on"):
            terminal.say(prompt)
    assert len(any_claude.transcripts()) == 2
    assert "[context used: 25%]" in api.requests[2].news
    assert api.requests[2].text.count("Above 85%") == 1
    assert all(x in api.requests[-1].text for x in (RULE, "Use a table", "] In the branch."))


def test_a_forked_session_has_them_up_to_the_fork(api, any_claude):
    with any_claude.terminal(*SMALL) as terminal:
        work_and_save(api, terminal)
        for prompt in ("Before the compaction.", "/compact", "Before the fork."):
            terminal.say(prompt)
        terminal.quit()
    parent = any_claude.transcript()
    any_claude.headless("In the fork.", args=[*SMALL, "--resume", parent.stem, "--fork-session"])
    [fork] = set(any_claude.transcripts()) - {parent}
    any_claude.headless("After the fork.", args=[*SMALL, "--resume", parent.stem])
    any_claude.headless("/compact", "go on", args=[*SMALL, "--resume", fork.stem])
    told = api.requests[-1].text
    kept = (RULE, "Use a table", "Before the compaction.", "Before the fork.", "] In the fork.")
    assert [told.count(text) for text in kept] == [1] * 5
    assert "After the fork." not in told


def test_continuing_adds_no_second_copy_of_the_guidance(api, any_claude):
    any_claude.headless("one")
    any_claude.headless("two", "/compact", "three", args=["--continue"])
    any_claude.headless("four", args=["--resume", any_claude.transcript().stem])
    assert [request.text.count("Above 85%") for request in api.requests] == [1] * 4
    assert [request.text.count("spec - context tracking") for request in api.requests] == [1] * 4


def test_records_outlive_a_worktree(api, any_claude, project):
    project.commit_all()
    with any_claude.terminal(*SMALL, "--worktree", "side") as terminal:
        work_and_save(api, terminal)
        terminal.say("Last words in the worktree.")
        terminal.quit()
    assert not (project.root / ".claude/worktrees/side").exists()
    found = [(record["kind"], record["branch"]) for record in listed(project)]
    assert found == [("snapshot", "worktree-side"), ("checkpoint", "worktree-side")]
    with any_claude.terminal(*SMALL) as terminal:
        terminal.say("/eidos-resume 1")
    assert all(x in api.requests[-1].news for x in (RULE, "Use a table", "Last words in the"))
