"""Whether our entries are in the settings, and are as `wire` would write them."""

from __future__ import annotations

from collections.abc import Iterator

from eidos_hooks import COMMAND, VERSION
from eidos_hooks.claude import compaction, layout, settings, settings_file, window, wiring
from eidos_hooks.claude.settings import LOCAL, SHARED
from eidos_hooks.config import FILE, KEYS, Config, spell
from eidos_hooks.diagnosis import FAULT, WARNING, Finding
from eidos_hooks.diagnosis.install import Install
from eidos_hooks.text.errors import BadFileError

WIRE = f"{COMMAND} wire"


def findings(install: Install) -> Iterator[Finding]:
    config = Config(install.root, {})  # `wire` goes by the file alone.
    if install.has_personal or not install.in_project:
        yield from _personal(install)
    elif _has_orphaned_entries(install):
        problem = f"{install.home_settings} has entries of ours, but no hooks lie beside it."
        yield Finding(WARNING, problem, f"Run `{WIRE} --user`, or `{COMMAND} unwire --user`.")
    if install.relies_on_personal:
        yield from _without_effect(config)
    elif install.in_project:
        for name in install.wired_files or [SHARED]:
            yield from _project_file(install.root, name, config)
        yield from _conflicts(install.root, config)


def _project_file(root: str, name: str, config: Config) -> Iterator[Finding]:
    try:
        document = settings_file.load(root, name)
        stale = ", ".join(wiring.stale_events(document))
        disagreements = wiring.disagreements(root, document, config)
    except BadFileError:
        return  # It is reported with the other faults of the file.
    fix = f"Run: {WIRE} --local" if name == LOCAL else f"Run: {WIRE}"
    if stale and wiring.is_as_first_released(document):
        problem = f"{name}: our entries are an earlier release's, so the newer features are off."
        yield Finding(WARNING, problem, fix)
    elif stale:
        yield Finding(FAULT, f"{name}: our entry is missing, stale or doubled for {stale}.", fix)
    for key in disagreements:
        setting = f"{key}: {spell(config.value(KEYS[key]))}"
        yield Finding(FAULT, f"{name}: it disagrees with `{setting}` in {FILE}.", fix)


def _conflicts(root: str, config: Config) -> Iterator[Finding]:
    """Values of the user's that stand against the two keys which `wire` carries out."""
    for problem in compaction.hidden_values(root):
        fix = f"Put your value into {LOCAL}, or set compact_at to null and run: {WIRE}"
        yield Finding(WARNING, problem, fix)
    for name in (SHARED, LOCAL):
        if config.status_line and wiring.has_foreign_status_line(root, name):
            fix = f"To get the meter, move yours to your home settings and run: {WIRE}"
            yield Finding(WARNING, f"{name} has its own status line, which is left alone.", fix)
    percent = compaction.values_in(settings.merged(settings.paths(root)))[window.PERCENT]
    if config.compact_at and percent and str(percent) != str(config.compact_at):
        problem = f"compact_at is {config.compact_at}, but {window.PERCENT} is {percent}."
        yield Finding(WARNING, problem, f"If you set it yourself, remove it. Run: {WIRE}")


def _has_orphaned_entries(install: Install) -> bool:
    has_script = (install.home / layout.SCRIPT).exists()
    return not has_script and wiring.is_wired(install.root, install.home_settings)


def _personal(install: Install) -> Iterator[Finding]:
    fix = f"Run: {WIRE} --user"
    if install.has_personal and install.personal_version != VERSION:
        # Another version has other entries, so these are not ours to judge.
        version = install.personal_version
        problem = f"Your personal hooks in {install.home} are {version}, and these are {VERSION}."
        yield Finding(WARNING, problem, f"To make them the same, run: {WIRE} --user")
        return
    try:
        stale = wiring.stale_events(settings_file.load(install.root, install.home_settings))
    except BadFileError:
        return  # It is reported with the other faults of the file.
    if stale:
        problem = f"our entry is missing, stale or doubled for {', '.join(stale)}"
        yield Finding(install.personal_level, f"{install.home_settings}: {problem}.", fix)


def _without_effect(config: Config) -> Iterator[Finding]:
    for key in (Config.status_line.name, Config.compact_at.name):
        if config.value(KEYS[key]):
            problem = f"{key} has no effect, since only your personal hooks serve this project."
            yield Finding(WARNING, problem, "Install the hooks in the project, and wire them.")
