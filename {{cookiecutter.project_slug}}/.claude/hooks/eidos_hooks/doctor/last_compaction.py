"""Says whether the project's last compaction was a quick one, and if not, why."""

from __future__ import annotations

import time
from pathlib import Path
from typing import Any

from eidos_hooks.core.state import State
from eidos_hooks.features.quick_compaction import Memory
from eidos_hooks.storage.store import SESSIONS, Store


def report(store: Store) -> dict[str, Any] | None:
    """Describe the last compaction with `quick_compaction` on, or return None if there is none."""
    sessions = [path.stem for path in Path(store.path(SESSIONS)).glob("*.json")]
    memories = [Memory.of(State.read(store, session)) for session in sessions]
    newest = max(memories, key=lambda memory: memory.compacted_at, default=None)
    if not newest or not newest.compacted_at:
        return None
    return {
        "time": time.strftime("%Y-%m-%d %H:%M", time.localtime(newest.compacted_at)),
        "quick": not newest.why_summarised,
        "why_not": newest.why_summarised or None,
    }


def describe(report: dict[str, Any] | None) -> str:
    """Put a report into a sentence."""
    if not report:
        return "No session has been compacted with quick_compaction on."
    last = f"The last compaction, on {report['time']},"
    if report["quick"]:
        return f"{last} was quick."
    return f"{last} got a real summary, because {report['why_not']}."
