"""A quick compaction: what the model gets, what outlives it, and what each failure costs."""

import json
import os
import re
import shutil
import sys
import threading

import pytest

from eidos_hooks.claude.transcript import marks
from eidos_hooks.doctor.last_compaction import report
from support.api import SUMMARY, answer
from support.claude import FIRST_SDK_WITH_MODS, old
from support.meter import BRIDGE, GUARD, change_bridge
from support.project import said_by

SMALL = ("--model", "claude-sonnet-4-6")
FULL = 190_000
TASK = "Mend the PARSER."
HANDOVER = "eidos has kept what follows"
SUMMARISERS_WORDS = "Some work was done."
OVERFLOW = "prompt is too long: 250000 tokens > 200000 maximum"


@pytest.fixture(autouse=True)
def _turned_on(claude, project):
    project.configure(quick_compaction=True)
    claude.args = [*SMALL, "--permission-mode", "default"]


@pytest.fixture(params=["current", "first with mods"])
def modded(request, claude):
    """Each end of the range of versions that load the bridge."""
    if request.param != "current":
        claude.program = old(FIRST_SDK_WITH_MODS)
    return claude


def shell(command):
    return ("Bash", {"command": command})


def long_turn():
    """Return the replies of a turn in the middle of which Claude Code compacts."""
    return [
        answer("EARLY remark", 20_000, shell("echo $((6 * 7))FIRST")),
        answer("", FULL, shell("echo $((6 * 7))LAST"), thinking="PRIVATE thought"),
        answer("All mended."),
    ]


def last_compaction(project):
    return report(project.store)


def assert_quick(api, request):
    assert request.text.count(HANDOVER) == 1
    assert said_by("User", request.text)[0] == TASK
    assert SUMMARISERS_WORDS not in request.text
    assert TASK not in api.summaries[-1].text


def assert_normal(api, request):
    assert TASK in api.summaries[-1].text
    assert SUMMARISERS_WORDS in request.text
    assert marks.NO_SUMMARY not in request.text


def add_hooks(project, **commands):
    hooks = {
        event: [{"hooks": [{"type": "command", "command": command}]}]
        for event, command in commands.items()
    }
    project.write(".claude/settings.local.json", json.dumps({"hooks": hooks}))


def add_mod(folder, handler):
    """Make another plugin, with this handler for compactions."""
    (folder / ".claude-plugin").mkdir(parents=True)
    (folder / ".claude-plugin/plugin.json").write_text(json.dumps({"name": folder.name}))
    (folder / "hooks").mkdir()
    (folder / "hooks/hooks.json").write_text('{"modules": ["./register.js"]}')
    source = f'export function register(on) {{ on("session.compact", {handler}); }}'
    (folder / "hooks/register.js").write_text(source)


def test_in_a_turn_and_all_that_can_follow(api, modded, project):
    add_hooks(project, PreCompact="echo ran >> before")
    api.script = long_turn()
    assert modded.headless(TASK, "/context")[0] == "All mended."
    after = api.requests[2]
    assert_quick(api, after)
    assert "EARLY remark" in after.text
    assert "42FIRST" in after.text
    assert "No result" not in after.text
    assert "42LAST" in after.news
    assert "recommend\n`/compact`" in after.text
    assert "PRIVATE thought" not in api.summaries[0].text
    assert "keep the goal" not in api.summaries[0].text
    assert (project.root / "before").read_text() == "ran\n"
    assert "was quick." in project.cli("doctor").stdout

    modded.headless("SECOND wish", args=["--continue"])
    assert_quick(api, api.requests[-1])
    assert api.requests[-1].text.count("EARLY remark") == 1
    assert "42LAST" in api.requests[-1].text

    modded.headless("THIRD wish", "/compact", "go on", args=["--continue", "--fork-session"])
    assert len(api.summaries) == 2
    assert_quick(api, api.requests[-1])
    assert said_by("User", api.requests[-1].text) == [TASK, "SECOND wish", "THIRD wish"]
    assert api.requests[-1].text.count("EARLY remark") == 1
    assert "EARLY remark" in project.cli("search", "early remark").stdout
    for record in project.records():
        assert not re.search(f"{HANDOVER}|no summary|{SUMMARISERS_WORDS}", record.read_text())


def test_an_overflow(api, modded):
    api.script = [answer("", 20_000, shell("true")), answer("ok"), OVERFLOW, answer("Went on.")]
    assert modded.headless(TASK, "SECOND wish") == ["ok", "Went on."]
    assert_quick(api, api.requests[-1])
    assert "SECOND wish" in api.requests[-1].news


def test_the_handover_fills_its_share_of_a_large_window(api, claude):
    claude.args = ["--model", "claude-sonnet-4-6[1m]"]
    replies = [f"Reply {number}. " + "It is done as you asked. " * 800 for number in range(25)]
    api.script = [answer(reply) for reply in replies]
    claude.headless(TASK, *["more"] * 24, "/compact", "go on")
    [handover] = re.findall(rf"(?s){HANDOVER}.*\[eidos steps: \d+\]", api.requests[-1].text)
    assert 0.06 < len(handover) / 4 / 1_000_000 <= 0.08


