"""A project with the hooks in it, and hand-made events and transcripts for it."""

import atexit
import compileall
import functools
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from eidos_hooks.claude import environment
from eidos_hooks.claude.events import parse
from eidos_hooks.hook import dispatch
from eidos_hooks.install import wiring
from eidos_hooks.storage.copies import Copy
from eidos_hooks.storage.store import Store
from eidos_hooks.util import git
from support.systems import IS_WINDOWS

REPOSITORY = Path(__file__).parents[2]
TREE = REPOSITORY / "{{cookiecutter.project_slug}}"
PACKAGE = TREE / ".claude/hooks/eidos_hooks"
SMALL = {"model": "claude-sonnet-4-6", "context_window": {"context_window_size": 200_000}}
NOTIFICATION = (
    "<task-notification>\n<task-id>{}</task-id>\n<status>{}</status>\n</task-notification>"
)
CHECKPOINT = "## Goal\nShip the parser.\n\n## Decisions\nUse a table, as it reads best."
RUNNING = [{"id": "b1", "status": "running"}]  # A Stop's background tasks.
FIGURE = {"context_window": {"used_percentage": 42}}
READING = '{"decision": "block", "reason": "[context used: 42%]"}'  # What Stop prints for FIGURE.
TEMPORARY = tempfile.gettempdir()  # Before each test gets its own.
PARTS = "2345678"  # The further entries.
serial = itertools.count()


@functools.cache
def shared_package():
    """A compiled copy for the tests that do not change it. Compiling takes longer than most do."""
    folder = tempfile.mkdtemp(dir=TEMPORARY)
    atexit.register(shutil.rmtree, folder)
    copy = shutil.copytree(PACKAGE, Path(folder, PACKAGE.name))
    compileall.compile_dir(copy, quiet=1)
    return copy


def end_process(store):
    """Lets go of the locks that a hook keeps until it ends."""
    for handle in store._held:
        os.close(handle)


def reply(tokens, text="Done.", model="claude-sonnet-4-6", calls=(), **record):
    content = [{"type": "text", "text": text}] if text else []
    content += [{"type": "tool_use", "id": i, "name": n, "input": given} for i, n, given in calls]
    usage = {"input_tokens": min(tokens, 7), "output_tokens": 900}
    usage["cache_creation_input_tokens"] = (tokens - usage["input_tokens"]) // 3
    usage["cache_read_input_tokens"] = tokens - sum(usage.values()) + 900
    message = {"model": model, "content": content, "usage": usage}
    uuid = f"r{next(serial)}"
    return {"type": "assistant", "uuid": uuid, "version": "2.1.358", "message": message, **record}


def user(content, **record):
    return {"type": "user", "message": {"role": "user", "content": content}, **record}


def result(call, content="ok", **block):
    return user([{"type": "tool_result", "tool_use_id": call, "content": content, **block}])


def call(tool, output="ok", *, said="", failed=False, outcome=None, **given):
    """The records of a tool call and of its result, after what the model has said."""
    name = f"t{next(serial)}"
    done = {**result(name, output, is_error=failed), "uuid": f"{name}.", "toolUseResult": outcome}
    return [reply(10, said, calls=[(name, tool, given)]), done]


def context(answer):
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


def dialogue(told):
    """What a briefing quotes, as each opening line, less its number, with the text below it."""
    found = re.findall(r"(?m)^([^>|\n].*):\n((?:(?:[>|].*|\[…\])(?:\n|$))+)", told)
    return [
        (re.sub(r"^#\d+ ", "", opener), re.sub(r"(?m)^> ?", "", text).rstrip("\n"))
        for opener, text in found
    ]


def said_by(speaker, told):
    """The texts whose opening line holds "User" or "You", with those that go on joined up."""
    texts = []
    for opener, text in dialogue(told):
        if re.match(rf"(\[\d+\] )?{speaker}\b", opener):
            texts.append(f"{texts.pop()} {text}" if opener.endswith("(continued)") else text)
    return texts


def asks_for_checkpoint(answer):
    return "## Goal" in answer.get("reason", "")


def goes_on(answer):
    """Whether a Stop sends the model on, for a loop or for open tasks."""
    reason = answer.get("reason", "")
    return "Work loop" in reason or "open items" in reason


