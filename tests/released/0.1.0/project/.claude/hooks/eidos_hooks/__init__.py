"""Claude Code hooks from cookiecutter-eidos. An update replaces this folder whole.

Start reading at dispatch.py. Every prompt and tool call pays for what is imported, so code on the
path of an event keeps clear of typing, pathlib and the like, and imports the rest when needed.
"""

VERSION = "0.1.0"
COMMAND = "python3 .claude/hooks/eidos.py"
# In the folders that we share with the user, ours are the files that say so.
MARK = b"Managed by cookiecutter-eidos"

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any as Json
else:
    Json = object

__all__ = ["COMMAND", "MARK", "VERSION", "Json"]
