"""Proves the wiring by running it. Generation, `wire --user` and `doctor` call this.

It plays a short session in the shapes that Claude Code sends, and knows the reply that each event
must get. The commands run on a copy of the hooks, with every feature on and none of the user's
settings, so they leave no trace and nothing personal can fail them.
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

from eidos_hooks import SPECS, config
from eidos_hooks.claude import environment
from eidos_hooks.install import entries, layout
from eidos_hooks.install.entries import ENTRIES
from eidos_hooks.storage import store
from eidos_hooks.util import files

READING = "[context used: 42%]"
CONTEXT = '"additionalContext": "'
STATUS_LINE = "statusLine"
SIZE = {"context_window_size": 200_000}
USAGE = {"cache_read_input_tokens": 84_000}

# What finding and starting Python can need, version managers included.
PASSED_ON = ("PATH", "HOME", "USERPROFILE", "SYSTEMROOT", "LD_LIBRARY_PATH", "PYENV_VERSION")
TIMEOUT = 30
NO_SUCH_PROGRAM = ("not found", ": No such file or directory")  # As dash and bash put it.


class Sample(NamedTuple):
    event: str  # The words of the entry that it is for, or STATUS_LINE.
    data: dict[str, Any]
    claim: str = "runs"
    expected: tuple[str, ...] = ()  # What the output must hold. With none, it must be empty.

    def accepts(self, output: str) -> bool:
        if self.expected:
            return all(text in output for text in self.expected)
        return not output


def _samples(project: Path) -> list[Sample]:
    """The samples in their order. The transcript that they name is written into the project."""
    message = {"content": "Done.", "model": "sample", "usage": USAGE}
    transcript = project / "transcript.jsonl"
    transcript.write_text(json.dumps({"type": "assistant", "message": message}) + "\n")
    common = {
        "session_id": "check",
        "transcript_path": str(transcript),
        "cwd": str(project),
        "context_window": SIZE,
    }
    # As a subagent's, or each would wait for the entries that run beside it in a session.
    part = {"agent_id": "a", "source": "compact", "command_name": "other"}
    block = json.dumps({"decision": "block", "reason": READING})
    continued = {"stop_hook_active": True, "session_id": "second"}
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(project / "a.txt")}}
    rejected = {**edit, "tool_response": "<tool_use_error>No changes to make</tool_use_error>"}
    # With a transcript it would wait for that to catch up. SessionEnd reads one instead.
    compaction = {"trigger": "auto", "transcript_path": ""}
    agent = {"agent_id": "a", "agent_type": "sample", "last_assistant_message": "Done."}
    figures = {**SIZE, "used_percentage": 42, "current_usage": USAGE}
    samples = [
        *(Sample(entry.words, part) for entry in ENTRIES if entry.matcher),
        Sample("SessionStart", {}, "gives the guidance", (CONTEXT, "[context used: X%]")),
        Sample("Stop", {}, f"reports {READING}", (block,)),
        Sample("Stop", continued, "is silent the second time"),
        Sample("UserPromptSubmit", {}),
        Sample("PreToolUse", edit),
        Sample("PostToolBatch", {"tool_calls": [rejected]}, "explains a rejected Edit", (CONTEXT,)),
        Sample("PreCompact", compaction, "briefs the summariser", ("summary",)),
        Sample("SubagentStart", agent),
        Sample("SubagentStop", agent),
        Sample("StopFailure", agent),
        Sample(STATUS_LINE, {"context_window": figures}, "shows the meter", ("42%",)),
        Sample("SessionEnd", {"reason": "other"}),
    ]
    return [sample._replace(data={**common, **sample.data}) for sample in samples]


class Result(NamedTuple):
    event: str
    claim: str
    milliseconds: int
    fault: str  # Empty if the command did what it should.


def shell(name: str = "sh") -> str:
    """On Windows, the Git Bash that Claude Code uses; a bash on PATH there may be WSL's."""
    if os.name != "nt":
        return shutil.which(name) or "/bin/sh"
    if environment.chosen_bash():
        return environment.chosen_bash()
    git = Path(shutil.which("git") or "C:/Program Files/Git/cmd/git.exe")
    for folder in git.parents:
        if (folder / "bin/bash.exe").exists():
            return str(folder / "bin/bash.exe")
    return "bash"


