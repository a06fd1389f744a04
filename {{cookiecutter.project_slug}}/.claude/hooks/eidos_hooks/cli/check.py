"""Proves the wiring by running it. Generation and `doctor` both call this.

The commands run on a copy of the hooks, with every feature on and none of the user's settings, so
they leave no trace and nothing personal can fail them.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from eidos_hooks import config
from eidos_hooks.claude import samples
from eidos_hooks.project import files, store

# What finding and starting Python can need, version managers included.
PASSED_ON = ("PATH", "HOME", "USERPROFILE", "SYSTEMROOT", "LD_LIBRARY_PATH", "PYENV_VERSION")


class Result(NamedTuple):
    event: str
    claim: str
    milliseconds: int
    fault: str


def shell(name: str = "sh") -> str:
    """On Windows, the Git Bash that Claude Code uses; a bash on PATH there may be WSL's."""
    if os.name != "nt":
        return shutil.which(name) or "/bin/sh"
    git = Path(shutil.which("git") or "C:/Program Files/Git/cmd/git.exe")
    beside = (str(top / "bin/bash.exe") for top in git.parents if (top / "bin/bash.exe").exists())
    return os.environ.get("CLAUDE_CODE_GIT_BASH_PATH") or next(beside, "bash")


def run(root: str, commands: dict[str, str], delivery: str) -> list[Result]:
    with tempfile.TemporaryDirectory(prefix="eidos check ") as folder:
        copy, hooks = Path(folder), Path(root, ".claude/hooks")
        shutil.copytree(hooks / "eidos_hooks", copy / ".claude/hooks/eidos_hooks")
        shutil.copy(hooks / "eidos.py", copy / ".claude/hooks")
        (copy / "eidos").mkdir()
        switches = [f"{key}: true" for key in config.SWITCHES]
        (copy / config.FILE).write_text("\n".join([*switches, f"context_delivery: {delivery}"]))
        environment = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        environment.update(CLAUDE_PROJECT_DIR=copy.as_posix(), CLAUDE_CONFIG_DIR=folder)
        return [
            _try(root, commands[sample.event], sample, copy, environment)
            for sample in samples.session(copy, delivery)
            if sample.event in commands
        ]


def _try(
    root: str, command: str, sample: samples.Sample, copy: Path, environment: dict[str, str]
) -> Result:
    errors = copy / store.FOLDER / store.ERRORS
    ran = copy / store.FOLDER / "sessions" / f"{sample.data['session_id']}.lock"
    files.remove(str(ran))
    files.remove(str(errors))
    options: dict[str, Any] = {
        "cwd": root,
        "env": environment,
        "capture_output": True,
        "timeout": 30,
    }
    data, started = json.dumps(sample.data).encode(), time.perf_counter()
    try:
        done = subprocess.run([shell(), "-c", command], input=data, **options)
        spent = round((time.perf_counter() - started) * 1000)
        output, fault = done.stdout.decode("utf-8", "replace"), ""
        if not ran.exists():  # The command hides its errors from the session, but we want them.
            loud = command.replace(" 2>/dev/null", "")
            said = subprocess.run([shell(), "-c", loud], input=data, **options).stderr
            lines = [x for x in said.decode("utf-8", "replace").splitlines() if x[:1] != " "]
            causes = dict.fromkeys(x for x in lines if not x.startswith("Traceback"))
            fault = "the script did not run: " + ("; ".join(causes) or "it printed no error")
        if errors.exists():
            fault = "{feature} failed: {error}".format(
                **json.loads(errors.read_text().split("\n")[0])
            )
        elif not fault and (done.returncode or done.stderr or not sample.accepts(output)):
            fault = f"it exited with {done.returncode} and printed {output[:200] or done.stderr!r}"
    except (OSError, subprocess.TimeoutExpired) as error:
        spent, fault = 0, str(error)
    return Result(sample.event, sample.claim, spent, fault)
