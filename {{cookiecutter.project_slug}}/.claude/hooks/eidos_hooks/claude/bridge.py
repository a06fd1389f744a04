"""The contract between the hooks and the bridge, the JavaScript in .claude/skills/eidos-meter/.

The bridge runs inside Claude Code, where it can learn and do what no hook can. All that passes
between the two is named here and in the bridge's contract.js. It goes in five ways:

1. The bridge sets environment variables, which the hooks inherit.
2. The bridge writes a note of each /rewind into the store.
3. The hooks write keys into the session's state, which the bridge reads.
4. The bridge runs the hooks itself to offer a quick compaction, and reads their answer.
5. The hooks leave the bridge a file with the handover for /eidos-fresh.

A variable is also inherited by a subagent's hook, by a nested `claude` and by later events. So
each value that the hooks read names the session that it is meant for.

The bridge also repeats four things of the hooks', which have to change on both sides at once:

What                         In the hooks                        In the bridge
The reading's text           meter/measurement.py, `label`       reading.js, `tellReading`
The rounding of a percent    meter/measurement.py, `percent`     reading.js, `ownPercent`
The source "model-default"   meter/host_window.py, MODELS_SIZE   reading.js, `windowToDivideBy`
The path of the state        core/state.py, `State`              store.js, `readStateFile`
"""

import json
import os
import re
from typing import NamedTuple, Optional

from eidos_hooks import Json
from eidos_hooks.claude import events, value_at

NAMES = ("eidos-meter", "eidos-meter-personal", "eidos")  # The bridge's copies go by these.

# 1. The variables

# This holds `Figures` as JSON while the hooks of a prompt, /compact or /clear run.
EVENT_FIGURES_VARIABLE = "CLAUDE_EIDOS_FIGURES"
# This holds `Figures` as JSON from a reply until the next reply, or until the turn's end.
REPLY_FIGURES_VARIABLE = "CLAUDE_EIDOS_REPLY"
# This holds the session's id from a reading that the bridge itself adds until the next reply.
TOLD_VARIABLE = "CLAUDE_EIDOS_TOLD"
# This holds an offer to clear, "<session's id> <time>", while the hooks of /eidos-fresh run.
CLEAR_OFFER_VARIABLE = "CLAUDE_EIDOS_FRESH"
# This holds {"session": id, "pieces": [...]} as JSON beside the offer to clear. It has a piece of
# each prompt that was typed in the session.
TYPED_VARIABLE = "CLAUDE_EIDOS_TYPED"
# This holds "<session's id> <plugin's name>" while the hooks of a plugin's prompt run.
SENDER_VARIABLE = "CLAUDE_EIDOS_SENDER"
# This is set once the wake-up prompt is sent. Only a second copy of the bridge reads it.
WOKEN_VARIABLE = "CLAUDE_EIDOS_WOKEN"
# This holds "<session's id> <a `Way`>" while the main conversation is being compacted.
COMPACTION_VARIABLE = "CLAUDE_EIDOS_COMPACTION"

MOST_TOKENS = 10**9
COMPARED_ENDING = 500  # A reply's ending is looked for in this many of its last characters.

# 2. The note of a rewind

# The note is the store's rewinds/<session's id>.json. transcript/rewinds.py interprets its keys:
#   time    is when the bridge last saw the conversation whole.
#   last    is the uuid of the last message that was kept. Early versions give none.
#   tokens  is the count of tokens of the last reply that was kept, if there is one.
REWIND_NOTES = "rewinds"


# 3. The keys of the state

# This folder in the user's Claude folder has the path of each open session's store, under its id.
SIGNPOSTS = "eidos-sessions"


class SessionKey:
    """The keys that the bridge reads in the state's scope "session"."""

    STARTS = "starts"  # This is above 0 once the SessionStart hook has run.
    IS_OVER = "is_over"  # The session was cleared or left, so fewer turns mean no rewind.
    FOOTER_TEXT = "footer"
    FOOTER_NEEDS_PATH = "footer_needs"  # The footer is wanted only while this path exists.
    # The bridge divides by one of these two for a reply that no hook has measured.
    FOOTER_WINDOW = "footer_window"  # The last footer was worked out with this window.
    CONFIGURED_WINDOW = "set_window"  # This is `context_window`, if the user has set it.
    COMPACTION_COMMAND = "offer_command"  # `compaction_command` below makes this.


