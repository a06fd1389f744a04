"""Patterns as in .gitignore, and with {a,b} as in a shell. A folder's path ends in /.

Most tool calls match no pattern and parse none, so `re` is imported only where it is needed.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

PIECE = r"""(?xs)
      (?<![^/]) \*\*+ (?: / | $ )   # Any folders.
    | \*+ | \?
    | \[ [!^]? [^]]+ \]             # One of these characters.
    | \\. | .
"""
CHOICE = r"(?<!\\)\{([^{}]*,[^{}]*)\}"
MOST_CHOICES = 200
ANY_FOLDERS = "(?:.*/)?"
NOT_OUTSIDE = r"(?!\.\./)"  # A path outside the repository starts with ../


class Glob:
    """A pattern, translated."""

    def __init__(self, expression: str, needle: str, includes: bool) -> None:
        self.expression = expression
        # A text that every match holds. For want of it, most expressions are never compiled.
        self.needle = needle
        self.includes = includes  # False for a pattern that starts with !

    def stored(self) -> tuple[str, str, bool]:
        """The arguments that make it again."""
        return self.expression, self.needle, self.includes

    def select(self, paths: Iterable[str]) -> Iterator[str]:
        """The paths that it matches, or that lie in a folder that it matches."""
        candidates = [path for path in paths if self.needle in path]
        if candidates:
            yield from filter(re.compile(f"{self.expression}(?:(?<=/)|$)").match, candidates)


def match(globs: Sequence[Glob], path: str) -> bool:
    """As in git, the last pattern decides, and a folder takes in all that is below it."""
    possible = [glob for glob in globs if glob.needle in path]
    if not possible:
        return False
    folders = [path[: position + 1] for position, sign in enumerate(path) if sign == "/"]
    for step in (*folders, path):
        hits = [glob for glob in possible if re.fullmatch(glob.expression, step)]
        if hits and hits[-1].includes:
            return True
    return False


def parse(pattern: str) -> list[Glob]:
    """One glob for each choice in braces. A bad pattern is a ValueError."""
    includes = not pattern.startswith("!")
    choices = _expand_braces(pattern.removeprefix("!"))
    return [_translate(choice, includes=includes) for choice in choices]


def literal(path: str) -> Glob:
    """For exactly this file or folder from the root, whatever signs its name has."""
    body = path.strip("/")
    return Glob(NOT_OUTSIDE + re.escape(body) + _ending(path), body, includes=True)


def _expand_braces(pattern: str) -> list[str]:
    done = []
    waiting = [pattern]
    while waiting:
        text = waiting.pop()
        innermost = re.search(CHOICE, text)
        if not innermost:
            done.append(text)
            continue
        for choice in reversed(innermost[1].split(",")):
            waiting.append(text[: innermost.start()] + choice.strip() + text[innermost.end() :])
        if len(done) + len(waiting) > MOST_CHOICES:
            raise ValueError(f"its braces make over {MOST_CHOICES} patterns")
    return list(dict.fromkeys(done))


def _translate(pattern: str, *, includes: bool) -> Glob:
    body = pattern.removeprefix("./").strip("/")
    expression = _beginning(pattern)
    plain_runs = [""]
    for piece in re.findall(PIECE, body):
        is_wildcard = piece[0] in "*?[" and piece != "["
        if is_wildcard:
            expression += _wildcard(piece, body)
            plain_runs.append("")
        else:
            expression += re.escape(piece[-1])
            plain_runs[-1] += piece[-1]
    return Glob(expression + _ending(pattern), max(plain_runs, key=len), includes)


def _beginning(pattern: str) -> str:
    """Only a pattern for any depth also takes a path outside the repository."""
    if pattern.startswith("**/"):
        return ""
    is_anchored = "/" in pattern.rstrip("/")
    return NOT_OUTSIDE if is_anchored else ANY_FOLDERS


def _ending(pattern: str) -> str:
    is_for_folders = pattern.endswith("/")
    return "(?<!/)/" if is_for_folders else "(?<!/)/?"


def _wildcard(piece: str, body: str) -> str:
    if piece == "?":
        return "[^/]"
    if piece.startswith("["):
        return _one_of(piece[1:-1])
    if piece.endswith("/"):
        return ANY_FOLDERS
    takes_all_below = len(piece) > 1 and f"/{body}".endswith(f"/{piece}")
    return ".*[^/]" if takes_all_below else "[^/]*"


def _one_of(signs: str) -> str:
    escaped = re.sub(r"[\\\[&~|]|(?<=-)-", r"\\\g<0>", signs)
    if escaped.startswith("!"):
        escaped = "^" + escaped[1:]
    try:
        return re.compile(f"(?!/)[{escaped}]").pattern
    except re.error:
        raise ValueError(f"[{signs}] is no set of characters") from None
