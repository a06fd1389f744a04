"""What the bridge in .claude/skills/eidos-meter/ passes on, above all Claude Code's own figures.

They come in variables, which are inherited by a subagent's hook, a nested claude and a later event.
So figures name their session and event, and those of a reply also its first call or its ending.
"""

from __future__ import annotations

import json
import os

from eidos_hooks import Json
from eidos_hooks.claude import events, value_at
from eidos_hooks.core.state import State
from eidos_hooks.meter.measurement import PERCENT, ROOM_FOR_SUMMARY, Window
from eidos_hooks.storage.store import SEEN, Store
from eidos_hooks.util import files, numbers

VARIABLE = "CLAUDE_EIDOS_FIGURES"  # Set while the hooks of a prompt, /compact or /clear run.
REPLY_VARIABLE = "CLAUDE_EIDOS_REPLY"  # Set from a reply until the next one or the turn's end.
TOLD_VARIABLE = "CLAUDE_EIDOS_TOLD"  # The id of a session, from a reading it adds until a reply.
FRESH_VARIABLE = "CLAUDE_EIDOS_FRESH"  # Set while the hooks of /eidos-fresh run.
MOST_TOKENS = 10**9
UNCONFIRMED = "model-default"  # Said of the model's size until it has replied, and a limit applies.
# Who set the window: Claude Code's word, and ours.
CHOSEN_BY_USER = {
    "env": "CLAUDE_CODE_AUTO_COMPACT_WINDOW",
    "settings": "/autocompact, --autocompact or the settings",
}
LIMITS = ("experiment", "clientdata")


class HostFigures:
    """What Claude Code said when it was asked for one event."""

    def __init__(self, data: Json) -> None:
        self.tokens = _count(data, "tokens")  # 0 if it gave none.
        self.is_late = False  # They are of the tool call before, so only the window counts.
        self.estimate = _count(data, "estimate")  # What /context shows while there is no reply.
        # False in a new conversation, after a compaction, and after /rewind to the first prompt.
        self.has_reply = data.get("has_reply") is not False
        self.model = value_at(data, str, "model")
        source = value_at(data, str, "source")
        self.may_shrink = source == UNCONFIRMED
        self.window = Window(
            tokens=_count(data, "window"),
            source=_describe(source, self.model),
            compacts_at=_brought_forward(_count(data, "compacts_at")) or None,
        )
        self.is_users_choice = source in CHOSEN_BY_USER
        has_point = self.window.compacts_at is not None
        self.is_complete = bool(self.window.tokens) and (has_point or data.get("compacts") is False)


def figures_for(event: events.Event) -> HostFigures | None:
    """None unless a variable holds usable figures that were taken for this event."""
    for name in (REPLY_VARIABLE, VARIABLE):
        try:
            data = value_at(json.loads(os.environ.get(name, "{}")), dict)
        except (ValueError, RecursionError):
            continue
        if _were_taken_for(event, data):
            figures = HostFigures(data)
            figures.is_late = not _names_reply_of(event, data)
            return figures if figures.is_complete else None
    return None


def has_told_reading(event: events.Event) -> bool:
    """Whether the bridge has given the model the owed reading, with no reply since."""
    told = os.environ.get(TOLD_VARIABLE, "")
    return bool(told) and events.file_name(told) == event.session


def offer_to_clear(event: events.Event) -> str:
    """What the bridge wants back in the state before it clears. Empty if it is not there to."""
    offer = os.environ.get(FRESH_VARIABLE, "")
    return offer if events.file_name(offer.partition(" ")[0]) == event.session else ""


def taken_back(store: Store, state: State, transcript_path: str) -> range:
    """The offsets in a session's transcript that were rewound, although no row shows it.

    The bridge's note says where the conversation ended afterwards. Once the model has replied
    again, the rows tell. They may then say otherwise, as `claude --continue` undoes the rewind.
    """
    note = files.read_object(store.path(SEEN, f"{state.session_id}.rewound"))
    if not note:
        return range(0)
    from eidos_hooks.claude.transcript import rewinds

    return rewinds.noted_by_bridge(transcript_path, note)


def _were_taken_for(event: events.Event, data: Json) -> bool:
    return (
        not event.agent
        and value_at(data, str, "event") == event.NAME
        and events.file_name(value_at(data, str, "session")) == event.session
        and (isinstance(event, events.ToolResults) or _names_reply_of(event, data))
    )


def _names_reply_of(event: events.Event, data: Json) -> bool:
    call = value_at(data, str, "call")
    if isinstance(event, events.ToolResults) and event.calls:
        return call in [each.id for each in event.calls]
    if isinstance(event, events.Stop) and not call:
        # After an empty answer, Stop repeats the one before. Of several blocks it has the last.
        ending = value_at(data, str, "ending")
        own = "".join(sign for sign in event.reply[-500:] if sign.isascii() and sign.isalnum())
        return own.endswith(ending) or ending.endswith(own)
    return not call


def _count(data: Json, key: str) -> int:
    """A number of tokens, or 0 for anything else."""
    value = data.get(key)
    is_count = type(value) in (int, float) and 0 < value < MOST_TOKENS
    return int(value) if is_count else 0


def _brought_forward(point: int) -> int:
    """Claude Code's figure leaves out the percentage at which it was told to compact."""
    try:
        percent = numbers.parse(os.environ.get(PERCENT, ""), numbers.PERCENT)
    except ValueError:
        return point
    if not 0 < percent <= 100:
        return point
    return min(point, int((point + ROOM_FOR_SUMMARY) * percent / 100))


def _describe(source: str, model: str) -> str:
    if source in CHOSEN_BY_USER:
        return CHOSEN_BY_USER[source]
    if source in LIMITS:
        return f"Claude Code's limit for {model}"
    return f"the size of {model}"