def test_it_keeps_what_a_normal_compaction_does(api, modded, project):
    project.write(".claude/skills/style/SKILL.md", "---\ndescription: Style\n---\nSKILL text")
    add_hooks(
        project,
        PostToolBatch="""echo '{"hookSpecificOutput":
            {"hookEventName": "PostToolBatch", "additionalContext": "AFTER call"}}'""",
    )
    modded.env["ENABLE_TOOL_SEARCH"] = "true"
    modded.tools += ",Skill"
    search = ("ToolSearch", {"query": "select:NotebookEdit"})
    background = ("Bash", {"command": "sleep 50", "run_in_background": True})
    api.script = [
        answer("", 20_000, search, ("Skill", {"skill": "style"}), thinking="PRIVATE thought"),
        answer("", 20_000, background),
        answer("", FULL, shell("true")),
    ]
    modded.headless(TASK)
    after = api.requests[3]
    assert_quick(api, after)
    assert "SKILL text" in after.text
    assert "AFTER call" in after.news
    assert "NotebookEdit" not in [tool["name"] for tool in api.requests[0].body["tools"]]
    assert "NotebookEdit" in [tool["name"] for tool in after.body["tools"]]


def test_in_the_terminal_with_rewind_and_fresh(api, modded, project):
    api.script = long_turn()
    with modded.terminal() as terminal:
        terminal.say(TASK)
        assert_quick(api, api.requests[2])
        terminal.say("UNDONE wish")
        terminal.rewind_last_prompt()
        terminal.say("KEPT wish")
        assert_quick(api, api.requests[-1])
        terminal.say("/compact")
        terminal.say("go on")
        if modded.is_current:
            assert_quick(api, api.requests[-1])
        else:
            assert_normal(api, api.requests[-1])
            assert "from Claude Code 2.1.358" in last_compaction(project)["why_not"]
        assert said_by("User", api.requests[-1].text) == [TASK, "KEPT wish"]
        terminal.type("/eidos-fresh LAST wish")
        terminal.until(lambda: "LAST wish" in api.requests[-1].text)
    assert said_by("User", api.requests[-1].text) == [TASK, "KEPT wish", "go on"]
    assert api.requests[-1].text.count("EARLY remark") == 1


def test_escape_leaves_the_conversation_whole(api, modded):
    escaped = threading.Event()

    def slow_summariser(_):
        escaped.wait(60)
        return answer(SUMMARY, 1000)

    api.summariser = slow_summariser
    api.script = long_turn()
    with modded.terminal() as terminal:
        terminal.type(TASK)
        terminal.until(lambda: api.summaries)
        terminal.press("Escape")
        terminal.rest()
        escaped.set()
        assert (len(api.summaries), len(api.requests)) == (1, 2)
        assert modded.recorded("compact_boundary") == 0
        terminal.say("go on")  # The window is still full, so it compacts again.
    assert_quick(api, api.requests[-1])
    assert "EARLY remark" in api.requests[-1].text


@pytest.mark.parametrize(
    "obstacle", ["words", "pause", "hook after", "other mod", "managed settings"]
)
def test_it_steps_back_and_doctor_says_why(api, claude, project, obstacle):
    prompts = [TASK, "more", "/compact", "go on"]
    reason = obstacle
    if obstacle == "words":
        prompts[2] = "/compact keep the numbers"
    elif obstacle == "pause":
        prompts.insert(2, "/eidos-pause")
    elif obstacle == "hook after":
        add_hooks(project, PostCompact="true")
        reason = "PostCompact"
    elif obstacle == "other mod":
        add_mod(project.root / ".claude/skills/theirs", "($, event, next) => next(event)")
        reason = "skills/theirs"
    else:
        claude.args += GUARD
    claude.headless(*prompts)
    assert len(api.summaries) == 1
    assert_normal(api, api.requests[-1])
    assert api.requests[-1].text.count(HANDOVER) == (obstacle != "pause")
    assert reason in last_compaction(project)["why_not"]


def test_a_mod_that_we_have_missed_compacts_the_whole_conversation(api, claude, project):
    theirs = project.root / ".claude/skills/aaa"
    said = '"THEIRS " + event.messages[0].text'
    add_mod(theirs, f'($, event) => ({{messages: [{{role: "user", text: {said}, toolUses: []}}]}})')
    (theirs / "hooks/register.js").rename(theirs / "register.js")  # We search only hooks/.
    (theirs / "hooks/hooks.json").write_text('{"modules": ["../register.js"]}')
    api.script = long_turn()
    claude.headless(TASK)
    assert f"THEIRS {TASK}" in api.requests[-1].text


