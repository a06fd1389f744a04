"""Calls of any tool, and the newest work, come back in the real Claude Code."""

import base64
import re

import pytest

from support import claude as programs
from support.api import answer
from support.claude import recorded_step
from support.desk import TICKET, add_desk
from support.project import said_by

SMALL = ("--model", "claude-sonnet-4-6")
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="  # noqa: E501


@pytest.fixture(autouse=True)
def quiet(project):
    project.configure(context_delivery="quiet", checkpoint_threshold=None)


def handover_in(request):
    return request.text.partition("# The conversation so far")[2]


@pytest.mark.quick
def test_an_mcp_call_and_the_newest_edit_outlive_a_compaction_and_a_fresh_start(
    api, claude, project
):
    add_desk(claude, project)
    file = str(project.write("tax.py", "RATE = 19\n"))
    edit = {"file_path": file, "old_string": "19", "new_string": "7  # For books."}
    api.script = [
        answer("", 20_000, ("Read", {"file_path": file})),
        answer("", 20_000, (TICKET, {"title": "Wrong rate"})),
        answer("", 20_000, ("Edit", edit)),
        answer("", 190_000, recorded_step()),
        answer("All mended."),
    ]
    with claude.terminal(*SMALL) as terminal:
        terminal.say("File a ticket, and mend the rate")
        terminal.expect("All mended.")
        terminal.rest()
        compacted = api.requests[4]
        terminal.type("/eidos-fresh go on")
        terminal.expect(": resumed")
        terminal.until(lambda: len(api.requests) == 6)
        assert re.search(r"steps of work, in about [\d,]+ tokens", terminal.screen)
    assert (len(api.summaries), api.requests[5].turns) == (1, 0)
    for told in map(handover_in, (compacted, api.requests[5])):
        assert f'Called:\n> {TICKET} {{"title": "Wrong rate"}}\n| Filed as OPS-42\n' in told
        assert "Edited:\n> tax.py\n| 7  # For books.\n" in told
        assert "> tax.py\n| RATE = 19\n" in told
    saved = "".join(record.read_text() for record in project.records())
    assert ("Wrong rate" in saved, "OPS-42" in saved, "For books" in saved) == (True, False, False)


def test_the_model_gets_a_cut_step_whole_by_the_command_that_it_is_given(api, any_claude):
    def script(request):
        if request.turns == 0 and "/eidos-resume" in request.text:
            command = re.search(r"run: (.+ show) N", request.text)[1]
            step = re.search(r"#(\d+) Ran:\n> seq 1000", request.text)[1]
            return answer("", 20_000, ("Bash", {"command": f"{command} {step} | grep -c ."}))
        if request.turns == 0:
            return answer("", 20_000, ("Bash", {"command": "seq 100001 130000"}))
        return answer()

    api.script = script
    with any_claude.terminal() as terminal:
        terminal.say("Count")
        terminal.say("/clear")
        terminal.say("/eidos-resume")
    assert "| 115000\n" not in api.requests[-2].text
    assert "30002" in api.requests[-1].news


def test_a_teammate_a_monitor_a_sent_reply_and_an_image(api, claude, project):
    claude.env.update(CLAUDE_CODE_BRIEF="1", CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS="1")
    claude.tools += ",Monitor,SendUserMessage,SendMessage"
    image = project.write("shot.png", base64.b64decode(PIXEL))
    mate = {"description": "Lint", "prompt": "MATE TASK", "name": "lint"}
    watch = {"command": "echo pod $((6 * 7)) is up", "description": "Pods", "timeout_ms": 9000}
    calls = [
        ("Agent", {**mate, "subagent_type": "general-purpose"}),
        ("Monitor", {**watch, "persistent": False}),
        ("SendUserMessage", {"message": "Both have begun.", "status": "normal"}),
    ]

    def script(request):
        if "MATE TASK" in request.opening and "Watch and lint" not in request.opening:
            return answer("Two imports are unused.")
        return answer("", 20_000, *calls) if len(api.requests) == 1 else answer()

    api.script = script
    with claude.terminal("--brief", "--teammate-mode", "in-process") as terminal:
        terminal.child.send(f"\x1b[200~{image}\x1b[201~")
        terminal.expect("[Image #1]")
        terminal.say(" Watch and lint")
        terminal.until(lambda: claude.recorded("<teammate-message") and claude.recorded("42 is up"))
        terminal.until(lambda: "imports are unused" in api.requests[-1].text)
        terminal.rest()
        terminal.say("/compact")
        terminal.say("go on")
    told = handover_in(api.requests[-1])
    assert 'report, from the teammate "lint":\n| Two imports are unused.\n' in told
    assert 'event, for "Pods":\n| pod 42 is up\n' in told
    assert "Both have begun." in said_by("You", told)
    assert f"these files:\n> {image}\n" in told
    assert "Spawned successfully" not in told


@pytest.mark.parametrize("version", ["current", "first with mods"])
@pytest.mark.parametrize("kept", ["message", "({ ...message, handle: undefined })"])
def test_after_another_mods_compactions_all_comes_once(api, claude, project, version, kept):
    if version != "current":
        claude.program = programs.old(programs.FIRST_SDK_WITH_MODS)
    mod = ".claude/skills/other"
    project.write(f"{mod}/.claude-plugin/plugin.json", '{"name": "other"}')
    project.write(f"{mod}/hooks/hooks.json", '{"modules": ["./register.js"]}')
    hook = f"(_$, event) => ({{ messages: event.messages.map((message) => {kept}) }})"
    project.write(
        f"{mod}/hooks/register.js",
        f'export function register(on) {{ on("session.compact", {hook}); }}',
    )
    api.script = [answer("", 20_000, ("Bash", {"command": "echo migrated"})), answer("It ran.")]
    claude.headless("Migrate", "/compact", "Check", "/compact", "Ship")
    assert (api.summaries, claude.recorded('"Migrate"') >= 3) == ([], True)
    told = project.cli("show").stdout
    assert re.findall(r"(?m)^> (Migrate|echo migrated|It ran|Check|Ship)", told) == [
        *("Migrate", "echo migrated", "It ran", "Check", "Ship")
    ]
