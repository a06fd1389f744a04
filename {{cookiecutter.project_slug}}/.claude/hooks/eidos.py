# Managed by cookiecutter-eidos: an update replaces this file, so linters are told to leave it.
# flake8: noqa: PGH004
# flake8: noqa
# fmt: off
"""Runs the eidos hooks and commands. Start with: python3 .claude/hooks/eidos.py doctor"""

import gc
import os
import sys

if __name__ == "__main__":
    if sys.version_info < (3, 9):
        sys.exit("eidos needs Python 3.9 or later.")
    script = os.path.abspath(__file__)
    # This folder goes last on the path, so that a json.py in it hides no standard module.
    if not sys.flags.isolated and not getattr(sys.flags, "safe_path", False):
        del sys.path[0]
    sys.path.append(os.path.dirname(script))

    gc.disable()  # The process is short, and collecting would only cost it time.
    if sys.argv[1:2] != ["hook"]:
        from eidos_hooks import cli

        sys.exit(cli.main(script, sys.argv[1:]))

    from eidos_hooks.hook import start  # This file is compiled at every event, so it stays short.

    start.serve(script, sys.argv[2:])
    os._exit(0)  # All is written, and tearing the interpreter down would take a tenth longer.
