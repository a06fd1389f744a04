"""What `doctor` says of the window."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from eidos_hooks.claude import models, starts, transcript
from eidos_hooks.claude.window import Window
from eidos_hooks.config import Config
from eidos_hooks.core.meter import Meter
from eidos_hooks.core.state import State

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


def build(root: str, config: Config) -> dict[str, Any]:
    """`figures_from` is None until a session has had a reading."""
    path = starts.newest_transcript(root) or ""
    meter = Meter(root, config, State.read(root, Path(path).stem))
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
