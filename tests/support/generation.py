"""What the tests of generation share: a user's files, git, and a way to step into a run."""

import os
import subprocess

from support.project import Project, tree

HERE = "project_slug=."
PACKAGE = ".claude/hooks/eidos_hooks"
WORKFLOW = ".github/workflows/eidos.yml"
SETTINGS = b'{\r\n\t"hooks": {\r\n\t\t"Stop": [{"hooks": [{"command": "mine"}]}]\r\n\t}\r\n}'
THEIRS = {
    "README.md": b"caf\xe9\r\n",
    "eidos/seed.md": b"my seed",
    "eidos/rules/sensitive-files.md": b"my rule",
    ".claude/hooks/json.py": b"raise SystemExit(2)",
    ".claude/commands/eidos-mine.md": b"my command",
    ".claude/settings.json": SETTINGS,
    ".github/workflows/ci.yml": b"my workflow",
    ".gitignore": b"mine",
}

# Python loads this into Cookiecutter and into both hooks. A step is a change to the project or the
# start of a program, such as "os.rename README.md". A vendored folder is handled in one step.
SITE_CUSTOMIZE = r"""
import os, re, subprocess, sys

def before(event, arguments):
    is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    if event == "subprocess.Popen":
        step = f"start {arguments[1]}"
    elif is_write or event in ("os.rename", "os.link", "os.remove", "os.chmod", "shutil.rmtree"):
        path = os.path.relpath(str(arguments[0]), os.environ["WORK"])
        is_in_rmtree = event == "os.remove" and arguments[1] != -1
        if is_in_rmtree or re.search(r"^\.\.|eidos_hooks/|eidos-meter/|^[0-9]+$", path):
            return
        step = f"{event} {path}"
    else:
        return
    if re.search(os.environ["AT"], step) and not os.environ.get("STEP"):
        os.environ["STEP"] = step
        subprocess.run(["/bin/sh", "-c", os.environ["DO"]], cwd=os.environ["WORK"])
        del os.environ["STEP"]

sys.addaudithook(before)
"""
CHECK = r"^start .*eidos\.py"  # The step at which the wired commands are tried.


def stepping(work, at, do, once=True):
    """Options for a run that stops before the steps that match `at`, for the shell command `do`."""
    site = work.parent / "site"
    site.mkdir(exist_ok=True)
    (site / "sitecustomize.py").write_text(SITE_CUSTOMIZE)
    (site / "done").unlink(missing_ok=True)
    if once:
        do = f'[ -e "$PYTHONPATH/done" ] && exit; : > "$PYTHONPATH/done"; {do}'
    env = {**os.environ, "PYTHONPATH": str(site), "WORK": str(work), "AT": at, "DO": do}
    return {"env": env, "start_new_session": True}


def killed(work, at):
    """Options for a run that is killed, hooks and all. It has a process group of its own."""
    return stepping(work, at, "kill -9 0")


def git(folder, *words):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *words]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def commit(folder):
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "a change")


def visible(folder):
    """The files outside .eidos/."""
    return {name: data for name, data in tree(folder).items() if not name.startswith(".eidos/")}


def saved(folder):
    """The contents of the backups."""
    return list(tree(Project(folder).stored / "backups").values())


def everything(folder):
    """Each folder and file with its mode, and each file with its bytes and its time."""
    found = {}
    for path in folder.rglob("*"):
        info = path.lstat()
        found[path] = [info.st_mode]
        if path.is_file():
            found[path] += [path.read_bytes(), info.st_mtime_ns]
    return found
