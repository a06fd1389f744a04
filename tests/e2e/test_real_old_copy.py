"""A personal copy or a plugin from before the store is named when a session starts."""

from eidos_hooks import VERSION
from eidos_hooks.install import layout
from support.plugin import install


def test_an_old_personal_copy(claude, project, home):
    project.cli("wire", "--user")
    project.write(home / ".claude" / layout.PERSONAL_MARK, "0.3.0\n")
    with claude.terminal() as terminal:
        terminal.expect("your personal install of 0.3.0 also runs here")


def test_an_old_plugin(claude, project, marketplace):
    manifest = marketplace.root / ".claude-plugin/plugin.json"
    manifest.write_text(manifest.read_text().replace(VERSION, "0.3.0"))
    install(claude, project.root, marketplace.root, "--scope", "project")
    with claude.terminal() as terminal:
        terminal.expect("your plugin of 0.3.0 also runs here")
