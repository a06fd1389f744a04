"""Runs the eidos hooks and commands. Start with: python3 .claude/hooks/eidos.py doctor"""

import os
import sys

if __name__ == "__main__":
    if sys.version_info < (3, 9):
        sys.exit("eidos needs Python 3.9 or later.")
    here = os.path.dirname(os.path.abspath(__file__))
    root = os.path.dirname(os.path.dirname(here))
    # Last on the path, so that a json.py beside this file cannot hide the standard library's.
    if not sys.flags.isolated and not getattr(sys.flags, "safe_path", False):
        del sys.path[0]
    sys.path.append(here)
    if sys.argv[1:2] == ["hook"]:
        from eidos_hooks import dispatch

        dispatch.main(root, "".join(sys.argv[2:3]))
        os._exit(0)  # All is written, and tearing the interpreter down would add a tenth.
    from eidos_hooks import cli

    sys.exit(cli.main(root, sys.argv[1:]))
