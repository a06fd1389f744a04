"""The plugin that passes on Claude Code's figures: whom they reach, and what its failure costs."""

import json
import re
import shlex
import shutil
import subprocess

import pytest

from eidos_hooks.claude import bridge
from eidos_hooks.install import layout
from support.api import answer
from support.meter import BRIDGE, FIGURE_KEYS, bridge_sources, change_bridge, readings

WIDE = ["--autocompact", "500k"]  # Which only the bridge sees: 100k is 20%, and 25% by the table.
STEP = ("Bash", {"command": "true"})
ASKING = "const { tokens } = usage.context;"


def add_hook(project, command, *events):
    """One of the user's own."""
    hooks = {event: [{"hooks": [{"type": "command", "command": command}]}] for event in events}
    project.write(".claude/settings.local.json", json.dumps({"hooks": hooks}))


def test_claude_code_finds_the_plugin_valid(claude, project):
    command = [claude.program, "plugin", "validate", project.root / BRIDGE]
    done = subprocess.run(command, env=claude.environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    # Managed settings keep such events from the bridge, which then makes no quick compaction.
    assert set(re.findall(r"classic\.\w+", done.stdout)) == {"classic.SessionStart"}
    source = "".join(bridge_sources(project.root).values())
    assert set(re.findall(r"\$\.([\w.]+)\(", source)) == {
        *("clock.after", "clock.every", "clock.now", "clock.sleep", "command.run"),
        *("env.get", "env.set", "fs.exists", "fs.read", "fs.write"),
        *("prompt.fill", "prompt.read", "prompt.submit", "session.append", "session.id"),
        *("session.messages", "session.model", "session.root", "session.turns"),
        *("session.usage", "settings.read", "ui.invalidate"),
        *("process.run", "session.cwd", "session.version", "tool.call", "ui.log"),
    }


def test_it_changes_no_event_and_no_request(api, claude, project):
    def run():
        api.requests.clear()
        api.script = [answer("", 50_000, STEP), answer("ok", 60_000)]
        claude.headless("a")
        log = project.root / "events"
        events = [json.loads(line) for line in log.read_text().splitlines() if line]
        log.unlink()
        offered = [(request.body["tools"], request.turns) for request in api.requests]
        assert not any(layout.BRIDGE_NAME in request.text for request in api.requests)
        return [sorted(event) for event in events], offered

    add_hook(project, "{ cat; echo; } >> events", "UserPromptSubmit", "PostToolBatch", "Stop")
    with_bridge = run()
    shutil.rmtree(project.root / BRIDGE)
    assert run() == with_bridge
    assert len(with_bridge[0]) == 3


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("export function register", "export functoin register"),
        (ASKING, 'throw new Error("no"); const tokens = 0;'),
        (ASKING, f"await new Promise(() => {{}}); {ASKING}"),
        ("window: breakdown.rawMaxTokens", "window: breakdown.renamed"),
        ("breakdown.autoCompactThreshold", "breakdown.renamed"),
        (ASKING, f'if (!occasion.call && usage.context.tokens) throw new Error("now"); {ASKING}'),
    ],
    ids=["no load", "throws", "hangs", "no window", "no point", "fails after working"],
)
def test_the_table_takes_over_when_it_fails(api, claude, project, old, new):
    change_bridge(project, old, new)
    api.script = [answer("", 90_000, STEP), answer("ok", 100_000), answer("fine")]
    assert claude.headless("a", "b", args=WIDE) == ["ok", "fine"]
    assert readings(api.requests[2].news) == [25]


def test_the_transcript_gives_the_tokens_if_claude_code_stops_doing_so(api, claude, project):
    change_bridge(project, ASKING, "const { renamed: tokens } = usage.context;")
    api.script = [answer("ok", 100_000)]
    claude.headless("a", "b", args=WIDE)
    assert readings(api.requests[1].news) == [20]


def test_a_copy_in_the_home_folder_does_no_harm(api, claude, project, home):
    shutil.copytree(project.root / BRIDGE, home / BRIDGE)
    api.script = [answer("ok", 100_000)]
    claude.headless("a", "b", args=WIDE)
    assert api.requests[1].news.count("[context used: 20%]") == 1


def test_it_is_silent_in_a_folder_without_eidos(api, claude, project):
    shutil.rmtree(project.root / "eidos")
    api.script = [answer("ok", 100_000), answer("fine")]
    assert claude.headless("a", "b") == ["ok", "fine"]
    assert "context used" not in api.requests[1].text
    assert not (project.stored).exists()