def test_a_hook_that_blocks_the_compaction_holds(api, claude, project):
    add_hooks(project, PreCompact="exit 2")
    claude.headless(TASK, "more", "/compact", "go on")
    assert api.summaries == []
    assert TASK in api.requests[-1].opening
    assert HANDOVER not in api.requests[-1].text


@pytest.mark.parametrize("failure", ["missing", "crashing", "hanging", "full disk"])
def test_without_pythons_handover_there_is_a_summary(api, claude, project, tmp_path, failure):
    script = project.root / ".claude/hooks/eidos.py"
    python = tmp_path / "bin/python3"
    if failure == "missing":
        python.parent.mkdir()
        python.symlink_to(os.path.realpath(sys.executable))
        claude.env["PATH"] = f"{python.parent}:{claude.environment()['PATH']}"
    elif failure == "full disk":  # No file can grow beyond a few bytes.
        limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9))"
        script.write_text(
            f"import sys\nif 'CompactOffer' in sys.argv: {limit}\n{script.read_text()}"
        )
    else:
        action = "sys.exit(1)" if failure == "crashing" else "time.sleep(600)"
        first_lines = f"import sys, time\nif 'CompactOffer' in sys.argv: {action}\n"
        script.write_text(first_lines + script.read_text())
        change_bridge(project, "ANSWER_MS = 20_000", "ANSWER_MS = 1000")
    project.errors_expected = failure == "full disk"
    replies = long_turn()

    def model(_):
        python.unlink(missing_ok=True)  # By now the hooks have told the bridge to run it.
        return replies.pop(0)

    api.script = model
    assert claude.headless(TASK) == ["All mended."]
    assert_normal(api, api.requests[-1])
    assert "no answer" in last_compaction(project)["why_not"]


def test_the_handover_outlives_python(api, claude, project):
    add_hooks(project, PreCompact="rm .claude/hooks/eidos.py")
    api.script = long_turn()
    claude.headless(TASK)
    assert_quick(api, api.requests[-1])


def test_a_refused_stub_is_followed_by_a_normal_compaction(api, modded, project):
    api.summariser = lambda request: answer(SUMMARY) if TASK in request.text else "It is refused."
    api.script = long_turn()
    assert modded.headless(TASK) == ["All mended."]
    assert_normal(api, api.requests[-1])
    assert api.requests[-1].text.count(HANDOVER) == 1
    assert "tried first, and failed" in last_compaction(project)["why_not"]


@pytest.mark.parametrize(
    ("line", "outcome"),
    [
        ("const messages = stubOf(", "summary"),
        ("const isFromClaudeCode =", "handover"),
        ("if (event.agent_id) return", "handover"),
        ("const additionalContext =", "handover"),
        ("const isSummary =", "handover and the stub's summary"),
    ],
    ids=["before cutting", "after compacting", "before the start", "after the start", "at the row"],
)
def test_a_handler_of_the_bridge_throws(api, claude, project, line, outcome):
    change_bridge(project, line, f'if (Date.now()) throw new Error("no"); {line}')
    api.script = long_turn()
    assert claude.headless(TASK) == ["All mended."]
    after = api.requests[-1]
    if outcome == "summary":
        assert_normal(api, after)
    elif outcome == "handover":
        assert_quick(api, after)
    assert after.text.count(HANDOVER) == 1
    assert said_by("User", after.text) == [TASK]


def test_two_copies_of_the_bridge_hand_over_once(api, claude, project, home):
    copy = shutil.copytree(project.root / BRIDGE, home / ".claude/skills/second")
    (copy / ".claude-plugin/plugin.json").write_text('{"name": "second"}')
    api.script = long_turn()
    claude.headless(TASK)
    assert len(api.summaries) == 1
    assert_quick(api, api.requests[-1])


@pytest.mark.parametrize(
    ("any_claude", "is_on"),
    [("claude", True), ("claude", False), ("old_claude", False)],
    indirect=["any_claude"],
)
def test_a_subagent_gets_its_own_work_back(api, any_claude, project, is_on):
    project.configure(quick_compaction=is_on)
    project.write("settings.env", "DB_PASSWORD=marmalade42\n")
    steps = [
        answer("OWN remark", 50_000, shell("cat settings.env; echo $((6 * 7))FIRST")),
        answer("", FULL, shell("true")),
        answer("Found it."),
    ]
    helper = {"description": "look", "prompt": "HELPER task", "subagent_type": "general-purpose"}
    of_helper = []

    def script(request):
        if TASK in request.opening:
            return answer() if request.turns else answer("", 20_000, ("Agent", helper))
        of_helper.append(request)
        return steps.pop(0)

    api.script = script
    any_claude.headless(TASK)
    told = of_helper[-1].text
    assert SUMMARISERS_WORDS in told
    assert told.count("Your task, from the agent that started you:\n> HELPER task") == 1
    assert "OWN remark" in told
    assert "42FIRST" in told
    assert "| DB_PASSWORD=[redacted]" in told
    assert TASK not in told
    assert [request for request in api.requests if HANDOVER in request.text] == of_helper[-1:]
