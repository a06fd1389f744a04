"""Compares the reading with the real /context, with the bridge and with the table alone."""

import json
import re

import pytest

from eidos_hooks.util import numbers
from support.api import answer
from support.claude import recorded_step
from support.meter import either_way, readings, remove_bridge, with_the_bridge

VARIABLE = "CLAUDE_CODE_AUTO_COMPACT_WINDOW"
PERCENT = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"
STEP = ("Bash", {"command": "true"})


def general(window):
    return {"autoCompactWindow": window}


def for_model(model, window):
    return {"modelSettings": {model: general(window)}}


def set_up(window, model="", env=None, args=(), commands=(), **files):
    """`window` is what /context shows. `files` are the home, shared and local settings."""
    args = ["--model", model, *args] if model else list(args)
    values = {"args": args, "env": env or {}, "commands": commands, "files": files}
    name = " ".join(str(value) for value in values.values() if value) or "default"
    return pytest.param(window, values, id=name)


KNOWN_TO_THE_TABLE = [
    set_up("400k"),
    set_up("400k", "haiku"),
    set_up("400k", "fable"),
    set_up("400k", "opus[1m]"),
    set_up("400k", "claude-mythos-5-2"),
    set_up("400k", "us.anthropic.claude-opus-4-7-v1:0"),
    set_up("400k", "anthropic/claude-sonnet-5"),
    set_up("1m", "claude-opus-6"),
    set_up("200k", "claude-haiku-4-5"),
    set_up("1m", "claude-sonnet-4-6[1m]"),
    set_up("1m", "glm-4.6"),
    set_up("128k", "glm-4.6", env={"CLAUDE_CODE_MAX_CONTEXT_TOKENS": "128000"}),
    set_up("200k", env={"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}),
    set_up("600k", home=general(600_000)),
    set_up("200k", "claude-sonnet-4-6", local=general(600_000)),
    set_up("250k", env={VARIABLE: "250000"}, shared=general(600_000)),
    set_up("300k", home=general(600_000), local=general(300_000)),
    set_up("1m", shared={"autoCompactEnabled": False}),
    set_up("1m", local={"env": {"DISABLE_AUTO_COMPACT": "1"}}),
    set_up("1m", env={"DISABLE_COMPACT": "1"}),
    set_up("1m", env={PERCENT: "78"}),
    set_up("1m", commands=["/autocompact 1m"]),
    set_up("150k", "claude-sonnet-4-6[1m]", commands=["/autocompact 150k"]),
    set_up("600k", home={**for_model("opus", 600_000), **general(300_000)}),
    set_up("400k", home={**for_model("claude-opus-5-6", "auto"), **general(300_000)}),
    set_up("300k", home=for_model("claude-opus-5-6", 600_000), local=general(300_000)),
    set_up("600k", "sonnet", home=for_model("sonnet", 600_000), local=for_model("opus", 300_000)),
    set_up("600k", "haiku", home=for_model("haiku", 600_000)),
]
HIDDEN_FROM_HOOKS = [
    set_up("700k", args=["--autocompact", "700k"]),
    set_up("250k", args=["--settings", json.dumps(general(250_000))]),
    set_up("1m", args=["--settings", '{"autoCompactEnabled": false}']),
    set_up("200k", commands=["/model claude-sonnet-4-6"]),
]


def shown(result):
    """The window and the percentage in the output of /context."""
    return re.search(r"Tokens:\*\* \S+ / (?P<window>\S+) \((?P<percent>\d+)%\)", result)


def compare(api, claude, project, args=(), env=None, commands=(), files=None):
    """Asserts that the reading is that of /context, and returns the window shown there."""
    places = {
        "home": claude.home / ".claude/settings.json",
        "shared": project.settings,
        "local": project.root / ".claude/settings.local.json",
    }
    for name, values in (files or {}).items():
        path = places[name]
        path.parent.mkdir(exist_ok=True)
        before = json.loads(path.read_text()) if path.exists() else {}
        path.write_text(json.dumps({**before, **values}))
    claude.env = env or {}
    api.script = [answer("ok", 62_000)]
    context = shown(claude.headless("a", *commands, "/context", "b", args=args)[-2])
    assert readings(api.requests[1].news) == [int(context["percent"])]
    return context["window"]


@either_way
@pytest.mark.parametrize(("window", "values"), KNOWN_TO_THE_TABLE)
def test_the_reading_equals_context(api, claude, project, bridge, window, values):
    remove_bridge(project, unless=bridge)
    assert compare(api, claude, project, **values) == window


@with_the_bridge
@pytest.mark.parametrize(("window", "values"), HIDDEN_FROM_HOOKS)
def test_the_bridge_sees_what_the_table_cannot(api, claude, project, bridge, window, values):
    assert compare(api, claude, project, **values) == window


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"args": ["--model", "claude-opus-4-6"]},
        {"env": {VARIABLE: "150000"}},
        {"env": {"ANTHROPIC_MODEL": "sonnet[1m]"}},
    ],
)
def test_the_reading_equals_context_on_an_old_version(api, old_claude, project, values):
    compare(api, old_claude, project, **values)


