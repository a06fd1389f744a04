"""Whether our entries are in the settings, are as `wire` would write them, and run.

No command is run that someone else has written.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from eidos_hooks import VERSION
from eidos_hooks.claude import settings
from eidos_hooks.claude.settings import LOCAL, SHARED
from eidos_hooks.config import FILE, KEYS, Config, spell
from eidos_hooks.doctor import FAULT, WARNING, Finding, Setup
from eidos_hooks.install import check, compact_at, layout, settings_file, wiring
from eidos_hooks.install.entries import ENTRIES
from eidos_hooks.meter import measurement
from eidos_hooks.util.files import BadFileError
from eidos_hooks.util.jsontext import JsonText

PLUGIN = "the plugin"


def findings(setup: Setup) -> Iterator[Finding]:
    config = Config(setup.root, {})  # `wire` goes by the file alone.
    has_script = (setup.home / layout.SCRIPT).exists()
    if setup.has_personal or setup.running == "personal":
        yield from _personal(setup)
    elif not has_script and wiring.is_wired(setup.root, setup.home_settings):
        problem = f"{setup.home_settings} has entries of ours, but no hooks lie beside it."
        fix = f"Run `{setup.command} wire --user`, or `{setup.command} unwire --user`."
        yield Finding(WARNING, problem, fix)
    if setup.running == "plugin" and not setup.plugin_settings:
        level = FAULT if setup.relies_on_other and not setup.has_personal else WARNING
        fix = f"In Claude Code, type: /plugin install {settings.PLUGIN}"
        yield Finding(level, "The plugin is not enabled in this project.", fix)
    if setup.relies_on_other:
        yield from _without_effect(config)
    elif setup.running == "project":
        for name in setup.wired_files or [SHARED]:
            yield from _project_file(setup, name, config)
        yield from _conflicts(setup, config)
    elif (version := layout.version_in(Path(setup.root, layout.FOLDER))) not in ("", VERSION):
        problem = f"This project's own hooks serve it, and are {version}. These are {VERSION}."
        fix = "For the same commands in both, update the older, or unwire the project's."
        yield Finding(WARNING, problem, fix)


def _project_file(setup: Setup, name: str, config: Config) -> Iterator[Finding]:
    root = setup.root
    try:
        document = settings_file.load(root, name)
        disagreements = wiring.disagreements(root, document, config)
    except BadFileError:
        return  # It is reported with the other faults of the file.
    fix = f"Run: {setup.command} wire --local" if name == LOCAL else f"Run: {setup.command} wire"
    yield from _entries(document, FAULT, fix)
    for key in disagreements:
        setting = f"{key}: {spell(config.value(KEYS[key]))}"
        yield Finding(FAULT, f"{name}: it disagrees with `{setting}` in {FILE}.", fix)


def _entries(document: JsonText, level: str, fix: str) -> Iterator[Finding]:
    missing, surplus = wiring.differences(document, ENTRIES)
    names = [f"{x.event} (part {x.part})" if x.part else x.event for x in missing]
    names += [hook.event for hook in surplus]
    if not surplus and all(entry.part for entry in missing):
        level = WARNING  # The hooks work without the further parts, but have less room.
    if stale := ", ".join(dict.fromkeys(names)):
        problem = f"{document.name}: our entry is missing, stale or doubled for {stale}."
        yield Finding(level, problem, fix)


def _conflicts(setup: Setup, config: Config) -> Iterator[Finding]:
    """Values of the user's that stand against the two keys which `wire` carries out."""
    root = setup.root
    wire = f"{setup.command} wire"
    for name in (SHARED, LOCAL):
        if config.status_line and wiring.has_foreign_status_line(root, name):
            fix = f"To get the meter, move yours to your home settings and run: {wire}"
            yield Finding(WARNING, f"{name} has its own status line, which is left alone.", fix)
    percent = compact_at.values_in(settings.merged(settings.paths(root)))[measurement.PERCENT]
    if config.compact_at and percent and str(percent) != str(config.compact_at):
        problem = f"compact_at is {config.compact_at}, but {measurement.PERCENT} is {percent}."
        yield Finding(WARNING, problem, f"If you set it yourself, remove it. Run: {wire}")


def personal_of_another_version(setup: Setup) -> list[Finding]:
    version = setup.personal_version
    if version in (None, VERSION):
        return []
    problem = f"Your personal hooks in {setup.home} are {version}, and these are {VERSION}."
    return [Finding(WARNING, problem, f"To make them the same, run: {setup.command} wire --user")]


def _personal(setup: Setup) -> Iterator[Finding]:
    if found := personal_of_another_version(setup):
        yield from found
        return  # It has other entries, which are not ours to judge.
    try:
        document = settings_file.load(setup.root, setup.home_settings)
    except BadFileError:
        return  # It is reported with the other faults of the file.
    yield from _entries(document, setup.personal_level, f"Run: {setup.command} wire --user")


def _without_effect(config: Config) -> Iterator[Finding]:
    for key in (Config.status_line.name, Config.compact_at.name):
        if config.value(KEYS[key]):
            problem = f"{key} has no effect, since this project has no hooks of its own."
            yield Finding(WARNING, problem, "Install the hooks in the project, and wire them.")


def run_trials(setup: Setup) -> dict[str, list[check.Result]]:
    """The results, by the settings file whose commands were run.

    Only a project's own copy runs its commands, which nobody may have vetted.
    """
    runs = {}
    if setup.running == "project":
        for name in setup.wired_files:
            commands = wiring.commands(settings_file.load(setup.root, name))
            runs[name] = check.run(setup.root, commands)
    if setup.personal_version == VERSION:
        runs[setup.home_settings] = check.run_personal(setup.home)
    if setup.running == "plugin":
        runs[PLUGIN] = check.run_personal(Path(setup.store.copy.folder), as_plugin=True)
    return runs


def trial_findings(setup: Setup, runs: dict[str, list[check.Result]]) -> Iterator[Finding]:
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
                fix = f"Check that python3 is 3.9 or later, then {cure}."
                yield Finding(level, f"{result.event}: {result.fault}.", fix)
