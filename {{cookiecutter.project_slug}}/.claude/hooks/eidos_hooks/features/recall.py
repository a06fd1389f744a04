"""After a compaction, this session's newest records. In a new session, a pointer to the newest."""

import re
import time

from eidos_hooks.claude.events import Start
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Outputs, Tell
from eidos_hooks.project import records
from eidos_hooks.text import fitting

WEEK = 7 * 86400


def on_start(event: Start, context: Context) -> Outputs:
    if context.in_subagent or not (event.is_new_conversation or event.after_compaction):
        return
    found = records.newest_first(context.root)
    if event.is_new_conversation:
        if (record := next(found, None)) and time.time() - record.saved < WEEK:
            yield Tell(outputs.text("pointer", path=record.path, time=record.time))
        return
    newest: dict[bool, records.Record] = {}
    for record in found:
        if record.session == event.session:
            newest.setdefault(record.kind == "checkpoint", record)
    if not newest:
        return
    yield Tell(outputs.text("recall"))
    parts = []
    for _, record in sorted(newest.items(), reverse=True):
        parts.append(f"# History: {record.kind} of {record.time}, whole in {record.path}")
        parts += re.split(r"\n+(?=## )", record.body, maxsplit=12)
    # Each section gets an equal share, and the short ones leave the long ones what they spare.
    room = context.room
    for done, n in enumerate(sorted(range(len(parts)), key=lambda n: len(parts[n]))):
        parts[n] = fitting.clip(parts[n], room // (len(parts) - done) - 2, "… (cut)")
        room -= fitting.size(parts[n]) + 2
    yield Tell("\n\n".join(parts))
