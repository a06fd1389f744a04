"""For tests of the reading, with the bridge to Claude Code's own figures and without it."""

import json
import re
import shutil

import pytest

from eidos_hooks.claude import bridge
from eidos_hooks.install import layout

BRIDGE = f"{layout.FOLDER}/{layout.BRIDGE}"
# Any managed setting makes Claude Code seat the guard that keeps some events from a person's mods.
GUARD = ["--managed-settings", '{"permissions": {"deny": ["WebFetch"]}}']
# The fixture `claude` passes GUARD for the value "guarded".
either_way = pytest.mark.parametrize(
    "bridge", ["bridge", "guarded", ""], ids=lambda x: x or "table"
)
with_the_bridge = pytest.mark.parametrize("bridge", ["bridge", "guarded"])

# These are the keys of the figures' JSON, in the order of their fields.
FIGURE_KEYS = [
    "estimate" if field == "estimated_tokens" else field for field in bridge.Figures._fields
]


def readings(text):
    """Each once, since Claude Code sends the reason of a block twice."""
    return [int(x) for x in dict.fromkeys(re.findall(r"\[context used: (\d+)%\]", text))]


def remove_bridge(project, unless=False):
    if not unless:
        shutil.rmtree(project.root / BRIDGE)


def bridge_sources(root):
    """The text of each of the bridge's modules in a project, by the file's name."""
    return {path.name: path.read_text() for path in (root / BRIDGE / "hooks").glob("*.js")}


def change_bridge(project, old, new):
    """Replaces a piece of code, which has to stand in exactly one of the bridge's modules."""
    [(name, text)] = [item for item in bridge_sources(project.root).items() if old in item[1]]
    (project.root / BRIDGE / "hooks" / name).write_text(text.replace(old, new))


def host_figures(event, tokens, window=600_000, **changes):
    """The variable as the bridge sets it."""
    figures = {
        "session": "s1",
        "event": event,
        "tokens": tokens,
        "has_reply": True,
        "model": "claude-sonnet-4-6",
        "window": window,
        "source": "settings",
        "compacts": True,
        "compacts_at": 567_000,
    }
    return {bridge.EVENT_FIGURES_VARIABLE: json.dumps({**figures, **changes})}
