"""Finds out facts about a git checkout, most of them from its files, as starting git is slow."""

from __future__ import annotations

import contextlib
import os

from eidos_hooks.util import files

TIMEOUT = 0.5  # One call of git may take this many seconds.
SAME_MOMENT = 2.0  # Git writes the files of a new worktree within this many seconds.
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
    *("-c", "core.hooksPath=/dev/null"),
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


def status(folder: str, *options: str, seconds: float = TIMEOUT) -> list[str] | None:
    """Return the lines of `git status --porcelain`, or None if git has not answered.

    Git would run a repository's filters on each file that may have changed, so all are turned off.
    It does not look into submodules, which have filters of their own.
    """
    keys = ask(folder, "config", "--list", "--name-only", "-z", seconds=seconds)
    if keys is None:
        return None
    overrides = []
    for key in keys:
        if key.startswith("filter."):
            can_be_named = "=" not in key and "\N{REPLACEMENT CHARACTER}" not in key
            if not can_be_named:
                return None
            overrides += ["-c", f"{key}="]
    words = ("status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty")
    return ask(folder, *overrides, *words, "--untracked-files=all", *options, seconds=seconds)


def exclude(folder: str, name: str) -> bool:
    """Have this clone ignore a path wherever it is, and tell whether a commit now lacks it."""

    def is_ignored() -> bool:  # A file that is tracked does not count as ignored.
        return ask(folder, "check-ignore", "--quiet", name, seconds=5) is not None

    answer = ask(folder, "rev-parse", "--git-path", "info/exclude", seconds=5)
    if answer and not is_ignored():
        path = os.path.join(folder, answer[0].removesuffix("\n"))
        if not os.path.islink(path) and f"**/{name}" not in _read(path).splitlines():
            with contextlib.suppress(OSError):
                os.makedirs(os.path.dirname(path), exist_ok=True)
                with open(path, "ab") as file:
                    file.write(f"\n**/{name}\n".encode())
    return is_ignored()


def environment() -> dict[str, str]:
    """Return the environment to run git in.

    Most GIT_ variables are left out, since they lead git to other files or change how it reads
    paths. No protocol is allowed, since a partial clone fetches what it lacks with a program that
    its config may name.
    """
    harmless = ("GIT_CONFIG_", "GIT_EXEC_PATH")
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name.startswith(harmless) or not name.startswith("GIT_")
    }
    return {**inherited, "GIT_ALLOW_PROTOCOL": "none"}  # On Windows, an empty one may be unset.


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
    """Tell whether a git folder has the format in which only git can read the branch."""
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


def shared_root(root: str) -> str:
    """Return the project's folder in the main checkout, which outlives its worktrees.

    A submodule counts as a repository of its own. Where no main checkout is known, as in a bare
    repository, the git folder takes that place.
    """
    if not _is_in_linked_worktree(root):
        return root
    return _same_place_in(_main_checkout(root), root)


def _same_place_in(checkout: str, folder: str) -> str:
    """Return the path that a folder of one checkout has in another."""
    path_from_top = os.path.relpath(folder, top(folder))
    return os.path.normpath(os.path.join(checkout, path_from_top))


def _is_in_linked_worktree(folder: str) -> bool:
    """Tell whether a folder is in a worktree that git has made.

    Any download can have a .git file, so the git folder that it names must vouch for it.
    """
    dot_git = os.path.join(top_or_start(folder), ".git")
    if not os.path.isfile(dot_git):
        return False
    git_folder = _git_folder(folder)
    if git_folder == _common_folder(folder):
        return False
    return _points_back(git_folder, dot_git) or _was_moved(git_folder, dot_git)


def _points_back(git_folder: str, dot_git: str) -> bool:
    return os.path.realpath(_dot_git_of(git_folder)) == os.path.realpath(dot_git)


