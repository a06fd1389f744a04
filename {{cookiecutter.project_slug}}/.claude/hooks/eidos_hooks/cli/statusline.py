"""The status line: the user's own, then a meter."""

from __future__ import annotations

import json
import os
import sys

from eidos_hooks import SPECS
from eidos_hooks.claude import environment, settings, transcript, value_at
from eidos_hooks.claude.events import Status
from eidos_hooks.cli import GREEN, RED, YELLOW, paint
from eidos_hooks.config import Config
from eidos_hooks.core.state import State
from eidos_hooks.hook import dispatch
from eidos_hooks.meter.measurement import Measurement, Window, whole_percent
from eidos_hooks.meter.measuring import Meter
from eidos_hooks.storage.store import Store

CELLS = 10
IS_RUNNING = "EIDOS_IN_STATUS_LINE"  # Set for the user's command, which may call ours.
TELLING_PERCENTAGES = range(5, 100)  # Outside these, a whole percentage says little of the window.
ROUND_NUMBERS = (1_000_000, 100_000, 50_000, 1000)


def run(store: Store) -> int:
    data = sys.stdin.buffer.read(dispatch.INPUT_LIMIT)
    parts = []
    for part in (_theirs, _ours):
        try:
            parts.append(part(store, data))
        except Exception as error:
            store.log_error(Status.NAME, "status_line", error)
    line = "  ".join(part for part in parts if part)
    sys.stdout.buffer.write(line.encode("utf-8", "replace"))
    return 0


def _theirs(store: Store, data: bytes) -> str:
    """A project's status line hides the one in the home settings, so we run that too."""
    home = settings.read(os.path.join(environment.home(), settings.NAME))
    command = value_at(home, str, "statusLine", "command")
    if not command or os.environ.get(IS_RUNNING):
        return ""
    import subprocess

    from eidos_hooks.install.check import shell

    done = subprocess.run(
        [shell("bash"), "-c", command],
        input=data,
        capture_output=True,
        timeout=5,
        env={**os.environ, IS_RUNNING: "1"},
    )
    return done.stdout.decode("utf-8", "replace").rstrip()


def _ours(store: Store, data: bytes) -> str:
    event = Status(json.loads(data))
    config = Config(store.root, os.environ)
    if not (config.status_line and os.path.isdir(os.path.join(store.root, SPECS))):
        return ""
    state = State.read(store, event.session)
    measurement = _measure(event, Meter(store, config, state))
    if not measurement or state.session.paused:
        return ""
    if measurement.window.assumed:
        return _bar(measurement.percent)
    return f"{_bar(measurement.percent)} · {measurement.tokens_left // 1000}k tokens left"


def _bar(percent: int) -> str:
    colour = GREEN
    if percent >= 85:
        colour = RED
    elif percent >= 70:
        colour = YELLOW
    filled = "█" * int(percent * CELLS / 100 + 0.5)
    return paint(f"{filled:░<{CELLS}} {percent}%", colour, always=True)


def _measure(event: Status, meter: Meter) -> Measurement | None:
    """Claude Code gives the tokens and the percentage, but not the window.

    That is the first to fit them: the one that the bridge last saw, the table's, or a round one.
    """
    tokens = transcript.tokens(event.usage)
    if not tokens:
        return None
    reply = meter.estimate.find_reply(event)
    reply.tokens = tokens
    candidates = [meter.estimate.window(reply, event.figures.size)]
    if seen := meter.seen_windows.last_from_host(reply.model):
        candidates.insert(0, seen.window)
    if event.figures.percent is None or meter.config.context_window != "auto":
        return Measurement(tokens, meter.as_configured(candidates[0]))
    percent = whole_percent(event.figures.percent)
    window = next((window for window in candidates if window.percent(tokens) == percent), None)
    if window is None or window.assumed:
        size = window.tokens if window else _roundest(tokens, percent)
        point = meter.estimate.settings.point_of_compaction(size)
        window = Window(size, "the status line", point, assumed=percent not in TELLING_PERCENTAGES)
    return Measurement(tokens, window, percent)


def _roundest(tokens: int, percent: int) -> int:
    """The roundest window that would give this percentage."""
    exact = tokens * 100 / max(percent, 1)
    for step in ROUND_NUMBERS:
        size = round(exact / step) * step
        if size and whole_percent(tokens / size * 100) == percent:
            return size
    return round(exact)
