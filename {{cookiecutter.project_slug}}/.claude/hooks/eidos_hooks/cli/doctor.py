"""Answers "why is nothing happening?". The looking is done in doctor/."""

from __future__ import annotations

import itertools
import json
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from eidos_hooks import VERSION
from eidos_hooks.cli import GREEN, RED, YELLOW, paint
from eidos_hooks.config import KEYS, SWITCHES, Config, spell
from eidos_hooks.doctor import (
    FAULT,
    Setup,
    config_file,
    figures,
    folders,
    past_runs,
    settings_files,
    specs_and_rules,
    wired_entries,
)
from eidos_hooks.features import FEATURES
from eidos_hooks.storage.store import ERRORS, RECORDS, Store


def run(store: Store, arguments: Namespace) -> int:
    report = _report(Setup(store))
    if arguments.json:
        print(json.dumps(report, indent=2))
    else:
        print("\n".join(_lines(report)))
    return 0 if report["ok"] else 1


def _report(setup: Setup) -> dict[str, Any]:
    root = setup.root
    config, overrides = config_file.in_use(root)
    runs = wired_entries.run_trials(setup)
    log = setup.store.path(ERRORS)
    errors = past_runs.recent_errors(log)
    findings = [
        *folders.findings(setup),
        *folders.lost_files(setup),
        *config_file.findings(root, config),
        *settings_files.findings(setup),
        *wired_entries.findings(setup),
        *specs_and_rules.findings(root),
        *wired_entries.trial_findings(setup, runs),
        *past_runs.session_findings(setup),
        *past_runs.error_findings(errors, log),
    ]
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
        "events": [{**x._asdict(), "file": file} for file in runs for x in runs[file]],
        "errors": errors,
        "findings": [finding._asdict() for finding in findings],
    }


def _is_on(name: str, config: Config) -> bool:
    """A switch counts as off while another that its feature needs is off."""
    needed = [KEYS[name]]
    for feature in FEATURES:
        if feature.keys and feature.keys[-1].name == name:
            needed = list(feature.keys)
    if name == Config.semantic_checkpoints.name:  # It is an option of a feature, and has no row.
        needed.append(Config.checkpoints)
    return all(config.value(key) for key in needed)


def _lines(report: dict[str, Any]) -> Iterator[str]:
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
    yield ""
    for finding in report["findings"]:
        colour = RED if finding["level"] == FAULT else YELLOW
        yield f"{paint(finding['level'], colour)}: {finding['problem']}"
        yield f"  fix: {finding['fix']}\n"
    yield "No faults." if report["ok"] else "Mend the faults above, then run this again."


def _event_lines(events: list[dict[str, Any]]) -> Iterator[str]:
    for file, group in itertools.groupby(events, key=lambda event: event["file"]):
        yield f"\nEvents, as wired in {file}"
        for event in group:
            mark = paint("FAIL", RED) if event["fault"] else paint("ok  ", GREEN)
            name, _, part = event["event"].partition(" ")
            if part:
                name += f" (part {part})"
            yield f"  {mark} {event['milliseconds']:>4} ms  {name} {event['claim']}"
