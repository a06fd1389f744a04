"""The earlier sessions that a new one might go on with, each by its newest record."""

from __future__ import annotations

from eidos_hooks.claude import environment
from eidos_hooks.handover import content
from eidos_hooks.handover.records import Record, Records
from eidos_hooks.util import git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from eidos_hooks.core.context import Context


def sessions(records: Records, context: Context, *, on_this_branch: bool) -> Iterator[Record]:
    """Newest first, without this one, headless runs and mere small talk.

    A record with no branch is on every branch.
    """
    branch = git.branch(context.checkout)
    seen = {context.state.session_id}
    for record in records.listed():
        is_elsewhere = on_this_branch and record.branch not in ("", branch)
        if record.session in seen or record.is_headless or is_elsewhere:
            continue
        seen.add(record.session)
        if record.title != content.UNTITLED and not is_headless(record):
            yield record


def is_headless(record: Record) -> bool:
    """Before 0.3 a record did not say, but its transcript does."""
    if record.is_headless or record.is_complete or not record.is_snapshot:
        return record.is_headless
    from eidos_hooks.claude import transcript

    return transcript.first_reply(environment.transcript_of(record.session)).is_headless


def title(record: Record) -> str:
    """The records of version 0.1 have none in their front matter."""
    if record.title:
        return record.title
    from eidos_hooks.handover import document
    from eidos_hooks.redact import redact

    if record.is_snapshot:
        return document.parse(record.body()).title()
    return content.as_title(redact(content.goal(record.body())))
