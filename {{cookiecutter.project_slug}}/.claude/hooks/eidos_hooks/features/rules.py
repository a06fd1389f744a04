"""Gives the model each rule in eidos/rules/ whose conditions all hold."""

from __future__ import annotations

import os
import re
import sys

from eidos_hooks import Json
from eidos_hooks.claude.events import Prompt, ToolCall
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Note, Outputs
from eidos_hooks.core.state import Field, Turn
from eidos_hooks.project import library
from eidos_hooks.text import globs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

MOST_WORDS, SECONDS = 200, 1
SHELL_SIGNS = str.maketrans(dict.fromkeys(";|&<>()=`\"'", " "))


class Memory(Turn):
    prompted: Field[Sequence[str]] = Field([])  # The rules whose `prompt` matched in this turn.


def on_prompt(event: Prompt, context: Context) -> Outputs:
    """A rule with only `prompt` goes with the prompt. With more, it waits for a call this turn."""
    if not context.position.user_typed:
        return
    for path, rule in library.load(context.root, library.RULES).items():
        if "prompt" in rule and _found(context, path, rule["prompt"], event.text):
            if rule.keys() & {"tools", "paths", "pattern"}:
                memory = Memory.of(context.state)
                memory.prompted = [*memory.prompted, path]
            else:
                yield _note(path, rule)


def on_tool(event: ToolCall, context: Context) -> Outputs:
    call = event.call
    text = call.command or call.new_text()
    words = [call.target] if call.target else _words(call.command)
    folder = event.cwd or context.root
    paths = [context.locate(w).path + "/" * os.path.isdir(os.path.join(folder, w)) for w in words]
    for path, rule in library.load(context.root, library.RULES).items():
        if (
            "fault" not in rule
            and ("prompt" not in rule or path in Memory.of(context.state).prompted)
            and ("tools" not in rule or call.tool.lower() in rule["tools"])
            and ("paths" not in rule or globs.match(rule["paths"], paths))
            and ("pattern" not in rule or (text and _found(context, path, rule["pattern"], text)))
        ):
            yield _note(path, rule)


def _found(context: Context, path: str, pattern: str, text: str) -> bool:
    """Gives up before the entry's timeout would, so that the log can name the slow rule."""
    if sys.platform == "win32":
        return bool(re.search(pattern, text))
    import signal

    def give_up(*_: object) -> None:
        raise TimeoutError(f"the expression in {path} took over {SECONDS} s")

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(SECONDS)
    try:
        return bool(re.search(pattern, text))
    except TimeoutError as error:
        context.log(error)
        return False
    finally:
        signal.alarm(0)


def _words(command: str) -> list[str]:
    """Every word that could be a path, and each quoted text as a whole."""
    command = command[: MOST_WORDS * 100]
    quoted = [text for sign in "\"'" for text in command.split(sign)[1::2] if " " in text]
    words = dict.fromkeys(command.translate(SHELL_SIGNS).split()[:MOST_WORDS] + quoted[:20])
    return [
        word.lstrip("@")
        for word in words
        if word[0] != "-" and len(word) < 1000 and "\0" not in word
    ]


def _note(path: str, rule: Json) -> Note:
    return Note(f"Rule from {path}:\n{rule['text']}", path, rule["version"])
