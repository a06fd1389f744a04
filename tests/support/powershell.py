"""Plays Windows without Git Bash, with the PowerShell that is on PATH."""

import shutil
import subprocess

import pytest

from support.systems import IS_WINDOWS

PWSH = shutil.which("pwsh")
needs_pwsh = pytest.mark.skipif(
    IS_WINDOWS or not PWSH, reason="it needs pwsh on PATH, and a system that has sh as well"
)


def take_sh_away(claude_folder):
    """Makes the copy of the hooks in this folder find no sh. The file may be a shared hard link."""
    module = claude_folder / "hooks/eidos_hooks/claude/shells.py"
    source = module.read_text(encoding="utf-8")
    module.unlink()
    module.write_text(f'{source}\n\ndef sh():\n    return ""\n', encoding="utf-8")


def run(command, **options):
    """Returns what a command prints. It must end as a hook should."""
    words = [PWSH, "-NoProfile", "-NonInteractive", "-Command", command]
    done = subprocess.run(words, capture_output=True, encoding="utf-8", **options)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout
