"""Tells the resumes that a session has gone on from, from those that were a mistake.

A resume is replaced only by one that follows straight away, as a correction. A file of notes
corrects nothing: it is added to the work.
"""

from __future__ import annotations

from eidos_hooks.history import records
from eidos_hooks.items import KINDS, Item, of_kind

# The model starts on resumed work by itself, so it may take a few steps before the user stops it.
MOST_STEPS_BEFORE_CORRECTION = 5


def without_replaced(items: list[Item]) -> list[Item]:
    """Drop each resume that the next one has corrected.

    What the model said of it goes too. Its calls stay, since they have had their effects, and so
    do the words by which the user chose anew.
    """
    kept: list[Item] = []
    last_resume = None  # This is an index into `kept`.
    for item in items:
        if item.kind == "resumed":
            if last_resume is not None and _is_correction(item, kept[last_resume:]):
                since = kept[last_resume:]
                kept[last_resume:] = [
                    done for done in since if KINDS[done.kind].whose in ("work", "user")
                ]
            last_resume = len(kept)
        kept.append(item)
    return kept


def gone_on_from(items: list[Item]) -> list[str]:
    """Return the names of the records that a session has resumed, and has done something after."""
    standing = without_replaced(items)
    return [
        item.about
        for index, item in enumerate(standing)
        if item.kind == "resumed" and (_steps(standing[index:]) or _messages(standing[index:]))
    ]


def _is_correction(resume: Item, since_previous: list[Item]) -> bool:
    """Tell whether a resume corrects the previous one, given the items from that one on."""
    if records.names_imported_file(resume.about):
        return False
    ends_in_own_prompt = since_previous[-1].kind == "user"  # It was typed after the command.
    between = since_previous[:-1] if ends_in_own_prompt else since_previous
    has_worked = len(_steps(between)) > MOST_STEPS_BEFORE_CORRECTION
    return not (has_worked or _messages(between))


def _steps(items: list[Item]) -> list[Item]:
    return [item for item in items if KINDS[item.kind].whose == "work"]


def _messages(items: list[Item]) -> list[Item]:
    return of_kind(items, "user", "headless")