def _was_moved(git_folder: str, dot_git: str) -> bool:
    """Tell whether a .git file is that of a worktree which was moved without telling git.

    The worktree has then left the place that git has noted. Its .git file is as old as that note,
    which the author of a download cannot know.
    """
    note = os.path.join(git_folder, "gitdir")
    if not os.path.isfile(note) or _git_folder(_dot_git_of(git_folder)) == git_folder:
        return False
    return abs(os.path.getmtime(note) - os.path.getmtime(dot_git)) <= SAME_MOMENT


def _dot_git_of(git_folder: str) -> str:
    """Return the path of a linked worktree's .git file, as its git folder has noted it."""
    return os.path.join(git_folder, _first_line(os.path.join(git_folder, "gitdir")))


def _main_checkout(worktree: str) -> str:
    """Return the top of a linked worktree's main checkout, or else the repository's git folder."""
    common_folder = _common_folder(worktree)
    settings = _core_settings(common_folder)
    if settings.get("worktree"):  # A submodule's config names its checkout.
        return os.path.join(common_folder, settings["worktree"])
    if settings.get("bare") == "true":
        return common_folder
    if os.path.basename(common_folder) == ".git":
        return os.path.dirname(common_folder)
    # After --separate-git-dir, git has no note of the main checkout. Claude Code makes its
    # worktrees inside it.
    outer_checkout = top(os.path.dirname(top(worktree)))
    while outer_checkout and _is_in_linked_worktree(outer_checkout):
        outer_checkout = top(os.path.dirname(outer_checkout))
    is_main = outer_checkout and _git_folder(outer_checkout) == common_folder
    return outer_checkout if is_main else common_folder


def _core_settings(common_folder: str) -> dict[str, str]:
    """Return the [core] section of the main checkout's config."""
    settings = {}
    section = ""
    for name in ("config", "config.worktree"):
        for line in _read(os.path.join(common_folder, name)).split("\n"):
            if line.lstrip().startswith("["):
                section, _, line = line.strip().removeprefix("[").partition("]")
            if section.lower() == "core":
                key, _, value = line.partition("=")
                settings[key.strip().lower()] = value.strip().strip('"')
    return settings


def lacks_main_checkout(root: str) -> bool:
    """Tell whether a linked worktree's main checkout exists, but cannot be found.

    Git has no note of a main checkout that was made with --separate-git-dir.
    """
    common_folder = _common_folder(root)
    is_bare = _core_settings(common_folder).get("bare") == "true"
    return not is_bare and _main_checkout(root) == common_folder


def is_main_twin(candidate: str, root: str) -> bool:
    """Tell whether `candidate` is the folder in the main checkout that `root` is in a worktree."""
    is_in_main_checkout = _git_folder(candidate) == _common_folder(root)
    return is_in_main_checkout and _same_place_in(top(candidate), root) == candidate


def mistaken_roots(root: str) -> list[str]:
    """List the folders that release 0.4 may have taken for a project's `shared_root`.

    It took a moved worktree for a main checkout, the git folder for a checkout that lies apart
    from it, and a config key named `worktree` in any section for the path of the main checkout.
    """
    if not top(root):
        return []
    common_folder = _common_folder(root)
    checkouts = [common_folder]
    dot_git = os.path.join(top(root), ".git")
    if _is_in_linked_worktree(root) and not _points_back(_git_folder(root), dot_git):
        checkouts.append(top(root))
    for line in _read(os.path.join(common_folder, "config")).split("\n"):
        key, _, value = line.partition("=")
        if key.strip() == "worktree":
            checkouts.append(os.path.join(common_folder, value.strip().strip('"')))
    return [os.path.realpath(_same_place_in(checkout, root)) for checkout in checkouts]


