"""The commands of eidos.py. Each is a module with a function run(root, arguments)."""

from __future__ import annotations

import os
import sys

from eidos_hooks import COMMAND, VERSION
from eidos_hooks.text.errors import BadFileError

JSON = {"--json": "print JSON"}
DRY = {"--dry-run": "print the change and make none"}
# command: (what it does, its flags and arguments)
COMMANDS: dict[str, tuple[str, dict[str, str]]] = {
    "doctor": ("check the wiring by running it; exit 1 on a fault", JSON),
    "wire": (
        "write our entries into .claude/settings.json",
        {**DRY, "--local": "use settings.local.json", "--force": "save a broken file, start anew"},
    ),
    "unwire": (
        "remove our entries from the settings",
        {**DRY, "--local": "from settings.local.json only", "--purge": "remove our files too"},
    ),
    "usage": ("chart a session's context use", {**JSON, "transcript": "default: the newest"}),
    "checkpoints": ("list the saved records, or show one", {"record": "its number or name"}),
}


def paint(text: str, colour: int, *, always: bool = False) -> str:
    wanted = (always or sys.stdout.isatty()) and not os.environ.get("NO_COLOR")
    return f"\033[{colour}m{text}\033[0m" if wanted else text


def main(root: str, words: list[str]) -> int:
    if words == ["statusline"]:  # Runs after every reply, so it does without argparse.
        from eidos_hooks.cli import statusline

        return statusline.run(root)
    import argparse
    import importlib
    import io

    parser = argparse.ArgumentParser(prog=COMMAND)
    parser.add_argument("--version", action="version", version=f"eidos {VERSION}")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, (purpose, options) in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose)
        for option, meaning in options.items():
            if option.startswith("--"):
                command.add_argument(option, action="store_true", help=meaning)
            else:
                command.add_argument(option, nargs="?", help=meaning)
    arguments = parser.parse_args(words or ["--help"])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        return int(importlib.import_module(f"{__name__}.{arguments.command}").run(root, arguments))
    except BadFileError as error:
        print(f"{error} Then run: {COMMAND} {' '.join(words)}", file=sys.stderr)
    except (OSError, ValueError) as error:
        print(f"eidos: {error}", file=sys.stderr)
    return 1