class TurnKey:
    """The keys that the bridge reads in the state's scope "turn"."""

    ACCEPTED_CLEAR_OFFER = "accepted_offer"  # The bridge clears if this is its offer to clear.
    WAKE_UP_PROMPT = "wake_up"  # The bridge sends this after a move to the background.


# 4. The offer of a quick compaction

# The offer is an `events.CompactOffer`. The answer is an `Acceptance` as JSON, or this.
DECLINE = "{}"
# Claude Code gives these to a hook, but not to a program that the bridge runs.
HOOKS_ENVIRONMENT = ("CLAUDE_PROJECT_DIR", "CLAUDE_CODE_SESSION_ATTENDED", "CLAUDE_PID")


class Acceptance(NamedTuple):
    """The texts that the bridge needs for a quick compaction. The fields are the JSON's keys."""

    handover: str
    # These two stand in the summary's row, around the handover if that has to go there.
    opening: str
    closing: str
    instructions: str  # The summariser is told this.
    filler: str  # The summariser is shown this in place of the conversation.

    def as_json(self) -> str:
        return json.dumps(self._asdict())


class Way:
    """The ways in which a compaction can go. All but the first lead to a real summary."""

    QUICK = "quick"
    DECLINED = "declined"
    UNANSWERED = "unanswered"
    FAILED = "failed"  # The quick compaction has failed, and this is the second attempt.
    NOT_OFFERED = ""


# 5. The file for /eidos-fresh

# The hooks leave a `FreshStart` as JSON in the store's sessions/<session's id>.fresh.parts. The
# bridge empties the file before it clears, and the store's pruning removes it.
FRESH_START_SUFFIX = ".fresh.parts"
# The bridge sends this to begin the turn if no words were typed. It is never taken for the user's.
PROMPT_WITHOUT_WORDS = "[eidos: go on from the handover]"


class FreshStart(NamedTuple):
    """What the bridge puts into the session after its /clear. The fields are the JSON's keys."""

    handover: str
    news: list[str]  # The user is shown these lines.
    tasks: list[Json]  # These open tasks are created again. `tasks.to_create` has their keys.
    tasks_note: str  # The model is told this once they are.
    prompt_without_words: str = PROMPT_WITHOUT_WORDS


class Figures(NamedTuple):
    """What Claude Code said of its context when the bridge asked.

    The fields are the JSON's keys, except that `estimated_tokens` is "estimate" there. A count or a
    text that is missing or unusable is 0 or empty.
    """

    # These say which hook the figures are meant for.
    session: str
    event: str  # This is Claude Code's name for the event, such as "Stop".
    call: str  # For PostToolBatch, this is the id of the reply's first tool call.
    ending: str  # For Stop, these are the reply's last letters and digits.
    # These are the figures themselves.
    tokens: int  # The newest reply's request held this many.
    estimated_tokens: int  # /context shows this many tokens while there is no reply.
    has_reply: bool  # There is none at first, after a compaction, or after a rewind to the start.
    model: str
    window: int  # /context divides by this many tokens.
    source: str  # This is Claude Code's word for what decides the window.
    compacts: bool  # Automatic compaction is on.
    compacts_at: int  # Claude Code compacts at this many tokens.

    def is_of_reply(self, event: events.Event) -> bool:
        """Tell whether the figures were taken after the very reply that an event is about."""
        if isinstance(event, events.ToolResults) and event.calls:
            return any(call.id == self.call for call in event.calls)
        if self.call:
            return False
        if isinstance(event, events.Stop):
            # Either ending can be the longer one. Of a reply in several blocks, Stop has only the
            # last. After an empty reply, whose ending is empty, Stop repeats the one before.
            own_ending = re.sub(r"[^A-Za-z0-9]", "", event.reply[-COMPARED_ENDING:])
            return own_ending.endswith(self.ending) or self.ending.endswith(own_ending)
        return True


