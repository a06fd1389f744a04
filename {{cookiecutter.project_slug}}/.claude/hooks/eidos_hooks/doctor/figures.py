"""Where the readings come from: the window, and the bridge, without which everything works too."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from eidos_hooks.claude import sessions, transcript
from eidos_hooks.config import Config
from eidos_hooks.core.state import State
from eidos_hooks.doctor import WARNING, Finding, Setup
from eidos_hooks.install import layout
from eidos_hooks.meter import models
from eidos_hooks.meter.measurement import Window
from eidos_hooks.meter.measuring import Meter
from eidos_hooks.store import Store

HOST = "claude-code"
TABLE = "table"
ORIGINS = {
    HOST: "The last session's figures came from Claude Code.",
    TABLE: (
        "The last session's figures came from our table, since Claude Code gave none. It does"
        " from 2.1.328 on,\nif it is started in the top folder of a trusted project, or if eidos"
        " is installed with --user."
    ),
}

EFFECT = "Readings fall back on our table."


def report(store: Store, config: Config) -> dict[str, Any]:
    """`figures_from` is None until a session has had a reading."""
    path = sessions.newest_transcript(store.root) or ""
    meter = Meter(store, config, State.read(store, Path(path).stem))
    seen = meter.seen_windows.last()
    figures_from = None
    if seen:
        figures_from = HOST if seen.from_host else TABLE
    note = " (assumed)"
    if seen and seen.from_host:
        window = meter.as_configured(seen.window)
    elif reply := _newest_reply(path):
        window = meter.window(reply)
    else:
        window = meter.as_configured(_before_any_reply(meter))
        note = " (assumed until a session has a reply)"
    return {
        "tokens": window.tokens,
        "source": window.source + note if window.assumed else window.source,
        "compacts_at": window.compacts_at,
        "figures_from": figures_from,
    }


def lines(report: dict[str, Any]) -> list[str]:
    said = [f"Window: {report['tokens']:,} tokens, from {report['source']}."]
    if report["compacts_at"]:
        said.append(f"Compaction comes at {report['compacts_at']:,} tokens.")
    else:
        said.append("Automatic compaction is off.")
    if report["figures_from"]:
        said.append(ORIGINS[report["figures_from"]])
    return said


def _newest_reply(path: str) -> transcript.Reply | None:
    try:
        return transcript.newest(path)
    except transcript.LimitError:
        return None


def _before_any_reply(meter: Meter) -> Window:
    stand_in = transcript.Reply({})
    stand_in.model = meter.session.model or models.DEFAULT_MODEL
    stand_in.version = models.MEASURED
    return meter.estimate.window(stand_in).as_assumed()


def findings(setup: Setup) -> Iterator[Finding]:
    if setup.in_project:
        for fault in layout.bridge_faults(setup.root):
            yield Finding(WARNING, f"{fault} {EFFECT}", "Update the project.")
    if setup.has_personal:
        for fault in layout.bridge_faults(str(setup.home), layout.BRIDGE):
            problem = f"In {setup.home}, {fault} {EFFECT}"
            yield Finding(WARNING, problem, "Run: cookiecutter-eidos --user")
