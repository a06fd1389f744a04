"""Tells the user, once a session, that .eidos/ cannot be written."""

from __future__ import annotations

import os

from eidos_hooks import COMMAND
from eidos_hooks.claude.events import Event, Start
from eidos_hooks.core import outputs
from eidos_hooks.project import store


def notice(event: Event, reason: str) -> list[outputs.Output]:
    """An empty file in the temporary folder is the memory, as it fits even on a full disk."""
    folder = os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp"
    marker = os.path.join(folder, f"eidos-unsaved-{event.session}")
    try:
        os.close(os.open(marker, store.PRIVATE | os.O_EXCL, 0o600))
    except FileExistsError:
        return []
    except OSError:  # With no memory at all, only a session's first event can say it once.
        if not (isinstance(event, Start) and event.is_new_conversation):
            return []
    return [outputs.Show(outputs.text("unsaved", reason=reason, command=COMMAND))]
