"""The hooks as a plugin, from a marketplace that is a copy of this repository."""

import json
import re
import subprocess
import sys

import pytest

from eidos_hooks import VERSION
from eidos_hooks.claude import shells
from eidos_hooks.claude.settings import PLUGIN
from eidos_hooks.install import layout, settings_file
from support.api import answer
from support.claude import Claude
from support.library import write_rule, write_spec
from support.meter import readings
from support.plugin import install, plugin
from support.project import CHECKPOINT, REPOSITORY, TREE, Project, said_by, tree
from support.settings import bare_repository

SMALL = ("--model", "claude-sonnet-4-6")


@pytest.fixture
def other(tmp_path):
    other = bare_repository(tmp_path / "other")
    yield other
    assert other.errors() == []


def doctor(claude, cwd):
    """Of the copy that is installed."""
    listed = json.loads(plugin(claude, cwd, "list", "--json"))
    [folder] = {each["installPath"] for each in listed if each["id"] == PLUGIN}
    script = f"{folder}/{TREE.name}/.claude/{layout.SCRIPT}"
    command = [sys.executable, script, "doctor", "--json"]
    return json.loads(subprocess.run(command, cwd=cwd, capture_output=True).stdout)


def test_claude_code_finds_the_manifests_valid(any_claude):
    for path in (REPOSITORY, REPOSITORY / ".claude-plugin/plugin.json"):
        assert "Validation passed" in plugin(any_claude, REPOSITORY, "validate", str(path))


@pytest.mark.parametrize("source", ["folder", "git"])
def test_from_the_install_to_the_removal(api, any_claude, marketplace, other, home, source):
    claude = any_claude
    address = marketplace.root
    if source == "git":  # Claude Code takes only addresses of servers, so git is told where it is.
        marketplace.commit_all()
        address = "https://git.invalid/cookiecutter-eidos.git"
        other.git("config", "--global", f"url.file://{marketplace.root}.insteadOf", address)
    install(claude, other.root, address, "--scope", "project")
    assert list(tree(other.root)) == [".claude/settings.json"]
    assert set(json.loads(other.settings.read_text())) == {
        "enabledPlugins",
        "extraKnownMarketplaces",
    }

    rules = [f"Rule {n}: " + "word " * 1400 + "end." for n in range(4)]
    api.script = lambda request: answer(f"Reply {len(api.requests)}.", 50_000)
    claude.headless(*rules, args=SMALL, cwd=other.root)
    claude.env["EIDOS_CONTEXT_DELIVERY"] = "quiet"
    with claude.terminal(*SMALL, "--resume", claude.transcript().stem, cwd=other.root) as terminal:
        for prompt in ("/compact", "go on", "/clear", "/eidos-resume"):
            terminal.say(prompt)
    assert readings(api.requests[1].news) == [25]
    assert said_by("User", api.requests[4].text) == rules
    assert said_by("(User|A note)", api.requests[5].text) == [*rules, "go on"]
    report = doctor(claude, other.root)
    assert (report["findings"], report["version"]) == ([], VERSION)
    assert {event["file"] for event in report["events"]} == {"the plugin"}

    for name in (".claude-plugin/plugin.json", f"{TREE.name}/.claude/{layout.PACKAGE}/__init__.py"):
        marketplace.write(name, (marketplace.root / name).read_text().replace(VERSION, "9.0.0"))
    guidance = f"{TREE.name}/.claude/{layout.PACKAGE}/inject/feature/context-tracking.md"
    marketplace.write(guidance, "Newer guidance on [context used: X%].")
    if source == "git":
        marketplace.commit_all("A higher version")
    plugin(claude, other.root, "marketplace", "update")
    plugin(claude, other.root, "update", PLUGIN, "--scope", "project")
    claude.headless("again", args=SMALL, cwd=other.root)
    assert "Newer guidance" in api.requests[-1].text
    assert doctor(claude, other.root)["version"] == "9.0.0"

    records = other.records()
    plugin(claude, other.root, "uninstall", PLUGIN, "--scope", "project")
    claude.headless("a", "b", args=SMALL, cwd=other.root)
    assert "context used" not in api.requests[-1].text
    assert other.records() == records != []


