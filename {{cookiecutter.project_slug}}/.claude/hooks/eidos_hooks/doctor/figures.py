"""Reports where the readings come from: the window's size, and whether the bridge gave figures.

Everything works without the bridge too, so this module makes no findings.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any

from eidos_hooks.claude import project_sessions, transcript
from eidos_hooks.config import Config
from eidos_hooks.core.state import State
from eidos_hooks.install import settings_file
from eidos_hooks.meter import models
from eidos_hooks.meter.measuring import Meter
from eidos_hooks.meter.memory import MeterSession
from eidos_hooks.storage.store import Store

# These are the values of `figures_from` in the report.
HOST = "claude-code"
TABLE = "table"

DELIVERIES = {
    "footer": "The percentage went with the next request, and to the footer",
    "stop": "The percentage was a block at Stop, which costs a request",
    "quiet": "The percentage went with the next prompt",
}
BRIDGE_SINCE = (2, 1, 300)  # Older versions of Claude Code cannot load the bridge.


def report(store: Store, config: Config) -> dict[str, Any]:
    """Describe the last session's window, as `doctor --json` prints it.

    `figures_from` is None until a session has had a reading.
    """
    path = _last_measured_transcript(store)
    meter = Meter(store, config, State.read(store, Path(path).stem))
    last_seen = meter.seen_windows.last()
    figures_from = None
    if last_seen:
        figures_from = HOST if last_seen.from_host else TABLE
    assumption_note = " (assumed)"
    if last_seen and last_seen.from_host:
        window = meter.as_configured(last_seen.window)
    elif reply := transcript.newest(path, strict=False):
        window = meter.window_by_table(reply)
    else:
        stand_in = transcript.Reply({})
        stand_in.model = meter.session.model or models.DEFAULT_MODEL
        stand_in.version = models.MEASURED
        window = meter.as_configured(meter.transcript_meter.window(stand_in).as_assumed())
        assumption_note = " (assumed until a session has a reply)"
    return {
        "tokens": window.tokens,
        "source": window.source + assumption_note if window.assumed else window.source,
        "compacts_at": window.compacts_at,
        "figures_from": figures_from,
        "why_no_bridge": _why_no_bridge(store, path) if figures_from == TABLE else None,
        "delivery": meter.session.last_delivery or None,
    }


def lines(report: dict[str, Any], configured_delivery: str) -> list[str]:
    """Put the result of `report` into sentences."""
    sentences = [f"Window: {report['tokens']:,} tokens, from {report['source']}."]
    if report["compacts_at"]:
        sentences.append(f"Compaction comes at {report['compacts_at']:,} tokens.")
    else:
        sentences.append("Automatic compaction is off.")
    if report["figures_from"] == HOST:
        sentences.append("The last session's figures came from Claude Code.")
    elif report["figures_from"]:
        sentences.append("The last session's figures came from our table, as our mod gave none.")
        sentences.append(report["why_no_bridge"])
    if delivery := report["delivery"]:
        reason = _reason_for_delivery(
            delivery, configured_delivery, has_no_bridge=report["figures_from"] == TABLE
        )
        sentences.append(f"{DELIVERIES.get(delivery, delivery)}: {reason}.")
    return sentences


def _reason_for_delivery(delivery: str, configured: str, *, has_no_bridge: bool) -> str:
    """Explain why the last reading was delivered as it was, given the configured way."""
    if delivery == "footer":
        return "our mod was running"
    if delivery == configured:
        return f"context_delivery is {delivery}"
    if delivery == "quiet":
        return "the run was headless, or context_delivery was quiet"
    return "our mod was not running" if has_no_bridge else "context_delivery was stop"


def _why_no_bridge(store: Store, path: str) -> str:
    """Name the likeliest reason why the bridge did not run in the session of a transcript."""
    version = transcript.first_reply(path).version
    if version and version < BRIDGE_SINCE:
        return f"It needs Claude Code 2.1.300, and that was {'.'.join(map(str, version))}."
    if settings_file.bans_mods():
        return f"{settings_file.MANAGED} turns it off, with allowManagedModsOnly."
    if store.copy.kind != "project":
        return "Your organisation may have turned it off, with allowManagedModsOnly."
    return (
        "A project's copy of it loads only in the top folder, once that is trusted; for subfolders,"
        f" run: {store.copy.command} wire --user\nYour organisation can also turn it off, with"
        " allowManagedModsOnly."
    )


def _last_measured_transcript(store: Store) -> str:
    """Return the newest transcript that has had a reading, or else the newest, or else "".

    The two differ after /clear, when the newest session may have had no reply.
    """
    paths = project_sessions.in_checkout(store.project, store.root)
    for path in paths:
        if MeterSession.of(State.read(store, Path(path).stem)).windows:
            return path
    return paths[0] if paths else ""
