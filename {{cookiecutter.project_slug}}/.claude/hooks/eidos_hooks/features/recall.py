"""After a compaction, this session's newest records. In a new session, a pointer to the newest."""

import time

from eidos_hooks import records, say
from eidos_hooks.claude.session import Hook
from eidos_hooks.say import Say, Says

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
    if newest:
        yield Say("tell", say.text("recall"))
    # The shorter goes first, and leaves the longer what it does not need of its half.
    for done, record in enumerate(sorted(newest.values(), key=lambda x: len(x.body))):
        label = f"# History: {record.kind} of {record.time}, whole in {record.path}"
        room = hook.room // (len(newest) - done) - 2
        yield Say("tell", say.clip(f"{label}\n\n{record.body}", room, "… (cut)"))
