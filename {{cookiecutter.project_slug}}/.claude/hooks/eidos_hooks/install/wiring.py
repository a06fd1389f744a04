"""Adds our entries to a settings file, repairs them there, and takes them out."""

from __future__ import annotations

import copy
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from eidos_hooks import LABEL, JsonPath
from eidos_hooks.claude import our_command, settings, shells, value_at
from eidos_hooks.claude.settings import LOCAL, SHARED
from eidos_hooks.config import Config
from eidos_hooks.install import compact_at, entries, settings_file
from eidos_hooks.install.check import STATUS_LINE
from eidos_hooks.install.entries import ENTRIES, Entry, Launcher
from eidos_hooks.install.settings_file import Hook
from eidos_hooks.util import git
from eidos_hooks.util.files import BadFileError
from eidos_hooks.util.jsontext import JsonText

HOOKS = "hooks"


def hook_for(entry: Entry, launcher: Launcher = entries.SHARED_LAUNCHER) -> dict[str, Any]:
    """Return the object that stands for one entry in a settings file."""
    shell = {"shell": "powershell"} if isinstance(launcher, entries.PowerShellLauncher) else {}
    return {
        "type": "command",
        **shell,
        "command": launcher.hook(entry.words),
        "timeout": entry.timeout,
        "statusMessage": LABEL,
    }


def hooks_for(
    entries: Sequence[Entry] = ENTRIES, launcher: Launcher = entries.SHARED_LAUNCHER
) -> dict[str, list[dict[str, Any]]]:
    """Return the value of `hooks` for a file that has these entries and no others."""
    events: dict[str, list[dict[str, Any]]] = {}
    for entry in entries:
        group: dict[str, Any] = {"matcher": entry.matcher} if entry.matcher else {}
        group[HOOKS] = [hook_for(entry, launcher)]
        events.setdefault(entry.event, []).append(group)
    return events


def launcher_for(name: str) -> Launcher:
    """Return the launcher for a settings file.

    `name` is SHARED, LOCAL, or the whole path of the file in the user's own Claude folder.
    """
    if name == SHARED:
        return entries.SHARED_LAUNCHER
    if name == LOCAL:
        return entries.local_launcher()
    return entries.personal_launcher(Path(name).parent)


def _is_our_hook(hook: Hook) -> bool:
    return our_command.is_hook(our_command.command_line(hook.value))


def _is_our_status_line(status_line: Any) -> bool:
    return our_command.is_status_line(our_command.command_line(status_line))


def is_wired(root: str, name: str) -> bool:
    """Tell whether a settings file can be understood and has a hook of ours."""
    return bool(_our_hooks(root, name))


def is_wired_for_powershell(root: str, name: str) -> bool:
    """Tell whether a settings file has a hook of ours that only PowerShell can run."""
    return any(
        value_at(hook.value, str, "shell") == "powershell" for hook in _our_hooks(root, name)
    )


def _our_hooks(root: str, name: str) -> list[Hook]:
    try:
        document = settings_file.load(root, name)
    except BadFileError:
        return []
    return [hook for hook in settings_file.hooks(document) if _is_our_hook(hook)]


def target(root: str) -> str:
    """Name the file for our entries: the shared one, unless they are only in the local one."""
    return LOCAL if is_wired(root, LOCAL) and not is_wired(root, SHARED) else SHARED


def targets(root: str) -> list[str]:
    """List the files to keep up to date: the target, and the local one if it is wired as well.

    The shared file is the same on every machine, so PowerShell always needs the local one.
    """
    name = target(root)
    needs_local = shells.is_powershell() or is_wired(root, LOCAL)
    return [name, LOCAL] if name != LOCAL and needs_local else [name]


def runs_here(name: str) -> bool:
    """Tell whether this machine has the shell for the entries that we write into a file."""
    return name != SHARED or not shells.is_powershell()


def finish_for_powershell(root: str) -> str:
    """Keep the local file out of git, as its entries fail on other systems. Return a note on it."""
    note = f"Git Bash was not found, so {LOCAL} starts the hooks in PowerShell."
    if git.exclude(root, LOCAL):
        return f"{note} Git ignores that file, if need be by a line in .git/info/exclude."
    return f"{note} Keep that file out of git."


def commands(document: JsonText) -> dict[str, str]:
    """Return the commands in a project's file that are exactly ours, keyed by their `words`.

    The check runs only these, so that it never runs one that someone else has written.
    """
    launcher = launcher_for(document.name)
    ours = {entry.words: launcher.hook(entry.words) for entry in ENTRIES}
    ours[STATUS_LINE] = launcher.status_line()
    present = [value_at(hook.value, str, "command") for hook in settings_file.hooks(document)]
    present.append(value_at(document.value(), str, STATUS_LINE, "command"))
    return {words: command for words, command in ours.items() if command in present}


def wire(root: str, document: JsonText, config: Config) -> None:
    """Edit a project's settings so that they have our entries and agree with the config.

    `config` should come from the file alone. A variable is one person's choice for one moment.
    """
    set_entries(document, ENTRIES)
    _apply_config(root, document, config)


