"""Defines the marks by which we know a handover again in the transcript of a session that got it.

A mark is a line of its own. Everything that a handover quotes begins with > or |, so no message,
file or tool can forge one.
"""

from __future__ import annotations

import re
from typing import NamedTuple

RECORD_NAME = r"[a-z]+-\d{8}-\d{6}-\d{6}\.md"
# This opens the text that stands in the summary's row after a quick compaction.
NO_SUMMARY = "[eidos: no summary]"
STEPS_MARK = r"(?m)^\[eidos steps: (\d{1,9})\]$"
LINK_MARKS = (
    rf"(?m)^\[eidos resumes: ({RECORD_NAME})(?: up to (\S+))?\]$",
    # Releases 0.2 to 0.4 wrote no mark. Their sentence stands in the transcripts of those days.
    rf"(?m)^The user resumes .*\b({RECORD_NAME})(?: up to its entry (\S+?),)?",
)


class Link(NamedTuple):
    """A session has resumed a record, of which it got the items up to the one with this id."""

    record_name: str
    last_item_id: str


def for_link(link: Link) -> str:
    """Return the mark that says which record a handover resumes."""
    ending = f" up to {link.last_item_id}" if link.last_item_id else ""
    return f"[eidos resumes: {link.record_name}{ending}]"


def for_steps(last_step: int) -> str:
    """Return the mark from which the session that gets a handover goes on numbering its steps."""
    return f"[eidos steps: {last_step}]"


def links_in(text: str) -> list[Link]:
    """Return the records that are resumed in a text which our hooks gave the model."""
    return [Link(*groups) for pattern in LINK_MARKS for groups in re.findall(pattern, text)]


def is_in_place_of_summary(text: str) -> bool:
    """Tell whether the text in a summary's row is our own, and so nothing that the model said."""
    return text.startswith(NO_SUMMARY)


def last_step_in(text: str) -> int:
    """Return the number of the last step that such a text has handed over, or 0."""
    return max(map(int, re.findall(STEPS_MARK, text)), default=0)
