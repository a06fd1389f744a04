"""Finds out facts about a git checkout, most of them from its files, as starting git is slow."""

from __future__ import annotations

import os

from eidos_hooks.util import files

HEAD_LOG = "logs/HEAD"  # This file in a git folder has a line for each move of HEAD.
LOG_TAIL_BYTES = 1 << 18
MOST_MOVES = 1000
TIMEOUT = 0.5  # One call of git may take this many seconds.
# The options overrule the user's settings that would change git's output or start a program.
COMMAND = (
    "git",
    "--no-optional-locks",
    *("-c", "log.showSignature=false"),
    *("-c", "log.showRoot=true"),
    *("-c", "i18n.logOutputEncoding=UTF-8"),
    *("-c", "diff.renames=false"),
    *("-c", "diff.relative=false"),
    *("-c", "core.fsmonitor=false"),
    *("-c", "diff.orderFile=/dev/null"),
)


def ask(folder: str, *words: str, given: str = "", seconds: float = TIMEOUT) -> list[str] | None:
    """Run git in a folder, with `given` as its input, and split its output at the NULs of -z.

    The result is None if git fails or takes longer than `seconds`.
    """
    import subprocess

    try:
        process = subprocess.run(
            [*COMMAND, "-C", folder, *words],
            input=os.fsencode(given),
            env=environment(),
            capture_output=True,
            timeout=seconds,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    fields = process.stdout.decode("utf-8", "replace").split("\0")
    return [field for field in fields if field.strip()]


def environment() -> dict[str, str]:
    """Return the environment to run git in.

    Most GIT_ variables are left out, since they lead git to other files or change how it reads
    paths.
    """
    harmless = ("GIT_CONFIG", "GIT_EXEC_PATH")
    return {
        name: value
        for name, value in os.environ.items()
        if name.startswith(harmless) or not name.startswith("GIT_")
    }


def folders_up(start: str) -> list[str]:
    """List a folder and those above it, up to the top of its checkout.

    Outside git, the list has only the folder itself.
    """
    folders = [os.path.abspath(start)]
    while not os.path.exists(os.path.join(folders[-1], ".git")):
        parent = os.path.dirname(folders[-1])
        if parent == folders[-1]:
            return folders[:1]
        folders.append(parent)
    return folders


def top_or_start(start: str) -> str:
    """Return the top of the checkout that holds a folder, or outside git that folder itself."""
    return folders_up(start)[-1]


def top(folder: str) -> str:
    """Return the top of the checkout that holds a folder, or "" outside git."""
    highest = top_or_start(folder)
    is_checkout = os.path.exists(os.path.join(highest, ".git"))
    return highest if is_checkout else ""


def nearest_with(name: str, start: str) -> str | None:
    """Return the first folder from `start` up, within its checkout, that has the named folder."""
    for folder in folders_up(start):
        if os.path.isdir(os.path.join(folder, name)):
            return folder
    return None


def _git_folder(folder: str) -> str:
    """Return where git keeps the HEAD of the checkout that holds a folder, or "" outside git."""
    checkout = top(folder)
    if not checkout:
        return ""
    dot_git = os.path.join(checkout, ".git")
    if os.path.isdir(dot_git):
        return os.path.realpath(dot_git)
    target = _first_line(dot_git).removeprefix("gitdir: ")
    return os.path.realpath(os.path.join(checkout, target))


def _common_folder(folder: str) -> str:
    """Return the git folder that all worktrees of a repository share."""
    git_folder = _git_folder(folder)
    # A linked worktree's git folder is <common folder>/worktrees/<name>.
    parent, name = os.path.split(git_folder)
    grandparent, parent_name = os.path.split(parent)
    is_linked = parent_name == "worktrees" and name != ".git"
    return grandparent if is_linked else git_folder


def _is_reftable(git_folder: str) -> bool:
    """Tell whether a git folder has the format in which only git can read the branch and log."""
    return os.path.isdir(os.path.join(git_folder, "reftable"))


def branch(folder: str) -> str:
    """Return the name of the current branch, or "" outside git and on a detached HEAD."""
    git_folder = _git_folder(folder)
    if not git_folder:
        return ""
    if _is_reftable(git_folder):
        answer = ask(folder, "symbolic-ref", "--quiet", "HEAD") or []
        reference = "".join(answer).strip()
    else:
        reference = _first_line(os.path.join(git_folder, "HEAD")).removeprefix("ref: ")
    is_branch = reference.startswith("refs/heads/")
    return reference.removeprefix("refs/heads/") if is_branch else ""


class Move:
    """One entry in git's log of where HEAD has been: two commits, a Unix time and git's message.

    `old` is empty in the first move of a list.
    """

    def __init__(self, old: str, new: str, seconds: int, message: str) -> None:
        self.old = old
        self.new = new
        self.seconds = seconds
        self.message = message


def head_log_size(folder: str) -> int:
    """Return a number that grows whenever HEAD moves: the bytes or the entries of its log."""
    git_folder = _git_folder(folder)
    if not git_folder:
        return 0
    if _is_reftable(git_folder):
        answer = ask(folder, "rev-list", "--walk-reflogs", "--count", "HEAD", "--")
        return int(answer[0]) if answer else 0
    path = os.path.join(git_folder, HEAD_LOG)
    return os.path.getsize(path) if os.path.isfile(path) else 0


def moves(folder: str, after: int) -> list[Move]:
    """List the moves of HEAD since `head_log_size` returned `after`, oldest first."""
    count = min(_count_moves(folder, after), MOST_MOVES)
    if not count:
        return []
    options = [f"--max-count={count}", "-z", "--date=unix", "--format=%H %gd %gs"]
    entries = ask(folder, "log", "--walk-reflogs", *options, "HEAD", "--") or []
    oldest_first = []
    previous_commit = ""
    for entry in reversed(entries):
        commit, selector, message = f"{entry} ".split(" ", 2)
        seconds = selector.partition("{")[2].rstrip("}")  # A selector reads HEAD@{1798220425}.
        oldest_first.append(Move(previous_commit, commit, int(seconds), message.strip()))
        previous_commit = commit
    return oldest_first


def _count_moves(folder: str, earlier_size: int) -> int:
    size = head_log_size(folder)
    if earlier_size > size:  # Git has shortened the log since.
        earlier_size = 0
    git_folder = _git_folder(folder)
    if size == earlier_size or _is_reftable(git_folder):
        return size - earlier_size
    with open(os.path.join(git_folder, HEAD_LOG), "rb") as file:
        file.seek(max(earlier_size, size - LOG_TAIL_BYTES))
        return file.read().count(b"\n")


def shared_root(root: str) -> str:
    """Return the project's folder in the main checkout, which outlives its worktrees.

    A submodule counts as a repository of its own. A bare repository has no main checkout, so its
    git folder takes that place.
    """
    if not _is_in_linked_worktree(root):
        return root
    main_checkout = _main_checkout(_common_folder(root))
    path_from_top = os.path.relpath(root, top(root))
    return os.path.normpath(os.path.join(main_checkout, path_from_top))


def _is_in_linked_worktree(folder: str) -> bool:
    """Tell whether a folder is in a worktree that git has made.

    Any download can have a .git file, so the git folder that it names must point back to it.
    """
    dot_git = os.path.join(top_or_start(folder), ".git")
    if not os.path.isfile(dot_git):
        return False
    git_folder = _git_folder(folder)
    points_back = os.path.realpath(_dot_git_of(git_folder)) == os.path.realpath(dot_git)
    return points_back and git_folder != _common_folder(folder)


def _dot_git_of(git_folder: str) -> str:
    """Return the path of a linked worktree's .git file, as its git folder has noted it."""
    return os.path.join(git_folder, _first_line(os.path.join(git_folder, "gitdir")))


def _main_checkout(common_folder: str) -> str:
    settings = {}
    for line in _read(os.path.join(common_folder, "config")).split("\n"):
        key, _, value = line.partition("=")
        settings[key.strip()] = value.strip().strip('"')
    if settings.get("worktree"):  # A submodule's config names its checkout.
        return os.path.join(common_folder, settings["worktree"])
    is_bare = os.path.basename(common_folder) != ".git" or settings.get("bare") == "true"
    return common_folder if is_bare else os.path.dirname(common_folder)


def twins(root: str) -> list[str]:
    """List the project's folder in each of the repository's other checkouts."""
    if not top(root):
        return []
    path_from_top = os.path.relpath(root, top(root))
    main_root = shared_root(root)
    candidates = [main_root]
    worktrees = os.path.join(_common_folder(root), "worktrees")
    for name in files.names(worktrees):
        checkout = os.path.dirname(_dot_git_of(os.path.join(worktrees, name)))
        candidates.append(os.path.normpath(os.path.join(checkout, path_from_top)))

    def is_same_project(candidate: str) -> bool:
        return os.path.realpath(shared_root(candidate)) == os.path.realpath(main_root)

    return [other for other in candidates if other != root and is_same_project(other)]


def created_at(folder: str) -> float:
    """Return the Unix time at which the repository was made or cloned, or 0 if it is unknown."""
    path = os.path.join(_common_folder(folder), "description")  # Git writes this file only then.
    if top(folder) and os.path.isfile(path):
        return os.path.getmtime(path)
    return 0


def _first_line(path: str) -> str:
    return _read(path).partition("\n")[0].strip()


def _read(path: str) -> str:
    try:
        return os.fsdecode(files.read(path, 1 << 20))
    except OSError:
        return ""


class Location:
    """A path, as seen from the checkout that holds it.

    checkout   is the project's folder in that checkout. It is empty for a path outside the project.
    path       starts from there, and has forward slashes. Outside the project, it is "../" and the
               absolute path.
    """

    def __init__(self, checkout: str, path: str) -> None:
        self.checkout = checkout
        self.path = path


class Checkouts:
    """The checkouts that a session's paths may lie in.

    When a session enters a worktree, its working folder moves while the project's folder stays.
    `current` is the project's folder in the checkout that holds the working folder.
    """

    def __init__(self, root: str, cwd: str) -> None:
        self.cwd = cwd or root
        self.current = root
        self._roots = [root, os.path.realpath(root)]
        if worktree := self._worktree_around_cwd(root):
            path_from_top = os.path.relpath(root, top_or_start(root))
            self.current = os.path.normpath(os.path.join(worktree, path_from_top))
            self._roots.insert(0, self.current)

    def _worktree_around_cwd(self, root: str) -> str:
        """Return the top of the project's worktree that holds the working folder, or ""."""
        folder = self.cwd
        while folder not in self._roots and folder != os.path.dirname(folder):
            is_linked = os.path.isfile(os.path.join(folder, ".git"))
            if is_linked and _common_folder(folder) == _common_folder(root):
                return folder
            folder = os.path.dirname(folder)
        return ""

    def locate(self, path: str) -> Location:
        """Find the checkout of a path that is absolute, or relative to the working folder."""
        absolute = os.path.normpath(os.path.join(self.cwd, path))
        for root in self._roots:
            if os.path.normcase(absolute + os.sep).startswith(os.path.normcase(root + os.sep)):
                relative = absolute[len(root) + 1 :]
                return Location(root, relative.replace(os.sep, "/"))
        return Location("", "../" + absolute.replace(os.sep, "/").lstrip("/"))
