"""Opens a settings file, and finds in it what would turn its hooks off."""

from __future__ import annotations

import functools
import operator
import os
from collections.abc import Iterator
from numbers import Real
from typing import Any

from eidos_hooks.project import files
from eidos_hooks.text.errors import BadFileError
from eidos_hooks.text.jsontext import IGNORED, Document, Place

LIMIT = 2 << 20
ENTRY = '"Stop": [{"hooks": [{"type": "command", "command": "..."}]}]'
# Values whose type Claude Code insists on, beside those under `hooks`.
TYPES: dict[Place, type] = {
    **{(key,): dict for key in ("permissions", "env", "statusLine")},
    **{("permissions", key): list for key in ("allow", "deny", "ask", "additionalDirectories")},
    **{("permissions", key): str for key in ("defaultMode", "disableBypassPermissionsMode")},
}
WORDS: dict[type, str] = {dict: "an object", list: "a list", str: "a string", Real: "a number"}


def load(root: str, name: str) -> Document:
    """A missing file is an empty one. One that cannot be understood is a BadFileError."""
    path = os.path.join(root, name)
    try:
        text = files.read(path, LIMIT).decode() if os.path.exists(path) else ""
    except OSError as error:
        raise BadFileError(name, 1, str(error.strerror), "Make it a readable file.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadFileError(name, line, "not UTF-8", "Save it as UTF-8.") from None
    document = Document(name, text)
    for place, value, kind in _shapes(document.value()):
        if not isinstance(value, kind):
            label = ".".join(map(str, place)) or "the file"
            raise document.error(place, f"{label} is not {WORDS[kind]}", _shape_fix(place))
        if len(place) == 3 and "hooks" not in value:  # type: ignore[operator]
            raise document.error(place, "entry outside a `hooks` list", _shape_fix(place))
    return document


def load_to_edit(root: str, name: str) -> Document:
    document = load(root, name)
    if duplicate := next(document.duplicates(), None):
        raise duplicate
    return document


def _shape_fix(place: Place) -> str:
    return f"{IGNORED} " + (f"Under `hooks`, write: {ENTRY}." if place else "Start it with {.")


def _shapes(settings: Any) -> Iterator[tuple[Place, Any, type]]:
    """Outside in, so that the caller stops before a wrong shape is entered."""
    yield (), settings, dict
    yield ("hooks",), settings.get("hooks", {}), dict
    for event, groups in settings.get("hooks", {}).items():
        yield ("hooks", event), groups, list
        for g, group in enumerate(groups):
            yield ("hooks", event, g), group, dict
            yield ("hooks", event, g, "hooks"), group["hooks"], list
            for h, hook in enumerate(group["hooks"]):
                yield ("hooks", event, g, "hooks", h), hook, dict


def entries(settings: Any) -> Iterator[tuple[str, int, int, dict[str, Any]]]:
    """Each hook, with its event and its position."""
    for event, groups in settings.get("hooks", {}).items():
        for g, group in enumerate(groups):
            for h, hook in enumerate(group["hooks"]):
                yield event, g, h, hook


def hazards(document: Document) -> Iterator[BadFileError]:
    """Values that do not stop us from editing the file, but stop Claude Code from using it."""
    settings = document.value()
    typed = dict(TYPES)
    for event, g, h, _ in entries(settings):
        typed["hooks", event, g, "matcher"] = str
        typed["hooks", event, g, "hooks", h, "timeout"] = Real
    for place, kind in typed.items():
        try:
            value = functools.reduce(operator.getitem, place, settings)
        except (KeyError, TypeError):
            continue
        if not isinstance(value, kind):
            name = place[-1] if place[0] == "hooks" else ".".join(map(str, place))
            fix = f"No hook in this file runs. Make it {WORDS[kind]}."
            yield document.error(place, f"{name} is not {WORDS[kind]}", fix)
    if settings.get("disableAllHooks") is True:
        yield document.error(("disableAllHooks",), "disableAllHooks is on", "Remove it.")
