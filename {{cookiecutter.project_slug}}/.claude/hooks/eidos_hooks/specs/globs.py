"""Matches paths against patterns as in .gitignore, with {a,b} as in a shell.

Paths start from the project's root. A folder's path ends in /, and a path outside the repository
starts with ../

A name matches however its accents are composed. Case counts, unless the file system ignores it.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from eidos_hooks import SPECS
from eidos_hooks.util import files

PIECE = r"""(?xs)
      (?<![^/]) \*\*+ (?: / | $ )   # Any folders.
    | \*+ | \?
    | \[ [!^]? [^]]+ \]             # One of these characters.
    | \\. | .
"""
INNERMOST_BRACES = r"(?<!\\)\{([^{}]*,[^{}]*)\}"
MOST_CHOICES = 200
# These are parts of the regular expression that a pattern is translated to.
ANY_FOLDERS = "(?:.*/)?"
NOT_OUTSIDE = r"(?!\.\./)"
ANY_CASE = "(?i)"
END_OF_STEP = "(?:(?<=/)|$)"


class Glob:
    """A pattern, translated to a regular expression.

    needle     is a text that every matching path holds, once that is `folded`. Most paths lack it,
               so that most expressions never have to be compiled.
    includes   is False for a pattern that starts with !
    """

    def __init__(self, expression: str, needle: str, includes: bool) -> None:
        self.expression = expression
        self.needle = needle
        self.includes = includes

    def stored(self) -> tuple[str, str, bool]:
        """Return the arguments that make this glob again."""
        return self.expression, self.needle, self.includes

    def select(self, paths: Iterable[str]) -> Iterator[str]:
        """Yield the paths that match, or that lie in a folder that matches."""
        candidates = [path for path in paths if self.needle in folded(path)]
        if candidates:
            pattern = re.compile(self.expression + END_OF_STEP)
            yield from (path for path in candidates if pattern.match(files.composed(path)))


def folded(text: str) -> str:
    """Return a text without the differences in spelling that any file system ignores."""
    return files.composed(text).casefold()


def ignores_case(root: str) -> bool:
    """Tell whether a project's file system ignores case, as is usual on Windows and on a Mac."""
    return files.is_same(os.path.join(root, SPECS), os.path.join(root, SPECS.upper()))


def match(globs: Sequence[Glob], path: str) -> bool:
    """Tell whether a list of globs includes a path.

    As in git, the last glob that matches decides, and a folder takes in all that is below it.
    """
    folded_path = folded(path)
    possible = [glob for glob in globs if glob.needle in folded_path]
    if not possible:
        return False
    path = files.composed(path)
    folders = [path[: slash.end()] for slash in re.finditer("/", path)]
    for candidate in (*folders, path):
        matching = [glob for glob in possible if re.fullmatch(glob.expression, candidate)]
        if matching and matching[-1].includes:
            return True
    return False


def parse(pattern: str, *, any_case: bool = False) -> list[Glob]:
    """Translate a pattern to one glob for each choice in its braces, or raise a ValueError."""
    includes = not pattern.startswith("!")
    choices = _expand_braces(files.composed(pattern).removeprefix("!"))
    return [_translate(choice, includes=includes, any_case=any_case) for choice in choices]


def literal(path: str, *, any_case: bool = False) -> Glob:
    """Make the glob for exactly one file or folder, whatever characters its name has."""
    body = files.composed(path).strip("/")
    flags = ANY_CASE if any_case else ""
    expression = flags + NOT_OUTSIDE + re.escape(body) + _ending(path)
    return Glob(expression, folded(body), includes=True)


def _expand_braces(pattern: str) -> list[str]:
    expanded = []
    waiting = [pattern]
    while waiting:
        text = waiting.pop()
        braces = re.search(INNERMOST_BRACES, text)
        if not braces:
            expanded.append(text)
            continue
        before = text[: braces.start()]
        after = text[braces.end() :]
        for choice in reversed(braces[1].split(",")):
            waiting.append(before + choice.strip() + after)
        if len(expanded) + len(waiting) > MOST_CHOICES:
            raise ValueError(f"its braces make over {MOST_CHOICES} patterns")
    return list(dict.fromkeys(expanded))


def _translate(pattern: str, *, includes: bool, any_case: bool) -> Glob:
    """Translate a pattern that has no braces."""
    body = pattern.removeprefix("./").strip("/")
    expression = ANY_CASE if any_case else ""
    expression += _beginning(pattern)
    plain_runs = [""]  # These are the texts between the wildcards.
    for piece in re.findall(PIECE, body):
        is_wildcard = piece[0] in "*?[" and piece != "["
        if is_wildcard:
            expression += _translate_wildcard(piece, body)
            plain_runs.append("")
        else:
            character = piece[-1]  # A backslash may stand before it.
            expression += re.escape(character)
            plain_runs[-1] += character
    expression += _ending(pattern)
    return Glob(expression, folded(max(plain_runs, key=len)), includes)


def _beginning(pattern: str) -> str:
    """Return the start of a pattern's expression.

    Only a pattern for any depth also matches a path outside the repository.
    """
    if pattern.startswith("**/"):
        return ""
    is_anchored = "/" in pattern.rstrip("/")
    return NOT_OUTSIDE if is_anchored else ANY_FOLDERS


def _ending(pattern: str) -> str:
    """Return the end of a pattern's expression, which allows or demands a folder's slash."""
    is_for_folders = pattern.endswith("/")
    return "(?<!/)/" if is_for_folders else "(?<!/)/?"


def _translate_wildcard(piece: str, body: str) -> str:
    if piece == "?":
        return "[^/]"
    if piece.startswith("["):
        return _translate_set(piece[1:-1])
    if piece.endswith("/"):
        return ANY_FOLDERS
    # The stars at the end of src/** match at any depth.
    takes_all_below = len(piece) > 1 and f"/{body}".endswith(f"/{piece}")
    return ".*[^/]" if takes_all_below else "[^/]*"


def _translate_set(characters: str) -> str:
    """Translate what stands between [ and ], or raise a ValueError."""
    escaped = re.sub(r"[\\\[&~|]|(?<=-)-", r"\\\g<0>", characters)
    if escaped.startswith("!"):
        escaped = "^" + escaped[1:]
    expression = f"(?!/)[{escaped}]"
    try:
        re.compile(expression)
    except re.error:
        raise ValueError(f"[{characters}] is no set of characters") from None
    return expression