@pytest.mark.parametrize("prefix", ["/", "/eidos:"])
def test_every_command_works_in_a_subfolder(api, any_claude, marketplace, other, prefix):
    claude = any_claude
    claude.env["EIDOS_CONTEXT_DELIVERY"] = "quiet"
    install(claude, other.root, marketplace.root)
    other.write("src/a.py", "")
    api.script = [answer("It uses a lexer.", 40_000), answer(CHECKPOINT, 40_000)]
    api.script += [answer("<promise>DONE</promise>", 40_000)]
    with claude.terminal(*SMALL, cwd=other.root / "src") as terminal:
        terminal.say("Write the parser.")
        terminal.expect("[context used: 20%]")
        terminal.say(f"{prefix}eidos-checkpoint now")
        terminal.expect("checkpoint saved")
        terminal.say(f"{prefix}eidos-loop polish it")
        terminal.expect("the task is done")
        terminal.say("/clear")
        terminal.expect("type /eidos-resume")
        terminal.say(f"{prefix}eidos-search lexer")
        assert "the model, in" in api.requests[-1].news
        terminal.say(f"{prefix}eidos-resume ")
        terminal.expect('resumed "Ship the parser."')
        terminal.say(f"{prefix}eidos-pause ")
        terminal.expect("Type /eidos-pause again")
    assert len(api.requests) == 5
    assert "It uses a lexer." in said_by("You", api.requests[-1].news)


@pytest.mark.parametrize(
    ("program", "scope", "installed_in", "eidos_in"),
    [
        ("claude", "user", ".", "."),
        ("claude", "user", ".", "apps/pay"),
        ("claude", "local", ".", "."),
        ("claude", "project", "apps/pay", "."),
        ("old_claude", "user", ".", "."),
        ("old_claude", "local", "apps/pay", "."),
    ],
)
def test_a_start_in_a_package_of_a_monorepo(
    request, api, marketplace, other, program, scope, installed_in, eidos_in
):
    claude = request.getfixturevalue(program)
    claude.env["EIDOS_CONTEXT_DELIVERY"] = "quiet"
    card = other.write("apps/pay/card.py", "x = 1\n")
    package = card.parent
    served = Project(other.root / eidos_in)
    from_served = card.relative_to(served.root).as_posix()
    write_spec(served, from_served)
    write_rule(served, f"paths: [/{from_served}]")
    other.commit_all()
    install(claude, other.root / installed_in, marketplace.root, "--scope", scope)

    api.script = [answer("", 40_000, ("Bash", {"command": "cat card.py"}))]
    api.script += [answer("It has one line.", 50_000)]
    prompts = ["Keep the CARD small.", "Sum up.", "/compact", "go on"]
    claude.headless(*prompts, args=SMALL, cwd=package)
    start, call, second, compacted = api.requests
    assert "## Context tracking" in start.text
    assert "spec - pay - x" in start.text
    assert ("Cents only." in call.news, "Mind." in call.news) == (True, True)
    assert readings(second.news) == [25]
    assert said_by("User", compacted.text) == prompts[:2]

    claude.headless("/eidos-resume", args=SMALL, cwd=package)
    assert "Keep the CARD small." in said_by("User", api.requests[-1].text)
    assert doctor(claude, package)["findings"] == []
    assert served.errors() == []


def test_doctor_says_why_the_projects_scope_serves_no_subfolder(api, claude, marketplace, other):
    package = other.write("apps/pay/card.py", "").parent
    install(claude, other.root, marketplace.root, "--scope", "project")
    claude.headless("Hello", cwd=package)
    assert "## Context tracking" not in api.requests[0].text
    [finding] = doctor(claude, package)["findings"]
    assert "It was started in apps/pay/" in finding["fix"]

    [cure] = re.findall("claude plugin install .*", finding["fix"])
    follow(claude, package, cure)
    claude.headless("Hello", cwd=package)
    assert "## Context tracking" in api.requests[1].text
    assert doctor(claude, package)["findings"] == []


@pytest.mark.parametrize("beside", ["shared", "local", "personal"])
def test_it_stands_down_for_every_other_copy(api, claude, marketplace, project, beside):
    if beside != "shared":
        project.cli("unwire")
        project.cli("wire", "--local" if beside == "local" else "--user")
    install(claude, project.root, marketplace.root)
    api.script = lambda _: answer("word " * 2500, 40_000)
    with claude.terminal() as terminal:
        terminal.say("Write the parser.")
        terminal.say("Go on with it.")
        terminal.expect("context 10%")
        assert terminal.screen.count("context 10%") == 1
        terminal.say("/clear")
        terminal.say("/eidos:eidos-resume ")
    told = api.requests[1].text
    assert (told.count("## Context tracking"), told.count("[context used: 10%]")) == (1, 1)
    assert said_by("User", api.requests[2].text) == ["Write the parser.", "Go on with it."]
    assert not list(project.stored.glob("sessions/*.plugin.lock"))
    assert re.search("The plugin is enabled in .*settings.json", project.cli("doctor").stdout)