def other_checkouts(root: str) -> list[str]:
    """List the project's folder in each of the repository's other checkouts."""
    if not top(root):
        return []
    main_root = shared_root(root)
    candidates = [main_root]
    worktrees = os.path.join(_common_folder(root), "worktrees")
    for name in files.names(worktrees):
        checkout = os.path.dirname(_dot_git_of(os.path.join(worktrees, name)))
        candidates.append(_same_place_in(checkout, root))

    def is_same_project(candidate: str) -> bool:
        return os.path.realpath(shared_root(candidate)) == os.path.realpath(main_root)

    return [other for other in candidates if other != root and is_same_project(other)]


def is_in_same_repository(folder: str, other: str) -> bool:
    return _common_folder(folder) == _common_folder(other)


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
        return files.decode_path(files.read(path, 1 << 20))
    except OSError:
        return ""


class Location:
    """A path, as seen from the checkout that holds it.

    checkout   is the project's folder in that checkout. It is empty for a path outside the project.
    path       starts from there, and has forward slashes. Outside the project, it is "../" and the
               absolute path.
    on_disk    is the absolute path, as this system's programs take it.
    """

    def __init__(self, checkout: str, path: str, on_disk: str) -> None:
        self.checkout = checkout
        self.path = path
        self.on_disk = on_disk


class Checkouts:
    """The checkouts that a session's paths may lie in.

    When a session enters a worktree, its working folder moves while the project's folder stays.
    `current` is the project's folder in the checkout that holds the working folder.
    """

    def __init__(self, root: str, cwd: str) -> None:
        self.cwd = files.native(cwd) or root
        self.current = root
        self._roots = [root, os.path.realpath(root)]
        if worktree := self._worktree_around_cwd(root):
            path_from_top = os.path.relpath(root, top_or_start(root))
            self.current = os.path.normpath(os.path.join(worktree, path_from_top))
            self._roots[:0] = [self.current, os.path.realpath(self.current)]
        self._respelled_folders: dict[str, str] = {}

    def _worktree_around_cwd(self, root: str) -> str:
        """Return the top of the project's worktree that holds the working folder, or ""."""
        folder = self.cwd
        while folder not in self._roots and folder != os.path.dirname(folder):
            is_linked = os.path.isfile(os.path.join(folder, ".git"))
            if is_linked and is_in_same_repository(folder, root):
                return folder
            folder = os.path.dirname(folder)
        return ""

    def locate(self, path: str) -> Location:
        """Find the checkout of a path that is absolute, or relative to the working folder.

        The project's folder may have other names: through a link, in another case, or with its
        accents composed otherwise. Only if the path starts with no known name is the disk asked.
        """
        absolute = os.path.normpath(os.path.join(self.cwd, files.native(path)))
        location = self._by_known_name(absolute) or self._by_known_name(self._respelled(absolute))
        if location:
            return location
        return Location("", "../" + absolute.replace(os.sep, "/").lstrip("/"), absolute)

    def _by_known_name(self, absolute: str) -> Location | None:
        for root in self._roots:
            if os.path.normcase(absolute + os.sep).startswith(os.path.normcase(root + os.sep)):
                relative = absolute[len(root) + 1 :]
                return Location(root, relative.replace(os.sep, "/"), absolute)
        return None

    def _respelled(self, absolute: str) -> str:
        """Return a path so that it starts with a known name of its checkout, if it lies in one."""
        if files.is_on_network(absolute):
            return absolute
        folder = absolute if os.path.isdir(absolute) else os.path.dirname(absolute)
        if folder not in self._respelled_folders:  # A command can name hundreds of paths.
            as_written = self._from_root(folder)
            respelled = as_written or self._from_root(files.real(folder))
            self._respelled_folders[folder] = respelled or folder
        return self._respelled_folders[folder] + absolute.removeprefix(folder)

    def _from_root(self, folder: str) -> str:
        """Return a folder's path from the nearest root that holds it on disk, or else ""."""
        roots = {files.identity(root): root for root in reversed(self._roots)}
        above = folder
        while above != os.path.dirname(above):
            identity = files.identity(above)
            if identity and identity in roots:
                return roots[identity] + folder.removeprefix(above)
            above = os.path.dirname(above)
        return ""
