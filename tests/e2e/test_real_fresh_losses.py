"""/eidos-fresh loses nothing in silence: neither what /compact keeps, nor a word that was typed."""

import json
import re
import signal
import threading
from pathlib import Path

import pytest

from support import claude as programs
from support.api import answer
from support.processes import PATIENCE
from support.project import said_by

TASK = "Keep the LEXER small."
WORDS = "now run the TESTS"


@pytest.fixture(params=["current", "first with mods"])
def either_version(request, claude):
    if request.param != "current":
        claude.program = programs.old(programs.FIRST_SDK_WITH_MODS)


def converse(api, terminal, prompt):
    """Returns the first request that follows, once the turn is over."""
    before = len(api.requests)
    terminal.type(prompt)
    terminal.until(lambda: len(api.requests) > before)
    terminal.rest()
    return api.requests[before]


def add_slow_hook(project, event, pattern):
    """Holds an event whose input has the pattern. Returns files for "has begun" and "may end"."""
    begun, release = project.root.parent / "begun", project.root.parent / "release"
    wait = f"touch {begun}; until [ -e {release} ]; do sleep 0.02; done"
    hook = {"type": "command", "command": f"if grep -q '{pattern}'; then {wait}; fi"}
    settings = {"hooks": {event: [{"hooks": [hook]}]}}
    project.write(".claude/settings.local.json", json.dumps(settings))
    return begun, release


def test_skills_tasks_the_folder_and_background_work(api, claude, project, either_version):
    project.write(".claude/skills/deploy/SKILL.md", "---\ndescription: d\n---\nDeploy in BLUE.")
    project.write(".claude/commands/tidy.md", "---\ndescription: d\n---\nTidy with a BROOM.")
    project.write("sub/a.txt", "")
    claude.tools += ",Skill,Monitor,CronCreate,TaskList"
    load = ("Skill", {"skill": "deploy"})
    wake_up = {"delaySeconds": 3000, "reason": "CI", "prompt": "Look at the BUILD", "noop": False}
    calls = [
        *(("TaskCreate", {"subject": name, "description": "d"}) for name in ("OLD", "ONE", "TWO")),
        ("TaskUpdate", {"taskId": "1", "status": "completed"}),
        ("TaskUpdate", {"taskId": "2", "status": "in_progress"}),
        ("TaskUpdate", {"taskId": "3", "addBlockedBy": ["2"]}),
        ("Bash", {"command": "sleep 600", "run_in_background": True}),
        ("Bash", {"command": "cd sub"}),
        ("CronCreate", {"cron": "0 0 29 2 *", "prompt": "Water the FERN"}),
        ("ScheduleWakeup", wake_up),
    ]
    api.script = [answer("", 20_000, load), answer("", 20_000, load, *calls), answer("Shall I?")]
    with claude.terminal() as terminal:
        converse(api, terminal, "/tidy up")
        terminal.expect("Shall I?")
        api.script = [answer("", 20_000, ("TaskList", {})), answer("Listed?")]
        first = converse(api, terminal, f"/eidos-fresh {WORDS}").text
        terminal.expect("Listed?")
        listed = api.requests[-1].news
        second = converse(api, terminal, "/eidos-fresh").text
    assert "> deploy\n| Deploy in BLUE." in first
    assert "> tidy\n| Tidy with a BROOM." in first
    assert "#1 [in_progress] ONE\n#2 [pending] TWO [blocked by #1]" in listed
    assert "Your task list has the open tasks again" in first
    assert f"may be in another now:\n> {project.root}/sub" in first
    assert "load it again before you go on:\n> deploy" in second
    for told in (first, second):
        running = told.partition("Still running in the background:")[2]
        assert Path(re.search(r"sleep 600\n> Its output goes to (.+)", running)[1]).exists()
        assert 'for "0 0 29 2 *": "Water the FERN"' in running
        assert re.search(r'> wake-up at 20.*: "Look at the BUILD"', running)


