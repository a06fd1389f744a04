"""The commands of eidos.py. Each is a module with a function run(root, arguments).

Beside its flags, `arguments` has `source`, the Claude folder that the running script lies in, and
`personal`, which is true if that is a user's own folder and not a project's.
"""

from __future__ import annotations

import os
import sys

import eidos_hooks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser

RED = 31
GREEN = 32
YELLOW = 33
DAMAGED = """the files in eidos_hooks/ are incomplete or damaged: {}.
An update puts them back. If this is a fresh checkout, run `doctor` where they were committed:
git may ignore some of them there."""


class Command:
    """`options` gives the help for each flag, and for each argument, which is optional."""

    def __init__(self, purpose: str, options: dict[str, str]) -> None:
        self.purpose = purpose
        self.options = options


JSON = {"--json": "print JSON"}
DRY_RUN = {"--dry-run": "print the change and make none"}
COMMANDS = {
    "doctor": Command("check the wiring by running it; exit 1 on a fault", JSON),
    "wire": Command(
        "write our entries into .claude/settings.json",
        {
            **DRY_RUN,
            "--local": "use settings.local.json, which also serves starts in subfolders",
            "--user": "install or update the hooks in your own Claude folder, for all repositories",
            "--force": "save a broken file, start anew",
        },
    ),
    "unwire": Command(
        "remove our entries from the settings",
        {
            **DRY_RUN,
            "--local": "from settings.local.json only",
            "--user": "remove the hooks from your own Claude folder",
            "--purge": "remove our files too",
        },
    ),
    "usage": Command(
        "chart a session's context use", {**JSON, "transcript": "default: the newest"}
    ),
    "specs": Command("list the specs, the most stale first", JSON),
    "checkpoints": Command(
        "list the saved records, or show one", {**JSON, "record": "its number or name"}
    ),
}


def paint(text: str, colour: int, *, always: bool = False) -> str:
    wanted = (always or sys.stdout.isatty()) and not os.environ.get("NO_COLOR")
    return f"\033[{colour}m{text}\033[0m" if wanted else text


def main(script: str, words: list[str]) -> int:
    source = os.path.dirname(os.path.dirname(script))
    if words == ["statusline"]:  # It runs after every reply, so it does without argparse.
        from eidos_hooks.cli import statusline

        return statusline.run(os.path.dirname(source))
    try:
        return _run(script, source, words)
    except (ImportError, SyntaxError) as error:
        print(f"eidos: {DAMAGED.format(error)}", file=sys.stderr)
    except KeyboardInterrupt:
        print("eidos: interrupted.", file=sys.stderr)
    return 1


def _run(script: str, source: str, words: list[str]) -> int:
    import importlib
    import io
    from pathlib import Path

    from eidos_hooks.claude import layout
    from eidos_hooks.project import repository, store
    from eidos_hooks.text.errors import BadFileError

    root = os.path.dirname(source)
    personal = layout.is_personal(Path(source))
    if personal:
        root = repository.nearest_project(os.getcwd()) or repository.top(os.getcwd())
        store.follow_links = False
    is_in_subfolder = Path(root).resolve() in Path.cwd().parents
    if personal or is_in_subfolder or "--user" in words:
        eidos_hooks.name_script_in_full(script)
    arguments = _parser().parse_args(words or ["--help"])
    arguments.source = Path(source)
    arguments.personal = personal
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        module = importlib.import_module(f"{__name__}.{arguments.command}")
        return int(module.run(root, arguments))
    except BadFileError as error:
        print(f"{error} Then run: {eidos_hooks.COMMAND} {' '.join(words)}", file=sys.stderr)
    except (OSError, ValueError) as error:
        print(f"eidos: {error}", file=sys.stderr)
    return 1


def _parser() -> ArgumentParser:
    import argparse

    parser = argparse.ArgumentParser(prog=eidos_hooks.COMMAND.replace("%", "%%"))
    parser.add_argument("--version", action="version", version=f"eidos {eidos_hooks.VERSION}")
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, command in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=command.purpose, description=command.purpose)
        for option, meaning in command.options.items():
            if option.startswith("--"):
                subparser.add_argument(option, action="store_true", help=meaning)
            else:
                subparser.add_argument(option, nargs="?", help=meaning)
    return parser