def _apply_config(root: str, document: JsonText, config: Config) -> None:
    """Edit a project's settings so that they agree with `status_line` and `compact_at`."""
    # Our status line in the local file would hide one that the project has in the shared file.
    hides_theirs = document.name == LOCAL and has_foreign_status_line(root, SHARED)
    set_status_line(document, wanted=config.status_line and not hides_theirs)
    compact_at.write(document, config.compact_at, _settings_beneath(root, document.name))


def unwire(document: JsonText) -> None:
    """Edit a project's settings so that nothing of ours is left in them."""
    compact_at.write(document, None, {})
    set_status_line(document, wanted=False)
    set_entries(document, ())


def _settings_beneath(root: str, name: str) -> dict[str, Any]:
    """Return the settings that a file overrules, and whose values we must not hide.

    For the shared file there are none, since it is to be the same for everyone.
    """
    if name != LOCAL:
        return {}
    return settings.merged([settings.home_path(), os.path.join(root, SHARED)])


def differences(document: JsonText, wanted: Sequence[Entry]) -> tuple[list[Entry], list[Hook]]:
    """Compare a file with the wanted entries.

    Return those that it lacks in their present form, and the hooks of ours that it has besides.
    """
    launcher = launcher_for(document.name)
    missing = list(wanted)
    surplus = []
    for hook in settings_file.hooks(document):
        entry = next((entry for entry in missing if _is_exactly(hook, entry, launcher)), None)
        if entry:
            missing.remove(entry)
        elif _is_our_hook(hook):
            surplus.append(hook)
    return missing, surplus


def _is_exactly(hook: Hook, entry: Entry, launcher: Launcher) -> bool:
    """Tell whether a hook is this entry as we would write it, under its event and matcher."""
    matcher = "" if hook.matcher == "*" else hook.matcher
    is_in_place = hook.event == entry.event and matcher == entry.matcher
    return is_in_place and hook.value == hook_for(entry, launcher)


def set_entries(document: JsonText, wanted: Sequence[Entry]) -> None:
    """Leave exactly these entries of ours in a file. Those that are right are not touched."""
    missing, surplus = differences(document, wanted)
    for hook in reversed(surplus):  # Removing from the end keeps the other places valid.
        document.remove(_with_emptied_holders(document, hook.place))
    _add_hooks(document, hooks_for(missing, launcher_for(document.name)))


def _with_emptied_holders(document: JsonText, hook: JsonPath) -> JsonPath:
    """Return the place to remove so that a hook goes, and nothing empty stays behind.

    That is the hook itself, or else its group, its event or `hooks`, if these hold nothing else.
    """
    group = hook[:-2]
    event = group[:-1]
    for place in (hook, group, event):
        holder = document.value(place[:-1])
        if len(holder) > 1:
            return place
    return (HOOKS,)


def _add_hooks(document: JsonText, events: dict[str, list[dict[str, Any]]]) -> None:
    """Add groups of hooks to a file, creating `hooks` and each event's list where needed."""
    if events and HOOKS not in document.value():
        document.add((), events, HOOKS)
        return
    for event, groups in events.items():
        if event not in document.value((HOOKS,)):
            document.add((HOOKS,), groups, event)
            continue
        for group in groups:
            document.add((HOOKS, event), group)


def set_status_line(document: JsonText, *, wanted: bool) -> None:
    """Add, renew or remove our status line. A status line of the user's is left alone."""
    values = document.value()
    command = launcher_for(document.name).status_line()
    if wanted and value_at(values, str, STATUS_LINE, "command") == command:
        return
    if STATUS_LINE in values:
        if not _is_our_status_line(values[STATUS_LINE]):
            return
        document.remove((STATUS_LINE,))
    if wanted:
        document.add((), {"type": "command", "command": command}, STATUS_LINE)


def has_foreign_status_line(root: str, name: str) -> bool:
    """Tell whether a project's settings file has a status line that is not ours."""
    values = settings.read(os.path.join(root, name))
    return STATUS_LINE in values and not _is_our_status_line(values[STATUS_LINE])


def disagreements(root: str, document: JsonText, config: Config) -> list[str]:
    """List the keys of the config whose values a settings file does not reflect."""
    wired = copy.copy(document)
    _apply_config(root, wired, config)
    before = document.value()
    after = wired.value()
    keys = []
    if before.get(STATUS_LINE) != after.get(STATUS_LINE):
        keys.append(Config.status_line.name)
    if compact_at.values_in(before) != compact_at.values_in(after):
        keys.append(Config.compact_at.name)
    return keys


def second_runs(document: JsonText) -> list[str]:
    """List the events at which a command of the user's runs our hook, beside other things."""
    events = []
    for hook in settings_file.hooks(document):
        command = our_command.command_line(hook.value)
        if our_command.hook_runs(command) and not our_command.is_hook(command):
            events.append(hook.event)
    return events
