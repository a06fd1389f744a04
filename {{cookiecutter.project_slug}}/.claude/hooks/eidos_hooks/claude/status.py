"""What Claude Code gives the status line's command, and the user's own command."""

from __future__ import annotations

from eidos_hooks.claude import events, settings, transcript
from eidos_hooks.claude.fields import field


def tokens(event: events.Status) -> int:
    """The tokens in use. 0 before the first reply."""
    return transcript.tokens(event.usage)


def home_command(root: str) -> str:
    """The status line in the home settings, which a project's hides."""
    home = settings.read(settings.paths(root)[0])
    return field(home, str, "statusLine", "command")
