"""Saves a snapshot: a session's handover, and what has changed in the checkout."""

from __future__ import annotations

import os
import time

from eidos_hooks.claude import transcript
from eidos_hooks.core.context import Context
from eidos_hooks.handover import document, records, work
from eidos_hooks.handover.gather import Gathered
from eidos_hooks.handover.work import Baseline
from eidos_hooks.redact import excerpt
from eidos_hooks.util import git

MOST_FILES = 100
MOST_COMMITS = 50


def save(context: Context, gathered: Gathered, kind: records.Kind) -> str:
    """Returns the record's path. It is slow, so call it without the state's lock."""
    conversation = gathered.conversation
    checkout = context.locate(".").checkout or context.root
    branch = conversation.branch or git.branch(checkout)
    baseline = Baseline.of(context.state)
    since = baseline.began_at or transcript.seconds(conversation.began) or time.time()
    changed = work.Work([], [])
    # On leaving a worktree that was removed, the hook runs in the main checkout.
    if git.branch(checkout) == branch or baseline.checkout == checkout:
        changed = work.since(checkout, since, baseline.log_size_in(checkout))
    names = [_name(context, file) for file in conversation.changed_files]
    undone = {_name(context, file) for file in conversation.undone_files}
    names += [name for name in changed.files if name not in undone]
    more = {
        "Files changed": _listed(list(dict.fromkeys(names)), MOST_FILES),
        "Commits": _listed(changed.commits, MOST_COMMITS),
        "Last reply": [excerpt(conversation.last_reply, 1000)] if conversation.last_reply else [],
        "Git branch": _listed([branch] if branch else [], 1),
    }
    header = records.Header(gathered.session, gathered.handover.title(), branch)
    return records.save(context.store, kind, header, document.write(gathered.handover, more))


def current(context: Context, gathered: Gathered) -> str:
    """The path of a snapshot with all of the handover's words: the newest, or else a new one."""
    newest = gathered.newest_snapshot()
    if newest:
        saved = [entry.id for entry in document.parse(newest.body()).entries]
        if saved == [entry.id for entry in gathered.handover.entries]:
            return newest.path
    return save(context, gathered, records.SNAPSHOT)


def _name(context: Context, file: str) -> str:
    location = context.locate(file)
    return location.path if location.checkout else os.path.normpath(file)


def _listed(items: list[str], most: int) -> list[str]:
    listed = [excerpt(item, 200) for item in items[:most]]
    if len(items) > most:
        listed.append(f"… and {len(items) - most:,} more")
    return listed
