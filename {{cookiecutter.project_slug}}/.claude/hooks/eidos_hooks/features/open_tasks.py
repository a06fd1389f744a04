"""Sends the model on while its task list has open, unblocked items."""

from eidos_hooks import say
from eidos_hooks.claude import tasks
from eidos_hooks.claude.session import Hook
from eidos_hooks.say import Say, Says
from eidos_hooks.text import fitting

TRIES = 3  # With no change in the list.
MOST = 20  # For one prompt, since a list can change for ever.


def on_results(hook: Hook) -> None:
    for call in hook.event.calls:
        if not hook.event.agent and (todos := tasks.written(call)) is not None:
            hook.state.session["todos"] = todos


def on_stop(hook: Hook) -> Says:
    from eidos_hooks.text import prose

    event, session, turn = hook.event, hook.state.session, hook.state.turn
    if hook.worked:
        turn["question"] = prose.asks(event.reply)
    elif not event.continued:
        return  # The user asked for a checkpoint, and for no more.
    if turn.get("question") or turn.get("over") or event.planning or hook.busy:
        return
    unfinished = tasks.unfinished(hook, session.get("todos", []))
    ready = [task for task in unfinished if not task.blocked]
    version = fitting.digest(repr([vars(task) for task in unfinished]))
    tries = session["tries"] if session.get("tried") == version else 0
    sent = turn.get("sent_on", 0)
    if ready and tries < TRIES and sent < MOST:
        names = "\n".join(f"- {fitting.clip(task.subject, 150)}" for task in ready[:20])
        yield Say(
            "ask",
            say.text("open-tasks", names=names),
            "tasks",
            session={"tried": version, "tries": tries + 1},
            turn={"sent_on": sent + 1},
        )
