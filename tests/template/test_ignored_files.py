"""No copy of a file that git ignores lies in the working tree, at any moment of an update."""

import json
import shutil
import subprocess
import sys
import tarfile

import pytest

from support.generation import HERE, commit, git, killed, saved, stepping
from support.project import Project, tree

TOKEN = b"a-private-value"
SHARED = ".claude/settings.json"
LOCAL = ".claude/settings.local.json"
NOTES = ".claude/hooks/eidos_hooks/notes.txt"
IGNORED = {SHARED, LOCAL, NOTES}
STALE = {"hooks": [{"type": "command", "command": "python3 .claude/hooks/eidos.py hook Stop"}]}
PRIVATE = json.dumps({"env": {"API_TOKEN": TOKEN.decode()}, "hooks": {"Stop": [STALE]}}).encode()
AFTER_README = "^open .claude/hooks/eidos.py"


def with_token(folder):
    return {name for name, data in tree(folder).items() if TOKEN in data}


@pytest.fixture
def private(generate, project):
    """A repository that ignores three files with a token, all of which an update replaces."""
    generate("-f", HERE)
    project.write(".gitignore", "".join(f"/{name}\n" for name in IGNORED))
    project.write("pyproject.toml", '[project]\nname = "shop"\nversion = "1"\n')
    for name in IGNORED:
        project.write(name, PRIVATE)
    commit(project.root)
    return project


def packed_with_token(project):
    """Build an sdist with hatchling, and list its files that hold the token."""
    output = project.root.parent / "dist"
    command = [sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", output]
    subprocess.run(command, cwd=project.root, check=True, capture_output=True)
    with tarfile.open(output / "shop-1.tar.gz") as sdist:
        return [file.name for file in sdist if TOKEN in sdist.extractfile(file).read()]


def test_hatchling_packs_no_token(generate, private, work):
    private.write(".eidos/.gitignore", "*\n")
    private.write(f".eidos/backups/1/{LOCAL}", PRIVATE)
    assert packed_with_token(private) == [f"shop-1/.eidos/backups/1/{LOCAL}"]
    assert private.cli("wire", "--local").returncode == 0
    assert packed_with_token(private) == []
    assert generate("-f", HERE, **killed(work, AFTER_README)).returncode == -9
    assert packed_with_token(private) == []
    assert generate("-f", HERE).returncode == 0
    assert packed_with_token(private) == []
    assert private.cli("unwire", "--purge").returncode == 0
    assert packed_with_token(private) == []
    assert with_token(work) == {SHARED, LOCAL}


def test_no_step_of_an_update_has_a_copy_in_the_tree(generate, private, work):
    look = f"grep -rl --exclude-dir=.git {TOKEN.decode()} . >> ../holders"
    done = generate("-f", HERE, **stepping(work, "^(?!start)", look, once=False))
    assert done.returncode == 0, done.stderr
    holders = (work.parent / "holders").read_text().split()
    assert {name.removeprefix("./") for name in holders} == IGNORED
    assert saved(work).count(PRIVATE) == len(IGNORED)
    assert [*work.glob(".eidos"), *work.glob(".git/eidos*")] == []


def test_a_killed_update_in_a_worktree_is_recovered(generate, private, work, tmp_path):
    side = Project(tmp_path / "side")
    git(work, "worktree", "add", "-q", side.root)
    side.write(SHARED, PRIVATE)
    generate("-f", HERE, cwd=side.root, **killed(side.root, r"^start .*eidos\.py"))
    assert with_token(side.root) == {SHARED}
    assert "Recovered" in generate("-f", HERE, cwd=side.root).stdout
    assert with_token(side.root) == {SHARED}
    assert git(side.root, "status", "--porcelain") == ""


def test_a_stash_in_the_project_is_recovered_and_leaves_it(generate, private, work):
    """Releases up to 0.4 had the stash there, as today's has it without a repository."""
    shutil.rmtree(work / ".git")
    generate("-f", HERE, **killed(work, r"^open \.claude/hooks/eidos_hooks|^open README"))
    assert f".eidos/unfinished-update/{SHARED}" in with_token(work)
    git(work, "init", "-q")
    assert "Recovered" in generate("-f", HERE).stdout
    assert with_token(work) == {SHARED, LOCAL}
    assert saved(work).count(PRIVATE) == len(IGNORED)