def reading(percent):
    """The answer to a Stop that has the reading and nothing else."""
    return {"decision": "block", "reason": f"[context used: {percent}%]"}


def tree(folder):
    """Every file and link below a folder, with its content."""
    return {
        path.relative_to(folder).as_posix(): os.readlink(path)
        if path.is_symlink()
        else path.read_bytes()
        for path in Path(folder).rglob("*")
        if (path.is_symlink() or path.is_file()) and ".git" not in path.parts
    }


class Project:
    def __init__(self, root):
        self.root, self.session = root, "s1"
        self.transcript = root.parent / "transcript.jsonl"
        self.settings = root / ".claude/settings.json"

    @classmethod
    def copied(cls, root, *, with_package=True):
        """Without cookiecutter, so that the vendored code can be tested by itself."""
        left_out = ["__pycache__"] if with_package else ["__pycache__", PACKAGE.name]
        shutil.copytree(TREE, root, ignore=shutil.ignore_patterns(*left_out))
        project = cls(root)
        project.lacks_package = not with_package
        (root / PACKAGE.relative_to(TREE)).mkdir(exist_ok=True)  # The starter spec names it.
        project.configure()
        project.write(project.settings, json.dumps({"hooks": wiring.hooks_for()}, indent=2) + "\n")
        return project

    lacks_package = False

    def add_package(self):
        """Only a process of its own needs it in the project."""
        if self.lacks_package:
            self.lacks_package = False
            place = self.root / PACKAGE.relative_to(TREE)
            shutil.copytree(shared_package(), place, copy_function=os.link, dirs_exist_ok=True)

    @property
    def store(self):
        script = self.root / ".claude/hooks/eidos.py"
        return Store(str(self.root), Copy(str(script), is_run_from_root=True))

    @property
    def stored(self):
        """The folder of the store, which is outside the project. `write` takes paths in it too."""
        return Path(self.store.folder)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def configure(self, **values):
        self.write(
            ".eidos-config.yaml", "".join(f"{k}: {json.dumps(v)}\n" for k, v in values.items())
        )

    def append(self, *records):
        with self.transcript.open("a", encoding="utf-8", newline="") as file:
            file.writelines(x if isinstance(x, str) else json.dumps(x) + "\n" for x in records)

    def event(self, name, **data):
        known = {"transcript_path": str(self.transcript), "cwd": str(self.root)}
        return {"hook_event_name": name, "session_id": self.session, **known, **data}

    def send(self, name, part="", **data):
        """In this process, which is quick. A feature that fails must not pass for a silent one."""
        before = self.errors()
        store = self.store
        output = dispatch.respond(store, parse(name, self.event(name, **data), part))
        end_process(store)
        assert self.errors() == before or self.errors_expected
        return json.loads(output) if output.startswith("{") else output or {}

    errors_expected = False
    shown = ""  # To the user, by the last recall or resume.

    def run(self, name, stdin=None, env=None, part="", **data):
        """Through the command in settings.json, as Claude Code runs it."""
        self.add_package()
        groups = json.loads(self.settings.read_text())["hooks"][name]
        groups.sort(key=lambda group: "matcher" in group)
        commands = [group["hooks"][0]["command"] for group in groups]
        command = next(x for x in commands if not part or f"hook {name} {part} " in x)
        stdin = json.dumps(self.event(name, **data)).encode() if stdin is None else stdin
        env = {**os.environ, "CLAUDE_PROJECT_DIR": str(self.root), **(env or {})}
        words = self.words_to_run(command)
        done = subprocess.run(words, input=stdin, env=env, capture_output=True, cwd="/")
        assert (done.returncode, done.stderr) == (0, b"")
        return done.stdout.decode()

    def words_to_run(self, command):
        """Windows has no /bin/sh, so there Python is started as the command would start it."""
        if not IS_WINDOWS:
            return ["/bin/sh", "-c", command]
        words = re.search(r" (statusline|hook \w+( \d+(?!>))?)( --\w+)?", command)[0].split()
        top = git.top_or_start(str(self.root))
        folders = {"--user": Path.home(), "--plugin": Path.home(), "--local": top}
        folder = folders.get(words[-1], self.root)
        return [sys.executable, "-IS", Path(folder, ".claude/hooks/eidos.py"), *words]

    def cli(self, *words, stdin="", **env):
        self.add_package()
        command = [sys.executable, "-B", str(self.root / ".claude/hooks/eidos.py"), *words]
        options = {"capture_output": True, "encoding": "utf-8", "env": {**os.environ, **env}}
        done = subprocess.run(command, input=stdin, cwd=self.root, **options)
        assert "Traceback" not in done.stderr
        return done

    def start(self, source="startup", **data):
        return self.send("SessionStart", source=source, **data)

    def prompt(self, text="Go on.", **data):
        answer = self.send("UserPromptSubmit", prompt=text, **data)
        self.append(user(text))
        return answer

    def stop(self, percent=10, text="Done.", again=False, **data):
        """The model replies, with a 200k window this full."""
        self.append(reply(int(percent * 2000), text))
        data = {"last_assistant_message": text, "stop_hook_active": again, **SMALL, **data}
        return self.send("Stop", **data)

    def turn(self, percent=10, text="Done."):
        """A prompt, and the Stop after the model's reply."""
        self.prompt()
        return self.stop(percent, text)

    def subagent(self, name, **data):
        """An event in the life of a subagent, to which the hooks never answer."""
        assert self.send(name, **{"agent_id": "a1", "agent_type": "helper", **data}) == {}

    def tool(self, name, agent="", **given):
        who = {"agent_id": agent, "agent_type": "helper"} if agent else {}
        return self.send("PreToolUse", tool_name=name, tool_input=given, **who)

    def results(self, name="Bash", response="ok", percent=None, agent="", **given):
        call = f"t{next(serial)}"
        if percent:
            self.append(reply(int(percent * 2000), "", calls=[(call, name, given)]))
        who = {"agent_id": agent, "agent_type": "helper"} if agent else {}
        done = {
            "tool_name": name,
            "tool_input": given,
            "tool_use_id": call,
            "tool_response": response,
        }
        return self.send("PostToolBatch", tool_calls=[done], **SMALL, **who)

    def compact(self, trigger="auto"):
        self.send("PreCompact", trigger=trigger)
        answer = self.start("compact")
        self.append({"type": "system", "subtype": "compact_boundary"})
        return answer

    @property
    def parts(self):
        """The numbers of the further entries that are wired."""
        return re.findall(r"hook SessionStart (\d) ", self.settings.read_text())

    def recall(self, trigger="auto"):
        """All that the model is told after a compaction, through every entry."""
        self.send("PreCompact", trigger=trigger)
        answers = [self.send("SessionStart", x, source="compact") for x in ("", *self.parts)]
        self.shown = answers[0].get("systemMessage", "")
        self.append({"type": "system", "subtype": "compact_boundary"})
        self.append(user("Some work was done.", isCompactSummary=True))
        texts = [context(answer) for answer in answers]
        assert all(len(text.encode("utf-16-le")) // 2 < 10_000 for text in texts)
        return "\n".join(texts)

    def resume(self, wanted="", **place):
        """All that the model gets for /eidos-resume, or the reason for the refusal."""
        data = {"command_name": "eidos-resume", "command_args": wanted}
        wired = re.findall(r"hook UserPromptExpansion (\d+) ", self.settings.read_text())
        others = [self.send("UserPromptExpansion", part, **data) for part in wired]
        first = self.send("UserPromptSubmit", prompt=f"/eidos-resume {wanted}")
        self.shown = first.get("systemMessage", "")
        if "reason" in first:
            assert others == [{}] * len(others)
            return first["reason"]
        texts = [context(answer) for answer in (*others, first)]
        told = {"type": "hook_additional_context", "content": texts}
        self.append(user(f"/eidos-resume {wanted}", **place))
        self.append({"type": "attachment", "attachment": told})
        return "\n".join(texts)

    def switch_to(self, session):
        """A session with a transcript of its own, where Claude Code would keep it."""
        self.session = session
        folder = Path(environment.projects(), environment.folder_name(str(self.root)))
        self.transcript = folder / f"{session}.jsonl"
        self.transcript.parent.mkdir(parents=True, exist_ok=True)

    def git(self, *words, cwd=None):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *words]
        done = subprocess.run(command, cwd=cwd or self.root, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    def commit_all(self, message="Start"):
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-qm", message)

    def records(self, kind="*"):
        return sorted((self.stored / "checkpoints").glob(f"{kind}-*.md"))

    def errors(self):
        log = self.stored / "errors.jsonl"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
