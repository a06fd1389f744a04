"""Matches paths against patterns that globs.py has translated. Few calls need to import `re`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence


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
            import re

            yield from filter(re.compile(f"{self.expression}(?:(?<=/)|$)").match, candidates)


def match(globs: Sequence[Glob], path: str) -> bool:
    """As in git, the last pattern decides, and a folder takes in all that is below it."""
    possible = [glob for glob in globs if glob.needle in path]
    if not possible:
        return False
    import re

    folders = [path[: position + 1] for position, sign in enumerate(path) if sign == "/"]
    for step in (*folders, path):
        hits = [glob for glob in possible if re.fullmatch(glob.expression, step)]
        if hits and hits[-1].includes:
            return True
    return False
