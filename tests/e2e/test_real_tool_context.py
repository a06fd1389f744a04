import contextlib
import json
import re
import subprocess
from pathlib import Path

import pytest

from support.api import answer
from support.library import add_recipes

SPEC = "---\ntldr: Money is in whole cents.\n---\n## Mapping\n> [[src/pay/]]\n"


def calls(*each):
    return [answer("", 20_000, call) for call in each] + [answer()]


def running_commands():
    """From /proc where there is one, since a small Linux image has no ps."""
    if not Path("/proc/self").exists():
        return subprocess.check_output(["ps", "-eww", "-o", "args"], text=True)
    commands = []
    for path in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            commands.append((path / "cmdline").read_text(errors="replace"))
    assert commands
    return "\n".join(commands)


def read(path):
    return ("Read", {"file_path": str(path)})


def test_a_spec_and_a_readme_come_once_and_again_after_a_compaction(api, any_claude, project):
    project.configure(readme_context=True)
    project.write("eidos/spec - pay - cents.md", SPEC)
    project.write("src/README.md", "All of src is typed.")
    one, two = (project.write(f"src/pay/{name}.py", "x = 1\n") for name in "ab")
    api.script = calls(read(one), read(two)) + calls(read(two))
    any_claude.headless("look", "/compact", "again")
    for text in ("Money is in whole cents.", "All of src is typed."):
        assert [text in request.news for request in api.requests] == [
            False,
            True,
            False,
            False,
            True,
        ]


@pytest.mark.parametrize("through_link", ["the call", "the start"])
def test_a_path_through_a_link_to_the_project_counts(api, claude, project, tmp_path, through_link):
    project.configure(readme_context=True)
    project.write("eidos/spec - pay - cents.md", SPEC)
    project.write("eidos/rules/pay.md", "---\npaths: [/src/pay/*.py]\n---\nAsk the treasurer.")
    project.write("src/README.md", "All of src is typed.")
    project.write("src/pay/a.py", "x = 1\n")
    (tmp_path / "var").symlink_to(tmp_path)
    linked = tmp_path / "var" / project.root.name
    start, named = (project.root, linked) if through_link == "the call" else (linked, project.root)
    claude.env["PWD"] = str(start)
    api.script = calls(read(named / "src/pay/a.py"))
    claude.headless("look", cwd=start)
    for text in ("x = 1", "Money is in whole cents.", "Ask the treasurer.", "All of src is typed."):
        assert text in api.requests[1].news


def test_a_spec_follows_the_model_into_a_worktree(api, claude, project):
    project.write("eidos/spec - pay - cents.md", SPEC)
    project.write("src/pay/a.py", "x = 1\n")
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in (["add", "."], ["commit", "-qm", "start"]):
        subprocess.run([*git, *words], cwd=project.root, check=True)
    inside = project.root / ".claude/worktrees/side/src/pay/a.py"
    api.script = calls(("EnterWorktree", {"name": "side"}), read(inside))
    claude.headless("look")
    assert "x = 1" in api.requests[2].news
    assert "Money is in whole cents." in api.requests[2].news


def test_the_shipped_rules_warn_and_stop_nothing(api, claude, project):
    example, real = project.write(".env.example", "A="), project.write(".env.production", "A=seen")
    api.script = calls(read(example), read(real), ("Bash", {"command": "git rebase -i HEAD~2"}))
    claude.headless("look")
    assert "Rule from" not in api.requests[1].news
    assert "may hold secrets" in api.requests[2].news
    assert "A=seen" in api.requests[2].news
    assert "waits for a terminal" in api.requests[3].news


def test_a_keyword_brings_its_rule_with_the_prompt(api, claude, project):
    project.write("eidos/rules/ship.md", "---\nprompt: '\\bdeploy'\n---\nNever on a Friday.")
    claude.headless("hello", "Deploy it")
    assert ["Never on a Friday." in request.news for request in api.requests] == [False, True]


def test_a_slow_expression_neither_stops_the_call_nor_runs_on(api, claude, project):
    project.errors_expected = True
    project.write("eidos/rules/slow.md", "---\npattern: '(a+)+$'\n---\nNever seen.")
    api.script = calls(("Bash", {"command": f"echo $((6*7)) {'a' * 60}!"}))
    assert claude.headless("go") == ["Done."]
    assert "42 aaa" in api.requests[1].news
    assert str(project.root.parent) not in running_commands()
    assert "eidos/rules/slow.md took over 1 s" in project.cli("doctor").stdout


