"""Declares what the meter keeps in the session's state, and updates that at each event."""

from __future__ import annotations

import time
from collections.abc import Sequence

from eidos_hooks import Json
from eidos_hooks.claude import bridge, events, value_at
from eidos_hooks.claude.bridge import SessionKey
from eidos_hooks.core.state import Field, Session, SinceCompaction, State


class MeterSession(Session):
    """What the meter and the feature `reading` remember for a whole session."""

    # Stop and tool events name the model and its size in tokens, and a Start names the model. An
    # event that lacks either uses these.
    model = Field("")
    model_size = Field(0, stored_as="size")

    # This is the id of the last reply before a compaction or a change of model. It no longer
    # counts, although it stays the transcript's newest for a while.
    stale_reply = Field("", stored_as="stale")
    reply_at_stop = Field("", stored_as="seen")  # The last Stop was about the reply with this id.
    # The last Stop's event held this percentage, if it held one.
    percent_in_stop: Field[float | None] = Field(None, stored_as="given")

    # seen_windows.py keeps these. `_is_partial_summary` also reads the last one's "from_host".
    windows: Field[Sequence[Json]] = Field([])
    turn_began_at = Field(0.0)  # This is the time of the last prompt, start or compaction.
    is_continued = Field(False)  # The session was resumed or forked, and so did not begin empty.
    tokens_at_fork = Field(0)  # Claude Code gave this count when the session began as a fork.

    # The bridge reads these four, which claude/bridge.py explains. The first two are emptied at
    # each Start, Prompt, ToolResults and Stop, so the footer goes unless `reading` sets them again.
    footer_text = Field("", stored_as=SessionKey.FOOTER_TEXT)
    footer_needs_path = Field("", stored_as=SessionKey.FOOTER_NEEDS_PATH)
    footer_window = Field(0, stored_as=SessionKey.FOOTER_WINDOW)
    configured_window = Field(0, stored_as=SessionKey.CONFIGURED_WINDOW)

    last_delivery = Field("")  # The last Stop gave the reading by "footer", "stop" or "quiet".
    percent_told = Field(0)  # A hook last told the model this, since the last compaction.
    # This is True if a reading stands after the last reply, where a compaction would keep it.
    reading_would_be_kept = Field(False)
    # The last compaction was "Summarize from here" or "up to here", which keep the other part.
    last_compaction_was_partial = Field(False, stored_as="compacts_a_part")


class MeterSinceCompaction(SinceCompaction):
    """What the meter remembers until the next compaction."""

    raised_limit = Field(0, stored_as="raised")  # This is 0 until raised_limit.py has been asked.


def follow(event: events.Event, state: State) -> None:
    """Update the meter's memory with an event of the main conversation, before any feature runs."""
    session = MeterSession.of(state)
    if isinstance(event, (events.Start, events.Prompt)):
        session.turn_began_at = time.time()
    if isinstance(event, (events.Start, events.Prompt, events.ToolResults, events.Stop)):
        session.footer_text = ""
        session.footer_needs_path = ""
    if isinstance(event, events.Start):
        _follow_start(event, session)
    if isinstance(event, events.Compact):
        session.last_compaction_was_partial = _is_partial_summary(event, session)
    if event.window_info.model_size:
        session.model = event.window_info.model
        session.model_size = event.window_info.model_size


def _is_partial_summary(event: events.Compact, session: MeterSession) -> bool:
    """Tell whether a compaction is "Summarize from here" or "Summarize up to here".

    Their event is the same as that of /compact. The one difference is that a running bridge gives
    figures for /compact, since it watches that command, and none for these.
    """
    if not event.is_manual or event.headless or not session.windows:
        return False
    bridge_was_running = value_at(session.windows[-1], bool, "from_host")
    return bridge_was_running and bridge.figures_for(event) is None


def _follow_start(event: events.Start, session: MeterSession) -> None:
    session.is_continued = event.is_continued
    session.tokens_at_fork = event.window_info.tokens if event.is_fork else 0
    model = event.window_info.model
    model_has_changed = bool(model and session.model) and model != session.model
    if event.after_compaction or model_has_changed:
        _mark_newest_reply_stale(event, session)
    if model and not event.after_compaction:
        session.model = model
        if model_has_changed:
            session.model_size = 0


def _mark_newest_reply_stale(event: events.Start, session: MeterSession) -> None:
    """Keep the newest reply from being measured, as the transcript does not yet show it is old."""
    from eidos_hooks.claude import transcript

    reply = transcript.newest(event.transcript)
    session.stale_reply = reply.id if reply else ""
    session.percent_in_stop = None
