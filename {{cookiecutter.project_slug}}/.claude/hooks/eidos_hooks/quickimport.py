"""Imports this package's compiled modules by a shorter way than Python's own.

An event imports about forty, and the general search and locks for them take a seventh of its time.
A module whose compiled file is missing or out of date is left to Python, which writes it anew.
"""

from __future__ import annotations

import builtins
import marshal
import os
import sys

from eidos_hooks import Json


def install() -> None:
    """Only for the process of a hook, which has one thread."""
    pythons_import = builtins.__import__

    def quick_import(
        name: str, globals: Json = None, locals: Json = None, fromlist: Json = (), level: int = 0
    ) -> Json:
        if name.startswith("eidos_hooks"):
            _load(name)
            for member in fromlist or ():
                if not hasattr(sys.modules.get(name), member):
                    _load(f"{name}.{member}")
        return pythons_import(name, globals, locals, fromlist, level)

    builtins.__import__ = quick_import


def _load(name: str) -> None:
    """Puts the module into `sys.modules`, if its compiled file is good."""
    above, _, own_name = name.rpartition(".")
    if above and above not in sys.modules:
        _load(above)
    package = sys.modules.get(above)
    if name in sys.modules or package is None or not hasattr(package, "__path__"):
        return
    module = type(package)(name)
    folder, stem = package.__path__[0], own_name
    data = _compiled(folder, stem)
    if not data:
        folder, stem = f"{folder}{os.sep}{stem}", "__init__"
        data = _compiled(folder, stem)
        module.__path__ = [folder]
    module.__file__ = f"{folder}{os.sep}{stem}.py"
    if not _is_current(data, module.__file__):
        return
    sys.modules[name] = module
    try:
        exec(marshal.loads(data[16:]), vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    setattr(package, own_name, module)


def _compiled(folder: str, stem: str) -> bytes:
    path = f"{folder}/__pycache__/{stem}.{sys.implementation.cache_tag}.pyc"
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""


def _is_current(data: bytes, source: str) -> bool:
    """A compiled file starts with Python's mark, and its source's time and size: see PEP 552."""
    try:
        info = os.stat(source)
    except OSError:
        return False
    stamp = int(info.st_mtime) % 2**32 + (info.st_size << 32)
    return data[:16] == MARK + stamp.to_bytes(8, "little")


MARK = _compiled(os.path.dirname(__file__), "quickimport")[:8]
