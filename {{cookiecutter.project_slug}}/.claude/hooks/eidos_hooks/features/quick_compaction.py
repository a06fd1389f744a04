"""Makes a compaction take seconds, by giving the bridge a handover to replace the summary.

Before each compaction the bridge makes an offer, by running a command that this feature leaves in
the state. The answer is a handover, or else Claude Code compacts as usual. The bridge carries the
handover from there on, so no later failure of the hooks can lose it.
"""

from __future__ import annotations

import os
import time
from collections.abc import Mapping

from eidos_hooks import Json
from eidos_hooks.claude import bridge
from eidos_hooks.claude.events import CompactOffer, Prompt, Start
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Answer, Outputs, Show
from eidos_hooks.core.state import Field, Session

# The reasons for a real summary complete the sentence "It got a real summary, because ...".
HAS_WORDS = "/compact was given words for the summariser"
IS_PAUSED = "the session was paused"
HAS_WITHHELD = "a handover would lack what was said in a pause, or has been forgotten"
IS_PLUGINS = "another plugin had asked for it"
HAS_HOOK_AFTER = "your settings have a PostCompact hook, which would get no real summary"
OTHER_PLUGIN = "the plugin in {folder} compacts too, or reads the summary"
TOO_OLD = "a /compact typed in the terminal can be quick only from Claude Code 2.1.358 on"
NO_TRANSCRIPT = "the transcript lacked the newest work"
UNSAVED = "the session's record could not be saved: {error}"
NOTHING_TO_TELL = "there was nothing to hand over"
REASON_FOR_WAY = {
    bridge.Way.UNANSWERED: "the hooks gave our mod no answer. Python failed, or took too long",
    bridge.Way.FAILED: "the quick one was tried first, and failed",
    bridge.Way.NOT_OFFERED: (
        "our mod offered no quick one. It cannot do so under managed settings, before Claude"
        ' Code 2.1.300, where it is not loaded, or for "Summarize from here"'
    ),
}


class Memory(Session):
    # The bridge runs this to make its offer.
    compaction_command: Field[Mapping[str, Json]] = Field(
        {}, stored_as=bridge.SessionKey.COMPACTION_COMMAND
    )
    # The answer to the last offer has left one of these two for the start that follows.
    handover_news = Field("")
    why_declined = Field("")
    # `doctor` reads these two. The reason is empty if the last compaction was quick.
    compacted_at = Field(0.0)
    why_summarised = Field("")


def on_start(event: Start, context: Context) -> Outputs:
    """Leave the command for the bridge. After a compaction, note which way that went."""
    if context.in_subagent:
        return
    _leave_command(context)
    if not event.after_compaction:
        return
    memory = Memory.of(context.state)
    way = bridge.way_of_compaction(event)
    memory.compacted_at = time.time()
    if way == bridge.Way.QUICK:
        memory.why_summarised = ""
        yield Show(f"eidos: compacted quickly, and handed over {memory.handover_news}.")
    else:
        memory.why_summarised = REASON_FOR_WAY.get(way, memory.why_declined)


def on_prompt(event: Prompt, context: Context) -> None:
    """Leave the command here too, as the setting can be turned on in the middle of a session."""
    _leave_command(context)


def on_offer(event: CompactOffer, context: Context) -> Outputs:
    memory = Memory.of(context.state)
    try:
        _check_that_nothing_is_spoilt(event, context)
        handover, news = context.state.without_lock(lambda: _write_handover(event, context))
    except NeedsSummaryError as reason:
        memory.why_declined = str(reason)
        yield Answer(bridge.DECLINE)
        return
    memory.handover_news = news
    yield Answer(_acceptance(event, handover).as_json())


class NeedsSummaryError(Exception):
    """The compaction has to be a normal one. The message is one of the reasons above."""


def _leave_command(context: Context) -> None:
    command = bridge.compaction_command(context.store.copy.hook_command(CompactOffer.NAME))
    Memory.of(context.state).compaction_command = command


def _check_that_nothing_is_spoilt(event: CompactOffer, context: Context) -> None:
    """Raise a NeedsSummaryError if somebody wants a real summary, or the stub's would stay."""
    from eidos_hooks.claude import compaction

    if context.state.session.paused:
        raise NeedsSummaryError(IS_PAUSED)
    if context.has_withheld_words:
        raise NeedsSummaryError(HAS_WITHHELD)
    if event.is_from_plugin:
        raise NeedsSummaryError(IS_PLUGINS)
    if event.has_instructions:
        raise NeedsSummaryError(HAS_WORDS)
    if event.has_hook_after:
        raise NeedsSummaryError(HAS_HOOK_AFTER)
    if not compaction.can_replace_summary(event):
        raise NeedsSummaryError(TOO_OLD)
    if folder := compaction.plugin_that_needs_summary(context.root):
        raise NeedsSummaryError(OTHER_PLUGIN.format(folder=os.path.normpath(folder)))


def _write_handover(event: CompactOffer, context: Context) -> tuple[str, str]:
    """Save the session, and return its handover and the words that tell the user of its size."""
    from eidos_hooks.briefing import composing
    from eidos_hooks.claude import compaction
    from eidos_hooks.history import snapshot
    from eidos_hooks.history.records import Records
    from eidos_hooks.meter.measuring import Meter

    if not compaction.await_transcript(event):
        raise NeedsSummaryError(NO_TRANSCRIPT)
    own = snapshot.save(event, context, is_in_turn=not event.is_manual)
    if own.error:  # The transcript is on the same disk, so it may have lost rows too.
        raise NeedsSummaryError(UNSAVED.format(error=own.error))
    window = Meter(context.store, context.config, context.state).likely_window(event)
    briefing = composing.compose_in_place_of_summary(
        Records(context.store), own, window.tokens, headless_prompts_are_users=event.headless
    )
    if not briefing.pages:
        raise NeedsSummaryError(NOTHING_TO_TELL)
    return briefing.pages[0], briefing.news


def _acceptance(event: CompactOffer, handover: str) -> bridge.Acceptance:
    from eidos_hooks.claude.transcript import marks

    # A fork finds its parent by the words before the path, which are Claude Code's own.
    closing = outputs.text("quick-closing", path=event.transcript)
    if not event.is_manual:
        closing += "\n" + outputs.text("quick-go-on")
    return bridge.Acceptance(
        handover=handover,
        opening=outputs.text("quick-opening", mark=marks.NO_SUMMARY),
        closing=closing,
        instructions=outputs.text("quick-summariser"),
        filler=outputs.text("quick-filler"),
    )