def figures_for(event: events.Event) -> Optional[Figures]:
    """Return the figures that the bridge took for an event, or None if there are no usable ones.

    After a tool call they can be those of the call before, since the bridge does not hold up a
    run of calls. `Figures.is_of_reply` tells.
    """
    if event.agent:
        return None
    for variable in (REPLY_FIGURES_VARIABLE, EVENT_FIGURES_VARIABLE):
        figures = _read_figures(variable)
        if figures.event != event.NAME or not _is_session_of(event, figures.session):
            continue
        if isinstance(event, events.ToolResults) or figures.is_of_reply(event):
            lacks_compaction_point = figures.compacts and not figures.compacts_at
            return figures if figures.window and not lacks_compaction_point else None
    return None


def has_told_reading(event: events.Event) -> bool:
    """Tell whether the bridge itself has given the model a reading, with no reply since."""
    return _is_session_of(event, os.environ.get(TOLD_VARIABLE, ""))


def offer_to_clear(event: events.Event) -> str:
    """Return the bridge's offer to clear this session, or "" if it has made none."""
    offer = os.environ.get(CLEAR_OFFER_VARIABLE, "")
    session_id = offer.partition(" ")[0]
    return offer if _is_session_of(event, session_id) else ""


def compaction_command(arguments: list[str]) -> dict[str, Json]:
    """Return what the bridge needs to run a command as if it were one of this session's hooks."""
    variables = {name: os.environ[name] for name in HOOKS_ENVIRONMENT if name in os.environ}
    return {"argv": arguments, "env": variables}


def way_of_compaction(event: events.Event) -> str:
    """Return the `Way` of the main conversation's compaction that an event is a part of."""
    session_id, _, way = os.environ.get(COMPACTION_VARIABLE, "").partition(" ")
    return way if _is_session_of(event, session_id) else Way.NOT_OFFERED


def typed_pieces(event: events.Event) -> list[str]:
    """Return a piece of each prompt that the bridge has seen the user type in this session."""
    typed = _read_object(TYPED_VARIABLE)
    is_ours = _is_session_of(event, value_at(typed, str, "session"))
    return [str(piece) for piece in value_at(typed, list, "pieces")] if is_ours else []


def is_from_other_plugin(event: events.Prompt) -> bool:
    """Tell whether another plugin has sent a prompt, which to a hook looks typed."""
    session_id, _, plugin = os.environ.get(SENDER_VARIABLE, "").partition(" ")
    return _is_session_of(event, session_id) and plugin not in NAMES


def _is_session_of(event: events.Event, session_id: str) -> bool:
    return events.file_name(session_id) == event.session


def _read_object(variable: str) -> dict[str, Json]:
    """Parse the JSON object in a variable. It is empty if the variable is missing or damaged."""
    try:
        return value_at(json.loads(os.environ.get(variable, "{}")), dict)
    except (ValueError, RecursionError):
        return {}


def _read_figures(variable: str) -> Figures:
    data = _read_object(variable)
    return Figures(
        session=value_at(data, str, "session"),
        event=value_at(data, str, "event"),
        call=value_at(data, str, "call"),
        ending=value_at(data, str, "ending"),
        tokens=_token_count(data.get("tokens")),
        estimated_tokens=_token_count(data.get("estimate")),
        has_reply=data.get("has_reply") is not False,
        model=value_at(data, str, "model"),
        window=_token_count(data.get("window")),
        source=value_at(data, str, "source"),
        compacts=data.get("compacts") is not False,
        compacts_at=_token_count(data.get("compacts_at")),
    )


def _token_count(value: Json) -> int:
    """Return a value as a number of tokens, or 0 if it cannot be one."""
    is_count = type(value) in (int, float) and 0 < value < MOST_TOKENS
    return int(value) if is_count else 0
