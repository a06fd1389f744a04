"""Proves the wiring by running it. Generation, `wire --user` and `doctor` call this module.

The check plays a short session in the shapes that Claude Code sends, and knows the reply that each
event must get. The commands run on a copy of the hooks, with every feature on and none of the
user's settings, so they leave no trace and nothing personal can fail them.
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
from eidos_hooks.claude import shells
from eidos_hooks.install import entries, layout
from eidos_hooks.install.entries import ENTRIES
from eidos_hooks.storage import store
from eidos_hooks.util import files

READING = "[context used: 42%]"
CONTEXT = '"additionalContext": "'  # A reply that tells the model something contains this.
STATUS_LINE = "statusLine"
# These two figures give the 42% of READING.
SIZE = {"context_window_size": 200_000}
USAGE = {"cache_read_input_tokens": 84_000}

# The commands get only these variables, which the shell or a version manager needs to start Python.
PASSED_ON = ("PATH", "HOME", "USERPROFILE", "SYSTEMROOT", "LD_LIBRARY_PATH", "PYENV_VERSION")
PASSED_ON_WINDOWS = ("PATHEXT", "COMSPEC", "LOCALAPPDATA", "APPDATA", "TEMP", "TMP")
TIMEOUT_SECONDS = 30
# On Windows, Claude Code gives each hook a hidden console of its own.
NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)
# An error of dash or bash ends in one of these when a program is missing.
NO_SUCH_PROGRAM = ("not found", ": No such file or directory")


class Sample(NamedTuple):
    """One event of the session that the check plays, and the output that it must get."""

    event: str  # This is the `words` of the entry that gets the event, or STATUS_LINE.
    data: dict[str, Any]
    claim: str = "runs"  # The report says this of a command that passes.
    expected: tuple[str, ...] = ()

    def accepts(self, output: str) -> bool:
        """Tell whether the output has all expected texts. If none is expected, it must be empty."""
        if self.expected:
            return all(text in output for text in self.expected)
        return not output


def _samples(project: Path) -> list[Sample]:
    """Write a small transcript into the project, and return the session's samples in order."""
    message = {"content": "Done.", "model": "sample", "usage": USAGE}
    transcript = project / "transcript.jsonl"
    row = json.dumps({"type": "assistant", "message": message})
    transcript.write_text(f"{row}\n", encoding="utf-8")
    common_fields = {
        "session_id": "check",
        "transcript_path": str(transcript),
        "cwd": str(project),
        "context_window": SIZE,
    }
    # The further entries get a subagent's event. Otherwise each would wait for the others.
    further_part = {"agent_id": "a", "source": "compact", "command_name": "other"}
    reading_block = json.dumps({"decision": "block", "reason": READING})
    second_stop = {"stop_hook_active": True, "session_id": "second"}
    edit = {"tool_name": "Edit", "tool_input": {"file_path": str(project / "a.txt")}}
    rejected = {**edit, "tool_response": "<tool_use_error>No changes to make</tool_use_error>"}
    # PreCompact would wait for a transcript to catch up, so it gets none. SessionEnd reads one.
    compaction = {"trigger": "auto", "transcript_path": ""}
    agent = {"agent_id": "a", "agent_type": "sample", "last_assistant_message": "Done."}
    figures = {**SIZE, "used_percentage": 42, "current_usage": USAGE}
    samples = [
        *(Sample(entry.words, further_part) for entry in ENTRIES if entry.matcher),
        Sample("SessionStart", {}, "gives the guidance", (CONTEXT, "[context used: X%]")),
        Sample("Stop", {}, f"reports {READING}", (reading_block,)),
        Sample("Stop", second_stop, "is silent the second time"),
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
    return [sample._replace(data={**common_fields, **sample.data}) for sample in samples]


class Result(NamedTuple):
    """How one command did on its sample. `doctor --json` prints these fields."""

    event: str
    claim: str
    milliseconds: int
    fault: str  # The fault is "" if the command did what it should.


def run(root: str, commands: dict[str, str]) -> list[Result]:
    """Check a project's commands, which are keyed by the `words` of their entries."""
    with tempfile.TemporaryDirectory(prefix="eidos check ") as scratch:
        trial = Trial(Path(scratch), cwd=root)
        _copy_hooks(Path(root, layout.FOLDER), trial.project / layout.FOLDER)
        return trial.run(commands)


def run_personal(source: Path, *, as_plugin: bool = False) -> list[Result]:
    """Check the hooks of a Claude folder, started as a personal install or as the plugin."""
    with tempfile.TemporaryDirectory(prefix="eidos check ") as scratch:
        trial = Trial(Path(scratch), cwd=scratch)
        _copy_hooks(source, trial.home)
        launcher = entries.personal_launcher(trial.home)
        if as_plugin:
            launcher = entries.plugin_launcher("CLAUDE_CONFIG_DIR")
        return trial.run({entry.words: launcher.hook(entry.words) for entry in ENTRIES})


def _copy_hooks(source: Path, destination: Path) -> None:
    """Copy the script and the package from one Claude folder to another.

    Modes are not copied, since a copy of a read-only folder could not be removed.
    """
    for part in (layout.SCRIPT, layout.PACKAGE):
        for path in layout.files_in(source / part):
            copy = destination / path.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)