def test_it_runs_none_of_a_repositorys_code(api, claude, marketplace, other, tmp_path):
    install(claude, other.root, marketplace.root)
    for name in (".claude/hooks/eidos.py", "json.py", "sitecustomize.py"):
        other.write(name, f"open({str(tmp_path / 'ran')!r}, 'w')")
    api.script = [answer("ok", 40_000)]
    claude.headless("a", "b", cwd=other.root)
    assert readings(api.requests[1].news) == [10]
    assert not (tmp_path / "ran").exists()


def test_the_plugins_bridge_has_the_figures_and_the_footer(api, claude, marketplace, other):
    install(claude, other.root, marketplace.root)
    api.script = [answer("ok", 100_000)]
    with claude.terminal("--autocompact", "500k", cwd=other.root / "eidos") as terminal:
        terminal.say("first")
        terminal.expect("context 20%")
    assert len(api.requests) == 1


def test_under_a_ban_of_mods_the_plugins_doctor_gives_no_other_copys_cure(
    claude, marketplace, other
):
    install(claude, other.root, marketplace.root)
    policy = {"pluginConfigs": {settings_file.GUARD: {"options": {"allowManagedModsOnly": True}}}}
    with claude.terminal("--managed-settings", json.dumps(policy), cwd=other.root) as terminal:
        terminal.say("first")
    said = str(doctor(claude, other.root))
    assert ("allowManagedModsOnly" in said, "wire --user" in said) == (True, False)


def test_a_teammate_with_a_fresh_home_follows_the_recipe(api, claude, marketplace, other, tmp_path):
    marketplace.commit_all()
    address = "https://git.invalid/cookiecutter-eidos.git"
    redirect = f'[url "file://{marketplace.root}"]\ninsteadOf = {address}\n'
    (claude.home / ".gitconfig").write_text(redirect)
    page = (REPOSITORY / "docs/install.md").read_text().replace("<org>/cookiecutter-eidos", address)
    first, each = re.findall(r"(?s)```sh\n(claude plugin .*?)```", page)
    follow(claude, other.root, first)
    other.commit_all()

    clone = tmp_path / "clone"
    other.git("clone", "-q", ".", clone)
    (tmp_path / "fresh").mkdir()
    (tmp_path / "fresh/.gitconfig").write_text(redirect)
    teammate = Claude(api, clone, tmp_path / "fresh")
    follow(teammate, clone, each)
    teammate.headless("Hello")
    assert "## Context tracking" in api.requests[-1].text
    assert other.git("status", "--porcelain", cwd=clone) == ""


def follow(claude, cwd, recipe):
    for line in recipe.splitlines():
        if line.startswith("claude plugin "):
            plugin(claude, cwd, *line.split()[2:])
        else:
            subprocess.run(line, shell=True, cwd=cwd, check=True)


def test_without_eidos_a_command_says_how_to_turn_it_on(api, any_claude, marketplace, other):
    install(any_claude, other.root, marketplace.root)
    (other.root / "eidos").rmdir()
    with any_claude.terminal(cwd=other.root) as terminal:
        terminal.type("/eidos-resume ")
        terminal.expect("eidos is off in this project")
        terminal.expect(shells.command_to_opt_in())
        terminal.rest()
        assert api.requests == []
        subprocess.run(shells.command_to_opt_in(), shell=True, cwd=other.root, check=True)
        terminal.say("/clear")
        terminal.say("Hello")
    assert "## Context tracking" in api.requests[0].text


@pytest.mark.parametrize("scope", ["user", "project"])
def test_a_worktree_is_served_when_its_main_checkout_is(
    api, claude, marketplace, other, tmp_path, scope
):
    install(claude, other.root, marketplace.root, "--scope", scope)
    other.write("eidos/.gitignore", "*")
    other.write("a.py", "")
    other.commit_all()
    other.git("worktree", "add", "-q", tmp_path / "side")
    api.script = [answer("Done.", 40_000)]
    with claude.terminal(cwd=tmp_path / "side") as terminal:
        terminal.say("Keep the LEXER small.")
        terminal.expect("context 10%")
        terminal.quit()
    assert "Keep the LEXER small." in other.records()[0].read_text()
    assert doctor(claude, tmp_path / "side")["findings"] == []
