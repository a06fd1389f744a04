"""After a compaction, this session's newest records. In a new session, a pointer to the newest."""

import re
import time

from eidos_hooks import say
from eidos_hooks.claude.session import Hook
from eidos_hooks.project import records
from eidos_hooks.say import Say, Says
from eidos_hooks.text import fitting

WEEK = 7 * 86400


def on_start(hook: Hook) -> Says:
    event = hook.event
    if event.agent or not (event.fresh_start or event.compacted):
        return
    found = records.newest_first(hook.root)
    if event.fresh_start:
        if (record := next(found, None)) and time.time() - record.saved < WEEK:
            yield Say("tell", say.text("pointer", path=record.path, time=record.time))
        return
    newest: dict[bool, records.Record] = {}
    for record in found:
        if record.session == event.session:
            newest.setdefault(record.kind == "checkpoint", record)
    if not newest:
        return
    yield Say("tell", say.text("recall"))
    parts = []
    for _, record in sorted(newest.items(), reverse=True):
        parts.append(f"# History: {record.kind} of {record.time}, whole in {record.path}")
        parts += re.split(r"\n+(?=## )", record.body, maxsplit=12)
    # Each section gets an equal share, and the short ones leave the long ones what they spare.
    room = hook.room
    for done, n in enumerate(sorted(range(len(parts)), key=lambda n: len(parts[n]))):
        parts[n] = fitting.clip(parts[n], room // (len(parts) - done) - 2, "… (cut)")
        room -= fitting.size(parts[n]) + 2
    yield Say("tell", "\n\n".join(parts))
