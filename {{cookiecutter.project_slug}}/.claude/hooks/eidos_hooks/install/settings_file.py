"""Opens a settings file as text, so that it can be edited and its faults have line numbers."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from eidos_hooks.claude import schema, settings, value_at
from eidos_hooks.util import files
from eidos_hooks.util.files import BadFileError
from eidos_hooks.util.jsontext import JsonPath, JsonText

IGNORED = "Claude Code ignores the whole file."
IGNORED_BY_OLD = "Older versions of Claude Code ignore the whole file."
DISABLE = "disableAllHooks"
GUARD = "cc-plugin-sec-default@builtin"  # The plugin that holds an organisation's rules for others.
MANAGED = {
    "darwin": "/Library/Application Support/ClaudeCode/managed-settings.json",
    "win32": "C:/Program Files/ClaudeCode/managed-settings.json",
}.get(sys.platform, "/etc/claude-code/managed-settings.json")

# Why hooks may be off although the files seem right.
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
    """A missing file is an empty one. One that cannot be understood is a BadFileError."""
    try:
        return _parse(name, settings.text(os.path.join(root, name)))
    except OSError as error:
        raise BadFileError(name, 1, str(error.strerror), "Make it a readable file.") from None


def load_to_edit(root: str, name: str) -> JsonText:
    """The text is the file's exact bytes. A file that an edit could bend is refused too."""
    path = os.path.join(root, name)
    document = load(root, name)
    if os.path.exists(path):
        try:
            document = _parse(name, files.read(path, settings.LIMIT).decode())
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise BadFileError(name, line, "not UTF-8", "Save it as UTF-8.") from None
    for duplicate in document.duplicates():
        raise duplicate
    return document


def load_or_start_anew(root: str, name: str, *, force: bool) -> JsonText:
    """With `force`, a file that cannot be understood counts as an empty one."""
    try:
        return load_to_edit(root, name)
    except BadFileError:
        if not force:
            raise
        return JsonText(name, "")


def _parse(name: str, text: str) -> JsonText:
    document = JsonText(name, text, consequence=IGNORED)
    for flaw in schema.flaws(document.value()):
        if flaw.is_shape:
            raise _error(document, flaw)
    return document


def _error(document: JsonText, flaw: schema.Flaw) -> BadFileError:
    consequence = IGNORED_BY_OLD if flaw.only_old else IGNORED
    return document.error(flaw.place, flaw.problem, f"{consequence} {flaw.fix}")


def hooks(document: JsonText) -> Iterator[Hook]:
    """Every hook, in the order of the text. Under a name that is no event, anything may stand."""
    events = value_at(document.value(), dict, "hooks")
    for event in events:
        for group_index, group in enumerate(value_at(events, list, event)):
            for hook_index, hook in enumerate(value_at(group, list, "hooks")):
                place = ("hooks", event, group_index, "hooks", hook_index)
                yield Hook(event, group.get("matcher", ""), place, hook)


def hazards(document: JsonText, project: str = "") -> Iterator[BadFileError]:
    """Values that do not stop us from editing the file, but stop its hooks from running."""
    for flaw in schema.flaws(document.value()):
        if not flaw.only_old:
            yield _error(document, flaw)
    # Only a project's local file can overrule `disableAllHooks` in the others.
    local = settings.read(os.path.join(project, settings.LOCAL)) if project else {}
    if document.value().get(DISABLE) is True and local.get(DISABLE) is not False:
        yield document.error((DISABLE,), f"{DISABLE} is on", "Remove it.")


def managed_bans() -> list[str]:
    """The settings by which an administrator has turned off the hooks of users and projects."""
    managed = settings.read(MANAGED)
    bans = [key for key in (DISABLE, "allowManagedHooksOnly") if managed.get(key) is True]
    strict = "strictPluginOnlyCustomization"
    if managed.get(strict) is True or "hooks" in value_at(managed, list, strict):
        bans.append(strict)
    return bans


def bans_mods() -> bool:
    """Whether an administrator has turned off plugins with JavaScript, as the bridge is one."""
    options = value_at(settings.read(MANAGED), dict, "pluginConfigs", GUARD, "options")
    return options.get("allowManagedModsOnly", False) is not False
