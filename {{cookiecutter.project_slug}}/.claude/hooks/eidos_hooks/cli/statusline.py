"""The status line: the user's own, then a meter. It checks our reading against Claude Code's."""

from __future__ import annotations

import json
import os
import sys

from eidos_hooks import dispatch
from eidos_hooks.claude import settings, transcript
from eidos_hooks.claude.events import Status
from eidos_hooks.claude.fields import field
from eidos_hooks.cli import paint
from eidos_hooks.config import Config
from eidos_hooks.core.meter import Measurement, Meter
from eidos_hooks.core.meter_memory import MeterSession
from eidos_hooks.core.state import State
from eidos_hooks.project import files, store

RED = 31
YELLOW = 33
GREEN = 32


def run(root: str) -> int:
    data = sys.stdin.buffer.read(dispatch.INPUT_LIMIT)
    parts = []
    for part in (_theirs, _ours):
        try:
            parts.append(part(root, data))
        except Exception as error:
            store.log_error(root, Status.NAME, "status_line", error)
    sys.stdout.buffer.write("  ".join(filter(None, parts)).encode("utf-8", "replace"))
    return 0


def _theirs(root: str, data: bytes) -> str:
    """A project's status line hides the one in the home settings, so we run that too."""
    home = files.read_object(settings.paths(root)[0])
    command = field(home, str, "statusLine", "command")
    if not command or os.environ.get("EIDOS_IN_STATUS_LINE"):
        return ""
    import subprocess

    from eidos_hooks.cli.check import shell

    environment = {**os.environ, "EIDOS_IN_STATUS_LINE": "1"}  # Theirs may call ours.
    done = subprocess.run(
        [shell("bash"), "-c", command], input=data, capture_output=True, timeout=5, env=environment
    )
    return done.stdout.decode("utf-8", "replace").rstrip()


def _ours(root: str, data: bytes) -> str:
    event = Status(json.loads(data))
    config = Config(root, os.environ)
    if not (config.status_line and os.path.isdir(os.path.join(root, "eidos"))):
        return ""
    state = State(root, event.session)
    state.lock()
    try:
        measurement = _measure(event, Meter(root, config, state))
        if measurement:
            _compare(measurement, MeterSession.of(state))
    finally:
        state.unlock()
    if not measurement or state.session.paused:
        return ""
    return f"{_bar(measurement.percent)} · {measurement.tokens_left // 1000}k tokens left"


def _bar(percent: int) -> str:
    colour = GREEN
    if percent >= 85:
        colour = RED
    elif percent >= 70:
        colour = YELLOW
    filled = "█" * ((percent + 5) // 10)
    return paint(f"{filled:░<10} {percent}%", colour, always=True)


def _measure(event: Status, meter: Meter) -> Measurement | None:
    """With Claude Code's own percentage, unless the config names a window."""
    tokens = transcript.tokens(event.usage)
    if not tokens:
        return None
    reply = transcript.newest(event.transcript) or transcript.Reply({})
    reply.model = event.figures.model or reply.model
    window = meter.window(reply, event.figures.size)
    if meter.config.context_window != "auto":
        return Measurement(tokens, window)
    return Measurement(tokens, window, event.figures.percent)


def _compare(theirs: Measurement, session: MeterSession) -> None:
    """Notes the window if Claude Code's figure differs from the reading of the same reply."""
    if theirs.host_percent is None or not session.reading_at_stop:
        return
    told_tokens, told_percent = session.reading_at_stop
    reveals_window = 5 <= theirs.percent < 100  # Below 5%, a whole percentage says too little.
    if reveals_window and told_tokens == theirs.tokens and told_percent != theirs.percent:
        session.observed_window = _roundest(theirs.tokens, theirs.percent)


def _roundest(tokens: int, percent: int) -> int:
    """The roundest window that would give this percentage."""
    exact = tokens * 100 / percent
    for step in (1_000_000, 100_000, 50_000, 1000):
        size = round(exact / step) * step
        if size and int(tokens / size * 100 + 0.5) == percent:
            return size
    return round(exact)
