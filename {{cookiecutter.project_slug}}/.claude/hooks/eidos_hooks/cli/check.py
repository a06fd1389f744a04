"""Proves the wiring by running it. Generation, `wire --user` and `doctor` call this.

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
from typing import NamedTuple

from eidos_hooks import config
from eidos_hooks.claude import folders, launchers, layout, samples
from eidos_hooks.claude.entries import ENTRIES
from eidos_hooks.project import files, repository, store

# What finding and starting Python can need, version managers included.
PASSED_ON = ("PATH", "HOME", "USERPROFILE", "SYSTEMROOT", "LD_LIBRARY_PATH", "PYENV_VERSION")
TIMEOUT = 30
NO_SUCH_PROGRAM = ("not found", ": No such file or directory")  # As dash and bash put it.


class Result(NamedTuple):
    event: str
    claim: str
    milliseconds: int
    fault: str  # Empty if the command did what it should.


def shell(name: str = "sh") -> str:
    """On Windows, the Git Bash that Claude Code uses; a bash on PATH there may be WSL's."""
    if os.name != "nt":
        return shutil.which(name) or "/bin/sh"
    if folders.chosen_bash():
        return folders.chosen_bash()
    git = Path(shutil.which("git") or "C:/Program Files/Git/cmd/git.exe")
    for folder in git.parents:
        if (folder / "bin/bash.exe").exists():
            return str(folder / "bin/bash.exe")
    return "bash"


def run(root: str, commands: dict[str, str], delivery: str) -> list[Result]:
    """Runs a project's commands, which are given by the words of their entries."""
    with tempfile.TemporaryDirectory(prefix="eidos check ") as scratch:
        trial = Trial(Path(scratch), delivery, cwd=root)
        _copy_hooks(Path(root, layout.FOLDER), trial.project / layout.FOLDER)
        return trial.run(commands)


def run_personal(source: Path, delivery: str) -> list[Result]:
    """Runs the hooks of a Claude folder as a personal install does."""
    with tempfile.TemporaryDirectory(prefix="eidos check ") as scratch:
        trial = Trial(Path(scratch), delivery, cwd=scratch)
        _copy_hooks(source, trial.home)
        launcher = launchers.personal(trial.home)
        return trial.run({entry.words: launcher.hook(entry.words) for entry in ENTRIES})


def _copy_hooks(source: Path, destination: Path) -> None:
    """Without their modes, since a copy of a read-only folder could not be removed."""
    for part in (layout.SCRIPT, layout.PACKAGE):
        for path in layout.files_in(source / part):
            place = destination / path.relative_to(source)
            place.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, place)


class Trial:
    """A project and a Claude folder, both empty, in which the samples are played."""

    def __init__(self, scratch: Path, delivery: str, cwd: str) -> None:
        self.project = scratch / "project"
        self.home = scratch / "home"
        self._delivery = delivery
        self._cwd = cwd  # A version manager picks the Python by it.
        self._errors = self.project / store.FOLDER / store.ERRORS
        self._sessions = self.project / store.FOLDER / store.SESSIONS
        self._environment = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        self._environment.update(samples.environment(self.project, self.home))
        (self.project / repository.SPECS).mkdir(parents=True)
        lines = [f"{key}: true" for key in config.SWITCHES]
        lines.append(f"{config.Config.context_delivery.name}: {delivery}")
        (self.project / config.FILE).write_text("\n".join(lines))

    def run(self, commands: dict[str, str]) -> list[Result]:
        session = samples.session(self.project, self._delivery)
        return [self._try(commands[x.event], x) for x in session if x.event in commands]

    def _try(self, command: str, sample: samples.Sample) -> Result:
        for path in (self._errors, *self._locks(sample)):
            files.remove(str(path))
        started = time.perf_counter()
        try:
            done = self._execute(command, sample)
            milliseconds = round((time.perf_counter() - started) * 1000)
            return Result(sample.event, sample.claim, milliseconds, self._fault(sample, done))
        except (OSError, subprocess.TimeoutExpired) as error:
            return Result(sample.event, sample.claim, 0, str(error))

    def _locks(self, sample: samples.Sample) -> list[Path]:
        """A hook that ran leaves one."""
        return list(self._sessions.glob(f"{sample.session}.*lock"))

    def _execute(self, command: str, sample: samples.Sample) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [shell(), "-c", command],
            input=json.dumps(sample.data),
            cwd=self._cwd,
            env=self._environment,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT,
        )

    def _fault(self, sample: samples.Sample, done: subprocess.CompletedProcess[str]) -> str:
        if self._errors.exists():
            first = json.loads(self._errors.read_text().partition("\n")[0])
            return f"{first['feature']} failed: {first['error']}"
        if not self._locks(sample):
            return f"the script did not run: {self._causes(done.args[-1], sample)}"
        if done.returncode or done.stderr or not sample.accepts(done.stdout):
            printed = done.stdout[:200] or done.stderr
            return f"it exited with {done.returncode} and printed {printed!r}"
        return ""

    def _causes(self, command: str, sample: samples.Sample) -> str:
        """The command hides its errors from the session, so it is run again without that."""
        errors = self._execute(command.replace(" 2>/dev/null", ""), sample).stderr
        causes = [line for line in errors.splitlines() if not line.startswith((" ", "Traceback"))]
        # The command tries several Pythons. Those that are missing matter only if none ran.
        from_python = [line for line in causes if not line.endswith(NO_SUCH_PROGRAM)]
        return "; ".join(dict.fromkeys(from_python or causes)) or "it printed no error"
