"""Starts in subfolders, personal hooks, and what `doctor` learns from real sessions."""

import json
import shutil

import pytest

from eidos_hooks.claude import schema
from support.api import answer
from support.released import THIRD
from support.settings import bare_repository, findings, findings_in, git, load, personal_cli, put

SNIPPET = "Spell the word colour with a u."
LOCAL = ".claude/settings.local.json"
NO_HOOKS = "fault: None of our hooks ran in Claude Code's newest session"


def prepare(project):
    project.write("eidos/inject/feature/spelling.md", SNIPPET)
    project.write("src/pay/card.py", "")
    return project.root / "src/pay"


def converse(claude, cwd=None, args=()):
    """Two turns. Asserts that the guidance and the reading each came exactly once."""
    claude.api.script = [answer("One.", 40_000), answer("Two.", 41_000)]
    claude.headless("First", "Second", cwd=cwd, args=["--model", "claude-sonnet-4-6", *args])
    last = claude.api.requests[-1]
    assert (last.text.count(SNIPPET), last.text.count("[context used: 20%]")) == (1, 1)
    assert "cannot run" not in json.dumps(claude.printed)


def served_by(project):
    locks = (project.stored / "sessions").glob("*.lock")
    return {"personal" if lock.name.endswith(".user.lock") else "project" for lock in locks}


@pytest.mark.parametrize("also_shared", [False, True])
def test_local_wiring_serves_a_subfolder_and_the_root_once(claude, project, also_shared):
    subfolder = prepare(project)
    if not also_shared:
        project.cli("unwire")
    project.cli("wire", "--local")
    converse(claude, subfolder)
    converse(claude)
    assert len(list(claude.home.glob(".claude/projects/*/eidos"))) == 1
    assert findings(project) == []


def test_old_versions_hear_local_and_shared_wiring_once(old_claude, project):
    prepare(project)
    project.cli("wire", "--local")
    converse(old_claude)


def test_a_private_install_serves_a_worktree_that_lacks_it(claude, project, tmp_path):
    prepare(project)
    project.cli("unwire")
    project.cli("wire", "--local")
    git(project.root, "add", "src")
    git(project.root, "commit", "-qm", "Start")
    git(project.root, "worktree", "add", "-q", tmp_path / "worktree")
    converse(claude, tmp_path / "worktree/src")


def test_personal_hooks_serve_a_repository_once_it_has_the_folder(any_claude, project, tmp_path):
    assert project.cli("wire", "--user").returncode == 0
    other = bare_repository(tmp_path / "other")
    (other.root / "eidos").rmdir()
    any_claude.headless("Hello", cwd=other.root)
    assert "context used" not in any_claude.api.requests[-1].text
    assert [path.name for path in other.root.iterdir()] == [".git"]
    converse(any_claude, prepare(other))
    assert git(other.root, "status", "--porcelain") == "?? eidos/\n?? src/\n"
    assert served_by(other) == {"personal"}
    assert (
        findings_in(personal_cli(any_claude.home / ".claude", other.root, "doctor", "--json")) == []
    )


def test_personal_hooks_in_a_terminal_with_their_own_folder(api, claude, project, tmp_path):
    folder = tmp_path / "my 'Claude' $folder"
    assert project.cli("wire", "--user", CLAUDE_CONFIG_DIR=str(folder)).returncode == 0
    other = bare_repository(tmp_path / "other")
    claude.trust(other.root / "eidos")
    shutil.copy(claude.home / ".claude.json", folder)
    claude.env["CLAUDE_CONFIG_DIR"] = str(folder)
    api.script = [answer("Done.", 40_000)]
    with claude.terminal(cwd=other.root / "eidos") as terminal:
        terminal.say("Hello")
        terminal.expect("context 10%")
        terminal.say("Again")
        terminal.say("/eidos-pause")
        terminal.expect("paused")
    assert api.requests[1].news.count("[context used: 10%]") >= 1
    assert len(api.requests) == 2


def test_in_a_subfolder_the_personal_bridge_and_resume_work(api, claude, project, home, tmp_path):
    project.cli("wire", "--user")
    other = bare_repository(tmp_path / "other")
    subfolder = prepare(other)
    with claude.terminal(cwd=subfolder) as terminal:
        for prompt in ("Keep the LEXER small.", "/clear", "/eidos-resume"):
            terminal.say(prompt)
    resumed = next(x for x in api.requests if "Take up the earlier work" in x.news)
    assert "Keep the LEXER small." in resumed.news
    report = json.loads(personal_cli(home / ".claude", subfolder, "doctor", "--json").stdout)
    assert (report["window"]["figures_from"], report["findings"]) == ("claude-code", [])


