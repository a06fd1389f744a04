"""Checks that our entries are in the settings, are as `wire` would write them, and run.

No command is run that someone else has written.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from eidos_hooks import VERSION
from eidos_hooks.claude import old_copies, settings, shells
from eidos_hooks.claude.settings import LOCAL, SHARED
from eidos_hooks.config import FILE, KEYS, Config, spell
from eidos_hooks.doctor import FAULT, WARNING, Finding, Setup
from eidos_hooks.install import check, compact_at, layout, settings_file, wiring
from eidos_hooks.install.entries import ENTRIES
from eidos_hooks.meter import measurement
from eidos_hooks.util import git
from eidos_hooks.util.files import BadFileError
from eidos_hooks.util.jsontext import JsonText

PLUGIN = "the plugin"  # For the plugin's trial, this stands in place of a settings file's name.


def findings(setup: Setup) -> Iterator[Finding]:
    """Yield the findings on how the personal hooks, the plugin and the project are wired."""
    yield from _personal_findings(setup)
    yield from _plugin_findings(setup)
    yield from _shell_findings(setup)
    for scope, version in old_copies.old_plugins(setup.root).items():
        problem = f"The plugin is {version}, which saves conversations in the project's .eidos/."
        yield Finding(WARNING, problem, f"Run: {old_copies.command_to_update_plugin(scope)}")
    config = Config(setup.root, {})  # `wire` goes by the file alone.
    if setup.relies_on_other:
        yield from _keys_without_effect(config)
    elif setup.running == "project":
        for name in setup.wired_files or [SHARED]:
            yield from _project_file_findings(setup, name, config)
        yield from _conflicts(setup, config)
    else:
        yield from _project_of_another_version(setup)


def _personal_findings(setup: Setup) -> Iterator[Finding]:
    """Check the personal install, or warn of entries that a deleted one has left behind."""
    has_script = (setup.home / layout.SCRIPT).exists()
    if setup.has_personal or setup.running == "personal":
        yield from _personal_entry_findings(setup)
    elif not has_script and wiring.is_wired(setup.root, setup.home_settings):
        problem = f"{setup.home_settings} has entries of ours, but no hooks lie beside it."
        fix = f"Run `{setup.command} wire --user`, or `{setup.command} unwire --user`."
        yield Finding(WARNING, problem, fix)


def _plugin_findings(setup: Setup) -> Iterator[Finding]:
    """Yield a finding if this is the plugin's `doctor`, but the plugin is off in the project."""
    if setup.running == "plugin" and not setup.plugin_settings:
        has_no_hooks = setup.relies_on_other and not setup.has_personal
        level = FAULT if has_no_hooks else WARNING
        fix = f"In Claude Code, type: /plugin install {settings.PLUGIN}"
        yield Finding(level, "The plugin is not enabled in this project.", fix)


def _shell_findings(setup: Setup) -> Iterator[Finding]:
    """Yield the findings on entries that need a shell which this machine or a teammate's lacks."""
    if wiring.is_wired_for_powershell(setup.root, LOCAL) and git.ask(
        setup.root, "ls-files", "-z", LOCAL
    ):
        problem = f"Git tracks {LOCAL}, whose entries fail where there is no PowerShell."
        yield Finding(WARNING, problem, f"Run: git rm --cached {LOCAL}")
    if shells.is_powershell() and LOCAL not in setup.wired_files and not setup.has_personal:
        flag = "--local" if setup.running == "project" else "--user"
        fix = f"Install Git for Windows, or to use PowerShell run: {setup.command} wire {flag}"
        yield Finding(FAULT, "Git Bash was not found, so no hook runs.", fix)


def _project_of_another_version(setup: Setup) -> Iterator[Finding]:
    """Warn if the project's own hooks are of another version than the copy that is running."""
    version = layout.version_in(Path(setup.root, layout.FOLDER))
    if version and version != VERSION:
        problem = f"This project's own hooks serve it, and are {version}. These are {VERSION}."
        fix = "For the same commands in both, update the older, or unwire the project's."
        yield Finding(WARNING, problem, fix)


def _project_file_findings(setup: Setup, name: str, config: Config) -> Iterator[Finding]:
    """Yield a fault for whatever `wire` would change in one of the project's settings files."""
    root = setup.root
    try:
        document = settings_file.load(root, name)
    except BadFileError:
        return  # settings_files.py reports this fault.
    fix = f"Run: {setup.command} wire --local" if name == LOCAL else f"Run: {setup.command} wire"
    yield from _entry_findings(document, FAULT, fix)
    try:
        disagreements = wiring.disagreements(root, document, config)
    except BadFileError:
        return  # settings_files.py reports this fault too.
    for key in disagreements:
        setting = f"{key}: {spell(config.value(KEYS[key]))}"
        yield Finding(FAULT, f"{name}: it disagrees with `{setting}` in {FILE}.", fix)


