"""Claude Code's commands for plugins."""

import subprocess

from eidos_hooks.claude.settings import PLUGIN


def plugin(claude, cwd, *words):
    command = [claude.program, "plugin", *words]
    done = subprocess.run(
        command, cwd=cwd, env=claude.environment(), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    claude.api.other_hosts.clear()  # These commands ask for one whatever they are told, in vain.
    return done.stdout


def install(claude, cwd, source, *scope):
    plugin(claude, cwd, "marketplace", "add", str(source), *scope)
    plugin(claude, cwd, "install", PLUGIN, *scope)
