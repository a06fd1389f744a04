"""Opens a settings file as text, so that it can be edited and its faults have line numbers."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from eidos_hooks import JsonPath
from eidos_hooks.claude import schema, settings, value_at
from eidos_hooks.util import files
from eidos_hooks.util.files import BadFileError
from eidos_hooks.util.jsontext import JsonText

IGNORED = "Claude Code ignores the whole file."
IGNORED_BY_OLD = "Claude Code skips that part, and older versions may ignore the whole file."
DISABLE = "disableAllHooks"
# The options of this built-in plugin hold an organisation's rules for other plugins.
GUARD = "cc-plugin-sec-default@builtin"
MANAGED = settings.MANAGED

# For these reasons hooks may be off although the files seem right.
UNSEEN_CAUSES = (
    "A value that breaks Claude Code's schema, which turns off every hook in its file.",
    "A start with --bare, --safe-mode or --setting-sources, or with disableAllHooks in --settings.",
    "Your organisation's settings: allowManagedHooksOnly or strictPluginOnlyCustomization.",
    "No Python 3.9 or later on the PATH that Claude Code was started with.",
)


class Hook(NamedTuple):
    """One hook in a settings file."""

    event: str
    matcher: Any
    place: JsonPath
    value: Any


def load(root: str, name: str) -> JsonText:
    """Open a settings file. A missing file counts as an empty one.

    Raise BadFileError if the file cannot be understood, by us or by Claude Code.
    """
    try:
        return _parse(name, settings.text(os.path.join(root, name)))
    except OSError as error:
        raise BadFileError(name, 1, str(error.strerror), "Make it a readable file.") from None


def load_to_edit(root: str, name: str) -> JsonText:
    """Open a settings file so that saving it keeps every byte that is not edited.

    Unlike `load`, this also refuses a file that is not UTF-8, has a key twice, or has any hooks
    that are nested wrongly.
    """
    path = os.path.join(root, name)
    document = load(root, name)
    if os.path.exists(path):
        try:
            document = _parse(name, files.read(path, settings.LIMIT).decode())
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise BadFileError(name, line, "not UTF-8", "Save it as UTF-8.") from None
    if blemish := next(blemishes(document), None):
        raise blemish
    return document


def load_or_start_anew(root: str, name: str, *, force: bool) -> JsonText:
    """Open a settings file to edit. With `force`, one that is refused counts as empty."""
    try:
        return load_to_edit(root, name)
    except BadFileError:
        if not force:
            raise
        return JsonText(name, "")


def _parse(name: str, text: str) -> JsonText:
    """Parse a file's text. Raise BadFileError for bad JSON, or a nesting that drops the file."""
    document = JsonText(name, text, consequence=IGNORED)
    for flaw in schema.flaws(document.value()):
        if flaw.is_shape and not flaw.only_old:
            raise _error(document, flaw)
    return document


def blemishes(document: JsonText) -> Iterator[BadFileError]:
    """Yield an error for each thing that Claude Code puts up with, but that stops our editing."""
    for flaw in schema.flaws(document.value()):
        if flaw.is_shape:
            yield _error(document, flaw)
    yield from document.duplicates()


def _error(document: JsonText, flaw: schema.Flaw) -> BadFileError:
    """Turn a flaw into an error that names its line, and says what Claude Code does about it."""
    consequence = IGNORED_BY_OLD if flaw.only_old else IGNORED
    return document.error(flaw.place, flaw.problem, f"{consequence} {flaw.fix}")


def hooks(document: JsonText) -> Iterator[Hook]:
    """Yield every hook in a file, in the order of the text.

    Under a name that is no event anything may stand, so no shape is taken for granted.
    """
    events = value_at(document.value(), dict, "hooks")
    for event in events:
        for group_index, group in enumerate(value_at(events, list, event)):
            for hook_index, hook in enumerate(value_at(group, list, "hooks")):
                place = ("hooks", event, group_index, "hooks", hook_index)
                yield Hook(event, group.get("matcher", ""), place, hook)


def hazards(document: JsonText, project: str = "") -> Iterator[BadFileError]:
    """Yield an error for each value that stops a file's hooks, though we can still edit it."""
    for flaw in schema.flaws(document.value()):
        if not flaw.only_old:
            yield _error(document, flaw)
    # Only a project's local file can overrule `disableAllHooks` in the others.
    local = settings.read(os.path.join(project, settings.LOCAL)) if project else {}
    is_overruled = local.get(DISABLE) is False
    if document.value().get(DISABLE) is True and not is_overruled:
        yield document.error((DISABLE,), f"{DISABLE} is on", "Remove it.")


def managed_bans() -> list[str]:
    """List the settings by which an administrator has turned off users' and projects' hooks."""
    managed = settings.read(MANAGED)
    bans = [key for key in (DISABLE, "allowManagedHooksOnly") if managed.get(key) is True]
    only_plugins = "strictPluginOnlyCustomization"
    if managed.get(only_plugins) is True or "hooks" in value_at(managed, list, only_plugins):
        bans.append(only_plugins)
    return bans


def bans_mods() -> bool:
    """Tell whether an administrator has turned off plugins with JavaScript, like the bridge."""
    options = value_at(settings.read(MANAGED), dict, "pluginConfigs", GUARD, "options")
    return options.get("allowManagedModsOnly", False) is not False
