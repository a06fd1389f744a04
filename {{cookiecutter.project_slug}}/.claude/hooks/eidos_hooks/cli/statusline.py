"""Prints the status line: the user's own, and then a meter."""

from __future__ import annotations

import json
import os
import sys

from eidos_hooks import SPECS
from eidos_hooks.claude import settings, shells, transcript, value_at
from eidos_hooks.claude.events import Status
from eidos_hooks.cli.colours import GREEN, RED, YELLOW, paint
from eidos_hooks.config import Config
from eidos_hooks.core.state import State
from eidos_hooks.hook import dispatch
from eidos_hooks.meter.measurement import Measurement, Window, whole_percent
from eidos_hooks.meter.measuring import Meter
from eidos_hooks.storage.copies import Copy
from eidos_hooks.storage.store import Store

CELLS = 10  # The bar is this many characters wide.
YELLOW_FROM_PERCENT = 70
RED_FROM_PERCENT = 85
# The user's command may call ours. It gets this variable, so that ours does not call it again.
IS_RUNNING = "EIDOS_IN_STATUS_LINE"
TELLING_PERCENTAGES = range(5, 100)  # Outside these, a whole percentage says little of the window.
ROUND_NUMBERS = (1_000_000, 100_000, 50_000, 1000)


def run(script: str) -> int:
    """Print the line for the event on standard input. A part that fails is logged and left out."""
    copy = Copy(script, is_run_from_root=True)
    store = Store(os.path.dirname(copy.folder), copy)
    data = sys.stdin.buffer.read(dispatch.INPUT_LIMIT)
    parts = []
    for make_part in (_users_line, _meter_line):
        try:
            parts.append(make_part(store, data))
        except Exception as error:
            store.log_error(Status.NAME, "status_line", error)
    line = "  ".join(part for part in parts if part)
    sys.stdout.buffer.write(line.encode("utf-8", "replace"))
    return 0


def _users_line(store: Store, data: bytes) -> str:
    """Run the status line of the home settings, which a project's would otherwise hide."""
    home_settings = settings.read(settings.home_path())
    command = value_at(home_settings, str, "statusLine", "command")
    if not command or os.environ.get(IS_RUNNING):
        return ""
    import subprocess

    words = shells.words_to_run(command)
    if not shells.IS_WINDOWS and (bashes := shells.on_path("bash")):
        words = [bashes[0], "-c", command]  # The user's line may need more than sh has.
    process = subprocess.run(
        words,
        input=data,
        capture_output=True,
        timeout=5,
        env={**os.environ, IS_RUNNING: "1"},
    )
    return process.stdout.decode("utf-8", "replace").rstrip()


def _meter_line(store: Store, data: bytes) -> str:
    """Return the bar and the tokens left, or "" if the meter is off or has no figures."""
    event = Status(json.loads(data))
    config = Config(store.root, os.environ)
    has_opted_in = os.path.isdir(os.path.join(store.root, SPECS))
    if not (config.status_line and has_opted_in):
        return ""
    state = State.read(store, event.session)
    measurement = _measure(event, Meter(store, config, state))
    if not measurement or state.session.paused:
        return ""
    if measurement.window.assumed:
        return _bar(measurement.percent)
    return f"{_bar(measurement.percent)} · {measurement.tokens_left // 1000}k tokens left"


def _bar(percent: int) -> str:
    """Draw a percentage as a coloured bar, followed by the number."""
    colour = GREEN
    if percent >= RED_FROM_PERCENT:
        colour = RED
    elif percent >= YELLOW_FROM_PERCENT:
        colour = YELLOW
    filled = "█" * int(percent * CELLS / 100 + 0.5)
    return paint(f"{filled:░<{CELLS}} {percent}%", colour, always=True)


def _measure(event: Status, meter: Meter) -> Measurement | None:
    """Work out how full the context is. Return None before the first reply.

    Claude Code gives the tokens and the percentage, but not the window. The window is taken to be
    the first that fits them: the one that the bridge last saw, the table's, or a round number.
    """
    tokens = transcript.tokens(event.usage)
    if not tokens:
        return None
    reply = meter.transcript_meter.find_reply(event)
    reply.tokens = tokens
    candidates = [meter.transcript_meter.window(reply, event.window_info.model_size)]
    if seen := meter.seen_windows.last_from_host(reply.model):
        candidates.insert(0, seen.window)
    if event.window_info.percent is None or meter.config.context_window != "auto":
        return Measurement(tokens, meter.as_configured(candidates[0]))
    percent = whole_percent(event.window_info.percent)
    matching = (candidate for candidate in candidates if candidate.percent(tokens) == percent)
    window = next(matching, None)
    if window is None or window.assumed:
        size = window.tokens if window else _roundest_window(tokens, percent)
        is_assumed = percent not in TELLING_PERCENTAGES
        point = meter.transcript_meter.settings.point_of_compaction(size)
        window = Window(size, "the status line", point, assumed=is_assumed)
    return Measurement(tokens, window, percent)


def _roundest_window(tokens: int, percent: int) -> int:
    """Return the roundest size of a window in which these tokens are this percentage."""
    exact = tokens * 100 / max(percent, 1)
    for step in ROUND_NUMBERS:
        size = round(exact / step) * step
        if size and whole_percent(tokens / size * 100) == percent:
            return size
    return round(exact)