class Trial:
    """A temporary project and Claude folder, in which the samples are played."""

    def __init__(self, scratch: Path, cwd: str) -> None:
        self.project = scratch / "project"
        self.home = scratch / "home"
        self._cwd = cwd  # A version manager picks the Python by the working folder.
        names = PASSED_ON + PASSED_ON_WINDOWS
        self._environment = {name: os.environ[name] for name in names if name in os.environ}
        self._environment["CLAUDE_PROJECT_DIR"] = self.project.as_posix()
        self._environment["CLAUDE_CONFIG_DIR"] = str(self.home)
        (self.project / SPECS).mkdir(parents=True)
        switches = [f"{key}: true" for key in config.SWITCHES]
        (self.project / config.FILE).write_text("\n".join(switches), encoding="utf-8")

    def run(self, commands: dict[str, str]) -> list[Result]:
        """Play each sample for which there is a command, in the order of a session."""
        samples = [sample for sample in _samples(self.project) if sample.event in commands]
        return [self._play(commands[sample.event], sample) for sample in samples]

    def _play(self, command: str, sample: Sample) -> Result:
        """Run one command on its sample, after removing the traces of the one before."""
        for path in (*self._stored(store.ERRORS), *self._locks(sample)):
            files.remove(str(path))
        started = time.perf_counter()
        try:
            process = self._execute(command, sample)
            milliseconds = round((time.perf_counter() - started) * 1000)
            fault = self._fault(sample, process)
        except (OSError, subprocess.TimeoutExpired) as error:
            return Result(sample.event, sample.claim, 0, str(error))
        return Result(sample.event, sample.claim, milliseconds, fault)

    def _locks(self, sample: Sample) -> list[Path]:
        """List the lock files of the sample's session. A hook that ran has left one."""
        return self._stored(f"{store.SESSIONS}/{sample.data['session_id']}.*lock")

    def _stored(self, pattern: str) -> list[Path]:
        """List the files in the trial's store that match a glob."""
        return list(self.home.glob(f"projects/*/{store.FOLDER}/{pattern}"))

    def _execute(self, command: str, sample: Sample) -> subprocess.CompletedProcess[str]:
        """Run a command as Claude Code does, with the event on its standard input."""
        return subprocess.run(
            shells.words_to_run(command),
            input=json.dumps(sample.data),
            cwd=self._cwd,
            env=self._environment,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT_SECONDS,
            creationflags=NO_WINDOW,
        )

    def _fault(self, sample: Sample, process: subprocess.CompletedProcess[str]) -> str:
        """Say what went wrong in a command that has ended. Return "" if nothing did."""
        if logs := self._stored(store.ERRORS):
            first_line = logs[0].read_text(encoding="utf-8").partition("\n")[0]
            logged = json.loads(first_line)
            return f"{logged['feature']} failed: {logged['error']}"
        if sample.event != STATUS_LINE and not self._locks(sample):
            command = process.args[-1]
            return f"the script did not run: {self._causes(command, sample)}"
        if process.returncode or process.stderr or not sample.accepts(process.stdout):
            printed = process.stdout[:200] or process.stderr
            return f"it exited with {process.returncode} and printed {printed!r}"
        return ""

    def _causes(self, command: str, sample: Sample) -> str:
        """Find out why the script did not start, by running its command with errors shown."""
        unsilenced = command.replace(" 2>/dev/null", "").replace(" 2>$null", "")
        errors = self._execute(unsilenced, sample).stderr
        causes = [line for line in errors.splitlines() if not line.startswith((" ", "Traceback"))]
        # The command tries several Pythons. Those that are missing matter only if none ran.
        from_python = [line for line in causes if not line.endswith(NO_SUCH_PROGRAM)]
        distinct_causes = dict.fromkeys(from_python or causes)
        return "; ".join(distinct_causes) or "no Python was found, or it printed no error"
