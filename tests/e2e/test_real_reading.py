import json
import re

import pytest

from support.api import answer
from support.claude import recorded_step
from support.meter import either_way, readings, remove_bridge

SMALL = ("--model", "claude-sonnet-4-6")


def test_stop_sends_the_reading_from_the_first_turn_for_one_request(api, any_claude, by_stop):
    api.script = [answer("ok", 50_000), answer(".", 50_100), answer("ok", 81_000), answer(".")]
    with any_claude.terminal(*SMALL) as terminal:
        terminal.say("first")
        terminal.say("second")
    assert [readings(request.news) for request in api.requests] == [[], [25], [], [41]]
    assert "lone\nfull stop" in api.requests[0].text


def test_quiet_shows_the_user_and_tells_the_model_with_the_next_prompt(api, claude, project):
    project.configure(context_delivery="quiet")
    api.script = [answer("ok", 100_000), answer("ok", 120_000)]
    with claude.terminal() as terminal:
        terminal.say("first")
        terminal.expect("[context used: 25%]")
        terminal.say("second")
    assert [readings(request.news) for request in api.requests] == [[], [25]]


def test_a_headless_result_is_never_replaced(api, any_claude):
    api.script = [answer("same", 50_000), answer("same", 60_000), answer("last", 150_000)]
    assert any_claude.headless("a", "b", "c", args=SMALL) == ["same", "same", "last"]
    assert [readings(request.news) for request in api.requests] == [[], [25], [30]]


def test_tracking_off_sends_nothing(api, claude, project):
    project.configure(context_tracking=False)
    api.script = [answer("ok", 300_000)]
    with claude.terminal() as terminal:
        terminal.say("first")
    assert len(api.requests) == 1
    assert "context used" not in api.requests[0].text


def test_guidance_comes_again_after_clear_compaction_and_resume(api, claude, project):
    project.write("eidos/inject/feature/house-style.md", "Spell it colour.")
    claude.headless("a", "/compact", "b", "/clear", "c")
    project.write("eidos/inject/feature/house-style.md", "Spell it grey.")
    claude.headless("d", args=["--continue"])
    assert [request.text.count("Spell it colour.") for request in api.requests[:3]] == [1, 1, 1]
    assert all("Above 85%" in request.text for request in api.requests)
    assert "Spell it grey." in api.requests[3].text


def test_a_full_budget_of_guidance_arrives_whole(api, claude, project):
    project.write("eidos/inject/feature/long.md", '漢"\n' * 2200 + "THE END")
    claude.headless("a")
    assert "THE END" in api.requests[0].text


def test_a_bad_value_is_shown_with_its_line(claude, project):
    project.write(".eidos-config.yaml", "# mine\ncontext_delivery: loud\n")
    with claude.terminal() as terminal:
        terminal.expect(".eidos-config.yaml:2: context_delivery cannot be 'loud'")


def test_the_reading_survives_a_change_of_folder(api, claude):
    api.script = [answer("", 30_000, ("Bash", {"command": "cd eidos"})), answer("ok", 40_000)]
    claude.headless("a", "b")
    assert readings(api.requests[2].news) == [10]


def test_a_missing_script_does_not_lock_the_user_out(api, claude, project):
    (project.root / ".claude/hooks/eidos.py").unlink()
    api.script = [answer("", 30_000, ("Bash", {"command": "echo $((6*7))"})), answer("fine")]
    assert claude.headless("a") == ["fine"]
    assert "42" in api.requests[1].news


def test_an_assumed_window_is_mentioned_once(api, old_claude, project):
    project.configure(context_delivery="quiet")
    with old_claude.terminal(*SMALL) as terminal:
        for prompt in ("one", "two", "three"):
            terminal.say(prompt)
        assert terminal.screen.count("set `context_window`") == 1


@either_way
def test_after_a_compaction_and_after_a_change_of_model(api, claude, project, bridge):
    remove_bridge(project, unless=bridge)
    api.script = [answer("a", 200_000), answer("b", 40_000), answer("c", 50_000)]
    claude.headless("a", "/compact", "b", "/model claude-sonnet-4-6", "c", "d")
    after_change = [20] if bridge else []
    assert [readings(request.news) for request in api.requests] == [[], [], after_change, [25]]


@either_way
@pytest.mark.parametrize("flags", [[], ["--fork-session"]])
def test_the_first_prompt_of_a_continued_session_has_a_reading(api, claude, project, bridge, flags):
    """Until the model has replied, Claude Code itself divides by 1M here."""
    remove_bridge(project, unless=bridge)
    api.script = [answer("a", 50_000), answer("b", 240_000), answer("c", 241_000)]
    claude.headless("a", "b")
    claude.headless("c", "d", args=["--continue", *flags])
    assert [readings(request.news) for request in api.requests[2:]] == [[60], [60]]


@either_way
def test_a_branch_has_a_reading_before_its_first_stop(api, claude, project, bridge, by_stop):
    remove_bridge(project, unless=bridge)
    api.script = [answer("ok", 100_000), answer(".", 100_100), answer("ok", 120_000), answer(".")]
    with claude.terminal() as terminal:
        terminal.say("first")
        terminal.say("/branch")
        terminal.expect("Branched")
        terminal.say("second")
    assert [readings(request.news) for request in api.requests] == [[], [25], [25], [30]]


