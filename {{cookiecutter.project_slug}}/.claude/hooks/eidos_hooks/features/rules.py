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
from eidos_hooks.util import files

MOST_SECONDS = 1  # One expression may take this long.
MOST_TIMEOUTS = 2  # After more of them, the hook's own time would run out.


class Memory(Turn):
    # These are the paths of the rules whose `prompt` has matched in this turn.
    prompted: Field[Sequence[str]] = Field([])


def on_prompt(event: Prompt, context: Context) -> Outputs:
    """Send the matching rules that have only `prompt`. The others wait for a call in this turn."""
    if not context.position.user_typed:
        return

    def find_matching() -> list[Rule]:
        searcher = ExpressionSearcher(context)
        rules = catalog.rules(context.store, context.log)
        return [rule for rule in rules if searcher.finds(rule.prompt, event.text, rule)]

    memory = Memory.of(context.state)
    for rule in context.state.without_lock(find_matching):
        if rule.needs_call:
            memory.prompted = [*memory.prompted, rule.path]
        else:
            yield _note(rule)


def on_tool(event: ToolCall, context: Context) -> Outputs:
    for rule in context.state.without_lock(lambda: _rules_for(event.call, context)):
        yield _note(rule)


def _rules_for(call: Call, context: Context) -> list[Rule]:
    """List the rules whose conditions all hold for a tool call."""
    prompted = Memory.of(context.state).prompted
    paths = [mention.path for mention in mentions.in_call(call, context)]
    searcher = ExpressionSearcher(context)
    matching = []
    for rule in catalog.rules(context.store, context.log):
        if rule.prompt and rule.path not in prompted:
            continue
        if rule.tools and not rule.names_tool(call.tool):
            continue
        if rule.paths and not any(globs.match(rule.paths, path) for path in paths):
            continue
        if not rule.pattern or searcher.finds(rule.pattern, _text(call, rule, context), rule):
            matching.append(rule)
    return matching


def _text(call: Call, rule: Rule, context: Context) -> str:
    """Return the text that `pattern` is tried on. A search counts only for a rule with tools."""
    if call.search and rule.tools:
        folder = context.locate(call.target or ".").path or "."
        return f"{call.tool} {call.search} {folder}"
    return call.command or call.new_text()


def _note(rule: Rule) -> Note:
    return Note(f"Rule from {rule.path}:\n{rule.text}", rule.path, rule.version)


class ExpressionSearcher:
    """Tries rules' expressions. It gives up on a slow one in time for the log to name its rule."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._timeouts = 0

    def finds(self, expression: str, text: str, rule: Rule) -> bool:
        """Tell whether an expression matches in a text. One that takes too long does not."""
        if not expression or not text or self._timeouts >= MOST_TIMEOUTS:
            return False
        try:
            return _search_in_time(files.composed(expression), files.composed(text))
        except TimeoutError:
            self._timeouts += 1
            problem = f"the expression in {rule.path} took over {MOST_SECONDS} s"
            self._context.log(TimeoutError(problem))
            return False


def _search_in_time(expression: str, text: str) -> bool:
    """Search a text, and raise TimeoutError if that takes too long."""
    if sys.platform == "win32":  # Windows has no alarm.
        return bool(re.search(expression, text))
    import signal  # Most events try no expression, and this is slow to import.

    def give_up(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(MOST_SECONDS)
    try:
        return bool(re.search(expression, text))
    finally:
        signal.alarm(0)
