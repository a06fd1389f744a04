"""Opens a settings file, and finds in it what would turn its hooks off."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any

from eidos_hooks import files
from eidos_hooks.claude.events import field
from eidos_hooks.files import BadFileError
from eidos_hooks.jsontext import IGNORED, Document, Place

LIMIT = 2 << 20
ENTRY = '"Stop": [{"hooks": [{"type": "command", "command": "..."}]}]'
PERMISSIONS = {"allow": list, "deny": list, "ask": list, "additionalDirectories": list}
WORDS: dict[type, str] = {dict: "an object", list: "a list", str: "a string"}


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
    for event, g, h, hook in entries(settings):
        if type(hook.get("timeout", 1)) not in (int, float):
            place = ("hooks", event, g, "hooks", h, "timeout")
            yield document.error(place, "timeout is not a number", f"{IGNORED} Remove the quotes.")
    typed: list[tuple[Place, Any, type]] = [
        (("permissions",), settings.get("permissions", {}), dict)
    ]
    for key, value in field(settings, dict, "permissions").items():
        if key in PERMISSIONS or key == "defaultMode":
            typed.append((("permissions", key), value, PERMISSIONS.get(key, str)))
    for where, value, kind in typed:
        if not isinstance(value, kind):
            problem = f"{'.'.join(map(str, where))} is not {WORDS[kind]}"
            yield document.error(where, problem, f"{IGNORED} Make it {WORDS[kind]}.")
    if settings.get("disableAllHooks") is True:
        yield document.error(("disableAllHooks",), "disableAllHooks is on", "Remove it.")
