"""Answers "why is nothing happening?". It runs our own commands and no others."""

from __future__ import annotations

import difflib
import glob
import json
import os
import shutil
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from eidos_hooks import COMMAND, VERSION
from eidos_hooks.claude import history, settings, settings_file, transcript, window, wiring
from eidos_hooks.claude.events import KINDS
from eidos_hooks.claude.fields import field
from eidos_hooks.cli import check, paint
from eidos_hooks.config import FILE, KEYS, SWITCHES, Config, spell
from eidos_hooks.core.meter import Meter
from eidos_hooks.core.meter_memory import MeterSession
from eidos_hooks.core.state import State
from eidos_hooks.features import FEATURES
from eidos_hooks.project import documents, files, library, store
from eidos_hooks.text.errors import BadFileError
from eidos_hooks.text.jsontext import Document

FAULT, WARNING = "fault", "warning"
WEEK = 7 * 86400


class Finding(NamedTuple):
    level: str
    problem: str
    fix: str


def run(root: str, arguments: Namespace) -> int:
    config = Config(root, os.environ)
    commands = wiring.commands(files.read_object(os.path.join(root, wiring.target(root))))
    results = check.run(root, commands, config.context_delivery)
    errors = _recent_errors(root)
    merged = settings.merged(settings.paths(root))
    findings = [*_project(root, config), *_settings(root, merged), *_wiring(root, merged)]
    findings += _library(root)
    fix = "Check that python3 is 3.9 or later, then generate the project again."
    findings += [Finding(FAULT, f"{x.event}: {x.fault}.", fix) for x in results if x.fault]
    fix = f"Once the cause is gone, delete {store.FOLDER}/{store.ERRORS}."
    findings += [
        Finding(WARNING, "{time} {event}, {feature}: {error}".format(**x), fix) for x in errors
    ]
    needs = {x.keys[-1].name: [key.name for key in x.keys] for x in FEATURES if x.keys}
    needs["semantic_checkpoints"] = ["checkpoints", "semantic_checkpoints"]
    report = {
        "ok": all(finding.level != FAULT for finding in findings),
        "version": VERSION,
        "features": {k: all(config.value(KEYS[x]) for x in needs.get(k, (k,))) for k in SWITCHES},
        "settings": {key: config.value(KEYS[key]) for key in KEYS if key not in SWITCHES},
        "window": _window(root, config),
        "events": [result._asdict() for result in results],
        "errors": errors,
        "findings": [finding._asdict() for finding in findings],
    }
    print(json.dumps(report, indent=2) if arguments.json else "\n".join(_lines(report)))
    return 0 if report["ok"] else 1


def _lines(report: dict[str, Any]) -> Iterator[str]:
    yield f"eidos {report['version']}\n\nFeatures"
    yield from (f"  {'on ' if on else 'off'}  {key}" for key, on in report["features"].items())
    yield "\nSettings"
    yield from (f"  {key}: {spell(value)}" for key, value in report["settings"].items())
    yield "\nEvents"
    for event in report["events"]:
        mark = paint("FAIL", 31) if event["fault"] else paint("ok  ", 32)
        yield f"  {mark} {event['milliseconds']:>4} ms  {event['event']} {event['claim']}"
    found = report["window"]
    point = found["compacts_at"]
    yield f"\nWindow: {found['tokens']:,} tokens, from {found['source']}."
    yield f"Compaction comes at {point:,} tokens.\n" if point else "Automatic compaction is off.\n"
    for level, problem, fix in (finding.values() for finding in report["findings"]):
        yield f"{paint(level, 31 if level == FAULT else 33)}: {problem}\n  fix: {fix}"
    yield "No faults." if report["ok"] else "Mend the faults above, then run this again."


def _project(root: str, config: Config) -> Iterator[Finding]:
    if not Path(root, "eidos").is_dir():
        yield Finding(FAULT, "eidos/ is missing, so every hook is silent.", "Run: mkdir eidos")
    local = Path(root, store.FOLDER)
    if (local / "unfinished-update/journal.json").exists():
        problem = f"An update was interrupted, and files of yours are still in {store.FOLDER}/."
        yield Finding(FAULT, problem, "Run the update again, which puts them back.")
    for folder in (local, local / "sessions", local / "checkpoints"):
        if folder.exists() and not (folder.is_dir() and os.access(folder, os.W_OK)):
            yield Finding(FAULT, f"{folder} cannot be written.", "Make it a folder that you own.")
    if local.is_dir() and not shutil.disk_usage(local).free:
        yield Finding(FAULT, f"The disk that holds {store.FOLDER}/ is full.", "Make room on it.")
    yield from (Finding(FAULT, problem, fix) for problem, fix in config.problems)
    snippets = [x[:-3].replace("-", "_") for x in files.names(f"{root}/eidos/inject/feature")]
    for key, (raw, line) in config.entries.items():
        near = difflib.get_close_matches(key.lower(), KEYS, 1, 0.85)
        if key == "context_tracking_max":
            if str(raw).lower() not in ("", "null", "~"):
                problem = f"{FILE}:{line}: {key} makes the eidos plugin give a second reading."
                yield Finding(WARNING, problem, "Set it to null.")
        elif near and key not in KEYS and key not in snippets:
            yield Finding(WARNING, f"{FILE}:{line}: {key} is not ours.", f"Did you mean {near[0]}?")


