"""Answers /eidos-fresh: it saves the work, and leaves a handover with which the bridge clears."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

from eidos_hooks.claude import bridge
from eidos_hooks.claude.events import Expansion, Prompt
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Hold, Outputs
from eidos_hooks.storage.store import SESSIONS, UnsavedError
from eidos_hooks.util import files, numbers

if TYPE_CHECKING:
    from eidos_hooks.history.snapshot import Snapshot

# As the first word, these ask about the command. Other words that begin with a dash are a prompt.
FLAGS = ("--dry-run", "--dryrun", "--help", "-h", "-?")
USAGE = (
    "nothing was cleared. /eidos-fresh [what to do next] has no options. To see what it would hand"
    " over, run: {command} show"
)


def on_prompt(event: Prompt, context: Context) -> Outputs:
    if event.command != "/eidos-fresh":
        return
    try:
        news = _refusal(event, context) or _save_and_accept_offer(event, context)
    except Exception as error:  # Whatever has failed, the model must not get the command.
        context.log(error)
        why = f" ({error})" if isinstance(error, UnsavedError) else ""
        advice = f"Use /compact instead, and see: {context.store.copy.command} doctor"
        news = f"nothing was cleared, as the work cannot be saved{why}. {advice}"
    yield Hold(f"eidos: {news}")


def _refusal(event: Prompt, context: Context) -> str:
    """Return why the command cannot be carried out as it was given, or ""."""
    if not context.position.user_typed:  # The command's words would come back as the user's.
        return "only you can start afresh, and you have not typed this command."
    if event.arguments and event.arguments.split()[0].lower() in FLAGS:
        return USAGE.format(command=context.store.copy.command)
    if event.headless:
        return "a headless run cannot start afresh. Begin a new run with /eidos-resume."
    if "[Image #" in event.arguments:
        return "nothing was cleared, as the image would be lost. Send it after /eidos-fresh."
    return ""


def _save_and_accept_offer(event: Prompt, context: Context) -> str:
    """Save the work, accept the bridge's offer to clear, and return the message for the user."""
    from eidos_hooks.claude.transcript import unwritten
    from eidos_hooks.history import snapshot

    saved = context.state.without_lock(lambda: snapshot.save(event, context))
    if saved.error:
        raise saved.error
    if context.state.session.has_replied and not saved.transcript:
        return "nothing was cleared, as Claude Code keeps no transcript here. Use /compact."
    if lost_count := unwritten.count_missing(saved.transcript, bridge.typed_pieces(event)):
        lost = numbers.counted(lost_count, "prompt", "prompts")
        why = f"Claude Code's transcript lacks {lost} of yours. The disk may have been full"
        return f"nothing was cleared, as {why}. Use /compact instead."
    if not saved.is_saved:
        return "there is nothing to hand over yet. Type your prompt without /eidos-fresh."
    offer = bridge.offer_to_clear(event)
    if offer and not context.state.obstacle:  # The bridge reads the acceptance from the state.
        context.state.without_lock(lambda: _leave_fresh_start(event, context, saved))
        context.state.turn.accepted_clear_offer = offer
        context.state.session.tasks_at_end = saved.running_tasks
        return "the work is saved. Starting afresh."
    resume = f"/eidos-resume -- {event.arguments}" if event.arguments else "/eidos-resume"
    return f"the work is saved, but eidos cannot clear here. Type /clear, and then: {resume}"


def _leave_fresh_start(event: Prompt, context: Context, saved: Snapshot) -> None:
    """Leave the bridge a file with the handover, as /eidos-resume would give it, and the tasks."""
    from eidos_hooks.briefing import composing, parts, resuming
    from eidos_hooks.claude import hook_output, tasks
    from eidos_hooks.history import labels
    from eidos_hooks.history.records import Records
    from eidos_hooks.meter.measuring import Meter

    records = Records(context.store)
    opening = resuming.opening(saved, None, saved.record.branch, has_prompt=bool(event.arguments))
    # The first request after a plugin's prompt lacks what Claude Code attaches to a typed one.
    opening += "\n" + outputs.text("fresh-notes-late", checkout=context.checkout)
    if event.in_plan_mode:
        opening += " " + outputs.text("fresh-plan-mode")
    entries = (*hook_output.FURTHER_PARTS[Expansion.NAME], parts.MAIN)
    page_sizes = parts.Route(Expansion.NAME, entries).page_sizes()
    window = Meter(context.store, context.config, context.state).likely_window(event)
    briefing = composing.compose(
        records, saved, opening, page_sizes, window.tokens, is_for_other_session=True
    )
    resumed = f"resumed {labels.of_work(records, saved.record)}, with {briefing.news}."
    fresh_start = bridge.FreshStart(
        handover="\n\n".join(briefing.pages),
        news=[resumed, *resuming.goal_news(saved)],
        # A list that the user has named outlives /clear by itself.
        tasks=[] if event.named_task_list else tasks.to_create(context.state.task_list),
        tasks_note=outputs.text("tasks-restored"),
    )
    path = context.store.prepare(SESSIONS, event.session + bridge.FRESH_START_SUFFIX)
    files.write(path, json.dumps(fresh_start._asdict()).encode())
