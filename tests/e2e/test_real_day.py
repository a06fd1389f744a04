"""One piece of work through every kind of handover, after which each step is still found."""

import re

from support.api import answer
from support.desk import TICKET, add_desk
from support.project import said_by

CLEARS_FOR_PLAN = (
    '{"showClearContextOnPlanAccept": true, "permissions": {"disableAutoMode": "disable"}}'
)
TASK = "Plan the invoice export. Never write to the ledger."
PROMPTS = [TASK, "File a ticket.", "Add the totals.", "Add the currency."]
PARTS = ["dates", "refunds", "docs", "tests", "release"]


def echo(word):
    return answer("", 20_000, ("Bash", {"command": f"echo {word} $((6 * 7))"}))


def write_plan(request):
    path = re.search(r"/\S*/plans/[\w-]+\.md", request.text)[0]
    return answer("", 20_000, ("Write", {"file_path": path, "content": "Use one CSV FILE."}))


def test_a_plan_both_compactions_five_fresh_starts_a_resume_and_forget(api, claude, project):
    add_desk(claude, project)
    claude.tools += ",Skill"
    project.write(".claude/skills/deploy/SKILL.md", "---\ndescription: d\n---\nDeploy in BLUE.")
    replies = []

    def next_reply(request):
        reply = replies.pop(0) if replies else answer()
        return reply(request) if callable(reply) else reply

    def converse(terminal, prompt, *calls):
        """Returns the turn's first request, once the turn is over."""
        before = len(api.requests)
        last_words = f"Turn {before} is over."
        replies.extend([*calls, answer(last_words)])
        terminal.type(prompt)
        terminal.expect(last_words)
        terminal.rest()
        return api.requests[before].text

    api.script = next_reply
    with claude.terminal("--permission-mode", "plan", "--settings", CLEARS_FOR_PLAN) as terminal:
        replies += [echo("look"), write_plan, answer("", 20_000, ("ExitPlanMode", {}))]
        replies += [echo("build"), answer("It is built.")]
        terminal.say(TASK)
        terminal.confirm("clear context")
        terminal.expect("It is built.")
        terminal.rest()
        calls = (TICKET, {"title": "Wrong rate"}), ("Skill", {"skill": "deploy"})
        converse(terminal, PROMPTS[1], answer("", 20_000, *calls))
        terminal.say("/compact")
        beside_summary = converse(terminal, PROMPTS[2])
        project.configure(quick_compaction=True)
        converse(terminal, PROMPTS[3])
        terminal.say("/compact")
        terminal.expect("compacted quickly")
        for part in PARTS:
            converse(terminal, f"/eidos-fresh now do the {part}", echo(part))
        terminal.quit()
    assert "| Filed as OPS-42" in beside_summary

    with claude.terminal() as terminal:
        converse(terminal, "Why is the logo blurry?")
        terminal.say("/clear")
        told = converse(terminal, "/eidos-resume invoice export")
        terminal.quit()
    assert said_by("User", told) == PROMPTS + [f"now do the {part}" for part in PARTS]
    assert (told.count("Use one CSV FILE."), told.count("before you go on:\n> deploy")) == (1, 1)
    assert ("No result" in told, "interrupted" in told) == (False, False)
    steps = re.findall(r"#(\d+) Ran:\n> echo (\w+)", told)
    assert [word for _, word in steps] == ["look", "build", *PARTS]
    for number, word in steps:
        whole = f"#{number} Ran:\n> echo {word} $((6 * 7))\n| {word} 42\n"
        assert project.cli("show", number).stdout == whole

    [refunds] = [path for path in project.records() if "do the refunds" in path.read_text()]
    assert project.cli("forget", refunds.name).returncode == 0
    left = project.cli("show").stdout
    assert [part for part in PARTS if part in left] == ["dates", "docs", "tests", "release"]
    assert (TASK in left, "No record" in project.cli("search", "refunds").stdout) == (True, True)
