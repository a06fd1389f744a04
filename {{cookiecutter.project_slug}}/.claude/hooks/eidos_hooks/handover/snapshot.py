"""Saves a snapshot: a session's handover, and what has changed in the checkout."""

from __future__ import annotations

import copy
import os
import time

from eidos_hooks.claude import transcript
from eidos_hooks.core.context import Context
from eidos_hooks.handover import document, records, work
from eidos_hooks.handover.content import Handover
from eidos_hooks.handover.gather import Gathered
from eidos_hooks.handover.work import Baseline
from eidos_hooks.redact import excerpt
from eidos_hooks.util import fitting, git

MOST_FILES = 100
MOST_COMMITS = 50


def save(context: Context, gathered: Gathered, kind: records.RecordKind) -> str:
    """Returns the record's path. It is slow, so call it without the state's lock."""
    conversation = gathered.conversation
    checkout = context.checkout
    checked_out = git.branch(checkout)
    branch = conversation.branch or checked_out
    baseline = Baseline.of(context.state)
    since = baseline.began_at or transcript.seconds(conversation.began) or time.time()
    done = work.Work([], [])
    # On leaving a worktree that was removed, the hook runs in the main checkout.
    if checked_out == branch or baseline.checkout == checkout:
        done = work.since(checkout, since, baseline.log_size_in(checkout))

    handover = with_work(context, gathered, done)
    header = records.Header(gathered.session, handover.title(), branch)
    header.is_headless = context.is_headless and not context.state.session.was_attended
    header.is_complete = not conversation.is_partial
    return gathered.records.save(kind, header, document.write(handover, _cleared(branch)))


def with_work(context: Context, gathered: Gathered, done: work.Work) -> Handover:
    """The handover with its session's plan, the changes of its file tools, and other work."""
    conversation = gathered.conversation
    names = [_name(context, file) for file in conversation.changed_files]
    undone = {_name(context, file) for file in conversation.undone_files}
    names += [name for name in done.files if name not in undone]
    handover = copy.copy(gathered.handover)
    handover.plan = _cleared(conversation.plan) or handover.plan
    handover.files = _listed(names + handover.files, MOST_FILES)
    handover.commits = _listed(handover.commits + done.commits, MOST_COMMITS)
    return handover


def current(context: Context, gathered: Gathered) -> str:
    """The path of a snapshot with all of the handover's words: the newest, or else a new one."""
    newest = gathered.newest_snapshot()
    if newest and _ids(document.parse(newest.body())) == _ids(gathered.handover):
        return newest.path
    return save(context, gathered, records.SNAPSHOT)


def _ids(handover: Handover) -> list[str]:
    """A checkpoint has a record of its own."""
    return [item.id for item in handover.items if item.kind != "checkpoint"]


def _name(context: Context, file: str) -> str:
    location = context.locate(file)
    return location.path if location.checkout else os.path.normpath(file)


def _cleared(text: str) -> str:
    return fitting.one_line(excerpt(text, 200))


def _listed(texts: list[str], most: int) -> list[str]:
    """An earlier list's count of what it lacks does not come along."""
    distinct = [text for text in dict.fromkeys(texts) if not text.startswith("… and ")]
    listed = [_cleared(text) for text in distinct[:most]]
    if len(distinct) > most:
        listed.append(f"… and {len(distinct) - most:,} more")
    return listed
