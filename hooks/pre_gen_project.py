"""Keeps a project's files safe while Cookiecutter writes into it.

Cookiecutter overwrites whatever is in its way. So this hook writes a journal and moves those files
into a stash, where they wait until post_gen_project.py gives them back. A copy stands in for each
of the user's files meanwhile. If a run is killed, the next one begins by rolling it back.

One rule holds throughout: a run deletes only bytes that it wrote itself. Any other version of a
file stays in place or is set aside, and what is set aside becomes a backup when a run ends well.

Cookiecutter runs a hook as a lone file, so this one copies itself into the stash, and
post_gen_project.py imports it from there.
"""

from __future__ import annotations

import contextlib
import errno
import hashlib
import itertools
import json
import os
import shutil
import stat
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple, NoReturn

README = "README.md"
SEED = "eidos/seed.md"
STARTER_SPEC = "eidos/spec - context tracking - the model knows how full its window is.md"
CONFIG = ".eidos-config.yaml"
SETTINGS = ".claude/settings.json"
WORKFLOW = ".github/workflows/eidos.yml"
PACKAGE = ".claude/hooks/eidos_hooks"

# Given to a project once, and the user's from then on.
STARTERS = (
    README,
    SEED,
    STARTER_SPEC,
    "eidos/rules/sensitive-files.md",
    "eidos/rules/interactive-commands.md",
)
# What Cookiecutter renders. The user's version of each comes back afterwards.
RENDERED = (*STARTERS, CONFIG, SETTINGS, WORKFLOW)
# What Cookiecutter copies as it is. An update replaces each one whole.
VENDORED = (
    ".claude/hooks/eidos.py",
    PACKAGE,
    ".claude/commands/eidos-checkpoint.md",
    ".claude/commands/eidos-fresh.md",
    ".claude/commands/eidos-loop.md",
    ".claude/commands/eidos-pause.md",
    ".claude/commands/eidos-resume.md",
    ".claude/commands/eidos-search.md",
    ".claude/skills/eidos-meter",
)
FOLDERS = sorted({x.as_posix() for name in RENDERED + VENDORED for x in Path(name).parents})

LOCAL = Path(".eidos")
SET_ASIDE = LOCAL / "set-aside"
BACKUPS = LOCAL / "backups"
STASH = LOCAL / "unfinished-update"
JOURNAL = STASH / "journal.json"
SCRATCH = STASH / "scratch"
# The text of each rendered file, by which Cookiecutter's writing is told from the user's. The
# template's file with a blank at the start of its name writes it, once this line has said where:
# {{ cookiecutter.update(_renderings=".eidos/unfinished-update/renderings.json") or "" }}
RENDERINGS = STASH / "renderings.json"

# More than the template needs. No hook can step in if the disk fills while Cookiecutter writes.
ROOM_IN_BYTES = 2 << 20
ROOM_IN_FILES = 400
# How long a run counts as alive on a system that cannot say whether its process is.
LONGEST_RUN_SECONDS = 60

BUSY = "Another run is at work in this folder. Let it finish, or end it."
ORPHANED = "eidos: this run was interrupted. Run it again."


class RefusalError(Exception):
    """A reason not to go on, worded for the user."""


# Files


def exists(path: Path | str) -> bool:
    """True for a broken link too."""
    return os.path.lexists(path)


