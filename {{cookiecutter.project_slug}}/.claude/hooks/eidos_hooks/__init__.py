"""Claude Code hooks from cookiecutter-eidos. An update replaces this folder whole.

Start reading at hook/dispatch.py. Every prompt and tool call pays for what is imported. So code on
the path of an ordinary event does without pathlib and dataclasses, and a feature imports a heavy
part, such as history/, only when it needs it.
"""

from typing import Any, TypeVar, Union

VERSION = "0.5.0"
SPECS = "eidos"  # A project asks for the hooks by having this folder.
SCRIPT = ".claude/hooks/eidos.py"  # This leads from a project's top folder to its own copy.
# Our entries have this statusMessage. Without one, the model is sent the command with every block.
LABEL = "eidos"
# In the folders that we share with the user, a file is ours if it holds this mark.
MARK = b"Managed by cookiecutter-eidos"

Json = Any  # Such a value was parsed from JSON, and its shape has not been checked.
JsonPath = tuple[Union[str, int], ...]  # These keys and indexes lead to a value in JSON.
T = TypeVar("T")
