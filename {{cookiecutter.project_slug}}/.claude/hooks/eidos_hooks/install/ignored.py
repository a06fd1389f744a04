"""Asks git which of our files it ignores, and finds the lines that undo that.

The lines are worked out by trial, on a scratch copy of the .gitignore files. The user's own are
only read.
"""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from eidos_hooks import SPECS, config
from eidos_hooks.claude import settings
from eidos_hooks.install import layout
from eidos_hooks.util import git

IGNORE_FILE = ".gitignore"
STARTERS = ("seed.md", "rules/sensitive-files.md", "rules/interactive-commands.md")
HOOKS = (f"{layout.FOLDER}/{layout.SCRIPT}", f"{layout.FOLDER}/{layout.PACKAGE}")
MOST_ROUNDS = 40


class NeededFile(NamedTuple):
    """A file or a link that teammates need. Paths are from the top of the repository."""

    path: PurePosixPath
    part: PurePosixPath  # The folder that is ours as a whole and holds it, or else the file itself.
    needed_for: set[str]  # Names of our parts, from the project's root. A link can serve several.


class IgnoreLine(NamedTuple):
    """A line that makes git ignore something."""

    source: str  # From the top of the repository, or absolute.
    line: int
    pattern: str


class Ignored(NamedTuple):
    """Paths are from the top of the repository."""

    parts: list[str]  # Our files and folders that a commit would lack, wholly or in part.
    rules: list[IgnoreLine]
    additions: dict[str, list[str]]  # The lines to append, by .gitignore file.
    lacks_hooks: bool  # The script or the package is among the parts.
    lacks_entries: bool  # The shared settings file is.

    def problem(self) -> str:
        rules = " and ".join(f"{x.source}:{x.line} (`{x.pattern}`)" for x in self.rules)
        parts = ", ".join(self.parts)
        return f"Because of {rules}, git ignores files that teammates need: {parts}."

    def fix(self, command: str) -> list[str]:
        lines = ["That is right for a private install. To share it,"]
        if self.lacks_hooks and not self.lacks_entries:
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
    return ignored is not None and (ignored.lacks_hooks or ignored.lacks_entries)


def find(root: str) -> Ignored | None:
    try:
        return _find(Path(root).resolve())
    except (OSError, subprocess.SubprocessError):
        return None  # There is no git, or no repository.


def _find(root: Path) -> Ignored | None:
    top = (root / _git(root, "rev-parse", "--show-cdup").removesuffix("\n")).resolve()
    ours = {file.path: file for file in _our_files(root, top)}
    parts = sorted({str(file.part) for file in ours.values()})
    listing = ["--literal-pathspecs", "ls-files", "-z", "--others", "--ignored"]
    listed = _git(top, *listing, "--exclude-standard", "--", *parts).split("\0")
    lacking = [ours[path] for path in map(PurePosixPath, listed) if path in ours]
    if not lacking:
        return None
    with tempfile.TemporaryDirectory(prefix="eidos ignore ") as scratch:
        trial = IgnoreTrial(top, Path(scratch), lacking)
        trial.run()
    if not trial.rules:
        return None
    names = {name for file in lacking for name in file.needed_for}
    return Ignored(
        parts=sorted({str(file.part) for file in lacking}),
        rules=trial.rules,
        additions=trial.additions,
        lacks_hooks=not names.isdisjoint(HOOKS),
        lacks_entries=settings.SHARED in names,
    )


def _our_parts(root: Path) -> dict[str, list[Path]]:
    """The files that teammates need, under the name of the part that they make up."""
    parts = {name: [root / name] for name in (settings.SHARED, config.FILE)}
    parts[SPECS] = [root / SPECS / name for name in STARTERS]
    for part in layout.parts(root / layout.FOLDER):
        parts[part.relative_to(root).as_posix()] = layout.files_in(part)
    return parts


def _our_files(root: Path, top: Path) -> list[NeededFile]:
    """Git follows no link, so it has to take both the link and the file that this leads to."""
    found: dict[PurePosixPath, NeededFile] = {}

    def add(path: Path, part: Path, name: str) -> None:
        if not path.is_relative_to(top):
            return
        if not (path.is_relative_to(part) and top in part.parents):
            part = path
        file = NeededFile(
            PurePosixPath(path.relative_to(top)), PurePosixPath(part.relative_to(top)), set()
        )
        found.setdefault(file.path, file).needed_for.add(name)

    for name, paths in _our_parts(root).items():
        part = root / name
        for path in paths:
            add(Path(os.path.realpath(path)), Path(os.path.realpath(part)), name)
        for link in filter(Path.is_symlink, (part, *part.parents)):
            place = link.parent.resolve() / link.name
            add(place, place, name)
    return list(found.values())