def test_a_subagent_does_not_get_the_figures(api, claude, project):
    delegate = ("Agent", {"description": "d", "prompt": "SUBTASK"})

    def script(request):
        if "SUBTASK" in request.opening:
            return answer("", 390_000, STEP) if request.turns == 0 else answer("found", 30_000)
        steps = [answer("", 50_000, STEP), answer("", 52_000, delegate)]
        return steps[request.turns] if request.turns < len(steps) else answer("ok", 53_000)

    api.script = script
    claude.headless("a", args=WIDE)
    of_subagent = [request for request in api.requests if "SUBTASK" in request.opening]
    assert len(of_subagent) == 2
    assert readings(of_subagent[1].text) == []


def test_a_claude_that_a_hook_starts_has_its_own_figures(api, claude, project):
    """Where it inherits the variable, and has no bridge to set it anew."""
    inner = shutil.copytree(project.root, project.root.parent / "inner")
    shutil.rmtree(inner / BRIDGE)
    run = f"{shlex.quote(str(claude.program))} -p"
    inherited = f'[ -n "${bridge.REPLY_FIGURES_VARIABLE}" ]'
    nested = f"{inherited} && cd ../inner && {run} NESTED && {run} --continue again"
    add_hook(project, f"({nested}) </dev/null >/dev/null 2>&1; true", "Stop")
    api.script = lambda request: answer("ok", 40_000 if "NESTED" in request.opening else 100_000)
    claude.headless("a", args=WIDE)
    assert [readings(request.news) for request in api.requests] == [[], [], [10]]


def test_the_breakdown_is_asked_for_once_in_a_run_of_tool_calls(api, claude, project):
    # Each breakdown is marked with the tokens of the call for which it was asked.
    marked = "return { ...usage.context.breakdown, totalTokens: usage.context.tokens };"
    change_bridge(project, "return usage.context.breakdown;", marked)
    add_hook(project, f'echo "${bridge.REPLY_FIGURES_VARIABLE}" >> figures', "PostToolBatch")
    api.script = [*(answer("", k * 1000, STEP) for k in (50, 60, 70, 65)), answer()]
    claude.headless("a")
    passed = [json.loads(line) for line in (project.root / "figures").read_text().splitlines()]
    assert [figures["tokens"] for figures in passed] == [50_000, 60_000, 70_000, 65_000]
    assert [figures["estimate"] for figures in passed] == [50_000, 50_000, 50_000, 65_000]


def test_the_figures_have_the_keys_that_the_hooks_read(api, claude, project):
    command = f'echo "${bridge.REPLY_FIGURES_VARIABLE}" >> figures'
    add_hook(project, command, "PostToolBatch", "Stop")
    api.script = [answer("", 50_000, STEP), answer("ok", 60_000)]
    claude.headless("a")
    after_call, at_stop = map(json.loads, (project.root / "figures").read_text().splitlines())
    assert {*after_call, *at_stop} == set(FIGURE_KEYS)


@pytest.mark.parametrize("place", ["worktree", "long name", "namesake", "chosen name"])
def test_it_finds_the_state_wherever_the_project_is(api, claude, project, tmp_path, place):
    project.commit_all()
    start = tmp_path / "other"
    if place == "worktree":
        project.git("worktree", "add", "-q", str(start))
    elif place == "chosen name":
        start = project.root
        (tmp_path / "config").mkdir()
        shutil.copy(claude.home / ".claude.json", tmp_path / "config")
        claude.env["CLAUDE_CONFIG_DIR"] = str(tmp_path / "config")
        claude.env["CLAUDE_CODE_PROJECT_DIR_NAME"] = "chosen"
    else:
        claude.headless("This project has the folder first.")
        name = "mön-projet" if place == "namesake" else "/".join(["long" * 20] * 3)
        start = shutil.copytree(project.root, tmp_path / name)
    api.script = [answer("ok", 100_000)]
    with claude.terminal(cwd=start) as terminal:
        terminal.say("a")
        terminal.expect("context 25%")


def test_a_call_that_is_rejected_at_once_has_its_figures(api, claude):
    rejected = ("NoSuchTool", {})
    steps = [answer("", tokens, rejected) for tokens in (20_000, 100_000, 144_000)]
    api.script = [*steps, answer("Done.", 100_000)]
    with claude.terminal("--autocompact", "200000") as terminal:
        terminal.say("Go.")
    assert "[context used: 72%]" in api.requests[3].news