@either_way
@pytest.mark.parametrize(
    ("prompts", "thousands", "window"),
    [
        (["a"], [260], 552),
        (["a"], [270, 370, 371], 572),
        (["a"], [260, 230, 300], 492),
        (["a"], [100, 260], 400),
        (["word " * 6000], [300], 612),
        (["word " * 40_000], [250], 400),
        (["a"], [490], 1000),
    ],
    ids=["first", "past 367k", "smallest", "grown", "long prompt", "huge prompt", "at most 1M"],
)
def test_a_large_first_request_raises_the_window(
    api, claude, project, bridge, prompts, thousands, window
):
    remove_bridge(project, unless=bridge)
    api.script = [answer("", k * 1000, recorded_step()) for k in thousands[:-1]]
    api.script.append(answer("ok", thousands[-1] * 1000))
    context = shown(claude.headless(*prompts, "/context", "b")[-2])
    assert numbers.parse(context["window"], numbers.TOKENS) == pytest.approx(window * 1000, abs=999)
    assert readings(api.requests[-1].news) == [int(context["percent"])]


@either_way
def test_a_compaction_works_out_the_raised_window_again(api, claude, project, bridge):
    remove_bridge(project, unless=bridge)
    api.script = [answer("a", 50_000), answer("b", 250_000), answer("c", 251_000)]
    context = shown(claude.headless("a", "/compact", "b", "/context", "c")[-2])
    assert readings(api.requests[-1].news) == [int(context["percent"])] == [47]


@with_the_bridge
def test_the_reading_is_right_after_a_rewind(api, claude, project, bridge):
    project.configure(context_delivery="quiet")
    api.script = [answer("one", 40_000), answer("two", 240_000), answer("three", 50_000)]
    with claude.terminal() as terminal:
        terminal.say("first")
        terminal.say("second")
        terminal.type("/rewind")
        terminal.expect("(current)")
        terminal.press("Up", "Enter")
        terminal.expect("Restore conversation")
        terminal.press("Enter")
        terminal.until(lambda: "second" in terminal.box)
        terminal.say(" again")
    assert [readings(request.news) for request in api.requests] == [[], [10], [10]]


def test_the_model_and_the_status_line_learn_of_autocompact_at_once(api, claude, project, by_stop):
    project.configure(status_line=True, checkpoints=False)
    project.cli("wire")
    api.script = [answer("ok", 150_000), answer(".", 150_100), answer("ok", 380_000), answer(".")]
    with claude.terminal() as terminal:
        terminal.say("first")
        terminal.expect("38% · 216k tokens left")
        terminal.say("/autocompact 1m")
        terminal.expect("set to 1m")
        api.script[1] = answer(".", 380_100)
        terminal.say("second")
        terminal.expect("38% · 586k tokens left")
    assert [readings(request.news) for request in api.requests] == [[], [38], [15], [38]]


@with_the_bridge
def test_the_monitor_follows_a_window_that_changes_during_the_turn(api, claude, project, bridge):
    wait = ("Bash", {"command": "until [ -e go ]; do sleep 0.05; done"})
    api.script = [answer("", 100_000, STEP), answer("", 150_000, wait), answer("ok", 151_000)]
    project.configure(context_delivery="quiet")
    with claude.terminal() as terminal:
        terminal.type("work")
        terminal.until(lambda: len(api.requests) == 2)
        terminal.type("/autocompact 200k")
        terminal.expect("set to 200k")
        project.write("go", "")
        terminal.until(lambda: len(api.requests) == 3)
    assert "[context used: 75%] 17,000 tokens left before compaction" in api.requests[2].news


def test_context_window_beats_claude_codes_own_figure(api, claude, project):
    project.configure(context_window="250k")
    api.script = [answer("ok", 100_000)]
    claude.headless("a", "b", args=["--autocompact", "700k"])
    assert readings(api.requests[1].news) == [40]