def test_a_draft_plan_and_the_goal(api, claude):
    def draft(request):
        api.script = []
        path = re.search(r"/\S*/plans/[\w-]+\.md", request.text)[0]
        edit = {"file_path": path, "old_string": "one", "new_string": "TWO"}
        write = {"file_path": path, "content": "Take one step."}
        return answer("", 20_000, ("Write", write), ("Edit", edit))

    api.script = draft
    with claude.terminal("--permission-mode", "plan") as terminal:
        terminal.say(TASK)
        converse(api, terminal, "/goal the DOCS build")
        terminal.say("/goal clear")
        converse(api, terminal, "/goal the TESTS pass")
        told = converse(api, terminal, "/eidos-fresh").text
        terminal.expect("Your /goal has ended. To set it again, type: /goal the TESTS pass")
    assert re.search(r"Your draft of a plan.*\n> /.*\n\| Take TWO step\.", told)
    assert re.search(r"(?s)DOCS build.*cancelled the /goal.*TESTS pass", told)
    assert "no longer checks it:\n> the TESTS pass\n" in told


def test_claude_codes_own_notes_come_by_the_first_result(api, claude, project, either_version):
    look = ("Read", {"file_path": str(project.write("CLAUDE.md", "Indent with TABS."))})
    api.script = [answer(), answer("", 20_000, look), answer("Read it.")]
    with claude.terminal("--permission-mode", "plan") as terminal:
        terminal.say(TASK)
        first = converse(api, terminal, f"/eidos-fresh {WORDS}").text
        terminal.expect("Read it.")
    assert all(text in first for text in ("Indent with TABS.", "Plan mode is still on"))
    notes = ("Plan mode is active", "Primary working directory", "skills are available")
    assert all(note in api.requests[2].text for note in notes)


@pytest.mark.parametrize("command", [f"/eidos-fresh {WORDS}", "/eidos-fresh"])
def test_the_turn_can_be_rewound_and_the_handover_stays(api, claude, project, command):
    notes = project.write("notes.txt", "mine")
    write = ("Write", {"file_path": str(notes), "content": "overwritten"})
    api.script = [answer(), answer("", 20_000, write), answer("Written.")]
    with claude.terminal() as terminal:
        terminal.say(TASK)
        converse(api, terminal, command)
        terminal.expect("Written.")
        terminal.rest()
        terminal.say("/rewind")
        terminal.press("Up", "Enter")
        terminal.expect("Restore code and conversation")
        terminal.rest()
        terminal.confirm("Restore code and conversation")
        terminal.until(lambda: notes.read_text() == "mine")
        terminal.rest()
        terminal.press("Ctrl+U")
        after_rewind = converse(api, terminal, "Try again.")
        next_handover = converse(api, terminal, "/eidos-fresh")
    assert said_by("User", after_rewind.text) == [TASK]
    assert said_by("User", next_handover.text) == [TASK, "Try again."]


@pytest.mark.parametrize(
    ("event", "pattern"), [("SessionStart", '"clear"'), ("UserPromptSubmit", f'"{WORDS}')]
)
def test_escape_at_once_loses_no_words(api, claude, project, either_version, event, pattern):
    begun, release = add_slow_hook(project, event, pattern)
    with claude.terminal() as terminal:
        terminal.say(TASK)
        terminal.type(f"/eidos-fresh {WORDS}")
        terminal.until(begun.exists)
        terminal.press("Escape")
        release.touch()
        # The words are sent all the same, or stand in the conversation, or are back in the box.
        signs = ("The script has run out.", "Interrupted", "Enter sends them")
        terminal.until(
            lambda: any(sign in terminal.screen.partition("/clear")[2] for sign in signs)
        )
        terminal.rest()
        told = converse(api, terminal, " Go on.").text
    # Escape can also put the whole command back into the box, after its words were sent. Enter
    # then starts afresh once more, and the words are in that handover.
    assert said_by("User", told) in ([TASK], [TASK, WORDS])
    assert WORDS in told


