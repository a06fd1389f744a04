"""Slips that the type checker has to catch, so that `make lint` does."""

import os
import subprocess
import sys

from support.project import TREE

START = """\
from eidos_hooks.claude import events
from eidos_hooks.config import Config
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.feature import Feature
from eidos_hooks.features.open_tasks import SessionMemory
def on_stop(event: events.Stop, context: Context, tell: outputs.Tell) -> None:
    context.state.turn.asked = event.reply
"""
SLIPS = [
    "context.state.turn.lop",
    "context.state.session.pasued = True",
    "context.state.session.paused = 'yes'",
    "context.state.turn.running_agents.append('a1')",
    "SessionMemory.of(context.state).todo = []",
    "outputs.Tel('text')",
    "tell.text = 'other'",
    "isinstance(event, events.Stopp)",
    "event.call",
    "event.reply = 'other'",
    "context.config.audit_lgo",
    "context.config.context_delivery == 'quite'",
    "Feature('new', keys=[Config.audit_lgo], events=[events.Stop])",
]


def test_each_slip_is_an_error(tmp_path):
    (tmp_path / "slips.py").write_text(START + "".join(f"    {slip}\n" for slip in SLIPS))
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "slips.py"],
        cwd=tmp_path,
        env={**os.environ, "MYPYPATH": str(TREE / ".claude/hooks")},
        capture_output=True,
        text=True,
    )
    errors = [line.split(":") for line in done.stdout.splitlines() if ": error: " in line]
    first = START.count("\n") + 1
    expected = {("slips.py", first + n) for n in range(len(SLIPS))}
    assert {(name, int(line)) for name, line, *_ in errors} == expected
