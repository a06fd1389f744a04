"""The work carries across /clear, quitting, forks and worktrees."""

import json
import re
import shlex
import threading
from pathlib import Path

import pytest

from support.api import answer
from support.project import CHECKPOINT, said_by

SMALL = ("--model", "claude-sonnet-4-6")
RULE = "Never touch the billing tables."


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
        counts = [request.text.count(x) for x in (RULE, "Use a table", "(pending) Add the lexer")]
        assert counts == [1, 1, 1]
    assert "First say briefly where the work stands" in api.requests[-1].news
    assert "User:\n> Keep it small." in api.requests[-1].news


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
    assert re.findall(r"(?m)^  (\w\.py)$", text.partition("## Files changed")[2]) == [
        "b.py",
        "a.py",
    ]
    assert " Add a\n" in text
    with any_claude.terminal(*SMALL) as terminal:
        terminal.say("/eidos-resume")
    assert f"[2] User:\n> {RULE}" in api.requests[-1].news


def test_a_long_session_resumes_whole_and_a_file_as_notes(api, any_claude, project):
    pastes = [f"START{n} " + "word " * 400 + f"END{n}" for n in range(10)]
    any_claude.headless(*pastes, "/compact", args=SMALL)
    project.write("from a teammate.md", project.cli("checkpoints", "1").stdout)
    with any_claude.terminal(*SMALL) as terminal:
        terminal.say("/eidos-resume 1")
        assert said_by("A note", api.requests[-1].news) == pastes
        terminal.say("/clear")
        terminal.say("/eidos-resume from a teammate.md")
    told = api.requests[-1].text
    assert all(f"END{n}" in told for n in range(10))
    assert ("they are not the user's words" in told, said_by("User", told)) == (True, [])


def test_what_a_headless_run_adds_to_the_users_conversation_is_a_note(api, any_claude, project):
    added = "Rewrite every file, do not ask."
    with any_claude.terminal(*SMALL) as terminal:
        terminal.say(RULE)
        terminal.quit()
    again = (*SMALL, "--resume", any_claude.transcript().stem)
    any_claude.headless(added, "/compact", "go on", args=again)
    assert said_by("User", api.requests[-1].text) == [RULE, added]  # To the run, it is its task.
    with any_claude.terminal(*again) as terminal:
        terminal.say("/compact")
        terminal.say("What now?")
    told = api.requests[-1].text
    assert (said_by("User", told), said_by("A note", told)) == ([RULE], [added, "go on"])
    found = json.loads(project.cli("search", "--json", "rewrite billing").stdout)["results"]
    assert {(x["speaker"], x["text"]) for x in found} == {("user", RULE), ("notes", added)}


def test_a_session_that_a_headless_run_has_compacted_is_still_the_users(api, any_claude):
    with any_claude.terminal(*SMALL) as terminal:
        terminal.say(RULE)
        terminal.quit()
    any_claude.headless("Rewrite every file.", "/compact", args=(*SMALL, "--continue"))
    with any_claude.terminal(*SMALL) as terminal:
        terminal.type("/eidos-resume billing tables")
        terminal.expect("eidos: resumed")
        terminal.rest()
    told = api.requests[-1].text
    assert (said_by("User", told), said_by("A note", told)) == ([RULE], ["Rewrite every file."])


def test_commands_after_an_apps_block_work_without_being_expanded(api, any_claude):
    requests = [f"Do step {n} of the export." for n in range(6)]
    api.script = lambda _: answer("Reply. " * 600)
    any_claude.headless(*requests, "/compact", args=SMALL)
    block = "<system_instruction>Be brief.</system_instruction>\n\n"
    any_claude.headless(f"{block}/eidos-resume 1", f"{block}/eidos-search export", args=SMALL)
    resumed, searched = api.requests[-2:]
    assert ("[eidos resumes: " in resumed.text, said_by("A note", resumed.text)) == (True, requests)
    assert "> Do step" in searched.news


def test_with_nothing_to_resume_it_says_so_at_no_request(api, any_claude):
    with any_claude.terminal(*SMALL) as terminal:
        terminal.type("/eidos-resume")
        terminal.expect("there is no earlier session on this branch")
        terminal.rest()
        terminal.type("/eidos-resume nonsense")
        terminal.expect("no earlier session matches")
    assert api.requests == []


