"""A folder that cannot be written and a disk that is full, for a user without root's rights."""

import ctypes
import os
import resource
import shlex
import shutil
import subprocess
import sys

import pytest

from support.generation import CHECK, HERE, PACKAGE, everything, stepping, visible
from support.project import REPOSITORY, tree

PR_CAPBSET_DROP = 24
RIGHTS_OVER_FILES = (0, 1, 2, 3)  # CAP_CHOWN, CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH, CAP_FOWNER


def as_ordinary_user():
    """Takes root's rights over files away. Another account might not reach this Python."""
    if os.geteuid() == 0:
        for capability in RIGHTS_OVER_FILES:
            assert ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, capability, 0, 0, 0) == 0


@pytest.mark.parametrize(
    "folder",
    [".", ".claude", ".claude/commands", "eidos/rules", f"{PACKAGE}/cli", ".eidos"],
)
def test_a_read_only_folder_is_refused(generate, command, project, work, folder):
    generate("-f", HERE)
    (work / ".eidos").mkdir()
    (work / folder).chmod(0o555)
    before = everything(work)
    done = command(".", preexec_fn=as_ordinary_user)
    said = f"eidos: {work / folder} is read-only. Make it writable and try again.\n"
    assert (done.returncode, done.stderr) == (1, said + "Nothing was changed.\n")
    assert everything(work) == before


def test_read_only_files_are_no_obstacle(generate, project, work, flags):
    for name in ("README.md", ".claude/settings.json"):
        (work / name).chmod(0o444)
    assert generate(*flags, HERE, preexec_fn=as_ordinary_user).returncode == 0
    assert "eidos.py" in project.settings.read_text()
    assert project.settings.stat().st_mode & 0o777 == 0o444


def test_when_the_last_file_cannot_be_written_the_others_are_put_back(generate, project, tmp_path):
    project.write(".eidos-config.yaml", "work_loop: false\n")
    (tmp_path / "dotfiles").mkdir()
    project.settings.symlink_to(shutil.move(project.settings, tmp_path / "dotfiles"))
    before = everything(project.root)
    options = stepping(project.root, "^os.link .eidos-config", "chmod 555 ../dotfiles")
    done = generate("-f", HERE, preexec_fn=as_ordinary_user, **options)
    assert "Permission denied. Mend that and try again.\nNothing was changed." in done.stderr
    assert everything(project.root) == before


def test_a_limit_on_writing_is_refused(command, project, work):
    def limited():
        as_ordinary_user()
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    before = everything(work)
    done = command(".", "--no-input", preexec_fn=limited)
    assert done.stderr.endswith("on the disk and try again.\nNothing was changed.\n")
    assert everything(work) == before


@pytest.fixture
def on_small_disk(work):
    """Updates `work` on a real file system with so many KB free, in its own mount namespace."""
    unshare = ["unshare", "--map-root-user", "--mount"]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"]).returncode:
        pytest.skip("this system gives no mount namespace")
    update = [sys.executable, "-m", "cookiecutter", str(REPOSITORY), "-f", HERE, "--no-input"]

    def run(free, **options):
        script = f"""
            mv work outside && mkdir work && mount -t tmpfs -o size=8m none work || exit 9
            cp -a outside/. work && rm -r outside && cd work
            head -c {free}k /dev/zero > free; cat /dev/zero > full 2>/dev/null; rm free
            setpriv --bounding-set -all {shlex.join(update)}; status=$?
            rm full; cd ..; cp -a work outside; umount work; rmdir work; mv outside work
            exit $status
        """
        command = [*unshare, "sh", "-c", script]
        return subprocess.run(command, cwd=work.parent, capture_output=True, text=True, **options)

    return run


@pytest.mark.parametrize("free", [0, 8, 40, 300, 1500])
def test_a_full_disk_is_refused(generate, project, work, on_small_disk, free):
    generate("-f", HERE)
    before = everything(work)
    done = on_small_disk(free)
    assert "eidos: No space left on device. Free 2 MB" in done.stderr
    assert "OSError" not in done.stderr
    assert (done.returncode, everything(work)) == (1, before)


def test_the_room_that_is_asked_for_is_enough(project, work, on_small_disk):
    assert on_small_disk(2200).returncode == 0
    assert f"{PACKAGE}/hook/dispatch.py" in visible(work)


def test_a_disk_that_fills_during_the_check_gets_everything_back(project, work, on_small_disk):
    before = tree(work)
    done = on_small_disk(2200, **stepping(work, CHECK, "cat /dev/zero >> full 2>/dev/null"))
    assert "No space left on device" in done.stderr
    assert tree(work) == before
