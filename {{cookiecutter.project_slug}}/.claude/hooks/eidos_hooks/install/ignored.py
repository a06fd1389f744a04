"""Asks git which of our files it ignores, and gives the lines that undo that."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from eidos_hooks import SPECS, config
from eidos_hooks.claude import settings
from eidos_hooks.install import layout
from eidos_hooks.util import git

FILE = ".gitignore"
STARTERS = ("seed.md", "rules/sensitive-files.md", "rules/interactive-commands.md")
HOOKS = (f"{layout.FOLDER}/{layout.SCRIPT}", f"{layout.FOLDER}/{layout.PACKAGE}")


class Part(NamedTuple):
    """A file, a folder or a link that teammates need."""

    name: str  # From the project's root.
    place: Path  # Where git sees it.
    files: list[Path]


class Ignored(NamedTuple):
    """Paths are from the top of the repository."""

    names: set[str]  # Of the parts that a commit would lack, wholly or in part.
    problem: str
    additions: dict[str, list[str]]  # The lines to append, by .gitignore file.

    def fix(self, command: str) -> list[str]:
        lines = ["That is right for a private install. To share it,"]
        if self.names.intersection(HOOKS) and settings.SHARED not in self.names:
            lines = [
                f"Git takes {settings.SHARED}, so teammates would get entries that cannot run. "
                f"For a private install, run `{command} unwire` and then `wire --local`. "
                "To share it,"
            ]
        for name, additions in self.additions.items():
            lines.append(f"add these lines to the end of {name}:")
            lines += additions  # Not indented, since git would take the spaces for a name.
        return lines


def is_private(root: str) -> bool:
    """Whether a commit would lack some of what the hooks need in order to run."""
    ignored = find(root)
    return ignored is not None and not ignored.names.isdisjoint([*HOOKS, settings.SHARED])


def find(root: str) -> Ignored | None:
    project = Path(root).resolve()
    top = Path(git.top_or_start(str(project)))
    parts = [part for part in _parts(project) if top in part.place.parents]
    rules = _rules(top, [file for part in parts for file in part.files])
    lacking = [part for part in parts if any(file in rules for file in part.files)]
    if not lacking:
        return None
    causes = " and ".join(dict.fromkeys(rules.values()))
    places = ", ".join(sorted({part.place.relative_to(top).as_posix() for part in lacking}))
    problem = f"Because of {causes}, git ignores files that teammates need: {places}."
    return Ignored({part.name for part in lacking}, problem, _additions(top, lacking))


def _parts(root: Path) -> Iterator[Part]:
    """Git follows no link, so it has to take both the link and what this leads to."""
    vendored = layout.parts(root / layout.FOLDER)
    for path in (root / settings.SHARED, root / config.FILE, root / SPECS, *vendored):
        name = path.relative_to(root).as_posix()
        place = Path(os.path.realpath(path))
        files = layout.files_in(place)
        if name == SPECS:  # The others there are the user's to ignore.
            files = [file for file in files if file.relative_to(place).as_posix() in STARTERS]
        yield Part(name, place, files)
        for link in filter(Path.is_symlink, (path, *path.parents)):
            place = link.parent.resolve() / link.name
            yield Part(name, place, [place])


def _additions(top: Path, lacking: list[Part]) -> dict[str, list[str]]:
    additions: dict[str, list[str]] = {}

    def add(folder: Path, pattern: str, sign: str = "!") -> None:
        """To the nearest .gitignore, which outranks all other rules."""
        holder = next(x for x in (folder, *folder.parents) if x == top or (x / FILE).is_file())
        way = "".join(f"/{_escaped(step)}" for step in folder.relative_to(holder).parts)
        lines = additions.setdefault((holder / FILE).relative_to(top).as_posix(), [])
        if (line := f"{sign}{way}/{pattern}") not in lines:
            lines.append(line)

    paths = {path for part in lacking for path in (part.place, *part.place.parents)}
    rules = _rules(top, [path for path in paths if top in path.parents], "--no-index")
    for name, place, files in lacking:
        # Outside in, because git does not look into a folder that it ignores.
        for folder in filter(rules.get, reversed(place.parents)):
            add(folder.parent, f"{_escaped(folder.name)}/")
            add(folder, "*", sign="")  # What else the folder holds is to stay ignored.
        pattern = _escaped(place.name)
        if place.match(layout.COMMANDS):  # Also those that an update will bring.
            pattern = Path(layout.COMMANDS).name
        add(place.parent, pattern)
        # Where only the folder is ignored, rules for the user's files in it are to stay in force.
        is_enough = name == SPECS and place in rules and not rules[place].endswith("(`*`)")
        if files != [place] and not is_enough:
            add(place.parent, f"{pattern}/**")
    return additions


def _escaped(name: str) -> str:
    return re.sub(r"[\\*?\[]", r"\\\g<0>", name)


def _rules(top: Path, paths: list[Path], *options: str) -> dict[Path, str]:
    """For each path that git ignores, the line that says so. Empty without git or a repository."""
    words = ["check-ignore", "--verbose", "-z", "--stdin", *options]
    given = "".join(f"./{path.relative_to(top).as_posix()}\0" for path in paths)
    answer = iter(git.ask(str(top), *words, given=given, seconds=20) or [])
    return {
        top / path: f"{source}:{line} (`{pattern}`)"
        for source, line, pattern, path in zip(answer, answer, answer, answer)
        if not pattern.startswith("!")
    }