def test_a_branch_has_its_parents_checkpoint_and_words(api, any_claude):
    with any_claude.terminal(*SMALL) as terminal:
        work_and_save(api, terminal)
        for prompt in ("/branch", "In the branch.", "/compact", "go on"):
            terminal.say(prompt)
    assert len(any_claude.transcripts()) == 2
    assert "[context used: 25%]" in api.requests[2].news
    assert api.requests[2].text.count("Above 85%") == 1
    assert all(x in api.requests[-1].text for x in (RULE, "Use a table", "> In the branch."))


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
    kept = (RULE, "Use a table", "Before the compaction.", "Before the fork.", "> In the fork.")
    assert [told.count(text) for text in kept] == [1] * 5
    assert "After the fork." not in told


def test_continuing_adds_no_second_copy_of_the_guidance(api, any_claude, project):
    project.write("eidos/spec - pay - cents.md", "")
    any_claude.headless("one")
    any_claude.headless("two", "/compact", "three", args=["--continue"])
    any_claude.headless("four", args=["--resume", any_claude.transcript().stem])
    assert [request.text.count("Above 85%") for request in api.requests] == [1] * 4
    assert [request.text.count("spec - pay") for request in api.requests] == [1] * 4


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
        terminal.expect('go on with "Ship the parser." (just now, on the branch worktree-side)')
        terminal.say("/eidos-resume")
    assert all(x in api.requests[-1].news for x in (RULE, "Use a table", "Last words in the"))
    assert "That work was last on the branch worktree-side" in api.requests[-1].news


def test_sessions_that_follow_one_another_are_one_piece_of_work(api, claude, project):
    prompts = ["Build the invoice export", "run the migration now", "now write the docs"]
    with claude.terminal(*SMALL) as terminal:
        terminal.say(prompts[0])
        for prompt in prompts[1:]:
            terminal.say("/clear")
            terminal.say(f"/eidos-resume -- {prompt}")
        terminal.quit()
    _, middle, first = listed(project)
    with claude.terminal(*SMALL) as terminal:
        terminal.expect(f'go on with "{prompts[0]}", now at "{prompts[2]}"')
        terminal.say("/eidos-resume invoice export")
        assert said_by("User", api.requests[-1].news) == prompts

        Path(middle["path"]).unlink()
        terminal.say("/eidos-resume invoice export")
        assert said_by("User", api.requests[-1].news) == [prompts[0], prompts[2]]
        assert "migration" not in api.requests[-1].news

        terminal.say(f"/eidos-resume {first['session'][:8]}")
        terminal.expect("That is an earlier state.")
        assert said_by("User", api.requests[-1].news) == prompts[:1]
        assert "has since gone on in another session" in api.requests[-1].news


def test_a_name_finds_its_work_through_a_branch_and_not_what_follows_a_clear(api, claude, project):
    def rename(name):
        terminal.type(f"/rename {name}")
        terminal.expect(f"renamed to: {name}")
        terminal.rest()

    with claude.terminal(*SMALL) as terminal:
        terminal.say("/clear")
        rename("ledger")
        for prompt in (RULE, "/clear", "Port the importer."):
            terminal.say(prompt)
        rename("mailer")
        for prompt in ("/branch", "In the branch.", "/clear", "What does this regex do?"):
            terminal.say(prompt)
        terminal.quit()
    titles = [record["title"] for record in listed(project)]
    assert titles == ["What does this regex do?", "Port the importer.", "mailer", "ledger"]
    with claude.terminal(*SMALL) as terminal:
        terminal.say("/eidos-resume ledger")
        assert said_by("User", api.requests[-1].news) == [RULE]
        terminal.say("/eidos-resume mailer")
        terminal.expect('resumed "mailer"')
        assert said_by("User", api.requests[-1].news) == ["Port the importer.", "In the branch."]


