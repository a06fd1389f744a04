"""What has happened in a session, according to its transcript."""

from __future__ import annotations

import glob
import os
import re
import time
from collections.abc import Iterator

from eidos_hooks import Json
from eidos_hooks.claude import settings, transcript
from eidos_hooks.claude.calls import Call
from eidos_hooks.claude.fields import field
from eidos_hooks.claude.voices import is_from_another

REQUESTS, FILES = 5, 40
SECONDS = 0.6  # For the search from the end; what lies beyond it is left out.
NOT_TYPED = ("<local-command-", "<bash-", "[Request interrupted", "Stop hook feedback:")
RESULT_MARKS = (b'"is_error":true', b'"is_error": true', b'"answers"')
CALL_MARKS = (b'Edit"', b'Write"')
# Our own blocks whose answer is not work: a bare reading, a checkpoint and the nudge.
ASIDE = r"(?s)Stop hook feedback:.*(?:\[context used: \d+%\]$|`## Goal`|lone full stop\.$)"


def request(record: Json) -> str:
    """What the user typed, if the record is that."""
    if field(record, str, "attachment", "type") == "queued_command":
        text = field(record, str, "attachment", "prompt")
    elif record.get("type") != "user" or record.get("isMeta") or record.get("isCompactSummary"):
        return ""
    else:
        text = transcript.text(record)
    if text.startswith("<command-message>"):  # A project's command. Built-in ones start otherwise.
        return " ".join(re.findall(r"(?s)<command-(?:name|args)>(.*?)</command-", text)).strip()
    skipped = text.startswith(("<command-name>", *NOT_TYPED)) or is_from_another(text)
    return "" if skipped else str(text)


def forwards(path: str) -> Iterator[bytes]:
    if os.path.isfile(path):
        with open(path, "rb") as file:
            yield from iter(lambda: file.readline(transcript.LINE_LIMIT), b"")


def calls(record: Json) -> list[Call]:
    return [Call.from_transcript(block) for block in transcript.blocks(record, "tool_use")]


class History:
    def __init__(self, path: str, prompt: str) -> None:
        self.requests = [prompt] if prompt else []
        self.changed: dict[str, None] = {}
        self.todos: list[Json] = []
        self.answers: list[str] = []  # To AskUserQuestion.
        self.reply = self.branch = ""
        self._settled = self._listed = False  # The last reply, and the last TodoWrite.
        self._failed: set[Json] = set()
        deadline = time.monotonic() + SECONDS
        typed = (request(transcript.parse(x)) for x in forwards(path) if transcript.is_users(x))
        self.first = next((x for x in typed if x or time.monotonic() > deadline), "")
        folder = os.path.join(path.removesuffix(".jsonl"), "subagents")
        helpers = glob.glob(f"{glob.escape(folder)}/*.jsonl") if os.path.isdir(folder) else []
        self.whole = self._search(path, deadline, main=True) and all(
            self._search(helper, deadline, main=False) for helper in helpers
        )
        self.requests = [text for text in self.requests if text != self.first]

    def _search(self, path: str, deadline: float, *, main: bool) -> bool:
        """Parses only the lines that can matter, which spares nearly all tool results."""
        take = self._take if main else self._take_calls
        try:
            for line in transcript.backwards(path, 1 << 40):
                if b'"tool_result"' in line:
                    wanted = any(mark in line for mark in RESULT_MARKS)
                elif b'"tool_use"' in line:
                    wanted = any(mark in line for mark in CALL_MARKS) or not self._settled
                else:
                    wanted = main and (len(self.requests) < REQUESTS or not self._settled)
                if wanted:
                    take(transcript.parse(line, of_subagent=not main))
                if time.monotonic() > deadline:
                    return False
        except transcript.LimitError:
            return False
        return True

    def _take(self, record: Json) -> None:
        branch = field(record, str, "gitBranch")
        self.branch = self.branch or ("" if branch == "HEAD" else branch)
        said, typed = transcript.text(record), request(record)
        if transcript.is_reply(record):
            self.reply = self.reply or said
        elif record.get("type") == "user" and said and self.reply and not self._settled:
            if re.match(ASIDE, said) or typed.startswith("/eidos-checkpoint"):
                self.reply = ""
            self._settled = bool(self.reply and (typed or said.startswith("Stop hook")))
        new = typed and typed not in self.requests and not typed.startswith("/eidos-checkpoint")
        if new and len(self.requests) < REQUESTS:
            self.requests.append(typed)
        answers = field(record, dict, "toolUseResult", "answers")
        self.answers += [f"{question} {answer}" for question, answer in answers.items()]
        self._take_calls(record)

    def _take_calls(self, record: Json) -> None:
        results = transcript.blocks(record, "tool_result")
        self._failed.update(field(x, str, "tool_use_id") for x in results if x.get("is_error"))
        for call in reversed(calls(record)):
            if call.id in self._failed:
                continue
            if call.writes and call.file and len(self.changed) < FILES:
                self.changed[call.file] = None
            elif call.tool == "TodoWrite" and not (self._listed or record.get("isSidechain")):
                self.todos, self._listed = call.todos() or [], True


def newest_session(root: str) -> str | None:
    """The path of the project's newest transcript."""
    projects = os.path.join(settings.home(), "projects")
    wide = re.sub("[\U00010000-\U0010ffff]", "--", os.path.realpath(root))
    name = re.sub("[^A-Za-z0-9]", "-", wide)
    pattern = name if len(name) <= 200 else name[:200] + "*"  # A long name ends in a hash.
    found = glob.glob(os.path.join(glob.escape(projects), pattern, "*.jsonl"))
    return max(found, key=os.path.getmtime, default=None)
