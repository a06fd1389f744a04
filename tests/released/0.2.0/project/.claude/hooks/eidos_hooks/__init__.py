"""Claude Code hooks from cookiecutter-eidos. An update replaces this folder whole.

Start reading at dispatch.py. Every prompt and tool call pays for what is imported, so code on the
path of an event keeps clear of typing, pathlib and the like, and imports the rest when needed.
"""

VERSION = "0.2.0"
# What messages tell people to run. See `name_script_in_full`.
COMMAND = "python3 .claude/hooks/eidos.py"
# In the folders that we share with the user, ours are the files that say so.
MARK = b"Managed by cookiecutter-eidos"

# Names for annotations. Only the type checker imports `typing`.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any as Json
    from typing import Generic, TypeVar

    T = TypeVar("T")
else:
    Json = T = object

    class Generic:
        def __class_getitem__(cls, _):
            return cls


def command_for(script: str) -> str:
    """The command that runs a copy of eidos.py from any folder."""
    import shlex

    return f"python3 {shlex.quote(script)}"


def name_script_in_full(script: str) -> None:
    """Changes COMMAND for a user who is not at the root of a project with its own script.

    Call it before importing the modules that use COMMAND.
    """
    global COMMAND
    COMMAND = command_for(script)


__all__ = ["COMMAND", "MARK", "VERSION", "Generic", "Json", "T"]