def test_the_commands_work_once_when_both_copies_have_them(api, any_claude, project):
    project.cli("wire", "--user")
    api.script = [answer("<promise>DONE</promise>")]
    any_claude.headless("/eidos-loop --max 3 tidy up")
    assert api.requests[0].text.count("round 1 of 3") == 1
    assert served_by(project) == {"project"}


def as_released(project):
    put(project, (THIRD / "project/.claude/settings.json").read_text())


def only_local(project):
    project.cli("unwire")
    project.cli("wire", "--local")


def with_a_known_flaw(project):
    put(project, {**load(project), "cleanupPeriodDays": 0})


def with_an_unlisted_flaw(project):
    assert not schema.is_dropped({"spinnerTipsEnabled": "no"})
    put(project, {**load(project), "spinnerTipsEnabled": "no"})


def with_a_flaw_for_old_versions(project):
    settings = load(project)
    settings["hooks"]["Stop"].append(
        {"hooks": [{"type": "command", "command": ":", "timeout": "5"}]}
    )
    put(project, settings)


@pytest.mark.parametrize(
    ("change", "start", "args", "on_current", "on_old"),
    [
        (None, "", [], "project", "project"),
        (None, "src/pay", [], "personal", "personal"),
        (None, "", ["--setting-sources", "user"], "personal", "personal"),
        (as_released, "", [], "project", "project"),
        (only_local, "src/pay", [], "project", "personal"),
        (with_a_known_flaw, "", [], "personal", "personal"),
        (with_an_unlisted_flaw, "", [], "personal", "personal"),
        (with_a_flaw_for_old_versions, "", [], "project", "personal"),
    ],
)
def test_personal_hooks_stand_down_exactly_where_the_projects_run(
    any_claude, old_program, project, change, start, args, on_current, on_old
):
    prepare(project)
    project.cli("wire", "--user")
    if change:
        change(project)
    converse(any_claude, project.root / start, args)
    assert served_by(project) == {on_old if any_claude.program == old_program else on_current}


def test_personal_hooks_hand_over_when_a_mended_session_is_resumed(claude, project):
    prepare(project)
    project.cli("wire", "--user")
    sound = load(project)
    with_an_unlisted_flaw(project)
    converse(claude)
    put(project, sound)
    claude.api.script = [answer("Three.", 60_000), answer("Four.", 61_000)]
    claude.headless("Third", "Fourth", args=["--continue", "--model", "claude-sonnet-4-6"])
    readings = [line for line in claude.printed if "[context used: 30%]" in json.dumps(line)]
    assert len(readings) == 1
    assert claude.api.requests[-1].text.count("[context used: 30%]") == 1


def test_personal_hooks_run_none_of_a_repositorys_code(any_claude, project, tmp_path):
    project.cli("wire", "--user")
    other = bare_repository(tmp_path / "other")
    ran = tmp_path / "ran"
    # Claude Code runs git too, which is its own affair.
    note_if_from_hook = f"[ -z \"$CLAUDE_PROJECT_DIR\" ] || : > '{ran}'"
    for name in (".claude/hooks/eidos.py", ".claude/hooks/eidos_hooks/__init__.py", "json.py"):
        other.write(name, f"open({str(ran)!r}, 'w')")
    for name in ("python3", "python", "git", ".venv/bin/python3", ".venv/bin/git"):
        other.write(name, f"#!/bin/sh\n{note_if_from_hook}\nexit 1\n").chmod(0o755)
    prepare(other)
    any_claude.env.update(
        PATH=f".:{other.root}/.venv/bin:/usr/bin:/bin", PYTHONPATH=str(other.root)
    )
    converse(any_claude, other.root)
    any_claude.headless("Third", "/compact", cwd=other.root)  # For the snapshot, git is asked.
    assert other.records()
    assert not ran.exists()