@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGKILL], ids=["closed", "killed"])
def test_a_last_prompt_comes_back_as_unanswered(api, claude, ending):
    ended = threading.Event()
    api.script = lambda _: (len(api.requests) != 2 or ended.wait(PATIENCE)) and answer()
    with claude.terminal() as terminal:
        terminal.say(TASK)
        terminal.type(WORDS)
        terminal.until(lambda: len(api.requests) == 2 and claude.recorded(WORDS))
        terminal.child.kill(ending)
        terminal.until(lambda: not terminal.family.head_is_alive())
    ended.set()
    with claude.terminal() as terminal:
        told = converse(api, terminal, "/eidos-resume LEXER small").text
        next_handover = converse(api, terminal, "/eidos-fresh").text
    assert f"> {WORDS}\n(That message got no answer." in told
    assert "to take up, by typing:\n> LEXER small" in next_handover


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="It stands for the full disk.")
def test_it_does_not_clear_prompts_that_a_full_disk_has_lost(api, claude, either_version):
    with claude.terminal() as terminal:
        terminal.say(TASK)
        terminal.until(lambda: claude.recorded("The script has run out."))
        transcript = claude.transcript()
        aside = transcript.rename(transcript.with_suffix(".aside"))
        transcript.symlink_to("/dev/full")
        terminal.say("Never touch the LEDGER.")
        terminal.say("Is that clear?")  # By its answer, Claude Code has tried to write the other.
        aside.replace(transcript)
        terminal.say("/eidos-fresh")
        terminal.expect("nothing was cleared, as Claude Code's transcript lacks")
    assert len(claude.transcripts()) == 1


def test_a_prompt_that_was_taken_back_does_not_count_as_lost(api, claude, project, either_version):
    begun, release = add_slow_hook(project, "UserPromptSubmit", "DROP")
    with claude.terminal() as terminal:
        terminal.say(TASK)
        terminal.type("DROP the table")
        terminal.until(begun.exists)
        terminal.press("Escape")
        terminal.until(lambda: "DROP" in terminal.box)
        release.touch()
        terminal.rest()
        terminal.press("Ctrl+U")
        told = converse(api, terminal, "/eidos-fresh").text
    assert said_by("User", told) == [TASK]


def test_a_flag_clears_nothing_and_a_slash_waits_in_the_box(api, claude):
    with claude.terminal() as terminal:
        terminal.say(TASK)
        terminal.say("/eidos-fresh --dry-run")
        terminal.expect("eidos.py show")
        terminal.until(lambda: "eidos-fresh" not in terminal.box)
        assert (len(api.requests), len(claude.transcripts())) == (1, 1)
        terminal.type("/eidos-fresh /tmp/a.log has the ERROR")
        terminal.expect("Enter sends them")
        terminal.until(lambda: "/tmp/a.log has the ERROR" in terminal.box)
        terminal.press("Enter")
        terminal.until(lambda: api.requests[1:])
    assert all(text in api.requests[1].text for text in (TASK, "/tmp/a.log has the ERROR"))


def test_another_plugins_prompt_is_not_the_users(api, claude, project, either_version):
    plugin = ".claude/skills/other"
    project.write(f"{plugin}/.claude-plugin/plugin.json", '{"name": "other"}')
    project.write(f"{plugin}/hooks/hooks.json", '{"modules": ["./main.js"]}')
    project.write(
        f"{plugin}/hooks/main.js",
        """let hasSent = false;
        export function register(on) {
          on("turn.complete", ($, event, next) => {
            if (!hasSent) $.clock.after(0, () => $.prompt.submit({ text: "PING", asUser: true }));
            hasSent = true;
            return next(event);
          });
        }""",
    )
    # The loop waits for its background command, and so is still on when the plugin speaks.
    serve = ("Bash", {"command": "sleep 600", "run_in_background": True})
    done = answer("<promise>DONE</promise>")
    api.script = [answer("", 20_000, serve), answer("Started."), done]
    with claude.terminal() as terminal:
        terminal.type("/eidos-loop --until DONE serve the site")
        terminal.expect("the loop has ended, because")
        assert "because the task is done" in terminal.screen
        terminal.rest()
        told = converse(api, terminal, "/eidos-fresh").text
    assert said_by("User", told) == ["/eidos-loop --until DONE serve the site"]
    assert 'from the plugin "other":\n| PING' in told