def run(root: str, commands: dict[str, str]) -> list[Result]:
    """Runs a project's commands, which are given by the words of their entries."""
    with tempfile.TemporaryDirectory(prefix="eidos check ") as scratch:
        trial = Trial(Path(scratch), cwd=root)
        _copy_hooks(Path(root, layout.FOLDER), trial.project / layout.FOLDER)
        return trial.run(commands)


def run_personal(source: Path, *, as_plugin: bool = False) -> list[Result]:
    """Runs the hooks of a Claude folder as a personal install does, or as the plugin."""
    with tempfile.TemporaryDirectory(prefix="eidos check ") as scratch:
        trial = Trial(Path(scratch), cwd=scratch)
        _copy_hooks(source, trial.home)
        launcher = entries.personal_launcher(trial.home)
        if as_plugin:
            launcher = entries.plugin_launcher("$CLAUDE_CONFIG_DIR")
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

    def __init__(self, scratch: Path, cwd: str) -> None:
        self.project = scratch / "project"
        self.home = scratch / "home"
        self._cwd = cwd  # A version manager picks the Python by it.
        self._environment = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        self._environment["CLAUDE_PROJECT_DIR"] = self.project.as_posix()
        self._environment["CLAUDE_CONFIG_DIR"] = str(self.home)
        (self.project / SPECS).mkdir(parents=True)
        lines = [f"{key}: true" for key in config.SWITCHES]
        (self.project / config.FILE).write_text("\n".join(lines))

    def run(self, commands: dict[str, str]) -> list[Result]:
        session = _samples(self.project)
        return [self._try(commands[x.event], x) for x in session if x.event in commands]

    def _try(self, command: str, sample: Sample) -> Result:
        for path in (*self._stored(store.ERRORS), *self._locks(sample)):
            files.remove(str(path))
        started = time.perf_counter()
        try:
            done = self._execute(command, sample)
            milliseconds = round((time.perf_counter() - started) * 1000)
            return Result(sample.event, sample.claim, milliseconds, self._fault(sample, done))
        except (OSError, subprocess.TimeoutExpired) as error:
            return Result(sample.event, sample.claim, 0, str(error))

    def _locks(self, sample: Sample) -> list[Path]:
        """A hook that ran leaves one."""
        return self._stored(f"{store.SESSIONS}/{sample.data['session_id']}.*lock")

    def _stored(self, pattern: str) -> list[Path]:
        return list(self.home.glob(f"projects/*/{store.FOLDER}/{pattern}"))

    def _execute(self, command: str, sample: Sample) -> subprocess.CompletedProcess[str]:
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

    def _fault(self, sample: Sample, done: subprocess.CompletedProcess[str]) -> str:
        for log in self._stored(store.ERRORS):
            first = json.loads(log.read_text().partition("\n")[0])
            return f"{first['feature']} failed: {first['error']}"
        if sample.event != STATUS_LINE and not self._locks(sample):
            return f"the script did not run: {self._causes(done.args[-1], sample)}"
        if done.returncode or done.stderr or not sample.accepts(done.stdout):
            printed = done.stdout[:200] or done.stderr
            return f"it exited with {done.returncode} and printed {printed!r}"
        return ""

    def _causes(self, command: str, sample: Sample) -> str:
        """The command hides its errors from the session, so it is run again without that."""
        errors = self._execute(command.replace(" 2>/dev/null", ""), sample).stderr
        causes = [line for line in errors.splitlines() if not line.startswith((" ", "Traceback"))]
        # The command tries several Pythons. Those that are missing matter only if none ran.
        from_python = [line for line in causes if not line.endswith(NO_SUCH_PROGRAM)]
        return "; ".join(dict.fromkeys(from_python or causes)) or "it printed no error"