def test_each_rejected_edit_is_explained(api, any_claude, project):
    path = project.write("a.txt", "x x <tool_use_error>No changes to make\n")
    edits = [("zz", "y"), ("x", "y"), ("x x", "x x")]
    edits = [("Edit", {"file_path": str(path), "old_string": a, "new_string": b}) for a, b in edits]
    api.script = calls(read(path), *edits)
    any_claude.headless("edit")
    assert "was rejected" not in api.requests[1].news
    for request, why in zip(api.requests[2:], ("not found", "several times", "change nothing")):
        assert f"{why}. Read the file again before you retry." in request.news


def test_the_write_guard_asks_only_about_an_unread_file(api, claude, project):
    project.configure(write_guard=True, context_delivery="quiet")
    seen, unseen = project.write("seen.txt", "old"), project.write("unseen.txt", "old")
    writes = [("Write", {"file_path": str(path), "content": "new"}) for path in (seen, unseen)]
    api.script = calls(read(seen), *writes)
    with claude.terminal() as terminal:
        terminal.type("write")
        terminal.expect("eidos: this replaces")
        assert (seen.read_text(), unseen.read_text()) == ("new", "old")
        terminal.rest()
        terminal.confirm("eidos: this replaces")
        terminal.until(lambda: len(api.requests) == 4)
    assert unseen.read_text() == "new"


def test_the_audit_log_has_a_line_for_each_parallel_call(api, claude, project):
    project.configure(audit_log=True)
    names = [".env", *(f"{n}.txt" for n in range(5))]
    api.script = [answer("", 20_000, *(read(project.write(name, "hush")) for name in names))]
    claude.headless("look")
    lines = [json.loads(x) for x in (project.stored / "audit.jsonl").read_text().splitlines()]
    expected = {name: [] for name in names} | {".env": ["eidos/rules/sensitive-files.md"]}
    assert {line["target"]: line["rules"] for line in lines} == expected


def test_a_spec_comes_with_a_mention_a_command_and_a_search(api, any_claude, project):
    for name, item in (("a", "`a.py`"), ("b", "[b](../b.py)"), ("c", "c.py")):
        project.write(f"{name}.py", "x = 1\n")
        project.write(f"eidos/{name}.md", f"---\ntldr: <{name}>\n---\n## Mapping\n- {item}\n")
    api.script = calls(("Bash", {"command": "wc b.py"}), ("Grep", {"pattern": "x", "path": "c.py"}))
    any_claude.headless("Look at @a.py, please", args=["--tools", "Bash,Read,Grep"])
    assert [re.findall(r"md: <(\w)>", x.news) for x in api.requests] == [["a"], ["b"], ["c"]]
    assert "No such tool" not in api.requests[2].news


def test_rules_as_people_write_them(api, claude, project):
    project.write("eidos/rules/a.md", "# A\n\n---\npaths: src/**/*.ts, lib/**/*.ts\n---\n<a>")
    project.write("eidos/rules/b.md", "---\napplyTo: “web/**/*.{ts,tsx}”\n---\n<b>")
    project.write("team/c.md", "---\nfiles: '*.sql'\n---\n<c>")
    (project.root / "eidos/rules/team").symlink_to("../../team")
    names = ["a.txt", "lib/a.ts", "web/b.tsx", "c.sql"]
    api.script = calls(*(read(project.write(name, "x")) for name in names))
    claude.headless("look")
    found = [re.findall(r"<([abc])>", request.news) for request in api.requests[1:]]
    assert found == [[], ["a"], ["b"], ["c"]]


def test_the_recipes(api, claude, project):
    add_recipes(project)
    path = str(project.root / "migrations/a.py")
    api.script = calls(
        ("Write", {"file_path": path, "content": "# Set x to one\nx = 1\n"}),
        ("Edit", {"file_path": path, "old_string": "1", "new_string": "2"}),
        ("Bash", {"command": "grep -rn nowhere ."}),
    )
    claude.headless("Prepare the release")
    found = [re.findall(r"Rule from eidos/rules/(\w+)", request.news) for request in api.requests]
    assert found == [["release"], ["comments"], ["migrations"], ["search"]]


def test_the_specs_are_listed_at_the_start_and_after_a_compaction(api, any_claude, project):
    project.write("eidos/spec - pay - cents.md", SPEC)
    any_claude.headless("hello")
    any_claude.headless("go on", "/compact", "again", args=["--continue"])
    listed = "Newest change first:\n- spec - pay - cents.md\n"
    assert [request.text.count(listed) for request in api.requests] == [1, 1, 1]
    assert "- spec - context tracking" not in api.requests[0].text
    assert "A new spec goes in `eidos/spec - " in api.requests[0].text
