import json
import re

import pytest

from support.api import answer
from support.claude import recorded_step

SMALL = ("--model", "claude-sonnet-4-6")
WINDOW, PERCENT = "CLAUDE_CODE_AUTO_COMPACT_WINDOW", "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"


def readings(text):
    """Each once, since Claude Code sends the reason of a block twice."""
    return [int(x) for x in dict.fromkeys(re.findall(r"\[context used: (\d+)%\]", text))]


def test_stop_sends_the_reading_from_the_first_turn_for_one_request(api, any_claude):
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


def compare_with_context(api, claude, model, env):
    claude.env = env
    api.script = [answer("ok", 62_000)]
    results = claude.headless("a", "/context", "b", args=["--model", model] if model else [])
    shown = re.search(r"Tokens:\*\* 62k / (\S+) \((\d+)%\)", results[1])
    assert readings(api.requests[1].news) == [int(shown[2])]
    return shown[1]


@pytest.mark.parametrize(
    ("model", "settings", "env", "window"),
    [
        ("", {}, {}, "400k"),
        ("haiku", {}, {}, "400k"),
        ("opus[1m]", {}, {}, "400k"),
        ("us.anthropic.claude-opus-4-7-v1:0", {}, {}, "400k"),
        ("anthropic/claude-sonnet-5", {}, {}, "400k"),
        ("claude-opus-6", {}, {}, "1m"),
        ("claude-haiku-4-5", {}, {}, "200k"),
        ("claude-sonnet-4-6[1m]", {}, {}, "1m"),
        ("glm-4.6", {}, {}, "1m"),
        ("glm-4.6", {}, {"CLAUDE_CODE_MAX_CONTEXT_TOKENS": "128000"}, "128k"),
        ("", {}, {"CLAUDE_CODE_DISABLE_1M_CONTEXT": "1"}, "200k"),
        ("", {"home": {"autoCompactWindow": 600_000}}, {}, "600k"),
        ("claude-sonnet-4-6", {"local": {"autoCompactWindow": 600_000}}, {}, "200k"),
        ("", {"shared": {"autoCompactWindow": 600_000}}, {WINDOW: "250000"}, "250k"),
        (
            "",
            {"home": {"autoCompactWindow": 600_000}, "local": {"autoCompactWindow": 300_000}},
            {},
            "300k",
        ),
        ("", {"shared": {"autoCompactEnabled": False}}, {}, "1m"),
        ("", {"local": {"env": {"DISABLE_AUTO_COMPACT": "1"}}}, {}, "1m"),
        ("", {}, {"DISABLE_COMPACT": "1"}, "1m"),
        ("", {}, {PERCENT: "78"}, "1m"),
    ],
)
def test_the_reading_equals_context(api, claude, project, home, model, settings, env, window):
    places = {"home": home / ".claude/settings.json", "shared": project.settings}
    for name, values in settings.items():
        path = places.get(name, project.root / ".claude/settings.local.json")
        path.parent.mkdir(exist_ok=True)
        path.write_text(
            json.dumps({**json.loads(path.read_text() if path.exists() else "{}"), **values})
        )
    assert compare_with_context(api, claude, model, env) == window


@pytest.mark.parametrize(
    ("model", "env"),
    [
        ("", {}),
        ("claude-opus-4-6", {}),
        ("", {WINDOW: "150000"}),
        ("", {"ANTHROPIC_MODEL": "sonnet[1m]"}),
    ],
)
def test_the_reading_equals_context_on_an_old_version(api, old_claude, model, env):
    compare_with_context(api, old_claude, model, env)


def test_the_reading_follows_a_window_that_claude_code_raises(api, claude):
    step = ("Bash", {"command": "true"})
    api.script = [answer("", 270_000, step), answer("", 370_000, step), answer("ok", 371_000)]
    shown = re.search(r"371k / 57\S+ \((\d+)%\)", claude.headless("a", "/context", "b")[1])
    assert readings(api.requests[3].news) == [int(shown[1])]


def test_an_assumed_window_is_mentioned_once(api, old_claude, project):
    project.configure(context_delivery="quiet")
    with old_claude.terminal(*SMALL) as terminal:
        for prompt in ("one", "two", "three"):
            terminal.say(prompt)
        assert terminal.screen.count("set `context_window`") == 1


def test_no_reading_after_a_compaction_or_a_change_of_model(api, claude):
    api.script = [answer("a", 200_000), answer("b", 40_000), answer("c", 50_000)]
    claude.headless("a", "/compact", "b", "/model claude-sonnet-4-6", "c", "d")
    assert [readings(request.news) for request in api.requests] == [[], [], [], [25]]


def test_an_api_error_leaves_the_last_real_reading(api, claude):
    def script(request):
        failing = "SECOND" in request.text and "THIRD" not in request.text
        return "scripted failure" if failing else answer("a", 100_000)

    api.script = script
    assert "API Error" in claude.headless("FIRST", "SECOND", "THIRD")[1]
    assert api.requests[-1].news.count("[context used: 25%]") == 2


def test_the_monitor_speaks_once_at_each_level(api, claude):
    api.script = [answer("", k * 1000, recorded_step()) for k in (250, 282, 290, 341, 345)]
    api.script.append(answer())
    claude.headless("work")
    assert [readings(request.news) for request in api.requests] == [[], [], [71], [], [85], []]
    assert "85,000 tokens left before compaction. There is no need to hurry" in api.requests[2].news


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


def test_the_status_line_notices_a_window_that_we_cannot_see(api, claude, project):
    project.configure(status_line=True, context_delivery="quiet")
    project.cli("wire")
    api.script = [answer("ok", 120_000)] * 3
    with claude.terminal("--settings", '{"autoCompactWindow": 600000}') as terminal:
        terminal.say("first")
        terminal.expect("░ 20%")
        terminal.say("second")
        terminal.say("third")
        assert terminal.screen.count("`context_window: 600000`") == 1


def test_usage_charts_the_newest_session(api, claude, project):
    big = ("Bash", {"command": "seq 2000"})
    api.script = [answer("", 50_000, big), answer("a", 100_000), answer("b", 40_000)]
    claude.headless("first", "/compact", "second")
    report = json.loads(project.cli("usage", "--json").stdout)
    turns = [(x["prompt"], x["percent"], x["after_compaction"]) for x in report["turns"]]
    assert turns == [("first", 25, False), ("second", 10, True)]
    assert report["largest_results"] == [{"characters": 8892, "turn": 1, "call": "Bash seq 2000"}]
