"""The default delivery: no request, a footer, and no reading that outlives a compaction."""

import json
import re
import threading

import pytest

from eidos_hooks.install import settings_file
from support.api import Request, answer
from support.claude import FIRST_SDK_WITH_MODS, old, recorded_step
from support.meter import (
    change_bridge,
    either_way,
    readings,
    remove_bridge,
    with_the_bridge,
)
from support.project import said_by

STEP = ("Bash", {"command": "true"})
WAIT = ("Bash", {"command": "sleep 60"})
WINDOW = ("--settings", '{"autoCompactWindow": 400000}')  # Or a large first request raises it.


def footer(terminal):
    return re.findall(r"context (\d+)%", terminal.screen.rpartition("─" * 40)[2])


def shows(terminal, *percent):
    terminal.until(lambda: footer(terminal) == [str(x) for x in percent])


def last_reading(request):
    return int(re.findall(r"\[context used: (\d+)%\]", request.text)[-1])


def doctor(project):
    return " ".join(project.cli("doctor").stdout.split())


@pytest.mark.quick
@with_the_bridge
def test_a_turn_is_one_request_and_the_reading_is_in_the_footer(api, claude, project, bridge):
    own = {"hooks": [{"type": "command", "command": "cat >> stops; echo >> stops"}]}
    project.write(".claude/settings.local.json", json.dumps({"hooks": {"Stop": [own]}}))
    api.script = [answer("Finding 1.", 100_000), answer("Finding 2.", 130_000)]
    with claude.terminal("--settings", '{"autoCompactWindow": 200000}') as terminal:
        terminal.say("first")
        shows(terminal, 50)
        terminal.say("second")
        shows(terminal, 65)
        assert not re.search("context used|hook", terminal.screen)
        terminal.say("/compact")
        shows(terminal)
        terminal.say("do 2")
        shows(terminal, 10)
        terminal.say("/clear")
        shows(terminal)
    assert [request.news.count("[context used: 50%]") for request in api.requests] == [0, 1, 0]
    assert "Finding 2." in api.requests[2].text
    assert readings(api.requests[2].text) == []
    assert (project.root / "stops").read_text().count("last_assistant_message") == 3
    assert "and to the footer: our mod was running." in doctor(project)


@with_the_bridge
def test_the_bridge_works_on_the_first_version_that_has_mods(api, claude, bridge):
    claude.program = old(FIRST_SDK_WITH_MODS)
    api.script = [answer("", 90_000, STEP), answer("ok", 100_000)]
    with claude.terminal("--settings", '{"autoCompactWindow": 200000}') as terminal:
        terminal.expect("2.1.300")
        terminal.say("first")
        shows(terminal, 50)
        terminal.say("second")
    assert [readings(request.news) for request in api.requests] == [[], [], [50]]


def test_the_footer_shows_what_the_hooks_decided(api, claude, project):
    api.script = lambda _: answer("Done.", 100_000)
    with claude.terminal() as terminal:
        for config, shown in (
            ({"context_window": "250k"}, [40]),
            ({"context_tracking": False}, []),
            ({}, [25]),
            ({"context_delivery": "quiet"}, []),
            ({}, [25]),
        ):
            project.configure(**config)
            terminal.say("go")
            shows(terminal, *shown)
        terminal.say("/eidos-pause")
        shows(terminal)
        terminal.until(lambda: "/eidos-pause" not in terminal.box)
        terminal.say("go")
        shows(terminal)


@with_the_bridge
def test_after_escape_and_after_a_rewind(api, claude, bridge):
    api.script = [answer("one", 40_000), answer("", 80_000, STEP), answer("", 120_000, WAIT)]
    api.script += [answer("two", 160_000), answer("three", 130_000)]
    with claude.terminal() as terminal:
        terminal.say("first")
        terminal.type("second")
        terminal.expect("sleep 60")
        shows(terminal, 20)  # It follows a long turn.
        terminal.press("Escape")
        terminal.rest()
        shows(terminal, 30)
        terminal.say("third")
        shows(terminal, 40)
        terminal.rewind_last_prompt()
        shows(terminal)
        terminal.say("fourth")
    assert [readings(request.news) for request in api.requests] == [[], [10], [], [30], [30]]


@with_the_bridge
def test_a_queued_prompt_and_a_notification_each_bring_a_reading(api, claude, project, bridge):
    typed = threading.Event()
    background = {"command": "until [ -e go ]; do sleep 0.05; done", "run_in_background": True}
    steps = [answer("", 40_000, ("Bash", background)), answer("one", 60_000), answer("two", 80_000)]

    def script(request):
        if request.turns == 1:
            typed.wait(30)
        return steps[request.turns] if request.turns < 3 else answer("three", 90_000)

    api.script = script
    with claude.terminal() as terminal:
        terminal.type("first")
        terminal.until(lambda: len(api.requests) == 2)
        terminal.queue("queued")
        terminal.queue("and this")
        typed.set()
        shows(terminal, 20)
        terminal.rest()
        project.write("go", "")
        shows(terminal, 23)
    found = [re.findall(r"context used: (\d+)", request.news) for request in api.requests]
    assert found == [[], [], ["15"], ["20"]]


