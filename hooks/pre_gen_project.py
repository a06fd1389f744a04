"""Keeps a project's files safe while Cookiecutter writes into it.

Cookiecutter overwrites whatever is in its way. So this hook writes a journal and moves those files
into a stash, where they wait until post_gen_project.py gives them back. A copy stands in for each
of the user's files meanwhile. If a run is killed, the next one begins by rolling it back.

One rule holds throughout: a run deletes only bytes that it wrote itself. Any other version of a
file stays in place or is set aside, and what is set aside becomes a backup when a run ends well.

Cookiecutter runs a hook as a lone file, so this one copies itself beside the journal, and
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
LOCAL_SETTINGS = ".claude/settings.local.json"
WORKFLOW = ".github/workflows/eidos.yml"
PACKAGE = ".claude/hooks/eidos_hooks"

# A project gets these files once. From then on they are the user's.
STARTERS = (
    README,
    SEED,
    STARTER_SPEC,
    "eidos/rules/sensitive-files.md",
    "eidos/rules/interactive-commands.md",
)
# Cookiecutter renders these files. The user's version of each comes back afterwards.
RENDERED = (*STARTERS, CONFIG, SETTINGS, WORKFLOW)
# Cookiecutter copies these files and folders as they are. An update replaces each one whole.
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
# These folders hold all of the above. Each comes before the folders inside it.
FOLDERS = sorted(
    {folder.as_posix() for name in RENDERED + VENDORED for folder in Path(name).parents}
)

OUR_FOLDER = Path(".eidos")  # Git ignores this folder.
RUN_FOLDER = OUR_FOLDER / "unfinished-update"
JOURNAL = RUN_FOLDER / "journal.json"
# This file has the text of each rendered file, by which Cookiecutter's writing is told from the
# user's. The template's file whose name starts with a blank writes it. Cookiecutter renders this
# hook too, so the next line is no mere comment: it tells that file where to write.
# {{ cookiecutter.update(_renderings=".eidos/unfinished-update/renderings.json") or "" }}
RENDERINGS = RUN_FOLDER / "renderings.json"

# A run asks for more room than the template needs, since no hook can step in if the disk fills
# while Cookiecutter writes.
ROOM_IN_BYTES = 2 << 20
ROOM_IN_FILES = 600
# A run counts as alive for this long on a system that cannot say whether its process is.
LONGEST_RUN_SECONDS = 60

BUSY = "Another run is at work in this folder. Let it finish, or end it."
ORPHANED = "eidos: this run was interrupted. Run it again."


class RefusalError(Exception):
    """A reason not to go on, worded for the user."""


# Files


def exists(path: Path | str) -> bool:
    """Tell whether anything is at a path, even a broken link."""
    return os.path.lexists(path)


def is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def is_plain_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def everything_in(path: Path) -> list[Path]:
    """List a path and all below it, each folder after its contents. No link is followed."""
    if is_plain_folder(path):
        below = [
            descendant for child in sorted(path.iterdir()) for descendant in everything_in(child)
        ]
        return [*below, path]
    return [path] if exists(path) else []


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def with_plain_line_ends(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n")


def delete(path: Path) -> None:
    """Delete a file, a link or a whole folder, if it is there."""
    if is_plain_folder(path):
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def remove_if_empty(folder: Path | str) -> None:
    with contextlib.suppress(OSError):
        os.rmdir(folder)


def move(source: Path, target: Path) -> None:
    """Move a file or a folder, keeping links and modes. The target is never there in part."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.replace(source, target)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        # The target is on another file system. A copy is made there, and then renamed.
        partial_copy = target.with_name(target.name + ".eidos-part")
        delete(partial_copy)
        if is_plain_folder(source):
            shutil.copytree(source, partial_copy, symlinks=True)
        else:
            shutil.copy2(source, partial_copy, follow_symlinks=False)
        os.replace(partial_copy, target)
        delete(source)


def move_if_free(source: Path, target: Path) -> bool:
    """Move a file unless the target exists, even since an instant ago. Tell whether it moved."""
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


def git_folder(checkout: Path) -> Path:
    """Return the folder in which git keeps a checkout's data. In a worktree, .git only names it."""
    dot_git = checkout / ".git"
    if not dot_git.is_file():
        return dot_git
    return checkout / os.fsdecode(dot_git.read_bytes()).removeprefix("gitdir:").strip()