def _entry_findings(document: JsonText, level: str, fix: str) -> Iterator[Finding]:
    """Yield one finding that names all missing, stale and doubled entries of a file, if any."""
    missing, surplus = wiring.differences(document, ENTRIES)
    names = [
        f"{entry.event} (part {entry.part})" if entry.part else entry.event for entry in missing
    ]
    names += [hook.event for hook in surplus]
    if not surplus and all(entry.part for entry in missing):
        level = WARNING  # The hooks work without the further parts, but have less room.
    if stale := ", ".join(dict.fromkeys(names)):
        problem = f"{document.name}: our entry is missing, stale or doubled for {stale}."
        yield Finding(level, problem, fix)


def _conflicts(setup: Setup, config: Config) -> Iterator[Finding]:
    """Warn of the user's own settings that stand against `status_line` or `compact_at`."""
    root = setup.root
    wire = f"{setup.command} wire"
    for name in (SHARED, LOCAL):
        if config.status_line and wiring.has_foreign_status_line(root, name):
            fix = f"To get the meter, move yours to your home settings and run: {wire}"
            yield Finding(WARNING, f"{name} has its own status line, which is left alone.", fix)
    loaded_settings = settings.merged(settings.paths(root))
    variable = measurement.EARLY_COMPACTION_VARIABLE
    percent = compact_at.values_in(loaded_settings)[variable]
    if config.compact_at and percent and str(percent) != str(config.compact_at):
        problem = f"compact_at is {config.compact_at}, but {variable} is {percent}."
        yield Finding(WARNING, problem, f"If you set it yourself, remove it. Run: {wire}")


def personal_of_another_version(setup: Setup) -> list[Finding]:
    """Return a warning if there is a personal install, and its version differs from this one."""
    version = setup.personal_version
    if version in (None, VERSION):
        return []
    problem = f"Your personal hooks in {setup.home} are {version}, and these are {VERSION}."
    return [Finding(WARNING, problem, f"To make them the same, run: {setup.command} wire --user")]


def _personal_entry_findings(setup: Setup) -> Iterator[Finding]:
    """Check the version of the personal install, and then its entries in the home settings."""
    if version_warnings := personal_of_another_version(setup):
        yield from version_warnings
        return  # Another version has other entries, which this one cannot judge.
    try:
        document = settings_file.load(setup.root, setup.home_settings)
    except BadFileError:
        return  # settings_files.py reports this fault.
    yield from _entry_findings(document, setup.personal_level, f"Run: {setup.command} wire --user")


def _keys_without_effect(config: Config) -> Iterator[Finding]:
    """Warn of the keys that are set, but work only through a project's own wiring."""
    for key in (Config.status_line.name, Config.compact_at.name):
        if config.value(KEYS[key]):
            problem = f"{key} has no effect, since this project has no hooks of its own."
            yield Finding(WARNING, problem, "Install the hooks in the project, and wire them.")


def run_trials(setup: Setup) -> dict[str, list[check.Result]]:
    """Run the wired commands on a sample session, and return the results by settings file.

    A project's hooks are tried only by that project's own copy, as nobody may have vetted them.
    """
    runs = {}
    if setup.running == "project":
        for name in filter(wiring.runs_here, setup.wired_files):
            commands = wiring.commands(settings_file.load(setup.root, name))
            runs[name] = check.run(setup.root, commands)
    if setup.personal_version == VERSION:
        runs[setup.home_settings] = check.run_personal(setup.home)
    if setup.running == "plugin" and not shells.is_powershell():
        runs[PLUGIN] = check.run_personal(Path(setup.store.copy.folder), as_plugin=True)
    return runs


def trial_findings(setup: Setup, runs: dict[str, list[check.Result]]) -> Iterator[Finding]:
    """Yield a finding for each command that failed in `run_trials`."""
    for file, results in runs.items():
        level = FAULT
        cure = "generate the project again"
        if file == setup.home_settings:
            level = setup.personal_level
            cure = "run: cookiecutter-eidos --user"
        elif file == PLUGIN:
            cure = "install the plugin again"
        for result in results:
            if result.fault:
                fix = f"Check that {shells.python()} is 3.9 or later, then {cure}."
                yield Finding(level, f"{result.event}: {result.fault}.", fix)