@pytest.mark.parametrize("version", ["current", "first with mods", "with a personal copy"])
def test_a_turn_that_a_shell_command_begins_has_the_reading(api, claude, project, home, version):
    if version == "first with mods":
        claude.program = old(FIRST_SDK_WITH_MODS)
    elif version == "with a personal copy":
        assert project.cli("wire", "--user", HOME=str(home)).returncode == 0
    api.script = [answer("one", 40_000), answer("two", 60_000), answer("three", 80_000)]
    with claude.terminal("--settings", '{"autoCompactWindow": 200000}') as terminal:
        terminal.say("first")
        terminal.press("!")
        terminal.type("echo hi")
        shows(terminal, 30)
        terminal.rest()
        assert "context used" not in terminal.screen
        for prompt in ("last", "/compact", "go on"):
            terminal.say(prompt)
    found = [re.findall(r"context used: (\d+)", request.news) for request in api.requests[:3]]
    assert found == [[], ["20"], ["30"]]
    assert said_by("User", api.requests[3].text) == ["first", "last"]
    assert readings(api.requests[3].text) == []


@with_the_bridge
def test_a_queued_prompt_that_escape_sends_has_a_fresh_reading(api, claude, project, bridge):
    project.configure(context_window="500k")
    api.script = [answer("one", 50_000), answer("", 100_000, STEP), answer("", 200_000, WAIT)]
    with claude.terminal() as terminal:
        terminal.say("first")
        terminal.type("second")
        terminal.expect("sleep 60")
        terminal.queue("do it otherwise")
        terminal.press("Escape")
        terminal.until(lambda: len(api.requests) == 4)
    assert [readings(request.news) for request in api.requests] == [[], [10], [], [40]]


@pytest.mark.parametrize(("before", "percent"), [("Escape", 50), ("rewind", 10), ("window", 80)])
def test_a_shell_command_has_a_fresh_reading_whatever_came_before(api, claude, before, percent):
    calls = [WAIT] if before == "Escape" else []
    api.script = [answer("one", 40_000), answer("two", 200_000, *calls)]
    with claude.terminal() as terminal:
        terminal.say("first")
        if before == "Escape":
            terminal.type("second")
            terminal.expect("sleep 60")
            terminal.press("Escape")
            terminal.rest()
        elif before == "rewind":
            terminal.say("second")
            terminal.rewind_last_prompt()
        else:
            terminal.say("second")
            terminal.say("/autocompact 250k")
        terminal.press("!")
        terminal.type("echo hi")
        terminal.until(lambda: len(api.requests) == 3)
    assert readings(api.requests[2].news) == [percent]


def test_the_guardian_brings_no_second_reading_and_no_old_one(api, claude, project):
    project.configure(checkpoint_threshold=None, context_monitor=False)
    typed = threading.Event()
    steps = [answer("", 264_000, STEP), answer("one", 332_000), answer("two", 340_000), answer()]

    def script(request):
        if request.turns == 1:
            typed.wait(30)
        return steps[request.turns]

    api.script = script
    with claude.terminal(*WINDOW) as terminal:
        terminal.type("first")
        terminal.until(lambda: len(api.requests) == 2)
        terminal.queue("queued")
        typed.set()
        shows(terminal, 85)
        terminal.rest()
        terminal.say("last")
    found = [re.findall(r"context used: (\d+)", request.news) for request in api.requests]
    assert (found, "record is saved" in api.requests[3].news) == ([[], [], ["83"], ["85"]], True)


@pytest.mark.parametrize("choice", ["from here", "up to here"])
def test_a_reading_that_a_partial_summary_keeps_is_not_the_last(api, claude, choice):
    api.script = [answer("ok", 200_000)] * 4
    with claude.terminal(*WINDOW) as terminal:
        for prompt in ("first", "second", "third", "fourth", "/rewind"):
            terminal.say(prompt)
        terminal.press("Up", "Up", "Enter")
        terminal.expect("Summarize up to here")
        terminal.rest()
        terminal.press(*["Down"] * (1 if choice == "from here" else 2), "Enter")
        terminal.expect("brought back")
        terminal.rest()
        terminal.press("Ctrl+U")
        terminal.say("go on")
    last = api.requests[-1]
    assert ("[context used: 50%]" in last.text, "That is an estimate" in last.news) == (True, True)
    assert last_reading(last) < 10


