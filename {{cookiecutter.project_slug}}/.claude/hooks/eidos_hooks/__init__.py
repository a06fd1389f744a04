"""Claude Code hooks from cookiecutter-eidos. An update replaces this folder whole.

Start reading at hook/dispatch.py. Every prompt and tool call pays for what is imported. So code on
the path of an ordinary event does without pathlib and dataclasses, and a feature imports a heavy
part, such as history/, only when it needs it.
"""

from typing import Any, TypeVar

VERSION = "0.4.0"
SPECS = "eidos"  # The folder by which a project asks for the hooks.
# An empty folder would go with `git clean -fd`. This one stays, and makes no diff.
OPT_IN = "mkdir eidos && echo '*' > eidos/.gitignore"
# The statusMessage of our entries. Without one, the model is sent the command with every block.
LABEL = "eidos"
# In the folders that we share with the user, ours are the files that say so.
MARK = b"Managed by cookiecutter-eidos"

Json = Any  # A value that was parsed from JSON, and whose shape has not been checked.
T = TypeVar("T")
