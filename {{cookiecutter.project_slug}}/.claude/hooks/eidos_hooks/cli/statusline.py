"""The status line: the user's own, then a meter. It checks our reading against Claude Code's."""

from __future__ import annotations

import json
import os
import sys

from eidos_hooks import dispatch
from eidos_hooks.claude import meter, settings, transcript, window
from eidos_hooks.claude.events import Event
from eidos_hooks.claude.fields import field
from eidos_hooks.cli import paint
from eidos_hooks.config import Config
from eidos_hooks.core.state import State
from eidos_hooks.project import files

COLOURS = ((85, 31), (70, 33), (0, 32))


def run(root: str) -> int:
    data = sys.stdin.buffer.read(dispatch.INPUT_LIMIT)
    parts = []
    for part in (_theirs, _ours):
        try:
            parts.append(part(root, data))
        except Exception as error:
            dispatch.log(root, "statusLine", "status_line", error)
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
    event, config = Event("Stop", json.loads(data)), Config(root, os.environ)
    if not (config.status_line and os.path.isdir(os.path.join(root, "eidos"))):
        return ""
    state = State(root, event.session)
    try:
        reading = _compare(root, event, config, state)
    finally:
        state.save()
    if not reading or state.session.get("paused"):
        return ""
    filled = (reading.percent + 5) // 10
    colour = next(colour for level, colour in COLOURS if reading.percent >= level)
    bar = paint(f"{'█' * filled}{'░' * (10 - filled)} {reading.percent}%", colour, always=True)
    return f"{bar} · {reading.left // 1000}k tokens left"


def _compare(root: str, event: Event, config: Config, state: State) -> window.Reading | None:
    tokens = transcript.tokens(event.usage)
    if not tokens:
        return None
    reply = transcript.newest(event.transcript) or transcript.Reply({})
    reply.model = event.model or reply.model
    ours = window.Reading(tokens, meter.window(root, config, state, reply, event.size))
    if event.percent is None or config.context_window != "auto":
        return ours
    theirs = window.Reading(tokens, ours.window, event.percent)
    told_tokens, told_percent = state.session.get("reading", (0, 0))
    # Below 5%, a whole percentage says too little about the window.
    if told_tokens == tokens and told_percent != theirs.percent and 5 <= theirs.percent < 100:
        state.session["observed_window"] = _roundest(tokens, theirs.percent)
    return theirs


def _roundest(tokens: int, percent: int) -> int:
    """The roundest window that would give this percentage."""
    sizes = (
        round(tokens * 100 / percent / step) * step for step in (10**6, 10**5, 50_000, 1000, 1)
    )
    return next(size for size in sizes if size and int(tokens / size * 100 + 0.5) == percent)
