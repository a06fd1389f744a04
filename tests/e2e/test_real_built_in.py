"""The claims of docs/built-in.md, with our hooks taken out."""

import json

import pytest

from support.api import answer
from support.processes import PATIENCE


@pytest.fixture(autouse=True)
def no_hooks(project):
    project.settings.unlink()


def read(path):
    return answer("", 20_000, ("Read", {"file_path": str(path)}))


def test_path_rules(api, claude, project):
    project.write(".claude/rules/db.md", "---\npaths: ['db/**']\n---\nMigrations only go forward.")
    api.script = [read(project.write("a.txt", "x")), read(project.write("db/a.sql", "x")), answer()]
    claude.headless("look")
    assert ["only go forward" in x.text for x in api.requests] == [False, False, True]


def test_agents_md_is_read_unless_there_is_a_claude_md(api, claude, project):
    project.write("AGENTS.md", "Indent with tabs.")
    claude.headless("a")
    project.write("CLAUDE.md", "Something else.")
    claude.headless("b")
    project.write("CLAUDE.md", "@AGENTS.md")
    claude.headless("c")
    assert ["Indent with tabs." in x.text for x in api.requests] == [True, False, True]


def test_long_output_is_cut(api, claude):
    api.script = [answer("", 20_000, ("Bash", {"command": "seq 100000"})), answer()]
    claude.headless("count")
    assert "saved to" in api.requests[1].news
    assert len(api.requests[1].news) < 10_000


def test_an_overflow_is_followed_by_a_compaction(api, claude):
    too_long = "prompt is too long: 1000500 tokens > 1000000 maximum"
    api.script = [answer("a"), answer("b"), too_long, answer("recovered")]
    assert claude.headless("one", "two", "three")[-1] == "recovered"
    assert len(api.summaries) == 1


def test_the_task_list_survives_a_compaction(api, claude):
    create = ("TaskCreate", {"subject": "Write the docs", "description": "All"})
    api.script = [
        answer("", 20_000, create),
        answer(),
        answer("", 9000, ("TaskList", {})),
        answer(),
    ]
    claude.headless("plan", "/compact", "go on")
    assert "Write the docs" in api.requests[3].news


def test_open_tasks_are_recalled_after_ten_replies(api, claude):
    create = ("TaskCreate", {"subject": "Write the docs", "description": "All"})
    steps = [("Bash", {"command": f"echo {n}"}) for n in range(11)]
    api.script = [answer("", 20_000, call) for call in (create, *steps)] + [answer()]
    claude.headless("work")
    reminded = [n for n, x in enumerate(api.requests) if "[pending] Write the docs" in x.news]
    assert reminded == [11]


def test_a_notification_reaches_the_terminal(api, claude, project):
    project.write(".claude/settings.json", json.dumps({"preferredNotifChannel": "iterm2"}))
    api.script = [answer("", 20_000, ("WebSearch", {"query": "never run"}))]
    with claude.terminal() as terminal:
        terminal.type("search")
        terminal.child.expect(rb"\x1b\]9;[^\x07]*Claude needs your", timeout=PATIENCE)


def test_permissions_deny_keeps_a_file_from_the_model(api, claude, project):
    project.write(".claude/settings.json", json.dumps({"permissions": {"deny": ["Read(.env)"]}}))
    api.script = [read(project.write(".env", "A=hush")), answer()]
    claude.headless("look")
    assert ("denied" in api.requests[1].news, "hush" in api.requests[1].text) == (True, False)
