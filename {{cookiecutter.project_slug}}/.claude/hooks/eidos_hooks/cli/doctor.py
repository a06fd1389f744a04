"""Runs `doctor`, which answers "why is nothing happening?". The checks are in doctor/."""

from __future__ import annotations

import itertools
import json
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from eidos_hooks import VERSION
from eidos_hooks.cli.colours import GREEN, RED, YELLOW, paint
from eidos_hooks.config import KEYS, SWITCHES, Config, spell
from eidos_hooks.doctor import (
    FAULT,
    Setup,
    config_file,
    figures,
    folders,
    last_compaction,
    past_runs,
    settings_files,
    specs_and_rules,
    wired_entries,
)
from eidos_hooks.features import FEATURES
from eidos_hooks.storage.store import ERRORS, RECORDS, Store

ONLY_COMMON_CASES = (
    "Of the settings values that turn hooks off, this check knows only the common ones.\n"
    "If a session runs none of our hooks, run `claude doctor`, which lists the values it rejects."
)


def run(store: Store, arguments: Namespace) -> int:
    """Print the report. Return 1 if it has a fault."""
    report = _report(Setup(store))
    if arguments.json:
        print(json.dumps(report, indent=2))
    else:
        print("\n".join(_lines(report)))
    return 0 if report["ok"] else 1


def _report(setup: Setup) -> dict[str, Any]:
    """Run every check, and gather the results as `doctor --json` prints them."""
    root = setup.root
    config, overrides = config_file.in_use(root)
    trials = wired_entries.run_trials(setup)
    log = setup.store.path(ERRORS)
    errors = past_runs.recent_errors(log)
    findings = [
        *folders.findings(setup),
        *folders.lost_files(setup),
        *config_file.findings(root, config),
        *settings_files.findings(setup),
        *wired_entries.findings(setup),
        *specs_and_rules.findings(root),
        *wired_entries.trial_findings(setup, trials),
        *past_runs.session_findings(setup),
        *past_runs.error_findings(errors, log),
    ]
    events = []
    for file, results in trials.items():
        events += [{**result._asdict(), "file": file} for result in results]
    return {
        "ok": all(finding.level != FAULT for finding in findings),
        "version": VERSION,
        "project": root,
        "records": setup.store.path(RECORDS),
        "personal": setup.personal_version,
        "plugin": setup.plugin_settings or None,
        "features": {name: _is_on(name, config) for name in SWITCHES},
        "settings": {name: config.value(KEYS[name]) for name in KEYS if name not in SWITCHES},
        "overrides": overrides,
        "window": figures.report(setup.store, config),
        "last_compaction": last_compaction.report(setup.store),
        "events": events,
        "errors": errors,
        "findings": [finding._asdict() for finding in findings],
    }


def _is_on(name: str, config: Config) -> bool:
    """Tell whether a switch has an effect: it is on, and so is every key that its feature needs."""
    needed = [KEYS[name]]
    for feature in FEATURES:
        if feature.keys and feature.keys[-1].name == name:
            needed = list(feature.keys)
    if name == Config.semantic_checkpoints.name:  # This option of a feature is not in FEATURES.
        needed.append(Config.checkpoints)
    return all(config.value(key) for key in needed)


def _lines(report: dict[str, Any]) -> Iterator[str]:
    """Put the report into lines for a person."""
    origins = {name: f"  (from {origin})" for name, origin in report["overrides"].items()}
    yield f"eidos {report['version']}, in {report['project']}"
    yield f"Records are kept in {report['records']}"
    if report["plugin"]:
        yield f"The plugin is enabled in {report['plugin']}. It stands down where other hooks run."
    yield "\nFeatures"
    for name, is_on in report["features"].items():
        state = "on " if is_on else "off"
        yield f"  {state}  {name}{origins.get(name, '')}"
    yield "\nSettings"
    for name, value in report["settings"].items():
        yield f"  {name}: {spell(value)}{origins.get(name, '')}"
    yield from _event_lines(report["events"])
    yield ""
    yield from figures.lines(report["window"], report["settings"]["context_delivery"])
    if report["features"]["quick_compaction"]:
        yield last_compaction.describe(report["last_compaction"])
    yield ""
    for finding in report["findings"]:
        colour = RED if finding["level"] == FAULT else YELLOW
        yield f"{paint(finding['level'], colour)}: {finding['problem']}"
        yield f"  fix: {finding['fix']}\n"
    yield f"{ONLY_COMMON_CASES}\n"
    yield "No faults." if report["ok"] else "Mend the faults above, then run this again."


def _event_lines(events: list[dict[str, Any]]) -> Iterator[str]:
    """Yield a line for each command that was tried, under the name of its settings file."""
    for file, group in itertools.groupby(events, key=lambda event: event["file"]):
        yield f"\nEvents, as wired in {file}"
        for event in group:
            mark = paint("FAIL", RED) if event["fault"] else paint("ok  ", GREEN)
            name, _, part = event["event"].partition(" ")
            if part:
                name += f" (part {part})"
            yield f"  {mark} {event['milliseconds']:>4} ms  {name} {event['claim']}"
