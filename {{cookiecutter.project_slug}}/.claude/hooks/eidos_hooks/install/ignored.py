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
# These are the files that the template puts into eidos/.
STARTERS = ("seed.md", "rules/sensitive-files.md", "rules/interactive-commands.md")
HOOKS = (f"{layout.FOLDER}/{layout.SCRIPT}", f"{layout.FOLDER}/{layout.PACKAGE}")


class Part(NamedTuple):
    """A file, a folder or a link that teammates need."""

    name: str  # This is its path from the project's root.
    place: Path  # Git sees it here, which differs from the name if a link is on the way.
    files: list[Path]


class Ignored(NamedTuple):
    """What git ignores of our files, and how to undo that. Paths start at the repository's top."""

    names: set[str]  # A commit would lack these parts, or some of their files.
    problem: str
    additions: dict[str, list[str]]  # Each .gitignore file needs these lines at its end.

    def fix(self, command: str) -> list[str]:
        """Return the lines of advice for the user. `command` is how they run eidos.py."""
        lines = ["That is right for a private install. To share it,"]
        lacks_hooks = not self.names.isdisjoint(HOOKS)
        if lacks_hooks and settings.SHARED not in self.names:
            lines = [
                f"Git takes {settings.SHARED}, so teammates would get entries that cannot run. "
                f"For a private install, run `{command} unwire` and then `wire --local`. "
                "To share it,"
            ]
        for name, additions in self.additions.items():
            lines.append(f"add these lines to the end of {name}:")
            lines += additions  # Git would take an indentation for a part of the name.
        return lines


def is_private(root: str) -> bool:
    """Tell whether a commit would lack some of what the hooks need in order to run."""
    ignored = find(root)
    return ignored is not None and not ignored.names.isdisjoint([*HOOKS, settings.SHARED])


def find(root: str) -> Ignored | None:
    """Find the files of ours that git ignores in a project. Return None if there are none."""
    project = Path(root).resolve()
    top = Path(git.top_or_start(str(project)))
    parts = [part for part in _parts(project) if top in part.place.parents]
    all_files = [file for part in parts for file in part.files]
    rules = _ignoring_rules(top, all_files)
    lacking = [part for part in parts if any(file in rules for file in part.files)]
    if not lacking:
        return None
    causes = " and ".join(dict.fromkeys(rules.values()))
    places = sorted({part.place.relative_to(top).as_posix() for part in lacking})
    problem = f"Because of {causes}, git ignores files that teammates need: {', '.join(places)}."
    names = {part.name for part in lacking}
    return Ignored(names, problem, _additions(top, lacking))


def _parts(root: Path) -> Iterator[Part]:
    """Yield each part of a project that teammates need.

    Git follows no link, so a link on the way to a part is a part too.
    """
    vendored = layout.parts(root / layout.FOLDER)
    for path in (root / settings.SHARED, root / config.FILE, root / SPECS, *vendored):
        name = path.relative_to(root).as_posix()
        place = Path(os.path.realpath(path))
        files = layout.files_in(place)
        if name == SPECS:  # The user may ignore the other files in that folder.
            files = [file for file in files if file.relative_to(place).as_posix() in STARTERS]
        yield Part(name, place, files)
        for link in filter(Path.is_symlink, (path, *path.parents)):
            place = link.parent.resolve() / link.name
            yield Part(name, place, [place])


def _additions(top: Path, lacking: list[Part]) -> dict[str, list[str]]:
    """Work out the lines that make git take these parts, and no more, by .gitignore file."""
    additions: dict[str, list[str]] = {}

    def add(folder: Path, pattern: str, sign: str = "!") -> None:
        """Add a line for a pattern in a folder to the nearest .gitignore, which has priority."""
        holder = _nearest_with_gitignore(folder, top)
        way_down = "".join(f"/{_escaped(step)}" for step in folder.relative_to(holder).parts)
        line = f"{sign}{way_down}/{pattern}"
        gitignore = (holder / FILE).relative_to(top).as_posix()
        lines = additions.setdefault(gitignore, [])
        if line not in lines:
            lines.append(line)

    places_and_parents = {path for part in lacking for path in (part.place, *part.place.parents)}
    in_repository = [path for path in places_and_parents if top in path.parents]
    rules = _ignoring_rules(top, in_repository, "--no-index")
    for name, place, files in lacking:
        # The outermost folder comes first, because git does not look into one that it ignores.
        ignored_folders = [folder for folder in reversed(place.parents) if folder in rules]
        for folder in ignored_folders:
            add(folder.parent, f"{_escaped(folder.name)}/")
            add(folder, "*", sign="")  # What else the folder holds is to stay ignored.
        pattern = _escaped(place.name)
        if place.match(layout.COMMANDS):  # The glob also covers the commands of a later release.
            pattern = Path(layout.COMMANDS).name
        add(place.parent, pattern)
        # Where only eidos/ itself is ignored, rules for the user's files in it stay in force.
        is_specs_folder_ignored = name == SPECS and place in rules
        is_one_line_enough = is_specs_folder_ignored and not rules[place].endswith("(`*`)")
        is_folder = files != [place]
        if is_folder and not is_one_line_enough:
            add(place.parent, f"{pattern}/**")
    return additions


def _nearest_with_gitignore(folder: Path, top: Path) -> Path:
    """Return the nearest folder at or above this one that has a .gitignore, or else the top."""
    while folder != top and not (folder / FILE).is_file():
        folder = folder.parent
    return folder


def _escaped(name: str) -> str:
    """Escape the signs in a file's name that .gitignore would read as a glob."""
    return re.sub(r"[\\*?\[]", r"\\\g<0>", name)


def _ignoring_rules(top: Path, paths: list[Path], *options: str) -> dict[Path, str]:
    """Map each of the paths that git ignores to a description of the line that says so.

    Without git or a repository, no path is ignored.
    """
    arguments = ["check-ignore", "--verbose", "-z", "--stdin", *options]
    question = "".join(f"./{path.relative_to(top).as_posix()}\0" for path in paths)
    fields = git.ask(str(top), *arguments, given=question, seconds=20) or []
    rules = {}
    for start in range(0, len(fields) - 3, 4):  # Git answers with four fields for each path.
        source, line, pattern, path = fields[start : start + 4]
        if not pattern.startswith("!"):
            rules[top / path] = f"{source}:{line} (`{pattern}`)"
    return rules
