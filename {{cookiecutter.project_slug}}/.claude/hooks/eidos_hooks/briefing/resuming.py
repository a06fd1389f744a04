"""Writes what /eidos-resume and /eidos-fresh both say around a handover."""

from __future__ import annotations

from eidos_hooks.claude.transcript import marks
from eidos_hooks.core import outputs
from eidos_hooks.history import labels
from eidos_hooks.history.choosing import Sequel
from eidos_hooks.history.records import IMPORTED_FILE
from eidos_hooks.history.snapshot import Snapshot
from eidos_hooks.items import is_saved, of_kind


def opening(source: Snapshot, sequel: Sequel | None, branch: str, has_prompt: bool) -> str:
    """Return the first lines for the model, which is on this `branch`.

    Their mark names the record. By that mark in the transcript, later handovers include it too.
    """
    saved_ids = [item.id for item in source.items if item.id and is_saved(item)]
    link = marks.Link(source.record.file_name, saved_ids[-1] if saved_ids else "")
    sentences = []
    if source.record.kind != IMPORTED_FILE:
        sentences.append(outputs.text("resume-replaces"))
    if source.record.is_off_branch(branch):
        sentences.append(outputs.text("resume-branch", branch=source.record.branch))
    if sequel:
        sentences.append(outputs.text("resume-overtaken", where=_where(sequel)))
    if has_prompt:
        sentences.append(outputs.text("resume-with-prompt"))
    else:
        sentences.append(outputs.text("resume-overtaken-alone" if sequel else "resume-alone"))
    return outputs.text("resume", mark=marks.for_link(link), next=" ".join(sentences))


def _where(sequel: Sequel) -> str:
    """Return the words that tell the model where the work has gone on."""
    if sequel.stage:
        return f"another session. That one is kept in {sequel.stage.path}"
    return "this very conversation" if sequel.is_here else labels.OUT_OF_SIGHT


def goal_news(source: Snapshot) -> list[str]:
    """Return the line that tells the user that a /goal does not go on, if the work had one."""
    goals = of_kind(source.items, "goal")
    return [f"Your /goal has ended. To set it again, type: /goal {goal.text}" for goal in goals]
