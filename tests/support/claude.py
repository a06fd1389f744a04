"""Runs the real Claude Code: a pinned copy, with a temporary home and no inherited variable."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from importlib.util import find_spec
from pathlib import Path

import pexpect
import pyte

BUNDLED = "_bundled/claude"
OLD_SDK = "claude-agent-sdk==0.1.66"  # Claude Code 2.1.119, one after the oldest that we support.
KEY = "sk-ant-not-a-key-only-for-loopback"
TOOLS = "Read,Edit,Write,Bash,Agent,TodoWrite,TaskCreate,TaskUpdate,EnterWorktree"
PATIENCE = 90


def current():
    return Path(find_spec("claude_agent_sdk").origin).parent / BUNDLED


def old():
    """Installed on first use, beside the Python that runs the tests."""
    folder = Path(sys.prefix, "old-claude")
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=sys.prefix) as scratch:
            pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target"]
            subprocess.run([*pip, f"{scratch}/sdk", OLD_SDK], check=True)
            with contextlib.suppress(OSError):  # Another worker was quicker.
                os.rename(f"{scratch}/sdk", folder)
    return folder / "claude_agent_sdk" / BUNDLED


class Claude:
    def __init__(self, api, root, home):
        self.api, self.root, self.home = api, root, home
        self.program, self.env = current(), {}
        approved = {"approved": [KEY[-20:]], "rejected": []}
        first_run = {
            "hasCompletedOnboarding": True,
            "theme": "dark",
            "customApiKeyResponses": approved,
        }
        first_run["projects"] = {str(root): {"hasTrustDialogAccepted": True}}
        (home / ".claude.json").write_text(json.dumps(first_run))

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

    def headless(self, *prompts, args=()):
        """One `claude -p` that takes the prompts in turn. Returns its results."""
        formats = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
        command = [self.program, "-p", *formats, "--allowedTools", TOOLS, *args]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
        self.printed = []
        with subprocess.Popen(command, cwd=self.root, env=self.environment(), **pipes) as process:
            timer = threading.Timer(PATIENCE, process.kill)
            timer.start()
            for prompt in prompts:
                line = {"type": "user", "message": {"role": "user", "content": prompt}}
                print(json.dumps(line), file=process.stdin, flush=True)
                for printed in map(json.loads, process.stdout):
                    self.printed.append(printed)
                    if printed["type"] == "result":
                        break
                time.sleep(0.3 * prompt.startswith("/model"))  # For it to reach the transcript.
            process.stdin.close()
            self.printed += map(json.loads, process.stdout)
            timer.cancel()
        return [line.get("result") for line in self.printed if line["type"] == "result"]

    @contextlib.contextmanager
    def terminal(self, *args):
        args = ["--allowedTools", TOOLS, "--permission-mode", "default", *args]
        options = {"cwd": self.root, "env": self.environment(), "dimensions": (150, 130)}
        child = pexpect.spawn(str(self.program), args, **options)
        try:
            yield Terminal(child)
        finally:
            child.close(force=True)


class Terminal:
    def __init__(self, child):
        self.child, self.display = child, pyte.Screen(130, 150)
        self.stream = pyte.ByteStream(self.display)
        self.expect("❯")
        self.rest()

    @property
    def screen(self):
        return " ".join(" ".join(self.display.display).split())

    def _read(self, seconds):
        try:
            self.stream.feed(self.child.read_nonblocking(1 << 16, seconds))
        except pexpect.TIMEOUT:
            return False
        return True

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE / 2
        while not condition():
            assert time.monotonic() < deadline, self.screen
            self._read(0.1)

    def expect(self, text):
        self.until(lambda: text in self.screen)

    def rest(self):
        """While a request or a hook runs, a spinner keeps the output coming."""
        self.until(lambda: not self._read(0.8) and "esc to interrupt" not in self.screen)

    def type(self, text):
        self.child.send(text)
        self.expect(text[-30:])
        while self._read(0.3):
            pass
        self.child.send("\r")

    def queue(self, text):
        """Types while the model works, when the screen never rests."""
        for keys in (text, "\r"):
            self.child.send(keys)
            end = time.monotonic() + 1.5
            while time.monotonic() < end:
                self._read(0.1)

    def say(self, text):
        self.type(text)
        self.until(lambda: self._read(0.1))
        self.rest()
