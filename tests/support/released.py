"""Projects as the releases left them (see tests/released/), and checks that all of it works."""

import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

from support.project import (
    REPOSITORY,
    SMALL,
    Project,
    asks_for_checkpoint,
    context,
    reply,
)
from support.systems import IS_WINDOWS

FIXTURE = REPOSITORY / "tests/released/0.1.0/project"
SECOND = REPOSITORY / "tests/released/0.2.0"
THIRD = REPOSITORY / "tests/released/0.3.0"
FOURTH = REPOSITORY / "tests/released/0.4.0"
SETTINGS = json.loads((FIXTURE / ".claude/settings.json").read_text())
PACKAGE = ".claude/hooks/eidos_hooks"
RULE = "Never edit a migration that has been applied."


def vouch_for_old_files(session):
    """Windows has no private mode. There a transcript shows that .eidos/ is the user's own."""
    if IS_WINDOWS:
        Project(Path.home()).write(f".claude/projects/elsewhere/{session}.jsonl", "")


def home_path():
    return Path.home().as_posix()


def as_written_in(file, path):
    """In JSON, the backslashes of a path on Windows are doubled."""
    is_json = file.suffix in (".json", ".jsonl")
    return json.dumps(str(path), ensure_ascii=False)[1:-1] if is_json else str(path)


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
        vouch_for_old_files("paused")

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
                    text = source.read_text(encoding="utf-8").replace("/HOME", home_path())
                    text = text.replace("/PROJECT", as_written_in(source, root))
                    Project(root).write(target / source.relative_to(cls.release / name), text)
        project = cls(root)
        project._restore_what_git_does_not_keep()
        return project

    def switch_to(self, session):
        self.session = session
        self.transcript = Path.home() / ".claude/projects/project" / f"{session}.jsonl"


class ThirdReleasedProject(SecondReleasedProject):
    release = THIRD


def digest(text):
    """That of 0.4.0, for the numbers that depend on where a test runs. Never follow the package."""
    return int.from_bytes(text.encode(), "big") % (10**18 + 9)


assert digest("/srv/shop-api") == 872553012769025404  # As 0.4.0 gave it.


class FourthReleasedProject(ReleasedProject):
    """Its store is looked for where 0.4.0 left it, whatever today's code says."""

    subfolder = ""

    @classmethod
    def copied(cls, root):
        project = cls(root)
        project._unpack("project", root)
        project._unpack("home", Path.home())
        return project

    def namesake(self, root):
        """A second project with these hooks, whose path gives the same folder name."""
        other = type(self)(shutil.copytree(self.root, root))
        other.subfolder = str(digest(str(root)))
        assert other.folder == self.folder
        other._unpack("namesake", other.stored)
        return other

    def _unpack(self, name, target):
        # Two days old, and the records in the order in which they were saved.
        written = time.time() - 2 * 86400
        for number, source in enumerate(sorted((FOURTH / name).rglob("*"))):
            if source.is_file():
                place = target / self._filled(source, str(source.relative_to(FOURTH / name)))
                self.write(place, self._filled(source, source.read_text(encoding="utf-8")))
                os.utime(place, (written + number, written + number))
                if self.stored in place.parents:
                    place.chmod(0o600)
                    place.parent.chmod(0o700)

    def _filled(self, source, text):
        places = {
            "/PROJECT": as_written_in(source, self.root),
            "/NAMESAKE": as_written_in(source, self.root),
            "/HOME": home_path(),
            "-PROJECT": self.folder.name,
            "[1234567890]": f"[{digest(str(self.root / 'migrations/001.sql'))}]",
        }
        return re.sub("|".join(map(re.escape, places)), lambda found: places[found[0]], text)

    @property
    def folder(self):
        return Path.home() / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(self.root))

    @property
    def stored(self):
        return self.folder / "eidos" / self.subfolder

    def switch_to(self, session):
        self.session = session
        self.transcript = self.folder / f"{session}.jsonl"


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
        body = stored.read_text(encoding="utf-8").partition("---\n\n")[2]
        assert project.cli("checkpoints", stored.name).stdout == body


SAID = ("Build the parser, and keep it free of regexes.", "Shall I use a table?", "- with an error")


def check_the_snapshot_is_resumed(project):
    project.switch_to("next-day")
    [stored] = project.release.glob("project/.eidos/checkpoints/snapshot-*")
    told = project.resume(stored.name)
    for text in (*SAID, "Use a table, as it reads best.", "> Add the lexer"):
        assert told.count(text) == 1
    assert "not the user's words" not in told
    body = stored.read_text(encoding="utf-8").partition("---\n\n")[2]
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
        project.words_to_run(command),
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