def shelter() -> Path:
    """Return the folder for the versions of the user's files that a run moves out of the way.

    Git may ignore such a file, and a build would pack its copy from the working tree. So the folder
    is inside git's own, which is nearly always on the same disk. Failing that, it is .eidos/.
    """
    project = Path.cwd()
    checkouts = [folder for folder in (project, *project.parents) if exists(folder / ".git")]
    if not checkouts or not os.access(git_folder(checkouts[0]), os.W_OK):
        return OUR_FOLDER
    way_down = os.fsencode(
        project.relative_to(checkouts[0])
    )  # A repository may have many projects.
    return git_folder(checkouts[0]) / f"eidos-{digest(way_down)[:8]}"


def stash_folder() -> Path:
    """Return the stash, in which the project's files wait while a run is unfinished."""
    return shelter() / RUN_FOLDER.name


def aside_folder() -> Path:
    """Return the folder of the versions that had to give way, and are to become backups."""
    return shelter() / "set-aside"


def scratch() -> Path:
    """Return the path at which a file waits on its way into or out of its place."""
    return stash_folder() / "scratch"


def free_place_aside(name: str) -> Path:
    """Return an unused path, set-aside/<n>/<name>, for a version that has to give way."""
    places = (aside_folder() / str(number) / name for number in itertools.count())
    return next(place for place in places if not exists(place))


def renderings() -> dict[str, bytes]:
    """Return what Cookiecutter writes into each rendered file, or {} before it gets that far."""
    try:
        texts = json.loads(RENDERINGS.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}
    return {name: text.encode(errors="replace") for name, text in texts.items()}


# One run at a time


def lock_project(*, wait: bool) -> None:
    """Keep the hooks of other runs out until this process ends, where the system can lock."""
    if sys.platform == "win32":
        return
    import fcntl

    mode = fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB
    try:
        fcntl.flock(os.open(".", os.O_RDONLY), mode)
    except BlockingIOError:
        raise RefusalError(BUSY) from None
    except OSError:
        return  # The file system has no locks. The journal's process still keeps others out.


def identify_process(pid: int) -> str:
    """Name a living process by its number and its start, since numbers are used again.

    Return "" for a process that has ended, and on a system that cannot tell.
    """
    try:
        if sys.platform == "linux":
            after_name = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2]
            fields = after_name.decode().split()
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
    """Identify the program that started this hook. If that was killed, end the hook too."""
    parent = os.getppid()
    if sys.platform != "win32" and os.getpgid(parent) != os.getpgrp():
        sys.exit(ORPHANED)  # Cookiecutter is gone, and another process has adopted this one.
    return identify_process(parent)


class Journal(NamedTuple):
    """Notes how a run found the project. The run is unfinished while this is on disk."""

    time: float
    empty: bool  # The folder held nothing.
    absent: list[str]  # The project lacked these of the template's files and folders.
    process: str  # This identifies Cookiecutter, which lives on between the two hooks.
    stand_ins: dict[str, str]  # Each copy that stands in for a stashed file has its digest here.

    def is_of_living_run(self) -> bool:
        """Tell whether the run that wrote this journal is still at work."""
        if not self.process:
            return time.time() < self.time + LONGEST_RUN_SECONDS
        pid = int(self.process.split()[0])
        is_earlier_call = pid == os.getppid()  # One program may call Cookiecutter many times.
        return identify_process(pid) == self.process and not is_earlier_call


# A run


