"""Facts about a git checkout. Most are read from its files, as starting git costs far more."""

from __future__ import annotations

import os

from eidos_hooks.util import files

HEAD_LOG = "logs/HEAD"  # In a git folder.
LOG_TAIL = 1 << 18  # Bytes.
MOST_MOVES = 1000
SECONDS = 0.5  # For each call of git.
# These overrule a person's settings that would change what git prints, or make it start a program.
SETTINGS = (
    *("log.showSignature=false", "log.showRoot=true", "i18n.logOutputEncoding=UTF-8"),
    *("diff.renames=false", "diff.relative=false", "core.fsmonitor=false"),
    "diff.orderFile=/dev/null",
)
COMMAND = ("git", "--no-optional-locks", *(word for x in SETTINGS for word in ("-c", x)))


def variables() -> dict[str, str]:
    """Git's environment, without what would lead it to other files or change how it reads paths."""
    kept = ("GIT_CONFIG", "GIT_EXEC_PATH")
    return {x: os.environ[x] for x in os.environ if x.startswith(kept) or not x.startswith("GIT_")}


def top(folder: str) -> str:
    """The checkout that holds a folder. Empty outside git."""
    found = top_or_start(folder)
    return found if os.path.exists(os.path.join(found, ".git")) else ""


def git_folder(folder: str) -> str:
    """Where git keeps the HEAD of the checkout that holds a folder. Empty outside git."""
    checkout = top(folder)
    if not checkout:
        return ""
    marker = os.path.join(checkout, ".git")
    if os.path.isdir(marker):
        return os.path.realpath(marker)
    return os.path.realpath(os.path.join(checkout, _line(marker).removeprefix("gitdir: ")))


def common_folder(folder: str) -> str:
    """The git folder that all worktrees of a repository share."""
    own = git_folder(folder)
    above, parent = os.path.split(os.path.dirname(own))
    is_linked = parent == "worktrees" and os.path.basename(own) != ".git"
    return above if is_linked else own


def branch(folder: str) -> str:
    """Empty outside git, and on a detached HEAD."""
    own = git_folder(folder)
    if not own:
        return ""
    if _is_reftable(own):
        head = "ref: " + "".join(ask(folder, "symbolic-ref", "--quiet", "HEAD") or []).strip()
    else:
        head = _line(os.path.join(own, "HEAD"))
    return head.partition("ref: refs/heads/")[2]


class Move:
    """One entry in git's log of where HEAD has been."""

    def __init__(self, old: str, new: str, seconds: int, message: str) -> None:
        self.old = old
        self.new = new
        self.seconds = seconds
        self.message = message


def moves(folder: str, after: int) -> list[Move]:
    """The newest moves of HEAD, oldest first, from where `head_log_size` once was."""
    size = head_log_size(folder)
    if after > size:  # The log has been shortened since.
        after = 0
    count = size - after
    if count and not _is_reftable(git_folder(folder)):  # Then the size is in bytes.
        with open(os.path.join(git_folder(folder), HEAD_LOG), "rb") as file:
            file.seek(max(after, size - LOG_TAIL))
            count = file.read().count(b"\n")
    options = [f"--max-count={min(count, MOST_MOVES)}", "-z", "--date=unix", "--format=%H %gd %gs"]
    lines = ask(folder, "log", "--walk-reflogs", *options, "HEAD", "--") if count else []
    found: list[Move] = []
    for line in reversed(lines or []):
        commit, when, message = f"{line} ".split(" ", 2)
        seconds = int(when.partition("{")[2].rstrip("}"))  # HEAD@{1798220425}
        found.append(Move(found[-1].new if found else "", commit, seconds, message.strip()))
    return found


def _is_reftable(own: str) -> bool:
    """Whether a git folder has the format in which only git can read the branch and the log."""
    return os.path.isdir(os.path.join(own, "reftable"))


def head_log_size(folder: str) -> int:
    """A number that grows whenever HEAD moves."""
    own = git_folder(folder)
    if not own:
        return 0
    if _is_reftable(own):
        count = ask(folder, "rev-list", "--walk-reflogs", "--count", "HEAD", "--")
        return int(count[0]) if count else 0
    path = os.path.join(own, HEAD_LOG)
    return os.path.getsize(path) if os.path.isfile(path) else 0


