"""Answers "why is nothing happening?". The looking is done in diagnosis/."""

from __future__ import annotations

import itertools
import json
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from eidos_hooks import VERSION
from eidos_hooks.cli import GREEN, RED, YELLOW, paint, window_report
from eidos_hooks.config import KEYS, SWITCHES, Config, spell
from eidos_hooks.diagnosis import (
    FAULT,
    config_file,
    documents,
    folders,
    hook_errors,
    last_session,
    meter_bridge,
    settings_files,
    trial_runs,
    wired_entries,
)
from eidos_hooks.diagnosis.install import Install
from eidos_hooks.features import FEATURES


def run(root: str, arguments: Namespace) -> int:
    report = _report(Install(root, in_project=not arguments.personal))
    if arguments.json:
        print(json.dumps(report, indent=2))
    else:
        print("\n".join(_lines(report)))
    return 0 if report["ok"] else 1


def _report(install: Install) -> dict[str, Any]:
    root = install.root
    config, overrides = config_file.in_use(root)
    runs = trial_runs.run(install, config.context_delivery)
    errors = hook_errors.recent(root)
    findings = [
        *folders.findings(install),
        *config_file.findings(root, config),
        *settings_files.findings(install),
        *wired_entries.findings(install),
        *documents.findings(root),
        *meter_bridge.findings(install),
        *trial_runs.findings(install, runs),
        *last_session.findings(install),
        *hook_errors.findings(errors),
    ]
    return {
        "ok": all(finding.level != FAULT for finding in findings),
        "version": VERSION,
        "project": root,
        "personal": install.personal_version,
        "features": {name: _is_on(name, config) for name in SWITCHES},
        "settings": {name: config.value(KEYS[name]) for name in KEYS if name not in SWITCHES},
        "overrides": overrides,
        "window": window_report.build(root, config),
        "events": [{**x._asdict(), "file": file} for file, results in runs for x in results],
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
    yield "\nFeatures"
    for name, is_on in report["features"].items():
        state = "on " if is_on else "off"
        yield f"  {state}  {name}{origins.get(name, '')}"
    yield "\nSettings"
    for name, value in report["settings"].items():
        yield f"  {name}: {spell(value)}{origins.get(name, '')}"
    yield from _event_lines(report["events"])
    yield ""
    yield from window_report.lines(report["window"])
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