# What 0.4.0 stored

WORDS = (
    "Build the parser, and keep it free of regexes.",
    'expr = term { "+" term }',
    "Shall I use a table?",
    "- with an error",
    "## on bad input, für alle Fälle",
    "Keep the old database.",
    "Use a table, as it reads best.",
    "Deploy it to staging.",
)
WORK = (
    "Lint the grammar.",
    "plans/parser.md",
    "I will run the tests first.",
    "pytest -q tests/test_lexer.py",
    "assert 1 == 2",
    "src/parser.py",
    "Look for leaks in the lexer.",
    "A cursor leaks in peek().",
    "make check",
    "npm run serve",
    "Rule 9 of the grammar has a row in the table. Rule 10 of",  # The record folds it here.
    "The lexer is done, and the parser is begun.",
    "make deploy",
    "src/tables.py",
    "Add the lexer",
    "Handle unary minus",
)


def missing(told, *texts):
    return [text for text in texts if text not in told]


def check_the_work_is_resumed(project):
    project.switch_to("next-day")
    told = project.resume("cleared")
    assert missing(told, *WORDS, *WORK) == []
    assert [told.count(text) for text in WORDS] == [1] * len(WORDS)


def check_the_link_in_a_transcript_is_found(project):
    """That session has no record yet."""
    project.switch_to("resumed")
    assert missing(project.recall(), *WORDS, "Add the lexer", "Now the docs.") == []


def check_the_link_in_a_record_is_followed(project):
    project.switch_to("third-day")
    assert missing(project.resume("followed"), *WORDS, "Unary minus works now.") == []
    assert "Ship the parser." in project.shown  # The title that it borrows.


def check_the_records_open(project):
    assert missing(project.cli("checkpoints").stdout, "Ship the parser.", "to Redis.") == []
    for stored in FOURTH.glob("home/.claude/projects/*/eidos/checkpoints/*"):
        header, _, body = stored.read_text(encoding="utf-8").partition("---\n\n")
        if 'session: "cleared"' in header:
            shown = project.cli("checkpoints", stored.name).stdout
            assert shown == body.replace("/HOME", home_path())
    assert "A cursor leaks in peek()." in project.cli("search", "cursor").stdout


def check_what_was_withheld_stays_so(project):
    """The transcripts have all three texts."""
    found = project.cli("search", "salaries", "resignation", "customers", "billing").stdout
    assert "Rename the billing module." in found
    records = "".join(path.read_text(encoding="utf-8") for path in project.records())
    for text in ("about the salaries", "letter of resignation", "Drop the customers table."):
        assert text not in found + records


def check_the_loop_knows_its_command(project):
    def stop(command):
        running = [{"id": "b1", "type": "shell", "status": "running", "command": command}]
        return project.stop(14, "Nearly.", again=True, background_tasks=running).get("reason", "")

    project.switch_to("looping")
    assert "make the tests pass" not in stop("npm run e2e")
    assert missing(stop("a server of the user's"), "4 of 5", "make the tests pass", "GREEN") == []


def check_what_was_read_is_known(project):
    project.switch_to("looping")
    for name, is_known in (("migrations/001.sql", True), ("unread.sql", False)):
        project.write(name, "old")
        answer = project.tool("Write", file_path=name, content="")
        assert ("permissionDecision" not in json.dumps(answer)) == is_known
        assert (RULE in context(answer)) == is_known  # A rule is sent once more after the update.
    log = (project.stored / "audit.jsonl").read_text().splitlines()
    assert (json.loads(log[0])["tool"], json.loads(log[-1])["target"]) == ("Read", "unread.sql")


def check_the_scheduled_prompt_is_known(project):
    project.switch_to("scheduled")
    told = context(project.prompt("Check whether CI is green"))
    assert missing(told, "2 of 3", "ship the release") == []


FOURTH_STATE_CHECKS = (
    check_the_config_counts,
    check_the_pause_holds,
    check_the_loop_knows_its_command,
    check_what_was_read_is_known,
    check_the_scheduled_prompt_is_known,
)
FOURTH_RECORD_CHECKS = (
    check_the_records_open,
    check_what_was_withheld_stays_so,
    check_the_work_is_resumed,
    check_the_link_in_a_record_is_followed,
    check_the_link_in_a_transcript_is_found,
)
