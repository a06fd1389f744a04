"""Gives the model each rule in eidos/rules/ whose conditions all hold."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence

from eidos_hooks.claude.calls import Call
from eidos_hooks.claude.events import Prompt, ToolCall
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Note, Outputs
from eidos_hooks.core.state import Field, Turn
from eidos_hooks.specs import catalog, globs, mentions
from eidos_hooks.specs.documents import Rule

SECONDS = 1  # For one expression.
MOST_TIMEOUTS = 2  # With more, the hook's own time would run out.


class Memory(Turn):
    prompted: Field[Sequence[str]] = Field([])  # The rules whose `prompt` matched in this turn.


def on_prompt(event: Prompt, context: Context) -> Outputs:
    """A rule with only `prompt` goes with the prompt. With more, it waits for a call this turn."""
    if not context.position.user_typed:
        return

    def find() -> list[Rule]:
        searcher = Searcher(context)
        rules = catalog.rules(context.store, context.log)
        return [rule for rule in rules if searcher.finds(rule.prompt, event.text, rule)]

    memory = Memory.of(context.state)
    for rule in context.state.without_lock(find):
        if rule.needs_call:
            memory.prompted = [*memory.prompted, rule.path]
        else:
            yield _note(rule)


def on_tool(event: ToolCall, context: Context) -> Outputs:
    for rule in context.state.without_lock(lambda: _rules_for(event.call, context)):
        yield _note(rule)


def _rules_for(call: Call, context: Context) -> list[Rule]:
    prompted = Memory.of(context.state).prompted
    paths = [mention.path for mention in mentions.in_call(call, context)]
    searcher = Searcher(context)
    matching = []
    for rule in catalog.rules(context.store, context.log):
        if rule.prompt and rule.path not in prompted:
            continue
        if rule.tools and not rule.names_tool(call.tool):
            continue
        if rule.paths and not any(globs.match(rule.paths, path) for path in paths):
            continue
        if rule.pattern and not searcher.finds(rule.pattern, _text(call, rule, context), rule):
            continue
        matching.append(rule)
    return matching


def _text(call: Call, rule: Rule, context: Context) -> str:
    """What `pattern` is tried on. A search counts only for a rule that names its tool."""
    if call.search and rule.tools:
        folder = context.locate(call.target or ".").path or "."
        return f"{call.tool} {call.search} {folder}"
    return call.command or call.new_text()


def _note(rule: Rule) -> Note:
    return Note(f"Rule from {rule.path}:\n{rule.text}", rule.path, rule.version)


class Searcher:
    """Gives up on an expression before the hook's timeout would, so the log can name its rule."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._timeouts = 0

    def finds(self, expression: str, text: str, rule: Rule) -> bool:
        if not expression or not text or self._timeouts >= MOST_TIMEOUTS:
            return False
        try:
            return _search_in_time(expression, text)
        except TimeoutError:
            self._timeouts += 1
            self._context.log(TimeoutError(f"the expression in {rule.path} took over {SECONDS} s"))
            return False


def _search_in_time(expression: str, text: str) -> bool:
    if sys.platform == "win32":  # It has no alarm.
        return bool(re.search(expression, text))
    import signal

    def give_up(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(SECONDS)
    try:
        return bool(re.search(expression, text))
    finally:
        signal.alarm(0)