@pytest.mark.parametrize("cause", ["subfolder", "flag", "value"])
def test_doctor_notices_a_session_without_hooks(any_claude, project, cause):
    subfolder = prepare(project)
    sound = load(project)
    if cause == "value":
        with_an_unlisted_flaw(project)
    any_claude.headless(
        "Hello",
        cwd=subfolder if cause == "subfolder" else None,
        args=["--bare"] if cause == "flag" else [],
    )
    assert SNIPPET not in any_claude.api.requests[-1].text
    doctor = project.cli("doctor")
    assert (doctor.returncode, NO_HOOKS in doctor.stdout) == (1, True)
    assert "`claude doctor`" in doctor.stdout
    assert ("started in src/pay/" in doctor.stdout) == (cause == "subfolder")
    if cause == "value":
        put(project, sound)
    converse(any_claude)
    shutil.rmtree(project.stored)
    assert findings(project) == []


def test_doctor_reports_the_delivery_that_the_session_uses(api, claude, project, home):
    put(project, {"env": {"EIDOS_CONTEXT_DELIVERY": "quiet"}}, home / ".claude/settings.json")
    api.script = [answer("Done.", 40_000)]
    with claude.terminal() as terminal:
        terminal.say("Hello")
        terminal.expect("[context used: 10%]")
    assert len(api.requests) == 1
    report = json.loads(project.cli("doctor", "--json").stdout)
    assert report["settings"]["context_delivery"] == "quiet"


def wrong_value(place):
    """Settings with a value at this place that none of the schema's kinds accepts."""
    value = -1.5
    for key in reversed(place):
        value = {key: value}
    return value


def guard(**hook):
    return {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": ":", **hook}]}]}}


@pytest.mark.parametrize(
    "values",
    [
        *map(wrong_value, schema.KINDS),
        {"statusLine": {"command": ":"}},
        {"enabledPlugins": {"a@b": "true"}},
        guard(timeout=0),
        guard(type="cmd"),
        guard(timeout=0.5),
        {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": ":", "timeout": "5"}]}]}},
        {"hooks": {"_comment": "Ours."}},
        {"hooks": {"PreToolUse": None, "Stop": {}}, "enableAllProjectMcpServers": None},
        {"permissions": {"defaultMode": "manual"}, "attribution": False, "env": {"A": 1}},
    ],
    ids=json.dumps,
)
def test_the_schema_agrees_with_claude_code(claude, project, values):
    ran = project.root / "ran"
    probe = [{"hooks": [{"type": "command", "command": ": > ran"}]}]
    put(project, {**values, "hooks": {**values.get("hooks", {}), "SessionStart": probe}})
    claude.headless("Hello")
    assert ran.exists() != schema.is_dropped(values)


@pytest.mark.parametrize("remedy", ["", "--local", "--user"])
def test_cd_into_a_subfolder(api, claude, project, remedy):
    prepare(project)
    claude.trust(project.root / "src")
    claude.env["EIDOS_CONTEXT_DELIVERY"] = "quiet"
    if remedy:
        project.cli("wire", remedy)
    api.script = lambda _: answer("Done.", 40_000 + 4000 * len(api.requests))
    with claude.terminal() as terminal:
        for prompt in ("One", "Two", "/cd src ", "Three", "Four"):
            terminal.say(prompt)
    assert api.requests[1].news.count("[context used: 11%]") == 1
    assert api.requests[3].news.count("[context used: 13%]") == bool(remedy)
    if not remedy:
        [finding] = findings(project)
        assert finding.startswith("fault: /cd src turned our hooks off")
        project.cli("wire", "--local")
    assert findings(project) == []


def test_local_and_shared_wiring_are_heard_once_after_entering_a_worktree(api, claude, project):
    project.cli("wire", "--local")
    project.commit_all()
    project.configure(audit_log=True)
    steps = [("EnterWorktree", {"name": "side"}), ("Bash", {"command": "true"})]
    api.script = [*(answer("", 40_000, step) for step in steps), answer()]
    claude.headless("Go")
    assert (project.stored / "audit.jsonl").read_text().count('"Bash"') == 1


def test_cd_into_a_worktrees_subfolder_is_noticed(api, claude, project):
    prepare(project)
    project.write("src/a.py", "")
    project.commit_all()
    project.git("worktree", "add", "-q", ".claude/worktrees/w")
    claude.trust(project.root / ".claude/worktrees/w/src")
    with claude.terminal() as terminal:
        for prompt in ("One", "/cd .claude/worktrees/w/src ", "Two"):
            terminal.say(prompt)
    [finding] = findings(project)
    assert finding.startswith("fault: /cd src turned our hooks off")