def is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def is_plain_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def everything_in(path: Path) -> list[Path]:
    """The path and all that is below it, each folder after its contents. No link is followed."""
    if is_plain_folder(path):
        below = [found for child in sorted(path.iterdir()) for found in everything_in(child)]
        return [*below, path]
    return [path] if exists(path) else []


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def with_plain_line_ends(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n")


def delete(path: Path) -> None:
    if is_plain_folder(path):
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def remove_if_empty(folder: Path | str) -> None:
    with contextlib.suppress(OSError):
        os.rmdir(folder)


def move(source: Path, target: Path) -> None:
    """Renames, which keeps links, mode and owner. The target is never there in part."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.replace(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        part = target.with_name(target.name + ".eidos-part")  # On the target's file system.
        delete(part)
        if is_plain_folder(source):
            shutil.copytree(source, part, symlinks=True)
        else:
            shutil.copy2(source, part, follow_symlinks=False)
        os.replace(part, target)
        delete(source)


def move_if_free(source: Path, target: Path) -> bool:
    """Moves a file unless the target exists, even one that was saved an instant ago."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target, follow_symlinks=False)  # Unlike a rename, it replaces nothing.
    except (OSError, NotImplementedError):
        if exists(target):
            return False
        move(source, target)  # There are no hard links between these places.
    else:
        source.unlink()
    return True


def place_aside(name: str) -> Path:
    """A free place for a version of a file that has to give way: .eidos/set-aside/<n>/<name>."""
    places = (SET_ASIDE / str(number) / name for number in itertools.count())
    return next(place for place in places if not exists(place))


def renderings() -> dict[str, bytes]:
    """What Cookiecutter writes into each rendered file. Empty if it has not come that far."""
    try:
        texts = json.loads(RENDERINGS.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return {name: text.encode(errors="replace") for name, text in texts.items()}


# One run at a time


def lock_project(*, wait: bool) -> None:
    """Keeps the hooks of other runs out until this process ends, where the system can lock."""
    if sys.platform == "win32":
        return
    import fcntl

    mode = fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB
    try:
        fcntl.flock(os.open(".", os.O_RDONLY), mode)
    except BlockingIOError:
        raise RefusalError(BUSY) from None
    except OSError:
        return  # A file system without locks. The journal's process still keeps others out.


def identify(pid: int) -> str:
    """Names a living process by its number and its start, since numbers are used again.

    Empty for one that has ended, and on a system that cannot tell.
    """
    try:
        if sys.platform == "linux":
            fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].decode().split()
            state = fields[0]
            start = fields[19]
        else:
            command = ["ps", "-o", "stat=", "-o", "lstart=", "-p", str(pid)]
            listed = subprocess.check_output(command, stderr=subprocess.DEVNULL, text=True)
            state, start = listed.strip().split(maxsplit=1)
    except (OSError, ValueError, subprocess.CalledProcessError):
        return ""
    is_zombie = state.startswith("Z")
    return "" if is_zombie else f"{pid} {start}"


def cookiecutter_process() -> str:
    """Identifies the program that started this hook. If that was killed, the hook stops too."""
    parent = os.getppid()
    if sys.platform != "win32" and os.getpgid(parent) != os.getpgrp():
        sys.exit(ORPHANED)  # The parent only adopted us.
    return identify(parent)


class Journal(NamedTuple):
    """How a run found the project. The run is unfinished for as long as this is on disk."""

    time: float
    empty: bool  # The folder held nothing.
    absent: list[str]  # Those of the template's files and folders that the project lacked.
    process: str  # Cookiecutter's, which lives between the two hooks.
    stand_ins: dict[str, str]  # The digest of each copy that stands in for a stashed file.

    def is_of_living_run(self) -> bool:
        if not self.process:
            return time.time() < self.time + LONGEST_RUN_SECONDS
        pid = int(self.process.split()[0])
        is_earlier_call = pid == os.getppid()  # One program may call Cookiecutter many times.
        return identify(pid) == self.process and not is_earlier_call


# A run


class Run:
    """A generation that has begun: this one, or one that was killed."""

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        # The files that Cookiecutter is known to have copied.
        self.vendored: dict[Path, bytes] = {}

    @classmethod
    def begin(cls) -> Run:
        """Writes the journal and stashes the project's files."""
        contents = {name: Path(name).read_bytes() for name in RENDERED if os.path.isfile(name)}
        journal = Journal(
            time=time.time(),
            empty=set(os.listdir()) <= {LOCAL.name},
            absent=[name for name in (*RENDERED, *VENDORED, *FOLDERS) if not exists(name)],
            process=cookiecutter_process(),
            stand_ins={name: digest(data) for name, data in contents.items()},
        )
        run = cls(journal)
        try:
            make_stash(journal)
            for name in filter(exists, RENDERED + VENDORED):
                stash(name, contents.get(name))
            check_room()
        except (OSError, KeyboardInterrupt) as error:
            run.abandon(error)
        return run

    @classmethod
    def resume(cls) -> Run:
        """The run that this process's Cookiecutter began, now that it has written its files."""
        lock_project(wait=True)
        run = cls(Journal(**json.loads(JOURNAL.read_bytes())))
        if run.journal.process != cookiecutter_process():
            sys.exit(ORPHANED)
        for name in VENDORED:
            for path in filter(is_plain_file, everything_in(Path(name))):
                run.vendored[path] = path.read_bytes()
        return run

    def wrote(self, name: str, data: bytes) -> bool:
        """Whether these bytes are certainly the file's stand-in or its rendering, untouched."""
        is_stand_in = digest(data) == self.journal.stand_ins.get(name)
        is_rendering = with_plain_line_ends(data) == renderings().get(name)
        was_just_opened = not data
        return is_stand_in or is_rendering or was_just_opened

    def may_have_written(self, name: str, data: bytes) -> bool:
        """Whether this looks like a rendering that breaks off in the middle of a line."""
        rendering = renderings().get(name, b"")
        return rendering.startswith(with_plain_line_ends(data)) and not data.endswith(b"\n")

    def withdraw(self, name: str) -> None:
        """Takes away what the run wrote in place of a rendered file. A person's version stays."""
        path = Path(name)
        if not is_plain_file(path):
            return
        data = path.read_bytes()
        if self.wrote(name, data):
            move(path, SCRATCH)
            was_saved_just_now = SCRATCH.read_bytes() != data
            if was_saved_just_now and not move_if_free(SCRATCH, path):
                move(SCRATCH, place_aside(name))
            delete(SCRATCH)
        elif self.may_have_written(name, data):
            move(path, place_aside(name))

    def give_back(self) -> None:
        """Returns the user's files from the stash, except where a newer version is in place."""
        for name in RENDERED:
            original = STASH / name
            if not exists(original):
                continue
            self.withdraw(name)
            if not move_if_free(original, Path(name)):
                move(original, place_aside(name))
                print(f"{name} has changed in the meantime, and stays. The older one is saved.")

    def withdraw_vendored(self, name: str) -> None:
        """Clears a vendored path. What Cookiecutter is not known to have copied is set aside."""
        for path in everything_in(Path(name)):
            if is_plain_file(path) and path.read_bytes() == self.vendored.get(path):
                path.unlink()
            else:
                remove_if_empty(path)
        if exists(name):
            move(Path(name), place_aside(name))

    def roll_back(self) -> None:
        """Undoes the run. If this is interrupted, it can be done again."""
        delete(SCRATCH)
        for name in VENDORED:
            is_stashed = exists(STASH / name)
            if is_stashed or name in self.journal.absent:
                self.withdraw_vendored(name)
            if is_stashed:
                move(STASH / name, Path(name))
        self.give_back()
        for name in RENDERED:
            if name in self.journal.absent:
                self.withdraw(name)
        self.end()

    def abandon(self, error: BaseException) -> NoReturn:
        """Rolls back, and exits with the reason."""
        try:
            self.roll_back()
        except OSError as second_error:
            stop(second_error, f"Your files are safe in {STASH}, and the next run puts them back.")
        stop(error, "Nothing was changed.")

    def end(self) -> None:
        """Makes what is in place final, and removes the folders that the run left empty."""
        delete(JOURNAL)
        clear_stash()
        for cache in Path(".claude/hooks").glob("__pycache__/eidos.*.pyc"):
            cache.unlink()  # pip compiles the scripts of an installed template.
        remove_if_empty(".claude/hooks/__pycache__")
        for folder in reversed(FOLDERS):
            if folder in self.journal.absent:
                remove_if_empty(folder)
        remove_unused_local_folder()


def make_stash(journal: Journal) -> None:
    LOCAL.mkdir(0o700, exist_ok=True)
    ignore = LOCAL / ".gitignore"
    if not ignore.exists() or not ignore.stat().st_size:
        ignore.write_bytes(b"*\n")
    STASH.mkdir()
    shutil.copyfile(__file__, STASH / "pre_gen_project.py")
    SCRATCH.write_text(json.dumps(journal._asdict()))
    os.replace(SCRATCH, JOURNAL)


def stash(name: str, stand_in: bytes | None) -> None:
    """Moves a path into the stash. Its stand-in is writable, whatever the mode was."""
    if stand_in is not None:
        SCRATCH.write_bytes(stand_in)
        SCRATCH.chmod(os.stat(name).st_mode | stat.S_IRUSR | stat.S_IWUSR)
    move(Path(name), STASH / name)
    if stand_in is not None:
        move_if_free(SCRATCH, Path(name))


def clear_stash() -> None:
    """Removes a stash that has no journal. The files that were replaced are set aside."""
    for name in RENDERED + VENDORED:
        if exists(STASH / name):
            move(STASH / name, place_aside(name))
    delete(STASH)


def remove_unused_local_folder() -> None:
    for path in everything_in(SET_ASIDE):
        remove_if_empty(path)
    if not is_plain_folder(LOCAL):
        return
    ignore = LOCAL / ".gitignore"
    if list(LOCAL.iterdir()) == [ignore] and ignore.read_bytes().strip() in (b"", b"*"):
        ignore.unlink()
    remove_if_empty(LOCAL)


# The hook


def check_project() -> None:
    """Refuses a folder in which Cookiecutter would fail halfway."""
    if Path.cwd() == Path.home().resolve():
        raise RefusalError(
            "This is your home folder, whose .claude/ is for every project. "
            "Choose another, or run: cookiecutter-eidos --user"
        )
    for name in RENDERED:
        if os.path.isdir(name):
            raise RefusalError(f"{name} has to be a file. Rename it and try again.")
    folders = [*map(Path, FOLDERS), LOCAL, BACKUPS]
    for name in VENDORED:
        folders += filter(is_plain_folder, everything_in(Path(name)))
    for folder in filter(exists, folders):
        if not folder.is_dir():
            raise RefusalError(f"{folder} has to be a folder. Rename it and try again.")
        if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
            raise RefusalError(f"{folder.absolute()} is read-only. Make it writable and try again.")


def check_room() -> None:
    """Raises OSError on a disk that is nearly full. Only writing shows a quota."""
    SCRATCH.write_bytes(os.urandom(ROOM_IN_BYTES))
    SCRATCH.unlink()
    if sys.platform != "win32":
        disk = os.statvfs(".")
        if disk.f_files and disk.f_favail < ROOM_IN_FILES:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def set_temporary_files_aside() -> None:
    """A run that is killed while it rewrites a file leaves <name>.<process>.tmp beside it."""
    for name in RENDERED:
        for path in list(Path().glob(f"{name}.[0-9]*.tmp")):
            move(path, place_aside(path.as_posix()))


def recover() -> None:
    """Rolls back a run that was killed, and refuses to disturb one that is alive."""
    try:
        stored = json.loads(JOURNAL.read_bytes())
    except FileNotFoundError:
        clear_stash()  # If there is one, its run had not yet begun, or had ended.
        return
    except ValueError:  # A power cut has emptied it, but the stash shows what stood in.
        stashed = [name for name in RENDERED if os.path.isfile(STASH / name)]
        stand_ins = {name: digest((STASH / name).read_bytes()) for name in stashed}
        stored = Journal(0, empty=False, absent=[], process="", stand_ins=stand_ins)._asdict()
    if "process" not in stored:
        raise RefusalError(
            f"An update by eidos 0.1 was interrupted here. Your original files are in {STASH}. "
            "Move back those that you want, delete that folder, and try again."
        )
    run = Run(Journal(**stored))
    if run.journal.is_of_living_run():
        raise RefusalError(BUSY)
    set_temporary_files_aside()
    run.roll_back()
    print("Recovered from an interrupted run.")


def explain(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted."
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"{error.strerror}. Free {ROOM_IN_BYTES >> 20} MB on the disk and try again."
    return f"{error.filename or Path.cwd()}: {error.strerror}. Mend that and try again."


def stop(error: BaseException, outcome: str) -> NoReturn:
    lines = [f"eidos: {explain(error)}", outcome]
    if SET_ASIDE.exists():
        lines.append(f"Versions of files that had to give way are in {SET_ASIDE}.")
    sys.exit("\n".join(lines))


def main() -> None:
    try:
        lock_project(wait=False)
        check_project()
        recover()
        Run.begin()
    except (RefusalError, OSError) as error:
        stop(error, "Nothing was changed.")


if __name__ == "__main__":
    main()
