"""Answers /eidos-fresh: it saves the work, and then lets the bridge clear and resume."""

from __future__ import annotations

from eidos_hooks.claude import bridge
from eidos_hooks.claude.events import Prompt
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Hold, Outputs
from eidos_hooks.storage.store import UnsavedError


def on_prompt(event: Prompt, context: Context) -> Outputs:
    if event.command == "/eidos-fresh":
        yield Hold(f"eidos: {_save_and_accept_offer(event, context)}")


def _save_and_accept_offer(event: Prompt, context: Context) -> str:
    """Save the work, accept the bridge's offer to clear, and return the message for the user."""
    if not context.position.user_typed:  # The command's words would come back as the user's.
        return "only you can start afresh, and Claude has scheduled this command."
    if event.headless:
        return "a headless run cannot start afresh. Begin a new run with /eidos-resume."
    if "[Image #" in event.arguments:
        return "nothing was cleared, as the image would be lost. Send it after /eidos-fresh."
    from eidos_hooks.history import snapshot

    try:
        saved = context.state.without_lock(lambda: snapshot.save(event, context))
        if saved.error:
            raise saved.error
    except Exception as error:  # Whatever has failed, the model must not get the command.
        context.log(error)
        why = f" ({error})" if isinstance(error, UnsavedError) else ""
        advice = f"Use /compact instead, and see: {context.store.copy.command} doctor"
        return f"nothing was cleared, as the work cannot be saved{why}. {advice}"
    if not saved.is_saved:
        if context.state.session.has_replied and not saved.transcript:
            return "nothing was cleared, as Claude Code keeps no transcript here. Use /compact."
        return "there is nothing to hand over yet. Type your prompt without /eidos-fresh."
    offer = bridge.offer_to_clear(event)
    if offer and not context.state.obstacle:  # The bridge reads the acceptance from the state.
        context.state.turn.accepted_offer = offer
        context.state.session.tasks_at_end = saved.running_tasks
        return "the work is saved. Starting afresh."
    resume = f"/eidos-resume -- {event.arguments}" if event.arguments else "/eidos-resume"
    return f"the work is saved, but eidos cannot clear here. Type /clear, and then: {resume}"
