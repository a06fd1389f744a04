import os
import re
import shutil
import subprocess
import sys

import jinja2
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
    with (package / "hook/dispatch.py").open("a") as file:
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


@pytest.mark.parametrize(
    ("given", "address"),
    [
        ("gh:acme/eidos", "git+https://github.com/acme/eidos"),
        ("gl:acme/tools/eidos", "git+https://gitlab.com/acme/tools/eidos"),
        ("https://git.invalid/a/b.git", "git+https://git.invalid/a/b.git"),
        ("git+https://me:SECRET@git.invalid:8443/a/b", "git+https://git.invalid:8443/a/b"),
        ("https://SECRET@git.invalid/a/b#SECRET", "git+https://git.invalid/a/b"),
        ("https://me@x.invalid:SECRET@git.invalid/b", "git+https://git.invalid/b"),
        ("git@git.invalid:a/b.git", "git+ssh://git@git.invalid/a/b.git"),
        ("SECRET@git.invalid:a/b.git", "git+ssh://git.invalid/a/b.git"),
        ("ssh://git:SECRET@git.invalid/~a/b", "git+ssh://git.invalid/~a/b"),
        ("https://git.invalid/a/b.zip?private_token=SECRET", "https://git.invalid/a/b.zip"),
        ("https://me:SECRET/x@git.invalid/b", ""),
        ("https://git.invalid?token=SECRET", ""),
        ("https://git.invalid/$(SECRET)", ""),
        ("/home/SECRET/eidos", ""),
        ("../SECRET@x:y", ""),
        ("C:\\SECRET\\eidos", ""),
        ("git+file:///home/SECRET/eidos", ""),
        (".", ""),
    ],
)
@pytest.mark.quick
def test_the_readme_has_a_remote_address_and_nothing_private(given, address):
    answers = {"project_name": "Shop", "description": "Sells.", "_template": given}
    template = jinja2.Template((TREE / "README.md").read_text(), undefined=jinja2.StrictUndefined)
    readme = template.render(cookiecutter=answers)
    assert readme.startswith("# Shop\n")
    assert "SECRET" not in readme
    assert re.findall(r"uvx --from (\S+)", readme) == ([address] if address else [])


@pytest.mark.parametrize("way", ["cookiecutter", "cruft", "uvx"])
def test_each_way_of_generating_writes_its_address(template, work, home, way):
    commit(template)
    given = "https://me:SECRET@git.invalid/acme/eidos.git"
    address = "https://git.invalid/acme/eidos.git"
    redirects = f"insteadOf = {given}\ninsteadOf = {address}\n"
    (home / ".gitconfig").write_text(f'[url "file://{template}"]\n{redirects}')
    uvx = ["uvx", "--system-certs", "--python", sys.executable, "--from"]
    command = {
        "cookiecutter": [sys.executable, "-m", "cookiecutter", given],
        "cruft": [sys.executable, "-m", "cruft", "create", given],
        "uvx": [*uvx, f"git+{given}", "cookiecutter-eidos"],
    }
    run(*command[way], "--no-input", cwd=work)
    root = work / "my-project"
    readme = (root / "README.md").read_text()
    assert (f"uvx --from git+{address} " in readme, "SECRET" in readme) == (True, False)
    if way == "cruft":
        assert "diff --git" not in run(sys.executable, "-m", "cruft", "diff", "-e", cwd=root)
    if way == "cookiecutter":
        shutil.rmtree(home / ".cookiecutters")
        [update] = re.findall(r"(?m)^cookiecutter .*", readme)
        assert "as before" in run("sh", "-c", update, cwd=root)