def shared_root(root: str) -> str:
    """The project's folder in the main checkout, which outlives its worktrees.

    A submodule is a repository of its own. A bare one has no checkout, and stands in for it.
    """
    if not os.path.isfile(os.path.join(top_or_start(root), ".git")):
        return root
    own = git_folder(root)
    # Only a linked worktree has this file. It must point back, as git has made it.
    back = os.path.join(own, _line(os.path.join(own, "gitdir")))
    if os.path.realpath(back) != os.path.realpath(os.path.join(top(root), ".git")):
        return root
    if common_folder(root) == own:
        return root
    main = _main_checkout(common_folder(root))
    return os.path.normpath(os.path.join(main, os.path.relpath(root, top(root))))


def twins(root: str) -> list[str]:
    """The project's folder in each of the repository's other checkouts."""
    if not top(root):
        return []
    way_down = os.path.relpath(root, top(root))
    listed = os.path.join(common_folder(root), "worktrees")
    found = [shared_root(root)]
    for name in files.names(listed):
        marker = os.path.join(listed, name, _line(os.path.join(listed, name, "gitdir")))
        found.append(os.path.normpath(os.path.join(os.path.dirname(marker), way_down)))
    main = os.path.realpath(found[0])
    return [x for x in found if x != root and os.path.realpath(shared_root(x)) == main]


def created_at(folder: str) -> float:
    """When the repository was made or cloned, by a file that git writes only then. 0 if unknown."""
    path = os.path.join(common_folder(folder), "description")
    return os.path.getmtime(path) if top(folder) and os.path.isfile(path) else 0


def _main_checkout(common: str) -> str:
    settings = {}
    for line in _text(os.path.join(common, "config")).split("\n"):
        key, _, value = line.partition("=")
        settings[key.strip()] = value.strip().strip('"')
    if settings.get("worktree"):  # A submodule's.
        return os.path.join(common, settings["worktree"])
    if os.path.basename(common) == ".git" and settings.get("bare") != "true":
        return os.path.dirname(common)
    return common


def _line(path: str) -> str:
    return _text(path).partition("\n")[0].strip()


def _text(path: str) -> str:
    try:
        return os.fsdecode(files.read(path, 1 << 20))
    except OSError:
        return ""


def folders_up(start: str) -> list[str]:
    """The folder and those above it, up to the top of its repository. Outside one, only itself."""
    folders = [os.path.abspath(start)]
    while not os.path.exists(os.path.join(folders[-1], ".git")):
        parent = os.path.dirname(folders[-1])
        if parent == folders[-1]:
            return folders[:1]
        folders.append(parent)
    return folders


def top_or_start(start: str) -> str:
    """The top of the checkout that holds a folder, or outside git that folder itself."""
    return folders_up(start)[-1]


def nearest_with(name: str, start: str) -> str | None:
    """The first folder from here up, within the repository, that has a folder of this name."""
    for folder in folders_up(start):
        if os.path.isdir(os.path.join(folder, name)):
            return folder
    return None


class Location:
    """A path, as seen from the checkout that holds it."""

    def __init__(self, checkout: str, path: str) -> None:
        self.checkout = checkout  # Empty if the path lies outside the project.
        self.path = path  # With forward slashes. Outside the project, "../" and the whole path.


class Checkouts:
    """In a worktree, the working folder moves while the project's folder stays."""

    def __init__(self, root: str, cwd: str) -> None:
        self.cwd = cwd or root
        self.tops = [root, os.path.realpath(root)]
        self.current = root  # The project's folder in the checkout that is worked in.
        folder = self.cwd
        while folder not in self.tops and folder != os.path.dirname(folder):
            if _is_worktree_of(root, folder):
                way_down = os.path.relpath(root, top_or_start(root))
                self.current = os.path.normpath(os.path.join(folder, way_down))
                self.tops.insert(0, self.current)
                break
            folder = os.path.dirname(folder)

    def locate(self, path: str) -> Location:
        whole = os.path.normpath(os.path.join(self.cwd, path))
        for top in self.tops:
            if os.path.normcase(whole + os.sep).startswith(os.path.normcase(top + os.sep)):
                return Location(top, whole[len(top) + 1 :].replace(os.sep, "/"))
        return Location("", "../" + whole.replace(os.sep, "/").lstrip("/"))


def _is_worktree_of(root: str, folder: str) -> bool:
    is_linked = os.path.isfile(os.path.join(folder, ".git"))
    return is_linked and common_folder(folder) == common_folder(root)


def ask(folder: str, *words: str, given: str = "", seconds: float = SECONDS) -> list[str] | None:
    """The output of a git command with -z, as its fields. None if it fails or is slow."""
    import subprocess

    command = [*COMMAND, "-C", folder, *words]
    data = os.fsencode(given)
    try:
        done = subprocess.run(
            command, input=data, env=variables(), capture_output=True, timeout=seconds, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return [name for name in done.stdout.decode("utf-8", "replace").split("\0") if name.strip()]
