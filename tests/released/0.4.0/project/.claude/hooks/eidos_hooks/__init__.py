"""Claude Code hooks from cookiecutter-eidos. An update replaces this folder whole.

Start reading at dispatch.py. Every prompt and tool call pays for what is imported, so code on the
path of an event keeps clear of typing, pathlib and the like, and imports the rest when needed.
"""

VERSION = "0.4.0"
SPECS = "eidos"  # The folder by which a project asks for the hooks.
# An empty folder would go with `git clean -fd`. This one stays, and makes no diff.
OPT_IN = "mkdir eidos && echo '*' > eidos/.gitignore"
# The statusMessage of our entries. Without one, the model is sent the command with every block.
LABEL = "eidos"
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


__all__ = ["LABEL", "MARK", "OPT_IN", "SPECS", "VERSION", "Generic", "Json", "T"]
