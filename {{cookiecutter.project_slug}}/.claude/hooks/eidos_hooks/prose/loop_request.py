"""Reads /eidos-loop or `ultrawork`, and the task that follows, with options before or after it."""

from __future__ import annotations

import re

from eidos_hooks import prose
from eidos_hooks.redact import redact
from eidos_hooks.util import fitting

DEFAULT_ROUNDS = 20
MOST_ROUNDS = 1000
DEFAULT_PROMISE = "DONE"
PROMISE_LIMIT = 200
TASK_LIMIT = 6000
FIRST_WORD = r"""(?xi)
    (?P<before> (?: \[Image [ ] \#\d+ \] | [\W_] )*? )
    (?P<word> ultrawork | / (?: eidos: )? eidos-loop ) (?! [a-z\d] )
    (?P<after> [*_:,.!]* (?: \s | $ | [\uff1a\uff0c\uff01、。] [*_]* ) )?
"""
# Unlike a quotation mark, none of this changes the meaning of the word that follows.
DECORATION = r"(?:\[Image #\d+\]|[\s\ufeff#*_])*"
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
    """The word that asks for a loop, at the start of a prompt.

    stands_alone   says that the word is neither quoted nor the start of a longer name.
    rest           is the prompt's text after the word.
    """

    def __init__(self, match: re.Match[str]) -> None:
        self.word = match["word"]
        self.is_command = self.word.startswith("/")
        is_quoted = not re.fullmatch(DECORATION, match["before"])
        self.stands_alone = match["after"] is not None and not is_quoted
        self.rest = match.string[match.end() :]


def find_opening(prompt: str) -> Opening | None:
    """Return the word with which a prompt asks for a loop, if it starts with one."""
    match = re.match(FIRST_WORD, prompt)
    return Opening(match) if match else None


class Request:
    """A loop's task, with its options --max and --until.

    A text that makes no sense raises a ValueError, whose message tells the user why.
    """

    def __init__(self, text: str) -> None:
        self.most_rounds = DEFAULT_ROUNDS
        self.promise = DEFAULT_PROMISE
        self.task = text.strip()
        may_fit_without_options = len(self.task) <= 2 * TASK_LIMIT
        if may_fit_without_options:
            self._split_off_leading_options()
            self._split_off_trailing_options()
        if not self.task:
            raise ValueError("there is no task")
        if fitting.size(self.task) > TASK_LIMIT:
            raise ValueError(f"the task is over {TASK_LIMIT:,} characters, so put it in a file")
        if self.task.startswith("--"):
            first_word = self.task.split()[0]
            raise ValueError(f"{first_word[:40]} is no option")
        # The task and the promise are both stored. The task can do without a secret, but the
        # promise has to match as it was typed.
        self.task = redact(self.task)
        if redact(self.promise) != self.promise:
            raise ValueError("the text of --until looks like a secret")

    def is_talk(self) -> bool:
        """Tell whether the user asks or says something about loops, and gives no task."""
        return bool(re.match(TALK_ABOUT_IT, self.task)) or prose.is_question(self.task)

    def option_in_task(self) -> str:
        """Return an option in the middle of the task, which may have been meant for the loop.

        The result is "" if there is none.
        """
        option = re.search(ANY_OPTION, prose.own_words(self.task))
        return f"--{option['name'].lower()}" if option else ""

    def _split_off_leading_options(self) -> None:
        while option := re.match(FIRST_OPTION, self.task):
            self._set_option(option["name"].lower(), option["value"].rstrip(",:;"))
            self.task = self.task[option.end() :]

    def _split_off_trailing_options(self) -> None:
        while option := self._trailing_option():
            name = option["name"].lower()
            value = option["value"]
            is_part_of_task = name == "max" and value.isalpha()  # "Say what --max does."
            if is_part_of_task:
                return
            self._set_option(name, value)
            before_option = self.task[: option.start()]
            self.task = before_option.rstrip().removesuffix(",")

    def _trailing_option(self) -> re.Match[str] | None:
        earliest_start = max(len(self.task) - 2 * PROMISE_LIMIT, 0)
        return re.compile(LAST_OPTION).search(self.task, earliest_start)

    def _set_option(self, name: str, value: str) -> None:
        is_quoted = len(value) > 1 and value[0] in QUOTES and value[-1] in QUOTES
        if is_quoted:
            value = value[1:-1].strip()
        value = value.removeprefix("<promise>").removesuffix("</promise>")
        if name == "max":
            is_number = re.fullmatch("[0-9]{1,4}", value)
            if not is_number or not 1 <= int(value) <= MOST_ROUNDS:
                raise ValueError(f"--max takes a number from 1 to {MOST_ROUNDS}")
            self.most_rounds = int(value)
        else:
            if not 0 < len(value) <= PROMISE_LIMIT:
                raise ValueError(f"--until takes a text of up to {PROMISE_LIMIT} characters")
            self.promise = value
