"""The work loop. It lives in the turn's state, so the user's next prompt ends it."""

from __future__ import annotations

from collections.abc import Sequence

from eidos_hooks import Json
from eidos_hooks.claude.events import Prompt, Start, Stop, ToolResults
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Ask, Hold, Outputs, Show, Tell
from eidos_hooks.core.state import Field, Fields, Turn
from eidos_hooks.util import fitting

IDLE_ROUNDS = 3
MOST_COMMANDS = 200
OPENING = 200  # The characters at a prompt's start in which a loop is asked for.
USAGE = "Usage: /eidos-loop [--max N] [--until TEXT] task"
PLACE_OF_OPTIONS = "An option stands first or last, with quotes around several words."
REWORD = "To start one, type the task in other words."


class Loop(Fields):
    task = Field("")
    until = Field("")  # The text of the promise that ends it.
    most = Field(0)
    round = Field(0)
    idle_rounds = Field(0, stored_as="idle")  # In a row with no tool call, this one included.
    is_waiting = Field(False)  # The last round has reached its Stop, so Escape did not end it.
    earlier_tasks: Field[Sequence[str]] = Field([])  # They ran in the background before it began.
    commands: Field[Sequence[int]] = Field([])  # Digests of the newest that its rounds have run.

    def has_begun(self, task: str, command: str) -> bool:
        """The command tells of a server that no Stop has listed, as after Escape or /clear."""
        return task not in self.earlier_tasks and (not command or _digest(command) in self.commands)

    def instruction(self) -> str:
        return outputs.text(
            "loop", task=self.task, until=self.until, most=self.most, round=self.round
        )


class Memory(Turn):
    stored_loop: Field[dict[str, Json] | None] = Field(None, stored_as="loop")

    def loop(self) -> Loop | None:
        """A copy, whose changes count once it is given to `keep`."""
        return Loop(dict(self.stored_loop)) if self.stored_loop else None

    def keep(self, loop: Loop) -> None:
        self.stored_loop = loop.stored
        self.ongoing_work = "loop"

    def end(self) -> None:
        self.stored_loop = None
        self.ongoing_work = ""
        self.work_is_over = True


def on_start(event: Start, context: Context) -> Outputs:
    """A compaction in mid-round takes the note. One by hand comes when no round is running."""
    loop = Memory.of(context.state).loop()
    is_in_round = event.after_compaction and not context.state.session.compacts_by_hand
    if loop and is_in_round and not context.in_subagent:
        # The whole task is among the user's words, which need the room.
        loop.task = fitting.clip(loop.task, context.room // 3)
        yield Tell(loop.instruction())


def on_prompt(event: Prompt, context: Context) -> Outputs:
    if Memory(context.position.last_turn.stored).loop():
        yield Show("eidos: the loop has ended, because you typed a new prompt.")
    if context.position.is_wake_up and (waking := Memory.of(context.state).loop()):
        yield _wake_up(waking, Memory.of(context.state))
    elif any(word in event.text[:OPENING].lower() for word in ("ultrawork", "eidos-loop")):
        yield from _start(event, context)


def _start(event: Prompt, context: Context) -> Outputs:
    from eidos_hooks.prose.loop_request import Request, find_opening

    opening = find_opening(event.text)
    if opening is None:
        return
    if not context.position.user_typed:
        yield Show(f"eidos: no loop has started, as Claude has scheduled these words. {REWORD}")
        return
    if not opening.stands_alone:
        reason = f"{opening.word} is quoted, or a part of a longer word"
        yield Show(f"eidos: no loop has started, as {reason}.")
        return
    try:
        request = Request(opening.rest)
    except ValueError as error:
        refusal = f"eidos: no loop has started: {error}. {USAGE}"
        # A prompt or a paste is never thrown away.
        yield Hold(refusal) if event.command == "/eidos-loop" else Show(refusal)
        return
    if not opening.is_command and request.is_talk():
        reason = "this reads as a question or a remark"
        yield Show(f"eidos: no loop has started, as {reason}. /eidos-loop starts one.")
        return
    loop = Loop({})
    loop.task = request.task
    loop.until = request.promise
    loop.most = request.most_rounds
    loop.earlier_tasks = context.state.session.running_tasks
    loop.round = 1
    loop.idle_rounds = 1
    Memory.of(context.state).keep(loop)
    yield Tell(loop.instruction())
    news = f"eidos: a loop of up to {loop.most} rounds. Escape stops it."
    if option := request.option_in_task():
        news += f" {option} was taken as a part of the task. {PLACE_OF_OPTIONS}"
    yield Show(news)


def _wait(loop: Loop, memory: Memory, what: str) -> Show:
    loop.is_waiting = True
    memory.keep(loop)
    return Show(f"eidos: the loop waits for {what}.")


def _wake_up(loop: Loop, memory: Memory) -> Tell | Show:
    """It begins a round, so that waiting cannot go on for ever."""
    if not loop.is_waiting or loop.round >= loop.most:
        memory.end()
        why = f"it has run its {loop.most} round(s)" if loop.is_waiting else "it was interrupted"
        return Show(f"eidos: the loop has ended, because {why}.")
    loop.round += 1
    loop.idle_rounds = 1
    loop.is_waiting = False
    memory.keep(loop)
    return Tell(loop.instruction())


def on_results(event: ToolResults, context: Context) -> None:
    memory = Memory.of(context.state)
    loop = memory.loop()
    if not loop:
        return
    commands = [_digest(call.command) for call in event.calls if call.command]
    loop.commands = [*loop.commands, *commands][-MOST_COMMANDS:]
    memory.keep(loop)
    if context.in_subagent:
        return
    if context.answers_reading:
        memory.asked = ""  # The model has gone back to work instead.
    elif not context.is_work:
        return
    loop.idle_rounds = 0
    loop.is_waiting = False
    memory.keep(loop)


def _digest(command: str) -> int:
    return fitting.digest(command[:200])  # A Stop has only the start of a long one.


def _has_own_tasks(loop: Loop, event: Stop, context: Context) -> bool:
    if event.running_tasks is None:  # Then only those of this turn are known.
        return context.has_background_tasks(event)
    return any(loop.has_begun(task, command) for task, command in event.running_tasks.items())


def on_stop(event: Stop, context: Context) -> Outputs:
    memory = Memory.of(context.state)
    loop = memory.loop()
    if not loop or context.position.prompt_is_queued or context.answers_reading:
        return
    from eidos_hooks import prose

    if context.is_work and prose.has_promise(event.reply, loop.until):
        why = f"the task is done, in round {loop.round}"
    elif _has_own_tasks(loop, event, context):
        yield _wait(loop, memory, "the background tasks to end")
        return
    elif loop.round >= loop.most:
        why = f"it has run its {loop.most} round(s)"
    elif memory.awaits_wake_up:
        yield _wait(loop, memory, "the wake-up that Claude has scheduled")
        return
    elif loop.idle_rounds >= IDLE_ROUNDS:
        why = f"{IDLE_ROUNDS} rounds in a row made no tool call"
    else:
        loop.round += 1
        loop.idle_rounds += 1
        loop.is_waiting = False
        yield Ask(loop.instruction(), on_sent=lambda: memory.keep(loop))
        return
    memory.end()
    yield Show(f"eidos: the loop has ended, because {why}.")
