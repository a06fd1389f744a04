"""Projects as the releases left them (see tests/released/), and checks that all of it works."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from support.project import (
    REPOSITORY,
    SMALL,
    Project,
    asks_for_checkpoint,
    context,
    reply,
)

FIXTURE = REPOSITORY / "tests/released/0.1.0/project"
SECOND = REPOSITORY / "tests/released/0.2.0"
THIRD = REPOSITORY / "tests/released/0.3.0"
SETTINGS = json.loads((FIXTURE / ".claude/settings.json").read_text())
PACKAGE = ".claude/hooks/eidos_hooks"
RULE = "Never edit a migration that has been applied."


class ReleasedProject(Project):
    """Every event goes through the command in settings.json."""

    @classmethod
    def copied(cls, root):
        # With today's dates, or the sessions would be pruned as old.
        shutil.copytree(FIXTURE, root, copy_function=shutil.copy, dirs_exist_ok=True)
        project = cls(root)
        project._restore_what_git_does_not_keep()
        return project

    def _restore_what_git_does_not_keep(self):
        self.write(".eidos/.gitignore", "*\n")
        for path in self.root.glob(".eidos/**/*"):
            path.chmod(0o600 if path.is_file() else 0o700)

    def send(self, name, part="", **data):
        output = self.run(name, part=part, **data)
        assert self.errors() == []
        if output.startswith("{"):
            return json.loads(output)
        return output or {}

    def switch_to(self, session):
        self.session = session
        self.transcript = self.root.parent / f"{session}.jsonl"


class SecondReleasedProject(ReleasedProject):
    """With the user's home folder. `settings` is the file whose commands are run."""

    release = SECOND

    @classmethod
    def copied(cls, root):
        for name, target in (("project", root), ("home", Path.home())):
            for source in (cls.release / name).rglob("*"):
                if source.is_file():
                    text = source.read_text().replace("/HOME", str(Path.home()))
                    place = target / source.relative_to(cls.release / name)
                    Project(root).write(place, text.replace("/PROJECT", str(root)))
        project = cls(root)
        project._restore_what_git_does_not_keep()
        return project

    def switch_to(self, session):
        self.session = session
        self.transcript = Path.home() / ".claude/projects/project" / f"{session}.jsonl"


class ThirdReleasedProject(SecondReleasedProject):
    release = THIRD


def check_the_config_counts(project):
    project.switch_to("configured")
    assert project.stop(39) == {"decision": "block", "reason": "[context used: 39%]"}
    project.prompt()
    assert asks_for_checkpoint(project.stop(40, "More is done."))


def check_rules_and_specs_are_sent(project):
    project.switch_to("reading")
    assert RULE in context(project.tool("Read", file_path="migrations/001.sql"))
    assert "may hold secrets" in context(project.tool("Read", file_path=".env"))
    assert "waits for a terminal" in context(project.tool("Bash", command="vim a.py"))
    assert "what share of its" in context(project.tool("Read", file_path=".eidos-config.yaml"))


def check_the_records_come_back(project):
    project.switch_to("compacted")
    told = context(project.start("compact"))
    assert "Use a table, as it reads best." in told
    assert "Build the parser, and keep it free of regexes." in told
    for kind in ("checkpoint", "snapshot"):
        stored = next(FIXTURE.glob(f".eidos/checkpoints/{kind}-*"))
        body = stored.read_text().partition("---\n\n")[2]
        assert project.cli("checkpoints", stored.name).stdout == body


SAID = ("Build the parser, and keep it free of regexes.", "Shall I use a table?", "- with an error")


def check_the_snapshot_is_resumed(project):
    project.switch_to("next-day")
    [stored] = project.release.glob("project/.eidos/checkpoints/snapshot-*")
    told = project.resume(stored.name)
    for text in (*SAID, "Use a table, as it reads best.", "> Add the lexer"):
        assert told.count(text) == 1
    assert "not the user's words" not in told
    body = stored.read_text().partition("---\n\n")[2]
    assert project.cli("checkpoints", stored.name).stdout == body


def check_what_was_resumed_comes_back(project):
    project.switch_to("resumed")
    told = project.recall()
    for text in (*SAID, "Use a table, as it reads best.", "> Add the lexer", "Now the docs."):
        assert told.count(text) == 1


def check_the_pause_holds(project):
    project.switch_to("paused")
    assert project.stop(30) == {}
    assert project.tool("Read", file_path="migrations/001.sql") == {}
    project.prompt("/eidos-pause")
    project.prompt()
    assert project.stop(31)["reason"] == "[context used: 31%]"


def check_the_loop_goes_on(project):
    project.switch_to("looping")
    project.results()
    reason = project.stop(14, "Nearly.", again=True)["reason"]
    assert "4 of 5" in reason
    assert "make the tests pass" in reason
    assert "decision" not in project.stop(15, "<promise>GREEN</promise>", again=True)


def check_the_status_line_shows(project):
    project.switch_to("shown")
    project.append(reply(90_000))
    window = {
        **SMALL["context_window"],
        "used_percentage": 45,
        "current_usage": {"input_tokens": 90_000},
    }
    status = project.event("Status", model={"id": SMALL["model"]}, context_window=window)
    command = json.loads(project.settings.read_text())["statusLine"]["command"]
    shown = subprocess.check_output(
        ["/bin/sh", "-c", command],
        input=json.dumps(status),
        env={**os.environ, "CLAUDE_PROJECT_DIR": str(project.root)},
        encoding="utf-8",
    )
    assert "45%" in shown


CHECKS = (
    check_the_config_counts,
    check_rules_and_specs_are_sent,
    check_the_records_come_back,
    check_the_pause_holds,
    check_the_loop_goes_on,
    check_the_status_line_shows,
)
LATER_CHECKS = (
    check_the_config_counts,
    check_rules_and_specs_are_sent,
    check_the_snapshot_is_resumed,
    check_what_was_resumed_comes_back,
    check_the_pause_holds,
    check_the_loop_goes_on,
)
