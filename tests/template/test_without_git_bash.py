"""An install and an update on Windows without Git Bash."""

import json

from eidos_hooks.claude.settings import LOCAL
from eidos_hooks.claude.shells import GIT_BASH_VARIABLE
from support.generation import HERE
from support.powershell import needs_pwsh, take_sh_away
from support.project import TREE, Project


@needs_pwsh
def test_the_install_wires_powershell_for_this_machine_alone(generate, template, project):
    take_sh_away(template / TREE.name / ".claude")
    for outcome in ("added", "kept"):
        done = generate(HERE, "-f", "-s", source=template)
        assert done.returncode == 0, done.stderr
        assert "ok  Stop reports [context used: 42%]" in done.stdout
        assert (f"added    {LOCAL}" in done.stdout) == (outcome == "added")
        (stop,) = json.loads((project.root / LOCAL).read_bytes())["hooks"]["Stop"]
        assert stop["hooks"][0]["shell"] == "powershell"
        assert '"shell"' not in project.settings.read_text()
        assert "hook Stop" in project.settings.read_text()


def test_the_install_uses_a_git_bash_that_the_users_settings_name(
    generate, template, project, home
):
    module = template / TREE.name / ".claude/hooks/eidos_hooks/claude/shells.py"
    source = module.read_text(encoding="utf-8")
    module.unlink()
    only_by_variable = "def sh():\n    return os.environ.get(GIT_BASH_VARIABLE, '')\n"
    module.write_text(f"{source}\n\n{only_by_variable}", encoding="utf-8")
    settings = json.dumps({"env": {GIT_BASH_VARIABLE: "/bin/sh"}})
    Project(home).write(".claude/settings.json", settings)
    done = generate(HERE, "-f", "-s", source=template)
    assert done.returncode == 0, done.stderr
    assert not (project.root / LOCAL).exists()
