"""Runs the commands of eidos.py.

commands.py declares them, and each is a module here with a function run(store, arguments). Only the
status line starts on its own, since it runs after every reply.
"""

from __future__ import annotations

import sys

CUT_OFF = 141  # A shell gives this status to a program whose pipe was closed.
DAMAGED = """the files in eidos_hooks/ are incomplete or damaged: {}.
An update puts them back. If this is a fresh checkout, run `doctor` where they were committed:
git may ignore some of them there."""


def main(script: str, words: list[str]) -> int:
    """Run the command in `words`, and return its exit status. `script` is the path of eidos.py."""
    try:
        return _import_and_run(script, words)
    except BrokenPipeError:  # A reader such as `head` has had enough.
        return CUT_OFF
    except (ImportError, SyntaxError) as error:
        print(f"eidos: {DAMAGED.format(error)}", file=sys.stderr)
    except KeyboardInterrupt:
        print("eidos: interrupted.", file=sys.stderr)
    return 1


def _import_and_run(script: str, words: list[str]) -> int:
    """Run a command. Our modules are imported only here, so that `main` can report a lost one."""
    from eidos_hooks.cli import streams

    streams.prepare()
    try:
        if words == ["statusline"]:
            from eidos_hooks.cli import statusline

            return statusline.run(script)

        from eidos_hooks.cli import commands

        return commands.run(script, words)
    finally:
        sys.stdout.flush()  # A closed pipe may show only now.