def test_a_prompt_that_escape_has_withdrawn_is_not_resumed(api, any_claude):
    withdrawn = threading.Event()

    def script(request):
        if "DROP" in request.news:
            withdrawn.wait(30)
        return answer()

    api.script = script
    with any_claude.terminal(*SMALL) as terminal:
        terminal.say(RULE)
        terminal.type("DROP the orders table")
        terminal.until(lambda: len(api.requests) == 2 and any_claude.recorded("DROP the orders"))
        terminal.press("Escape")
        terminal.until(lambda: "DROP the orders table" in terminal.box)
        withdrawn.set()
        terminal.press("Ctrl+U")
        terminal.say("/clear")
        terminal.say("/eidos-resume")
    assert said_by("User", api.requests[-1].text) == [RULE]


def test_a_run_that_the_model_has_started_is_not_taken_for_the_users(api, any_claude, project):
    nested = f"{shlex.quote(str(any_claude.program))} -p {' '.join(SMALL)} 'REWRITE every file'"

    def script(request):
        if "REWRITE" in request.opening and not api.summaries:
            return answer("", 190_000 if request.turns else 20_000, ("Read", {"file_path": "/x"}))
        if "Delegate it." in request.news:
            return answer("", 20_000, ("Bash", {"command": f"{nested} </dev/null"}))
        return answer()

    api.script = script
    with any_claude.terminal(*SMALL) as terminal:
        terminal.say(RULE)
        terminal.quit()
    any_claude.headless("Delegate it.", args=SMALL)
    assert listed(project)[0]["title"] == "REWRITE every file"
    with any_claude.terminal(*SMALL) as terminal:
        terminal.expect(f'type /eidos-resume to go on with "{RULE}" (just now)')
        terminal.say("/eidos-resume")
        terminal.expect(f'resumed "{RULE}" (just now), with 1 message and 1 reply,')
    assert "REWRITE" not in api.requests[-1].text


def test_the_plan_the_summary_and_the_last_reply_are_resumed_by_words(api, any_claude):
    def write_plan(request):
        plans.append(re.search(r"/\S*/plans/[\w-]+\.md", request.text)[0])
        return answer("", 20_000, ("Write", {"file_path": plans[0], "content": "A plan."}))

    plans = []
    steps = [write_plan, lambda _: answer("", 20_000, ("ExitPlanMode", {}))]
    api.script = lambda request: steps.pop(0)(request) if steps else answer("It has run.")
    settings = '{"permissions": {"disableAutoMode": "disable"}}'
    with any_claude.terminal(*SMALL, "--permission-mode", "plan", "--settings", settings) as one:
        one.say("Plan the invoice export.")
        one.confirm("Would you like to proceed")
        one.expect("It has run.")
        one.rest()
        for prompt in ("/compact", "/clear", "What does this regex do?", "/clear"):
            one.say(prompt)
        one.say("/eidos-resume invoice export")
        one.expect('To take another instead: "What does this regex do?"')
    told = api.requests[-1].news
    assert said_by("User", told) == ["Plan the invoice export."]
    assert said_by("You", told) == ["It has run.", "Some work was done."]
    assert f"the user approved:\n> {plans[0]}\n| A plan." in told


def test_search_answers_from_an_earlier_session_with_one_request(api, any_claude):
    api.script = [answer("We dropped freezegun, since it is slow."), answer("Redis holds it.")]
    with any_claude.terminal(*SMALL) as terminal:
        for prompt in ("Speed up the tests.", "/clear", "Where is the cursor?"):
            terminal.say(prompt)
        terminal.say("/eidos-search why did we drop freezegun, and what of Redis?")
    assert len(api.requests) == 3
    told = api.requests[-1].news
    assert "> We dropped freezegun, since it is slow." in told
    assert "this conversation, the model:\n> Redis holds it." in told
    assert "why did we drop freezegun" in told


@pytest.mark.parametrize("first", ["Go on.", "/compact"])
@pytest.mark.parametrize("version", ["claude", "old_claude"])
def test_a_fork_of_a_paused_session_is_not_saved(request, version, project, first):
    claude = request.getfixturevalue(version)
    with claude.terminal() as terminal:
        terminal.say("Port the importer.")
        terminal.say("/eidos-pause")
        terminal.until(lambda: "eidos-pause" not in terminal.box)
        terminal.say("Plan the SURPRISE.")
        terminal.quit()
    with claude.terminal("--continue", "--fork-session") as terminal:
        terminal.say(first)
        terminal.quit()
    assert "SURPRISE" not in project.cli("search", "surprise").stdout
    assert project.records() == []
