"""Tells the shell commands that leave nothing behind from those that may have had an effect.

Only the harmless ones are listed. A command that is not understood counts as one with an effect.
"""

from __future__ import annotations

import re

# A comment, a quoted text without a command in it, or a redirection that writes no file.
INERT = re.compile(
    r"""(?x)
      (?<!\S) \# [^\n]*
    | ' [^']* '
    | " (?: [^"\\`$] | \\. | \$ (?!\() )* "
    | \d? >& \d | \d? > [ ]? /dev/null
    """
)
HIDES_EFFECT = re.compile(r"[>`]|[$<]\(")
BETWEEN_COMMANDS = re.compile(r"[;&|\n]+")
LOOKING = r"""
    cd | echo | pwd | cat | ls | grep | rg | head | tail | wc | uniq | cut | which | sleep | true
  | sed [ ] -n | sort (?! .* [ ] -o ) | find (?! .* -(?:delete|exec) )
  | git [ ] (?: diff | show | status | log | grep | blame | rev-parse | ls-files )
  | gh [ ] \w+ [ ] (?: view | list | diff | checks ) | kubectl [ ] (?: get | describe | logs )
"""
CHECKING = r"""
    (?: \S* / )? (?: pytest | mypy | tsc | vitest | jest | golangci-lint | ruff [ ] check )
  | (?: go | cargo ) [ ] (?: test | build | vet | check | clippy )
  | (?: make | mise | npm | pnpm | yarn | bun ) (?: [ ] run )? [ ] (?: test | lint | build | check )
  | npx [ ] (?: tsc | vitest | jest ) | gofmt [ ] -l
"""
PART = r"(?x) \s* (?: $ | (?: {programs} ) (?![^\s:]) )"
LOOKING_PART = re.compile(PART.format(programs=LOOKING))
LOOKING_OR_CHECKING_PART = re.compile(PART.format(programs=f"{LOOKING} | {CHECKING}"))


def only_looks(command: str) -> bool:
    """Tell whether each part of a command is known to do no more than print something."""
    return _consists_of(LOOKING_PART, command)


def only_checks(command: str) -> bool:
    """Tell whether each part of a command looks, builds, or runs tests or a linter."""
    return _consists_of(LOOKING_OR_CHECKING_PART, command)


def _consists_of(part_pattern: re.Pattern[str], command: str) -> bool:
    bare = INERT.sub("", command)
    parts = BETWEEN_COMMANDS.split(bare)
    return not HIDES_EFFECT.search(bare) and all(map(part_pattern.match, parts))