class Run:
    """A generation that has begun: this one, or one that was killed."""

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        # Cookiecutter is known to have copied these files, with these contents.
        self.vendored: dict[Path, bytes] = {}

    @classmethod
    def begin(cls) -> Run:
        """Begin a run: write the journal, and stash the project's files."""
        contents = {name: Path(name).read_bytes() for name in RENDERED if os.path.isfile(name)}
        journal = Journal(
            time=time.time(),
            empty=set(os.listdir()) <= {OUR_FOLDER.name},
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
        """Take up the run that the first hook began, once Cookiecutter has written its files."""
        lock_project(wait=True)
        run = cls(Journal(**json.loads(JOURNAL.read_bytes())))
        if run.journal.process != cookiecutter_process():
            sys.exit(ORPHANED)
        for name in VENDORED:
            for path in filter(is_plain_file, everything_in(Path(name))):
                run.vendored[path] = path.read_bytes()
        return run

    def wrote(self, name: str, data: bytes) -> bool:
        """Tell whether these bytes are certainly a file's stand-in or its rendering, untouched."""
        is_stand_in = digest(data) == self.journal.stand_ins.get(name)
        is_rendering = with_plain_line_ends(data) == renderings().get(name)
        was_just_opened = not data  # Cookiecutter was killed before it wrote the first byte.
        return is_stand_in or is_rendering or was_just_opened

    def may_have_written(self, name: str, data: bytes) -> bool:
        """Tell whether these bytes look like a rendering that breaks off within a line."""
        rendering = renderings().get(name, b"")
        return rendering.startswith(with_plain_line_ends(data)) and not data.endswith(b"\n")

    def withdraw(self, name: str) -> None:
        """Take away what the run wrote in place of a rendered file. A person's version stays."""
        path = Path(name)
        if not is_plain_file(path):
            return
        data = path.read_bytes()
        if self.wrote(name, data):
            move(path, scratch())  # Moving first means that no later edit can be deleted.
            was_saved_just_now = scratch().read_bytes() != data
            if was_saved_just_now and not move_if_free(scratch(), path):
                move(scratch(), free_place_aside(name))
            delete(scratch())
        elif self.may_have_written(name, data):
            move(path, free_place_aside(name))

    def give_back(self) -> None:
        """Move the user's files back from the stash, except where a newer version is in place."""
        for name in RENDERED:
            original = stash_folder() / name
            if not exists(original):
                continue
            self.withdraw(name)
            if not move_if_free(original, Path(name)):
                move(original, free_place_aside(name))
                print(f"{name} has changed in the meantime, and stays. The older one is saved.")

    def withdraw_vendored(self, name: str) -> None:
        """Clear a vendored path. What Cookiecutter is not known to have copied is set aside."""
        for path in everything_in(Path(name)):
            if is_plain_file(path) and path.read_bytes() == self.vendored.get(path):
                path.unlink()
            else:
                remove_if_empty(path)
        if exists(name):
            move(Path(name), free_place_aside(name))

    def roll_back(self) -> None:
        """Undo the run. If this is interrupted, it can be done again."""
        delete(scratch())
        for name in VENDORED:
            is_stashed = exists(stash_folder() / name)
            if is_stashed or name in self.journal.absent:
                self.withdraw_vendored(name)
            if is_stashed:
                move(stash_folder() / name, Path(name))
        self.give_back()
        for name in RENDERED:
            if name in self.journal.absent:
                self.withdraw(name)
        self.end()

    def abandon(self, error: BaseException) -> NoReturn:
        """Roll the run back, and exit with the reason."""
        try:
            self.roll_back()
        except OSError as second_error:
            stop(
                second_error,
                f"Your files are safe in {stash_folder()}, and the next run puts them back.",
            )
        stop(error, "Nothing was changed.")

    def end(self) -> None:
        """Make what is in place final, and remove the folders that the run left empty."""
        delete(JOURNAL)
        clear_stash()
        for cache in Path(".claude/hooks").glob("__pycache__/eidos.*.pyc"):
            cache.unlink()  # pip compiles the scripts of an installed template.
        remove_if_empty(".claude/hooks/__pycache__")
        for folder in reversed(FOLDERS):
            if folder in self.journal.absent:
                remove_if_empty(folder)
        remove_our_folder_if_unused()


def make_stash(journal: Journal) -> None:
    """Create the stash, and write the journal and a copy of this hook, hidden from git."""
    OUR_FOLDER.mkdir(0o700, exist_ok=True)
    ignore = OUR_FOLDER / ".gitignore"
    if not ignore.exists() or not ignore.stat().st_size:
        ignore.write_bytes(b"*\n")
    RUN_FOLDER.mkdir()
    shelter().mkdir(0o700, exist_ok=True)
    stash_folder().mkdir(exist_ok=True)
    shutil.copyfile(__file__, RUN_FOLDER / "pre_gen_project.py")
    draft = JOURNAL.with_suffix(".tmp")
    draft.write_text(json.dumps(journal._asdict()))
    os.replace(draft, JOURNAL)


def stash(name: str, stand_in: bytes | None) -> None:
    """Move a path into the stash. If a stand-in is given, put a writable file with it in place."""
    if stand_in is not None:
        scratch().write_bytes(stand_in)
        scratch().chmod(os.stat(name).st_mode | stat.S_IRUSR | stat.S_IWUSR)
    move(Path(name), stash_folder() / name)
    if stand_in is not None:
        move_if_free(scratch(), Path(name))


def clear_stash() -> None:
    """Remove a stash that has no journal. The files that were replaced are set aside."""
    for name in RENDERED + VENDORED:
        if exists(stash_folder() / name):
            move(stash_folder() / name, free_place_aside(name))
    delete(stash_folder())
    delete(RUN_FOLDER)


def adopt_stash_in_project() -> None:
    """Move into the stash what a killed run has left beside its journal.

    Releases up to 0.4 had their stash there, and so has a run in a folder without a repository.
    """
    if stash_folder() == RUN_FOLDER:
        return
    for name in RENDERED + VENDORED:
        if exists(RUN_FOLDER / name):
            is_taken = exists(stash_folder() / name)
            move(RUN_FOLDER / name, free_place_aside(name) if is_taken else stash_folder() / name)


def remove_our_folder_if_unused() -> None:
    """Remove the shelter and .eidos/, if they hold only empty folders and our .gitignore."""
    for path in everything_in(aside_folder()):
        remove_if_empty(path)
    remove_if_empty(shelter())
    if not is_plain_folder(OUR_FOLDER):
        return
    ignore = OUR_FOLDER / ".gitignore"
    holds_nothing_else = list(OUR_FOLDER.iterdir()) == [ignore]
    if holds_nothing_else and ignore.read_bytes().strip() in (b"", b"*"):
        ignore.unlink()
    remove_if_empty(OUR_FOLDER)


# The hook


def check_project() -> None:
    """Refuse a folder in which Cookiecutter would fail halfway."""
    if Path.cwd() == Path.home().resolve():
        raise RefusalError(
            "This is your home folder, whose .claude/ is for every project. "
            "Choose another, or run: cookiecutter-eidos --user"
        )
    for name in RENDERED:
        if os.path.isdir(name):
            raise RefusalError(f"{name} has to be a file. Rename it and try again.")
    folders = [*map(Path, FOLDERS), OUR_FOLDER]
    for name in VENDORED:
        folders += filter(is_plain_folder, everything_in(Path(name)))
    for folder in filter(exists, folders):
        if not folder.is_dir():
            raise RefusalError(f"{folder} has to be a folder. Rename it and try again.")
        if not os.access(folder, os.R_OK | os.W_OK | os.X_OK):
            raise RefusalError(f"{folder.absolute()} is read-only. Make it writable and try again.")


def check_room() -> None:
    """Raise OSError on a disk that is nearly full. It writes a file, as only that shows a quota."""
    scratch().write_bytes(os.urandom(ROOM_IN_BYTES))
    scratch().unlink()
    if sys.platform != "win32":
        disk = os.statvfs(".")
        if disk.f_files and disk.f_favail < ROOM_IN_FILES:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def set_temporary_files_aside() -> None:
    """Set aside each <name>.<process>.tmp, which a run leaves if it is killed as it writes."""
    for name in (*RENDERED, LOCAL_SETTINGS):
        for path in list(Path().glob(f"{name}.[0-9]*.tmp")):
            move(path, free_place_aside(path.as_posix()))


def recover() -> None:
    """Roll back a run that was killed, and refuse to disturb one that is alive."""
    try:
        stored = json.loads(JOURNAL.read_bytes())
    except FileNotFoundError:
        adopt_stash_in_project()
        clear_stash()  # If there is one, its run had not yet begun, or had ended.
        return
    except ValueError:  # A power cut has emptied it, but the stash shows what stood in.
        adopt_stash_in_project()
        stashed = [name for name in RENDERED if os.path.isfile(stash_folder() / name)]
        stand_ins = {name: digest((stash_folder() / name).read_bytes()) for name in stashed}
        stored = Journal(0, empty=False, absent=[], process="", stand_ins=stand_ins)._asdict()
    if "process" not in stored:
        raise RefusalError(
            "An update by eidos 0.1 was interrupted here. "
            f"Your original files are in {RUN_FOLDER}. "
            "Move back those that you want, delete that folder, and try again."
        )
    run = Run(Journal(**stored))
    if run.journal.is_of_living_run():
        raise RefusalError(BUSY)
    adopt_stash_in_project()
    stash_folder().mkdir(parents=True, exist_ok=True)
    set_temporary_files_aside()
    run.roll_back()
    print("Recovered from an interrupted run.")


def explain(error: BaseException) -> str:
    """Put an error into words for the user, with what to do about it."""
    if isinstance(error, KeyboardInterrupt):
        return "Interrupted."
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"{error.strerror}. Free {ROOM_IN_BYTES >> 20} MB on the disk and try again."
    return f"{error.filename or Path.cwd()}: {error.strerror}. Mend that and try again."


def stop(error: BaseException, outcome: str) -> NoReturn:
    """Exit with an error's explanation, and with `outcome`, which says how the project was left."""
    lines = [f"eidos: {explain(error)}", outcome]
    if aside_folder().exists():
        lines.append(f"Versions of files that had to give way are in {aside_folder()}.")
    sys.exit("\n".join(lines))


def main() -> None:
    """Check the project, recover from an earlier run if need be, and begin this one."""
    try:
        lock_project(wait=False)
        check_project()
        recover()
        Run.begin()
    except (RefusalError, OSError) as error:
        stop(error, "Nothing was changed.")


if __name__ == "__main__":
    main()
