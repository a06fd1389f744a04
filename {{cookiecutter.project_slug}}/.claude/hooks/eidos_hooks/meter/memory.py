"""What the meter remembers between events.

It is apart from measuring.py so that events which measure nothing import nothing for it.
"""

from __future__ import annotations

import time
from collections.abc import Sequence

from eidos_hooks import Json
from eidos_hooks.claude import events, value_at
from eidos_hooks.core.state import Field, Session, SinceCompaction, State


class MeterSession(Session):
    # Only Stop and tool events carry the model and its size.
    model = Field("")
    size = Field(0)
    stale_reply = Field("", stored_as="stale")  # The last before a compaction or another model.
    reply_at_stop = Field("", stored_as="seen")  # The reply that the last Stop was about.
    host_percent: Field[float | None] = Field(None, stored_as="given")  # If that Stop had one.
    windows: Field[Sequence[Json]] = Field([])  # See measuring.SeenWindow.
    is_continued = Field(False)  # It was resumed or forked, and so began with a conversation.
    tokens_at_fork = Field(0)
    turn_began_at = Field(0.0)  # The time of the last prompt or compaction.
    # What the bridge shows. These two go unless the reading sets them at each event.
    footer = Field("")
    footer_needs = Field("")  # The path of eidos/. Without it no hook runs to renew the footer.
    # For a reply that no hook measures: the last footer's window, and `context_window` if set.
    footer_window = Field(0)
    set_window = Field(0)
    last_delivery = Field("")  # How the last Stop gave the reading: "footer", "stop" or "quiet".
    # A compaction keeps the last reply and what follows it. This says that a reading does.
    reading_would_be_kept = Field(False)
    percent_told = Field(0)  # The last reading that a hook has given, since the last compaction.
    # "Summarize from here" and "up to here" keep the other part. They differ from /compact only in
    # that the bridge, which watches that command, gives no figures.
    compacts_a_part = Field(False)


class MeterSinceCompaction(SinceCompaction):
    own_limit = Field(0, stored_as="raised")  # Claude Code's, once it has been worked out.


def follow(event: events.Event, state: State) -> None:
    """Notes what an event of the main conversation says of the model."""
    session = MeterSession.of(state)
    if isinstance(event, (events.Start, events.Prompt)):
        session.turn_began_at = time.time()
    if isinstance(event, (events.Start, events.Prompt, events.ToolResults, events.Stop)):
        session.footer = ""
        session.footer_needs = ""
    if isinstance(event, events.Start):
        _start(event, session)
    if isinstance(event, events.Compact):
        session.compacts_a_part = event.is_manual and _bridge_has_missed(event, session)
    if event.figures.size:
        session.model = event.figures.model
        session.size = event.figures.size


def _bridge_has_missed(event: events.Compact, session: MeterSession) -> bool:
    from eidos_hooks.meter import bridge

    was_running = any(value_at(seen, bool, "from_host") for seen in session.windows[-1:])
    return was_running and not event.headless and bridge.figures_for(event) is None


def _start(event: events.Start, session: MeterSession) -> None:
    session.is_continued = event.is_continued
    session.tokens_at_fork = event.figures.tokens if event.is_fork else 0
    model = event.figures.model
    model_has_changed = bool(model and session.model) and model != session.model
    if event.after_compaction or model_has_changed:  # Neither shows in the transcript yet.
        from eidos_hooks.claude import transcript

        reply = transcript.newest(event.transcript)
        session.stale_reply = reply.id if reply else ""
        session.host_percent = None
    if model and not event.after_compaction:
        session.model = model
        if model_has_changed:
            session.size = 0
