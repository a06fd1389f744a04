"""Where the hooks keep their data, as Claude Code and the model see it."""

import shutil

import pytest

from support import released
from support.api import answer
from support.plugin import install
from support.project import Project, tree
from support.settings import bare_repository


def without_bytecode(folder):
    return {name: data for name, data in tree(folder).items() if "__pycache__" not in name}


@pytest.mark.parametrize(
    "way", [pytest.param("vendored", marks=pytest.mark.quick), "personal", "plugin"]
)
def test_old_records_move_and_nothing_is_written_in_the_project(
    api, claude, project, marketplace, tmp_path, way
):
    if way == "personal":
        project.cli("wire", "--user")
    if way != "vendored":
        project = bare_repository(tmp_path / "other")
    if way == "plugin":
        install(claude, project.root, marketplace.root)
    before = without_bytecode(project.root)
    shutil.copytree(released.THIRD / "project/.eidos", project.root / ".eidos")
    for path in project.root.glob(".eidos/**/*.*"):
        path.chmod(0o600)
        path.touch()
    [old] = project.root.glob(".eidos/checkpoints/snapshot-*")
    read = ("Read", {"file_path": str(project.stored / "checkpoints" / old.name)})
    api.script = [answer("Resumed.", 40_000), answer("", 40_000, read), answer("Read.", 40_000)]
    claude.tools = "Bash"  # So that Read is allowed only where Claude Code allows it by itself.
    with claude.terminal(cwd=project.root) as terminal:
        terminal.say(f"/eidos-resume {old.stem}")
        terminal.say("Read the record.")
        terminal.expect("context 10%")
        terminal.say("/compact")
        terminal.quit()
    assert "keep it free of regexes" in api.requests[0].news
    assert "## Open tasks" in api.requests[2].news
    assert any("Read the record." in record.read_text() for record in project.records())
    assert without_bytecode(project.root) == before
    assert project.errors() == []


@pytest.mark.parametrize("case", ["emoji", "long", "link", "chosen name", "name without a folder"])
def test_the_store_lies_beside_the_transcripts(api, claude, project, tmp_path, home, case):
    root = tmp_path / ("a" * 100 + "/é😀" + "b" * 120 if case == "long" else "é 😀")
    start = shutil.copytree(project.root, root)
    claude.trust(root)
    if case == "link":
        start = tmp_path / "link"
        start.symlink_to(root)
    if "name" in case:
        claude.env["CLAUDE_CODE_PROJECT_DIR_NAME"] = "My_work-1"
    if case == "chosen name":
        claude.env["CLAUDE_CONFIG_DIR"] = str(home / ".claude")
        Project(home).write(".claude/.claude.json", (home / ".claude.json").read_bytes())
    api.script = [answer("Done.", 40_000)]
    with claude.terminal(cwd=start) as terminal:
        terminal.say("Hello")
        terminal.expect("context 10%")
        terminal.quit()
    transcript = claude.transcript()
    assert (transcript.parent / f"eidos/sessions/{transcript.stem}.json").exists()


@pytest.mark.parametrize("place", ["worktree", "namesake"])
def test_the_footer_finds_a_store_that_is_not_at_the_usual_place(
    api, claude, project, tmp_path, place
):
    project.commit_all()
    if place == "worktree":
        start = tmp_path / "side"
        project.git("worktree", "add", "-q", start)
    else:
        start = project.root.with_name(project.root.name.replace(" ", "-"))
        project.git("clone", "-q", ".", start)
    project.start()
    api.script = [answer("Done.", 40_000)]
    with claude.terminal(cwd=start) as terminal:
        terminal.say("Hello")
        terminal.expect("context 10%")
    assert (Project(start).stored == project.stored) == (place == "worktree")


def test_the_oldest_version_reads_a_record_without_asking(api, old_claude, project):
    old_claude.tools = "Bash"
    old_claude.headless("Keep the LEXER small.", "/compact")
    outside = project.write(old_claude.home / ".claude/projects/other/eidos/a.md", "UNASKED")
    reads = [("Read", {"file_path": str(path)}) for path in (project.records()[0], outside)]
    api.script = [answer("", 20_000, *reads), answer()]
    old_claude.headless("Read them.")
    told = api.requests[-1].news
    assert ("Keep the LEXER small." in told, "UNASKED" in told) == (True, False)


def test_a_relative_claude_folder_stays_where_the_session_began(api, claude, project, home):
    folder = project.root / "config"
    project.write(folder / ".claude.json", (home / ".claude.json").read_bytes())
    project.write("deep/er/a.txt", "")
    claude.env["CLAUDE_CONFIG_DIR"] = "config"
    search = "python3 ../../.claude/hooks/eidos.py search LEXER"
    api.script = [
        answer("", 20_000, ("Bash", {"command": "cd deep/er"})),
        answer("Moved.", 40_000),
    ]
    with claude.terminal() as terminal:
        terminal.say("Keep the LEXER small.")
        terminal.expect("context 10%")
        terminal.say("/compact")
        api.script = [answer("", 20_000, ("Bash", {"command": search})), answer("Found.", 40_000)]
        terminal.say("Go on.")
        terminal.quit()
    assert "> Keep the LEXER small." in api.requests[-2].text
    assert "Keep the LEXER small." in api.requests[-1].news
    assert [store.parents[2] for store in project.root.rglob("projects/*/eidos")] == [folder]
