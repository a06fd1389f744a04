"""Runs the real Claude Code: a pinned copy, with a temporary home and no inherited variable."""

import contextlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from importlib.util import find_spec
from pathlib import Path

from support.processes import PATIENCE, Family, wait_until
from support.terminal import Terminal

BUNDLED = "_bundled/claude"
OLD_SDK = "claude-agent-sdk==0.1.66"  # Claude Code 2.1.119, one after the oldest that we support.
FIRST_SDK_WITH_MODS = "claude-agent-sdk==0.2.167"  # Claude Code 2.1.300.
KEY = "sk-ant-not-a-key-only-for-loopback"
TOOLS = "Read,Edit,Write,Bash,Agent,TodoWrite,TaskCreate,TaskUpdate,EnterWorktree"
MODEL_COMMAND = "<command-name>/model<"


def current():
    return Path(find_spec("claude_agent_sdk").origin).parent / BUNDLED


def old(sdk=OLD_SDK):
    """Installed on first use, beside the Python that runs the tests."""
    folder = Path(sys.prefix, sdk.replace("==", "-"))
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=sys.prefix) as scratch:
            pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target"]
            subprocess.run([*pip, f"{scratch}/sdk", sdk], check=True)
            with contextlib.suppress(OSError):  # Another worker was quicker.
                os.rename(f"{scratch}/sdk", folder)
    return folder / "claude_agent_sdk" / BUNDLED


def until_recorded(pattern):
    """A shell command that ends once a line of the session's transcript matches the pattern."""
    # The command is in the transcript too. With a letter in brackets, it does not match itself.
    pattern = shlex.quote(f"[{pattern[0]}]{pattern[1:]}")
    return f"until grep -qs {pattern} $HOME/.claude/projects/*/*.jsonl; do sleep 0.02; done"


def recorded_step():
    """A tool call that lasts until its own reply, with its token count, is in the transcript."""
    name = f"step-{uuid.uuid4().hex}"
    # A note that the call has started can be written before the reply, and has no count.
    command = until_recorded(f"{name}.*cache_read_input_tokens")
    return ("Bash", {"command": command, "description": name})


class Claude:
    def __init__(self, api, root, home):
        self.api = api
        self.root = root
        self.home = home
        self.program = current()
        self.env = {}
        self.tools = TOOLS  # Those that need no permission.
        self.args = []  # For every start.
        self.printed = []  # By the last headless run.
        first_run = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
            "projects": {},
        }
        (home / ".claude.json").write_text(json.dumps(first_run))
        self.trust(root)

    @property
    def is_current(self):
        return self.program == current()

    def trust(self, folder):
        """Accepts the dialog that a first start in the folder would show."""
        path = self.home / ".claude.json"
        known = json.loads(path.read_text())
        project = known["projects"].setdefault(str(folder), {})
        if not project.get("hasTrustDialogAccepted"):
            project["hasTrustDialogAccepted"] = True
            path.write_text(json.dumps(known))

    def environment(self):
        return {
            "PATH": f"{os.path.dirname(sys.executable)}:/usr/bin:/bin",
            "HOME": str(self.home),
            "TMPDIR": os.environ["TMPDIR"],
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "ANTHROPIC_API_KEY": KEY,
            "ANTHROPIC_BASE_URL": self.api.url,
            "HTTPS_PROXY": self.api.url,  # Which refuses, and notes, any other host.
            "NO_PROXY": "127.0.0.1",
            "DISABLE_AUTOUPDATER": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
            **self.env,
        }

    def transcripts(self):
        """Of every session so far, oldest first. Subagents' are not among them."""
        return sorted(self.home.glob(".claude/projects/*/*.jsonl"), key=os.path.getmtime)

    def transcript(self):
        """The path of the transcript that was written to last."""
        return self.transcripts()[-1]

    def recorded(self, text):
        """How often the text is in the transcripts, which lag behind the session."""
        return sum(path.read_bytes().count(text.encode()) for path in self.transcripts())

    def headless(self, *prompts, args=(), cwd=None):
        """One `claude -p` that takes the prompts in turn. Returns its results.

        A function among the prompts is called once the prompt before it has its result.
        """
        formats = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
        self.printed = []
        process = subprocess.Popen(
            [self.program, "-p", *formats, "--allowedTools", self.tools, *self.args, *args],
            cwd=cwd or self.root,
            env=self.environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        family = Family(process.pid)
        watchdog = threading.Timer(PATIENCE, Family(process.pid).end)
        deadline = time.monotonic() + PATIENCE
        watchdog.start()
        with process:
            try:
                for prompt in prompts:
                    if callable(prompt):
                        prompt()
                    else:
                        self._converse(process, prompt)
                family.alive()
                process.stdin.close()
                self.printed += map(json.loads, process.stdout)
                process.wait()
                assert time.monotonic() < deadline, f"Claude Code did not end. {self.printed[-3:]}"
            finally:
                watchdog.cancel()
                family.end()
        return [line.get("result") for line in self.printed if line["type"] == "result"]

    def _converse(self, process, prompt):
        """Sends one prompt, and reads up to its result."""
        changes_of_model = self.recorded(MODEL_COMMAND)
        line = {"type": "user", "message": {"role": "user", "content": prompt}}
        print(json.dumps(line), file=process.stdin, flush=True)
        for printed in map(json.loads, process.stdout):
            self.printed.append(printed)
            if printed["type"] == "result":
                break
        # A script can send the next prompt before the transcript has this one. A person cannot.
        if isinstance(prompt, str) and prompt.startswith("/model"):
            wait_until(lambda: self.recorded(MODEL_COMMAND) > changes_of_model)

    @contextlib.contextmanager
    def terminal(self, *args, cwd=None):
        """An interactive session, of which no process outlives the `with`."""
        folder = cwd or self.root
        self.trust(folder)
        args = ["--allowedTools", self.tools, "--permission-mode", "default", *self.args, *args]
        terminal = Terminal(self, args, folder)
        try:
            terminal.expect("❯")
            terminal.rest()
            yield terminal
        finally:
            terminal.close()
