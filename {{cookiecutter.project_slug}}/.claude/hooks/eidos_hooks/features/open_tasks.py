"""Sends the model on while its task list has open, unblocked items."""

from __future__ import annotations

from collections.abc import Sequence

from eidos_hooks import Json
from eidos_hooks.claude import tasks
from eidos_hooks.claude.events import Stop, ToolResults
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Ask, Outputs
from eidos_hooks.core.state import Field, Session, Turn
from eidos_hooks.util import fitting

MOST_TRIES = 3  # The model is sent on this often while the list stays the same.
MOST_IN_TURN = 20  # This limit holds for one prompt, since a list can change for ever.
MOST_NAMED = 20
LONGEST_NAME = 150


class SessionMemory(Session):
    todos: Field[Sequence[Json]] = Field([])  # Old versions keep the list in no file, so we do.
    tried_list = Field(0, stored_as="tried")  # This is a digest of the list at the last try.
    tries = Field(0)  # The model was sent on this often with that list.


class TurnMemory(Turn):
    # The last reply that was no aside asked the user a question.
    has_asked_user = Field(False, stored_as="question")
    times_sent_on = Field(0, stored_as="sent_on")


def on_results(event: ToolResults, context: Context) -> None:
    if context.in_subagent:
        return
    for call in event.calls:
        todos = call.todos()
        if todos is not None and call.succeeded():
            SessionMemory.of(context.state).todos = tasks.without_secrets(todos)


def on_stop(event: Stop, context: Context) -> Outputs:
    from eidos_hooks import prose

    turn = TurnMemory.of(context.state)
    if context.is_work:
        turn.has_asked_user = prose.asks(event.reply)
    elif not event.follows_block:
        return  # The user asked for an aside, and for no more.
    waits_for_event = turn.awaits_wake_up or context.has_background_tasks(event)
    waits_for_user = turn.has_asked_user or event.in_plan_mode
    is_finished = turn.work_is_over or turn.times_sent_on >= MOST_IN_TURN
    if not (waits_for_event or waits_for_user or is_finished):
        yield from _send_on(context.state.task_list, SessionMemory.of(context.state), turn)


def _send_on(task_list: str, session: SessionMemory, turn: TurnMemory) -> Outputs:
    """Ask the model to go on with the tasks that are ready, unless that has been tried enough."""
    unfinished = [task for task in tasks.list_tasks(task_list, session.todos) if task.is_open]
    ready = [task for task in unfinished if not task.is_blocked]
    list_digest = fitting.digest(repr([vars(task) for task in unfinished]))
    tries = session.tries if session.tried_list == list_digest else 0

    def count_try() -> None:
        session.tried_list = list_digest
        session.tries = tries + 1
        turn.times_sent_on += 1

    if ready and tries < MOST_TRIES:
        subjects = [fitting.clip(task.subject, LONGEST_NAME) for task in ready[:MOST_NAMED]]
        names = "\n".join(f"- {subject}" for subject in subjects)
        yield Ask(outputs.text("open-tasks", names=names), on_sent=count_try)