def test_a_warning_that_a_second_try_at_the_summary_keeps_is_not_the_last(api, claude):
    decide = api.decide
    refusals = ["prompt is too long: 400050 tokens > 400000"]

    def refuse_the_first_summary(body):
        is_summary = "detailed summary of the conversation" in Request(body).news
        return refusals.pop() if is_summary and refusals else decide(body)

    api.decide = refuse_the_first_summary
    api.script = [answer("ok", tokens) for tokens in (20_000, 30_000, 250_000)]
    api.script += [answer("", tokens, recorded_step()) for tokens in (345_000, 376_000)]
    claude.headless("a", "b", "c", "d")
    last = api.requests[-1]
    assert ("[context used: 86%]" in last.text, last_reading(last)) == (True, 8)


def test_a_queued_prompts_reading_does_not_outlive_a_compaction(api, claude, project):
    project.configure(checkpoint_threshold=None)
    typed = threading.Event()

    def script(request):
        if len(api.requests) == 2:
            typed.wait(30)
            return answer("two", 380_000)
        return answer("ok", 20_000)

    api.script = script
    with claude.terminal() as terminal:
        terminal.say("first")
        terminal.type("second")
        terminal.until(lambda: len(api.requests) == 2)
        terminal.queue("queued")
        typed.set()
        terminal.until(lambda: len(api.requests) == 3)
    assert (len(api.summaries), last_reading(api.requests[2])) == (1, 8)


def test_the_footer_goes_with_its_window_and_with_the_hooks(api, claude, project):
    api.script = lambda _: answer("Done.", 100_000)
    with claude.terminal() as terminal:
        terminal.say("go")
        shows(terminal, 25)
        terminal.say("/autocompact 250k")
        shows(terminal)
        terminal.say("go")
        shows(terminal, 40)
        (project.root / "eidos").rename(project.root / "gone")
        terminal.say("go")
        shows(terminal)


def test_an_empty_answer_and_one_in_another_script_bring_no_block(api, claude):
    api.script = [answer("好的。", 40_000), answer("", 80_000), answer("", 80_000)]
    with claude.terminal() as terminal:
        terminal.say("first")
        terminal.say("second")
        shows(terminal, 10)
        assert "Stop hook" not in terminal.screen


def test_without_the_bridge_it_is_stop(api, any_claude, project):
    remove_bridge(project)
    api.script = [answer("ok", 50_000), answer(".", 50_100)]
    with any_claude.terminal("--model", "claude-sonnet-4-6") as terminal:
        terminal.say("first")
        assert footer(terminal) == []
    assert [readings(request.news) for request in api.requests] == [[], [25]]
    assert "which costs a request: our mod was not running." in doctor(project)


def test_a_policy_that_turns_mods_off_stands(api, claude, project):
    api.script = [answer("ok", 100_000), answer(".", 100_100)]
    policy = {"pluginConfigs": {settings_file.GUARD: {"options": {"allowManagedModsOnly": True}}}}
    with claude.terminal("--managed-settings", json.dumps(policy)) as terminal:
        terminal.say("first")
    assert [readings(request.news) for request in api.requests] == [[], [25]]
    assert "allowManagedModsOnly" in doctor(project)


def test_a_bridge_that_fails_within_a_turn_costs_no_request(api, claude, project):
    failing = 'if (occasion.event === "Stop") throw new Error("no"); const earlier ='
    change_bridge(project, "const earlier =", failing)
    api.script = [answer("ok", 100_000), answer("ok", 120_000)]
    with claude.terminal() as terminal:
        terminal.say("first")
        terminal.say("second")
    assert [readings(request.news) for request in api.requests] == [[], [25]]


@either_way
@pytest.mark.parametrize("cause", ["step", "result", "overflow", "prompt"])
def test_the_last_reading_is_never_from_before_a_compaction(api, claude, project, bridge, cause):
    remove_bridge(project, unless=bridge)
    recorded = recorded_step()
    long_result = ("Bash", {**recorded[1], "command": recorded[1]["command"] + "; seq 5000"})
    before = {
        "step": [answer("", 376_000, recorded)],
        "result": [answer("", 365_000, long_result)],
        "overflow": [answer("", 345_000, recorded), "prompt is too long: 500000 tokens > 400000"],
        "prompt": [answer("ok", 376_000)],
    }[cause]
    api.script = [answer("ok", 20_000), *before, answer("", 36_000, recorded_step()), answer()]
    claude.headless("a", "b", *["c"] * (cause == "prompt"))
    first, second = [request for request in api.requests if "Some work was done" in request.text]
    if cause == "step":
        assert readings(second.text) == []
    else:
        assert (last_reading(first), last_reading(second)) == (8, 9)
        assert "That is an estimate" in first.text


def test_a_block_that_a_compaction_follows_is_not_the_last_reading(api, any_claude, by_stop):
    api.script = [answer("ok", 20_000), answer(".", 20_000), answer("ok", 180_000), answer(".")]
    with any_claude.terminal("--model", "claude-sonnet-4-6") as terminal:
        terminal.say("first")
        terminal.say("second")
        terminal.say("third")
    after = [request for request in api.requests if "Some work was done" in request.text]
    assert last_reading(after[0]) == 16
    assert not any("% full" in request.news for request in after if any_claude.is_current)
