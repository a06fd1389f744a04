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

TRIES = 3  # With no change in the list.
MOST = 20  # For one prompt, since a list can change for ever.
MOST_NAMED = 20


class SessionMemory(Session):
    todos: Field[Sequence[Json]] = Field([])  # The list, on versions that keep it in no file.
    tried_list = Field(0, stored_as="tried")  # A digest of the list at the last try.
    tries = Field(0)


class TurnMemory(Turn):
    has_asked_user = Field(False, stored_as="question")  # The last reply that was work did.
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
    is_waiting = turn.awaits_wake_up or context.has_background_tasks(event)
    must_wait = turn.has_asked_user or event.in_plan_mode or is_waiting
    if not must_wait and not turn.work_is_over and turn.times_sent_on < MOST:
        yield from _send_on(context.state.task_list, SessionMemory.of(context.state), turn)


def _send_on(task_list: str, session: SessionMemory, turn: TurnMemory) -> Outputs:
    unfinished = [task for task in tasks.listed(task_list, session.todos) if task.is_open]
    ready = [task for task in unfinished if not task.blocked]
    this_list = fitting.digest(repr([vars(task) for task in unfinished]))
    tries = session.tries if session.tried_list == this_list else 0

    def count_try() -> None:
        session.tried_list = this_list
        session.tries = tries + 1
        turn.times_sent_on += 1

    if ready and tries < TRIES:
        names = "\n".join(f"- {fitting.clip(task.subject, 150)}" for task in ready[:MOST_NAMED])
        yield Ask(outputs.text("open-tasks", names=names), on_sent=count_try)