class IgnoreTrial:
    """Appends lines to copies of the .gitignore files until git ignores none of our files."""

    def __init__(self, top: Path, scratch: Path, lacking: list[NeededFile]) -> None:
        self.rules: list[IgnoreLine] = []
        self.additions: dict[str, list[str]] = {}
        self._top = top
        self._scratch = scratch
        self._git_folder = _git(top, "rev-parse", "--absolute-git-dir").removesuffix("\n")
        self._parts = {file.part for file in lacking}
        self._folders = {folder for file in lacking for folder in file.path.parents}
        # Outside in, because git does not look into a folder that it ignores.
        paths = self._folders | {file.path for file in lacking}
        self._paths = sorted(paths - {PurePosixPath()})
        for folder in self._folders:
            (scratch / folder).mkdir(parents=True, exist_ok=True)
            original = top / folder / IGNORE_FILE
            if original.is_file() and not original.is_symlink():  # Git follows no link there.
                (scratch / folder / IGNORE_FILE).write_bytes(original.read_bytes())

    def run(self) -> None:
        for _ in range(MOST_ROUNDS):
            ignored = self._ask()
            if not ignored:
                return
            path = min(ignored)
            self._undo(path, ignored[path])

    def _ask(self) -> dict[PurePosixPath, IgnoreLine]:
        places = [f"--git-dir={self._git_folder}", f"--work-tree={self._scratch}"]
        question = ["check-ignore", "--no-index", "--verbose", "-z", "--stdin"]
        paths = "".join(f"./{path}\0" for path in self._paths)
        answer = iter(_git(self._scratch, *places, *question, given=paths).split("\0"))
        return {
            PurePosixPath(path): IgnoreLine(source, int(line), pattern)
            for source, line, pattern, path in zip(answer, answer, answer, answer)
            if not pattern.startswith("!")
        }

    def _undo(self, path: PurePosixPath, rule: IgnoreLine) -> None:
        # A .gitignore outranks the repository's exclude file and the user's global one.
        holder = PurePosixPath(rule.source)
        if os.path.isabs(rule.source) or holder.parent not in self._folders:
            holder = PurePosixPath(IGNORE_FILE)
        self._note(rule)
        our_folder = next((x for x in path.parents if x in self._parts), None)
        is_folder = path in self._folders
        pattern = _pattern(path, holder)
        if our_folder and our_folder.is_relative_to(holder.parent):
            self._append(holder, f"!{_pattern(our_folder, holder)}/**")
        elif is_folder and path not in self._parts:
            # What else the folder holds is to stay ignored.
            self._append(holder, f"!{pattern}/")
            self._append(holder, f"{pattern}/*")
        elif is_folder:
            self._append(holder, f"!{pattern}/")
        elif path.match(layout.COMMANDS):  # Also those that an update will bring.
            commands = PurePosixPath(layout.COMMANDS).name
            self._append(holder, f"!{_pattern(path.parent, holder)}/{commands}")
        else:
            self._append(holder, f"!{pattern}")

    def _note(self, rule: IgnoreLine) -> None:
        if rule.pattern in self.additions.get(rule.source, []):
            return  # It is one of our own lines.
        if Path(rule.source).is_relative_to(self._top):
            rule = rule._replace(source=Path(rule.source).relative_to(self._top).as_posix())
        if rule not in self.rules:
            self.rules.append(rule)

    def _append(self, holder: PurePosixPath, line: str) -> None:
        self.additions.setdefault(str(holder), []).append(line)
        with (self._scratch / holder).open("ab") as file:
            file.write(os.fsencode(f"\n{line}\n"))


def _pattern(path: PurePosixPath, holder: PurePosixPath) -> str:
    """The pattern by which a .gitignore file names this path and no other."""
    steps = path.relative_to(holder.parent).parts
    return "".join("/" + re.sub(r"[\\*?\[]", r"\\\g<0>", step) for step in steps)


def _git(folder: Path, *words: str, given: str = "") -> str:
    command = [*git.COMMAND, *words]
    done = subprocess.run(
        command, cwd=folder, input=os.fsencode(given), capture_output=True, timeout=20
    )
    if done.returncode != 1:  # With 1, check-ignore says that nothing matched.
        done.check_returncode()
    return os.fsdecode(done.stdout)
