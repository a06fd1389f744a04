"""Reads /eidos-loop or `ultrawork`, and the task that follows, with options before or after it."""

from __future__ import annotations

import re

from eidos_hooks import prose
from eidos_hooks.redact import redact
from eidos_hooks.util import fitting

ROUNDS = 20
MOST_ROUNDS = 1000
PROMISE = "DONE"
PROMISE_LIMIT = 200
TASK_LIMIT = 6000
FIRST_WORD = r"""(?xi)
    (?P<before> (?: \[Image [ ] \#\d+ \] | [\W_] )*? )
    (?P<word> ultrawork | / (?: eidos: )? eidos-loop ) (?! [a-z\d] )
    (?P<after> [*_:,.!]* (?: \s | $ | [\uff1a\uff0c\uff01、。] [*_]* ) )?
"""
DECORATION = r"(?:\[Image #\d+\]|[\s\ufeff#*_])*"  # Unlike quotation marks, it changes no meaning.
# Autocorrection makes a dash of "--", and curly quotes of straight ones.
NAME = r"(?: -- | [\u2013\u2014] ) (?P<name> max | until )"
QUOTED = r"""["“] [^"“”]* ["”] | ['‘] [^'‘’]* ['’]"""
FIRST_OPTION = rf"(?xi) {NAME} (?: = | \s+ | $ ) (?P<value> {QUOTED} | \S* ) [,:;]? \s*"
LAST_OPTION = rf"""(?xi)
    (?<!\S) \(? {NAME} (?: = | \s+ )
    (?P<value> {QUOTED} | [^\s`"']+? )              # One in backticks is a part of the task.
    (?: [ ] (?: rounds? | times | please ) )* [.,;!)]* $
"""
ANY_OPTION = rf"(?xi) (?<!\S) {NAME} \S* [ =] \S"
QUOTES = "\"'“”‘’"
# After `ultrawork`, one of these makes that word the subject of the sentence.
TALK_ABOUT_IT = r"""(?xi)
    \W*
    (?: (?: mode | loop | command | still | just | never | always | only | now | also ) \s ){0,3}
    (?: (?: is | was | has | does | did | should | would ) (?: n.?t )? | won.?t | can.?t | cannot
      | keeps | kept | seems | stops | stopped | fails | failed | ends | ended | runs | ran
      | starts | started | restarts | restarted | loops | looped | hangs | hung | breaks | broke
      | works | worked | ignores | ignored | uses | used | ate | went | goes | got | gets | means
      | and | or | vs\.? | (?: what | why | how | where | who ) (?: .?s )?
      | (?: can | could ) \s you \s (?: explain | tell )
    ) (?: [\s.,!] | $ )
  | \W* (?: stop | cancel | off | help | status ) \W* $     # Meant as a command to the loop.
  | (?s: .* ) [.,] \s (?: why | how \s come ) \W* $         # A question without its mark.
"""


class Opening:
    """The word that asks for a loop, at the start of a prompt."""

    def __init__(self, found: re.Match[str]) -> None:
        self.word = found["word"]
        self.is_command = self.word.startswith("/")
        is_quoted = not re.fullmatch(DECORATION, found["before"])
        self.stands_alone = found["after"] is not None and not is_quoted
        self.rest = found.string[found.end() :]


def find_opening(prompt: str) -> Opening | None:
    found = re.match(FIRST_WORD, prompt)
    return Opening(found) if found else None


class Request:
    """A task and its options. One that makes no sense is a ValueError, which says why."""

    def __init__(self, text: str) -> None:
        self.most_rounds = ROUNDS
        self.promise = PROMISE
        self.task = text.strip()
        may_fit = len(self.task) <= 2 * TASK_LIMIT  # Once its options are taken away.
        if may_fit:
            self._take_first_options()
            self._take_last_options()
        if not self.task:
            raise ValueError("there is no task")
        if fitting.size(self.task) > TASK_LIMIT:
            raise ValueError(f"the task is over {TASK_LIMIT:,} characters, so put it in a file")
        if self.task.startswith("--"):
            raise ValueError(f"{self.task.split()[0][:40]} is no option")
        # Both are stored. The task can do without a secret, but a promise has to match as it is.
        self.task = redact(self.task)
        if redact(self.promise) != self.promise:
            raise ValueError("the text of --until looks like a secret")

    def is_talk(self) -> bool:
        """Whether the user asks or tells something about loops, and gives no task."""
        return bool(re.match(TALK_ABOUT_IT, self.task)) or prose.is_question(self.task)

    def option_in_task(self) -> str:
        """An option that was left in the task, where the user may have meant it for the loop."""
        found = re.search(ANY_OPTION, prose.own_words(self.task))
        return f"--{found['name'].lower()}" if found else ""

    def _take_first_options(self) -> None:
        while option := re.match(FIRST_OPTION, self.task):
            self._set(option["name"].lower(), option["value"].rstrip(",:;"))
            self.task = self.task[option.end() :]

    def _take_last_options(self) -> None:
        pattern = re.compile(LAST_OPTION)
        while option := pattern.search(self.task, max(len(self.task) - 2 * PROMISE_LIMIT, 0)):
            name = option["name"].lower()
            value = option["value"]
            is_word_of_task = name == "max" and value.isalpha()  # "what --max does"
            if is_word_of_task:
                return
            self._set(name, value)
            self.task = self.task[: option.start()].rstrip().removesuffix(",")

    def _set(self, name: str, value: str) -> None:
        if len(value) > 1 and value[0] in QUOTES and value[-1] in QUOTES:
            value = value[1:-1].strip()
        value = value.removeprefix("<promise>").removesuffix("</promise>")
        if name == "max":
            if not re.fullmatch("[0-9]{1,4}", value) or not 1 <= int(value) <= MOST_ROUNDS:
                raise ValueError(f"--max takes a number from 1 to {MOST_ROUNDS}")
            self.most_rounds = int(value)
        elif 0 < len(value) <= PROMISE_LIMIT:
            self.promise = value
        else:
            raise ValueError(f"--until takes a text of up to {PROMISE_LIMIT} characters")
