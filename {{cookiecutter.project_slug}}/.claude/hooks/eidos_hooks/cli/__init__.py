"""The commands of eidos.py. Each is a module with a function run(store, arguments)."""

from __future__ import annotations

import os
import sys
from types import ModuleType
from typing import TYPE_CHECKING

from eidos_hooks import VERSION

if TYPE_CHECKING:
    from argparse import ArgumentParser

    from eidos_hooks.storage.store import Store


RED = 31
GREEN = 32
YELLOW = 33
CUT_OFF = 141  # The status that a shell gives a program whose pipe was closed.
DAMAGED = """the files in eidos_hooks/ are incomplete or damaged: {}.
An update puts them back. If this is a fresh checkout, run `doctor` where they were committed:
git may ignore some of them there."""

JSON = {"--json": "print JSON"}
WIRE_FLAGS = {
    "--dry-run": "print the change and make none",
    "--local": "use settings.local.json, which also serves subfolders",
    "--user": "install or update the hooks in your own Claude folder, for all repositories",
    "--force": "save a broken file, start anew",
}
UNWIRE_FLAGS = {
    "--dry-run": "print the change and make none",
    "--local": "from settings.local.json only",
    "--user": "remove the hooks from your own Claude folder",
    "--purge": "remove our files too",
}


def paint(text: str, colour: int, *, always: bool = False) -> str:
    wanted = (always or sys.stdout.isatty()) and not os.environ.get("NO_COLOR")
    return f"\033[{colour}m{text}\033[0m" if wanted else text


def main(script: str, words: list[str]) -> int:
    """Our own modules are imported inside it, so that a missing one gets a clear message."""
    try:
        from eidos_hooks.storage.copies import Copy
        from eidos_hooks.storage.store import Store

        if words == ["statusline"]:  # It runs after every reply, so it does without argparse.
            copy = Copy(script, is_at_hand=True)
            return int(_module("statusline").run(Store(os.path.dirname(copy.folder), copy)))
        try:
            return _run(_store(script, words), words)
        finally:
            sys.stdout.flush()
    except BrokenPipeError:  # A reader such as `head` has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return CUT_OFF
    except (ImportError, SyntaxError) as error:
        print(f"eidos: {DAMAGED.format(error)}", file=sys.stderr)
    except KeyboardInterrupt:
        print("eidos: interrupted.", file=sys.stderr)
    return 1


def _module(command: str) -> ModuleType:
    return __import__(f"{__name__}.{command}", fromlist=["run"])


def _store(script: str, words: list[str]) -> Store:
    """A project's copy serves that project, and any other the project that the user is in."""
    from pathlib import Path

    from eidos_hooks.hook import start
    from eidos_hooks.install import layout
    from eidos_hooks.storage.copies import Copy
    from eidos_hooks.storage.store import Store
    from eidos_hooks.util import git

    folder = Path(script).parents[1]
    # Only the plugin runs the hooks where they lie in the template.
    is_plugin = "cookiecutter.project_slug" in folder.parent.name
    if is_plugin or layout.is_personal(folder):
        root = start.project_at(os.getcwd()) or git.top_or_start(os.getcwd())
        return Store(root, Copy(script, "plugin" if is_plugin else "personal"))
    is_in_subfolder = folder.parent.resolve() in Path.cwd().parents
    is_at_hand = not is_in_subfolder and "--user" not in words
    return Store(str(folder.parent), Copy(script, is_at_hand=is_at_hand))


def _run(store: Store, words: list[str]) -> int:
    import io

    from eidos_hooks.util.files import BadFileError

    arguments = _parser(store.copy.command).parse_args(words or ["--help"])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        return int(_module(arguments.command).run(store, arguments))
    except BadFileError as error:
        print(f"{error} Then run: {store.copy.command} {' '.join(words)}", file=sys.stderr)
    except BrokenPipeError:
        raise
    except (OSError, ValueError) as error:
        print(f"eidos: {error}", file=sys.stderr)
    return 1


def _parser(program: str) -> ArgumentParser:
    import argparse

    parser = argparse.ArgumentParser(prog=program.replace("%", "%%"))
    parser.add_argument("--version", action="version", version=f"eidos {VERSION}")
    subparsers = parser.add_subparsers(dest="command", required=True)

    def add(name: str, purpose: str, flags: dict[str, str]) -> ArgumentParser:
        command = subparsers.add_parser(name, help=purpose, description=purpose)
        for flag, meaning in flags.items():
            command.add_argument(flag, action="store_true", help=meaning)
        return command

    add("doctor", "check the wiring by running it; exit 1 on a fault", JSON)
    add("wire", "write our entries into .claude/settings.json", WIRE_FLAGS)
    add("unwire", "remove our entries from the settings", UNWIRE_FLAGS)
    usage = add("usage", "chart a session's context use", JSON)
    usage.add_argument("transcript", nargs="?", help="default: the newest")
    add("specs", "list the specs, the most stale first", JSON)
    checkpoints = add("checkpoints", "list the saved records, or show one", JSON)
    checkpoints.add_argument("record", nargs="?", help="its number or name")
    show = add("show", "print the newest session's handover, or one of its steps whole", {})
    show.add_argument("step", nargs="?", help="the number that stands after a # in a handover")
    search = add("search", "find passages in the records", JSON)
    search.add_argument("words", nargs="+", help="what to look for")
    return parser