def test_a_note_of_total_tokens_is_explained_to_the_models_that_get_it(api, claude):
    api.script = [answer("", 50_000, ("Bash", {"command": "true"})), answer()]
    claude.headless("a", args=SMALL)
    assert re.search(r"<total_tokens>1\d{7} tokens left", api.requests[-1].text)
    assert "can be a budget for the task" in api.requests[-1].text


def test_one_person_chooses_quiet_in_their_own_settings(api, claude, project):
    own = {"env": {"EIDOS_CONTEXT_DELIVERY": "quiet"}}
    project.write(".claude/settings.local.json", json.dumps(own))
    api.script = [answer("ok", 100_000)]
    with claude.terminal() as terminal:
        terminal.say("first")
        terminal.expect("[context used: 25%]")
    assert len(api.requests) == 1


def test_an_api_error_leaves_the_last_real_reading(api, claude):
    def script(request):
        failing = "SECOND" in request.text and "THIRD" not in request.text
        return "scripted failure" if failing else answer("a", 100_000)

    api.script = script
    assert "API Error" in claude.headless("FIRST", "SECOND", "THIRD")[1]
    assert api.requests[-1].news.count("[context used: 25%]") == 2


@either_way
def test_the_monitor_speaks_once_at_each_level(api, claude, project, bridge):
    remove_bridge(project, unless=bridge)
    api.script = [answer("", k * 1000, recorded_step()) for k in (150, 282, 290, 341, 345)]
    api.script.append(answer())
    claude.headless("work")
    assert [readings(request.news) for request in api.requests] == [[], [], [71], [], [85], []]
    assert "85,000 tokens left before compaction. There is no need to hurry" in api.requests[2].news


def test_an_assumed_window_is_never_said_to_be_full(api, old_claude):
    api.script = [answer("", 165_000, recorded_step()), answer("ok", 166_000)]
    old_claude.headless("work", "more", args=SMALL)
    for request in api.requests[1:]:
        assert "[context used: 83%] That assumes a window of 200,000 tokens" in request.news
    assert "This session's record is saved" in api.requests[-1].news
    assert "tokens left" not in api.requests[-1].text
    assert "compacting now" not in api.requests[-1].text


@pytest.mark.parametrize(("compact_at", "compacted"), [(None, False), (78, True)])
def test_compact_at_brings_compaction_forward(api, claude, project, compact_at, compacted):
    project.configure(compact_at=compact_at)
    project.cli("wire")
    step = ("Bash", {"command": "true"})
    api.script = [
        answer("", 100_000, step),
        answer("", 294_000, step),
        answer("", 298_000, step),
        answer(),
    ]
    claude.headless("work")
    assert ["Some work was done" in request.text for request in api.requests] == [False] * 3 + [
        compacted
    ]
    point = json.loads(project.cli("doctor", "--json").stdout)["window"]["compacts_at"]
    assert point == (296_400 if compacted else 367_000)


def test_the_status_line_shows_the_meter_beside_the_users_own(api, claude, project, home):
    own = {"statusLine": {"type": "command", "command": "echo my-own-line"}}
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").write_text(json.dumps(own))
    project.configure(status_line=True, context_delivery="quiet")
    project.cli("wire")
    api.script = [answer("ok", 120_000)]
    with claude.terminal() as terminal:
        terminal.say("first")
        terminal.expect("my-own-line ███░░░░░░░ 30% · 247k tokens left")
        terminal.say("second")
        assert "context_window" not in terminal.screen


@either_way
def test_the_status_line_under_a_window_that_the_table_cannot_see(api, claude, project, bridge):
    remove_bridge(project, unless=bridge)
    project.configure(status_line=True, context_delivery="quiet")
    project.cli("wire")
    api.script = [answer("ok", 120_000)]
    with claude.terminal("--settings", '{"autoCompactWindow": 600000}') as terminal:
        terminal.say("first")
        terminal.expect("░ 20% · 447k tokens left")


def test_usage_charts_the_newest_session(api, claude, project):
    big = ("Bash", {"command": "seq 2000"})
    api.script = [answer("", 50_000, big), answer("a", 100_000), answer("b", 40_000)]
    claude.headless("first", "/compact", "second")
    report = json.loads(project.cli("usage", "--json").stdout)
    turns = [(x["prompt"], x["percent"], x["after_compaction"]) for x in report["turns"]]
    assert turns == [("first", 25, False), ("second", 10, True)]
    assert report["largest_results"] == [{"characters": 8892, "turn": 1, "call": "Bash seq 2000"}]


@either_way
def test_usage_and_doctor_know_the_windows_that_were_seen(api, claude, project, bridge):
    remove_bridge(project, unless=bridge)
    api.script = [answer("ok", 100_000)] * 3
    claude.headless("a", "/autocompact 1m", "b", "/autocompact 200k", "c")
    turns = json.loads(project.cli("usage", "--json").stdout)["turns"]
    assert [turn["percent"] for turn in turns] == [25, 10, 50]
    window = json.loads(project.cli("doctor", "--json").stdout)["window"]
    assert window["tokens"] == 200_000
    assert window["figures_from"] == ("claude-code" if bridge else "table")
