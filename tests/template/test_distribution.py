import os
import shutil
import subprocess
import sys

import pytest

from eidos_hooks import VERSION
from support.generation import commit
from support.project import TREE, Project, tree

SKIPS = ["README.md", "eidos", ".eidos-config.yaml", ".claude/settings.json"]


def run(*command, cwd, **options):
    return subprocess.run(
        command, cwd=cwd, check=True, capture_output=True, text=True, **options
    ).stdout


@pytest.fixture
def expected(generate, work):
    generate("-o", "expected")
    return tree(work / "expected/my-project")


def test_a_git_url_a_zip_and_a_replay_give_the_same_tree(generate, template, work, expected):
    archive = shutil.make_archive(work / "packed", "zip", template.parent, template.name)
    commit(template)
    generate("-o", "zip", source=archive)
    generate("-o", "git", source=f"git+file://{template}")
    generate("-o", "replay", "--replay", ask="")
    assert [tree(work / way / "my-project") for way in ("zip", "git", "replay")] == [expected] * 3


def test_cruft_creates_and_updates(template, work, expected):
    commit(template)
    skips = [word for name in SKIPS for word in ("--skip", name)]
    run(sys.executable, "-m", "cruft", "create", template, "--no-input", *skips, cwd=work)
    project = Project(work / "my-project")
    assert {name: x for name, x in tree(project.root).items() if name != ".cruft.json"} == expected
    project.write("README.md", "mine")
    commit(project.root)
    package = template / TREE.name / ".claude/hooks/eidos_hooks"
    (package / "texts/new.md").write_text("new")
    (template / TREE.name / "README.md").write_text("theirs")
    with (package / "dispatch.py").open("a") as file:
        file.write("# A change.\n")
    commit(template)
    run(sys.executable, "-m", "cruft", "update", "--skip-apply-ask", cwd=project.root)
    changed = run("git", "status", "--porcelain", cwd=project.root).split()[1::2]
    assert set(map(os.path.basename, changed)) == {"dispatch.py", ".cruft.json", "new.md"}
    assert project.cli("doctor").returncode == 0


def test_cruft_diff_shows_our_files_and_not_gits(template, work):
    commit(template)
    run(sys.executable, "-m", "cruft", "create", template, "--no-input", cwd=work)
    project = Project(work / "my-project")
    assert (project.root / ".git").is_dir()
    commit(project.root)
    run("git", "config", "user.name", "someone", cwd=project.root)
    project.write(".claude/hooks/eidos.py", "edited")
    diff = run(sys.executable, "-m", "cruft", "diff", cwd=project.root)
    [compared] = [line for line in diff.splitlines() if line.startswith("diff --git")]
    assert compared.endswith("/.claude/hooks/eidos.py")


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_installed_command(template, tmp_path, home, work, expected, way):
    if way == "wheel":  # Built from the sdist, so both are whole.
        run(sys.executable, "-m", "build", "--no-isolation", cwd=template)
        [source] = template.glob("dist/*.whl")
    else:
        commit(template)
        source = f"git+file://{template}"
    site = tmp_path / "site"
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--no-index",
    ]
    run(*pip, "--target", site, source, cwd=work)
    shutil.rmtree(template)
    env = {**os.environ, "PYTHONPATH": str(site)}

    def command(*words):
        script = site / "bin/cookiecutter-eidos"
        return subprocess.run(
            [script, *words], cwd=work, env=env, input="", capture_output=True, text=True
        )

    assert (site / "cookiecutter_eidos/template/cookiecutter.json").exists()
    assert VERSION in command("--version").stdout
    assert "[DIR] [key=value]" in command("--help").stdout
    assert command("a/b c", "project_name=My Project", "--no-input").returncode == 0
    assert tree(work / "a/b c") == expected
    assert "kept     README.md" in command("a/b c").stdout
    assert command("--user", "d").returncode == 2
    installed = tree(site)
    assert command("--user").returncode == 0
    assert "eidos.py" in (home / ".claude/settings.json").read_text()
    assert (home / ".claude/skills/eidos-meter/.claude-plugin/plugin.json").exists()
    assert tree(site) == installed
    command("d", "description={{ 7 * 7 }} {%", "--no-input")
    assert (work / "d/README.md").read_text().startswith("# d\n\n{{ 7 * 7 }} {%\n")
    for wrong in ("colour=red", "context_delivery=loud", "project_slug=a/../b"):
        done = command(wrong, "--no-input")
        assert (done.returncode != 0, "Traceback" in done.stderr) == (True, False)


def test_uvx_needs_neither_a_clone_nor_an_environment(template, work, expected):
    """The README's command. It takes the dependencies from the package index."""
    commit(template)
    source = f"git+file://{template}"
    uvx = ["uvx", "--system-certs", "--python", sys.executable, "--from", source]
    run(*uvx, "cookiecutter-eidos", "shop", "project_name=My Project", "--no-input", cwd=work)
    assert tree(work / "shop") == expected
