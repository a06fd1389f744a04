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
    here = os.path.dirname(script)
    root = os.path.dirname(os.path.dirname(here))
    # Last on the path, so that a json.py beside this file cannot hide the standard library's.
    if not sys.flags.isolated and not getattr(sys.flags, "safe_path", False):
        del sys.path[0]
    sys.path.append(here)

    gc.disable()  # The process is short, and collecting would only cost it time.
    if sys.argv[1:2] != ["hook"]:
        from eidos_hooks import cli

        sys.exit(cli.main(script, sys.argv[1:]))

    from eidos_hooks import quickimport

    sys.meta_path.insert(0, quickimport.Importer())
    words = [word for word in sys.argv[2:] if not word.startswith("--")]
    event = "".join(words[:1])
    part = "".join(words[1:2])
    if "--user" in sys.argv or "--plugin" in sys.argv:
        from eidos_hooks import standby
        from eidos_hooks.copies import Copy

        copy = Copy(script, "personal" if "--user" in sys.argv else "plugin")
        standby.serve_any_project(copy, event, part)
    elif "--local" in sys.argv:
        from eidos_hooks import standby

        standby.serve_as_local(script, root, event, part)
    else:
        from eidos_hooks import dispatch
        from eidos_hooks.copies import Copy
        from eidos_hooks.store import Store

        dispatch.main(Store(root, Copy(script, is_at_hand=True)), event, part)
    os._exit(0)  # All is written, and tearing the interpreter down would add a tenth.
