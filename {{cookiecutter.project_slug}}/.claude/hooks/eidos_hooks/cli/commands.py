"""Parses the command line, and runs the module of the command that it names."""

from __future__ import annotations

import importlib
import os
import sys
from argparse import ArgumentParser
from pathlib import Path

from eidos_hooks import VERSION
from eidos_hooks.claude import settings
from eidos_hooks.hook import start
from eidos_hooks.install import layout
from eidos_hooks.storage.copies import Copy
from eidos_hooks.storage.store import Store
from eidos_hooks.util import git
from eidos_hooks.util.files import BadFileError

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
FORGET_FLAGS = {
    "--all": "forget every session of this project",
    "--dry-run": "print what would go, and change nothing",
}


def run(script: str, words: list[str]) -> int:
    """Run a command and return its exit status. A failure that the user can mend is explained."""
    settings.adopt_chosen_git_bash()
    store = _store_to_serve(script, words)
    arguments = _parser(store.copy.command).parse_args(words or ["--help"])
    try:
        module = importlib.import_module(f"eidos_hooks.cli.{arguments.command}")
        return int(module.run(store, arguments))
    except BadFileError as error:
        print(f"{error} Then run: {store.copy.command} {' '.join(words)}", file=sys.stderr)
    except BrokenPipeError:
        raise  # This is an OSError too, but `main` ends quietly on it.
    except (OSError, ValueError) as error:
        print(f"eidos: {error}", file=sys.stderr)
    return 1


def _store_to_serve(script: str, words: list[str]) -> Store:
    """Return the store of the project that a command is about.

    A project's copy serves that project. Any other copy serves the project that the user is in.
    """
    claude_folder = Path(script).parents[1]
    project = claude_folder.parent
    # Only the plugin runs the hooks where they lie in the template.
    is_plugin = "cookiecutter.project_slug" in project.name
    if is_plugin or layout.is_personal(claude_folder):
        root = start.project_at(os.getcwd()) or git.top_or_start(os.getcwd())
        return Store(root, Copy(script, "plugin" if is_plugin else "personal"))
    is_in_subfolder = project.resolve() in Path.cwd().parents
    is_run_from_root = not is_in_subfolder and "--user" not in words
    return Store(str(project), Copy(script, is_run_from_root=is_run_from_root))


def _parser(program: str) -> ArgumentParser:
    """Declare every command with its flags. `program` is how the user runs eidos.py."""
    parser = ArgumentParser(prog=program.replace("%", "%%"))  # argparse formats the name with %.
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
    forget = add("forget", "delete a record or a session for good", FORGET_FLAGS)
    forget.add_argument("what", nargs="?", help="a record's number or name, or a session's id")
    return parser
