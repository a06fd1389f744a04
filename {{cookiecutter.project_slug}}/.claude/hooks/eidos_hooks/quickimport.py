"""Imports this package's compiled modules by a shorter way than Python's own.

An event imports about forty, and the general search for them takes a tenth of its time. A module
whose compiled file is missing or out of date is left to Python, which writes that file anew.
"""

from __future__ import annotations

import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
else:
    ModuleSpec = type(__spec__)


class Importer:
    """A compiled file starts with Python's mark, and its source's time and size: see PEP 552."""

    def __init__(self) -> None:
        self._mark = _compiled(os.path.dirname(__file__), "quickimport")[:8]

    def find_spec(
        self, name: str, path: Sequence[str] | None, _: object = None
    ) -> ModuleSpec | None:
        if not (name.startswith("eidos_hooks.") and path and self._mark):
            return None
        folder, stem = path[0], name.rpartition(".")[2]
        data = _compiled(folder, stem)
        if not data:
            folder, stem = f"{folder}{os.sep}{stem}", "__init__"
            data = _compiled(folder, stem)
        source = f"{folder}{os.sep}{stem}.py"
        try:
            info = os.stat(source)
        except OSError:
            return None
        stamp = int(info.st_mtime) % 2**32 + (info.st_size << 32)
        if data[:16] != self._mark + stamp.to_bytes(8, "little"):
            return None
        spec = ModuleSpec(name, self, origin=source, loader_state=data[16:])  # type: ignore[arg-type]
        spec.submodule_search_locations = [folder] if stem == "__init__" else None
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        """Python then makes an ordinary one."""

    def exec_module(self, module: ModuleType) -> None:
        spec = vars(module)["__spec__"]
        module.__file__ = spec.origin
        exec(marshal.loads(spec.loader_state), vars(module))


def _compiled(folder: str, stem: str) -> bytes:
    try:
        with open(
            f"{folder}/__pycache__/{stem}.{sys.implementation.cache_tag}.pyc", "rb", 0
        ) as file:
            return file.read()
    except OSError:
        return b""