def _settings(root: str, merged: dict[str, Any]) -> Iterator[Finding]:
    overruled = merged.get("disableAllHooks") is False
    for name in (settings.paths(root)[0], settings.SHARED, settings.LOCAL):
        try:
            document = settings_file.load(root, name)
        except BadFileError as error:
            yield Finding(FAULT, error.problem, error.fix)
            continue
        yield from (Finding(WARNING, x.problem, x.fix) for x in document.duplicates())
        for event, *_, hook in settings_file.entries(document.value()):
            if "eidos.py hook" in str(hook).replace('"', "") and not wiring.is_ours(hook):
                problem = f"{name}: a command of yours for {event} runs our hook a second time."
                yield Finding(WARNING, problem, "Take that part out of it.")
        for hazard in settings_file.hazards(document):
            if not (overruled and "disableAllHooks" in hazard.problem):
                yield Finding(FAULT, hazard.problem, hazard.fix)


def _wiring(root: str, merged: dict[str, Any]) -> Iterator[Finding]:
    config = Config(root, {})
    fix = f"Put your value into {settings.LOCAL}, or set compact_at to null and run: {COMMAND} wire"
    yield from (Finding(WARNING, problem, fix) for problem in wiring.hidden_values(root))
    for name in (settings.SHARED, settings.LOCAL):
        if name == wiring.target(root) or wiring.is_wired(root, name):
            try:
                problems = list(_differences(root, settings_file.load(root, name), config))
            except BadFileError:
                continue  # Reported with the other faults of the file.
            fix = f"Run: {COMMAND} wire" + " --local" * (name == settings.LOCAL)
            yield from (Finding(FAULT, f"{name}: {problem}.", fix) for problem in problems)
        own = wiring.has_foreign_status_line(files.read_object(os.path.join(root, name)))
        if config.status_line and own:
            fix = f"To get the meter, move yours to your home settings and run: {COMMAND} wire"
            yield Finding(WARNING, f"{name} has its own status line, which is left alone.", fix)
    percent = field(merged, dict, "env").get(window.PERCENT)
    if config.compact_at and percent and str(percent) != str(config.compact_at):
        problem = f"compact_at is {config.compact_at}, but {window.PERCENT} is {percent}."
        yield Finding(WARNING, problem, f"If you set it yourself, remove it. Run: {COMMAND} wire")


def _differences(root: str, document: Document, config: Config) -> Iterator[str]:
    before = document.value()
    wiring.wire(root, document, config)
    after = document.value()
    events = [
        event
        for event in dict.fromkeys([*KINDS, *before.get("hooks", {})])
        if field(before, list, "hooks", event) != field(after, list, "hooks", event)
    ]
    if events:
        yield f"our entry is missing, stale or doubled for {', '.join(events)}"
    for key, theirs in (("status_line", ["statusLine"]), ("compact_at", ["env", wiring.WINDOW])):
        if any(before.get(name) != after.get(name) for name in theirs):
            yield f"it disagrees with `{key}: {spell(config.value(KEYS[key]))}` in {FILE}"


def _library(root: str) -> Iterator[Finding]:
    for folder in (library.RULES, library.SPECS):
        for path, _ in sorted(library.listing(root, folder)):
            if fault := documents.read(root, path).get("fault"):
                yield Finding(FAULT, *fault)
            elif folder == library.SPECS:
                for link in documents.mapping(files.read_text(os.path.join(root, path))):
                    pattern = os.path.join(glob.escape(root), link.lstrip("/"))
                    exists = os.path.exists(os.path.join(root, link.lstrip("/")))
                    if not (exists or next(glob.iglob(pattern, recursive=True), None)):
                        problem = f"{path}: its Mapping names {link}, which matches nothing."
                        yield Finding(
                            WARNING, problem, "Write the path from the repository's root."
                        )


def _window(root: str, config: Config) -> dict[str, Any]:
    path = history.newest_session(root) or ""
    try:
        reply = transcript.newest(path)
    except transcript.LimitError:
        reply = None
    state = State.read(root, Path(path).stem)
    stand_in = transcript.Reply(
        {"requestedModel": MeterSession.of(state).model or window.DEFAULT_MODEL}
    )
    stand_in.version = window.MEASURED
    found = Meter(root, config, state).window(reply or stand_in)
    assumed = config.context_window == "auto" and (found.assumed or not reply)
    note = " (assumed)" if reply else " (assumed until a session has a reply)"
    return {
        "tokens": found.tokens,
        "source": found.source + note * assumed,
        "compacts_at": found.compacts_at,
    }


def _recent_errors(root: str) -> list[dict[str, Any]]:
    """The newest of each kind, from the last week."""
    since = time.strftime("%Y-%m-%d", time.gmtime(time.time() - WEEK))
    found = map(transcript.parse, history.forwards(os.path.join(root, store.FOLDER, store.ERRORS)))
    keys = ("time", "event", "feature", "error")
    whole = (x for x in found if all(field(x, str, key) for key in keys))
    return list({(x["feature"], x["error"]): x for x in whole if x["time"] >= since}.values())[-5:]
