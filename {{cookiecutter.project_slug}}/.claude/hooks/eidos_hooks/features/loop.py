"""Runs the work loop, which sends the model back to a task at each Stop until that is done.

/eidos-loop or the word "ultrawork" starts a loop. The model ends it by writing a promise that the
task is done. The loop lives in the turn's state, so the user's next prompt ends it too.
"""

from __future__ import annotations

from collections.abc import Sequence

from eidos_hooks import Json
from eidos_hooks.claude import bridge
from eidos_hooks.claude.events import Prompt, Start, Stop, ToolResults
from eidos_hooks.core import outputs
from eidos_hooks.core.context import Context
from eidos_hooks.core.outputs import Ask, Hold, Output, Outputs, Show, Tell
from eidos_hooks.core.state import Field, Fields, Turn
from eidos_hooks.storage import digests
from eidos_hooks.util import fitting

MOST_IDLE_ROUNDS = 3
MOST_COMMANDS = 200
COMPARED_COMMAND_LENGTH = 200  # A Stop lists only the start of a long command.
KEYWORDS = ("ultrawork", "eidos-loop")
OPENING_LENGTH = 200  # A keyword is looked for in this many characters at a prompt's start.
USAGE = "Usage: /eidos-loop [--max N] [--until TEXT] task"
PLACE_OF_OPTIONS = "An option stands first or last, with quotes around several words."
REWORD = "To start one, type the task in other words."


class Loop(Fields):
    """A running loop, as it is stored."""

    task = Field("")
    promise = Field("", stored_as="until")  # The model ends the loop by promising this text.
    most_rounds = Field(0, stored_as="most")
    round = Field(0)
    # This many rounds in a row have made no tool call, the running one included.
    idle_rounds = Field(0, stored_as="idle")
    is_waiting = Field(False)  # The last round has reached its Stop, so Escape did not end it.
    # These background tasks were running before the loop began, so it does not wait for them.
    earlier_tasks: Field[Sequence[str]] = Field([])
    commands: Field[Sequence[int]] = Field([])  # These are digests of the rounds' newest commands.

    def has_started(self, task_id: str, command: str) -> bool:
        """Tell whether one of the loop's rounds started a background task.

        The command gives away an earlier server that no Stop has listed, as after Escape or /clear.
        """
        if task_id in self.earlier_tasks:
            return False
        return not command or bool(
            digests.of_text(command[:COMPARED_COMMAND_LENGTH], self.commands)
        )

    def instruction(self) -> str:
        """Return the text that sends the model into the present round."""
        return outputs.text(
            "loop", task=self.task, until=self.promise, most=self.most_rounds, round=self.round
        )


class Memory(Turn):
    stored_loop: Field[dict[str, Json] | None] = Field(None, stored_as="loop")

    def loop(self) -> Loop | None:
        """Return a copy of the running loop, whose changes count once it is given to `keep`."""
        return Loop(dict(self.stored_loop)) if self.stored_loop else None

    def keep(self, loop: Loop) -> None:
        self.stored_loop = loop.stored
        self.ongoing_work = "loop"


def on_start(event: Start, context: Context) -> Outputs:
    """Repeat the instruction after a compaction in mid-round, which has taken it away."""
    loop = Memory.of(context.state).loop()
    # The user can compact by hand only while no round is running.
    is_in_round = event.after_compaction and not context.state.session.compacts_by_hand
    if loop and is_in_round and not context.in_subagent:
        # The recall needs the room, and has the whole task among the user's words.
        loop.task = fitting.clip(loop.task, context.room // 3)
        yield Tell(loop.instruction())


def on_prompt(event: Prompt, context: Context) -> Outputs:
    """Start a loop if the prompt asks for one, or go on with one that waited for this prompt."""
    if Memory(context.position.last_turn.stored).loop():
        yield Show("eidos: the loop has ended, because you typed a new prompt.")
    memory = Memory.of(context.state)
    loop = memory.loop()
    opening = event.text[:OPENING_LENGTH].lower()
    if loop and context.position.is_wake_up:
        yield _wake_up(loop, memory)
    elif any(keyword in opening for keyword in KEYWORDS):
        yield from _start_if_asked(event, context)


def on_results(event: ToolResults, context: Context) -> None:
    """Note the round's commands, and that the round is not idle."""
    memory = Memory.of(context.state)
    loop = memory.loop()
    if not loop:
        return
    added = [_digest_of_command(call.command) for call in event.calls if call.command]
    loop.commands = [*loop.commands, *added][-MOST_COMMANDS:]
    if not context.in_subagent and (context.is_work or context.answers_reading):
        if context.answers_reading:
            memory.asked = ""  # The model has gone back to work instead of answering.
        loop.idle_rounds = 0
        loop.is_waiting = False
    memory.keep(loop)


def on_stop(event: Stop, context: Context) -> Outputs:
    """End the loop, let it wait, or ask for its next round."""
    memory = Memory.of(context.state)
    loop = memory.loop()
    if loop and not context.position.prompt_is_queued and not context.answers_reading:
        yield _after_round(event, context, loop, memory)


def _after_round(event: Stop, context: Context, loop: Loop, memory: Memory) -> Output:
    """Decide what follows a round. The first rule that applies counts."""
    from eidos_hooks import prose

    if context.is_work and prose.has_promise(event.reply, loop.promise):
        return _end(memory, f"the task is done, in round {loop.round}")
    if _has_own_background_tasks(loop, event, context):
        return _wait(loop, memory, "the background tasks to end")
    if loop.round >= loop.most_rounds:
        return _end(memory, f"it has run its {loop.most_rounds} round(s)")
    if memory.awaits_wake_up:
        return _wait(loop, memory, "the wake-up that Claude has scheduled")
    if loop.idle_rounds >= MOST_IDLE_ROUNDS:
        return _end(memory, f"{MOST_IDLE_ROUNDS} rounds in a row made no tool call")
    loop.round += 1
    loop.idle_rounds += 1
    loop.is_waiting = False
    return Ask(loop.instruction(), on_sent=lambda: memory.keep(loop))


def _start_if_asked(event: Prompt, context: Context) -> Outputs:
    """Start a loop for a prompt with a keyword, or tell the user why none has started."""
    from eidos_hooks.prose.loop_request import Request, find_opening

    opening = find_opening(event.text)
    if opening is None:
        return
    if not context.position.user_typed:
        if bridge.is_from_other_plugin(event):
            yield Show("eidos: no loop has started, as a plugin has sent these words.")
        else:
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
        # Only the command is held. An ordinary prompt or a paste is never thrown away.
        yield Hold(refusal) if event.command == "/eidos-loop" else Show(refusal)
        return
    if not opening.is_command and request.is_talk():
        reason = "this reads as a question or a remark"
        yield Show(f"eidos: no loop has started, as {reason}. /eidos-loop starts one.")
        return
    yield _start(context, request.task, request.promise, request.most_rounds)
    news = f"eidos: a loop of up to {request.most_rounds} rounds. Escape stops it."
    if option := request.option_in_task():
        news += f" {option} was taken as a part of the task. {PLACE_OF_OPTIONS}"
    yield Show(news)


def _start(context: Context, task: str, promise: str, most_rounds: int) -> Tell:
    """Store a new loop, and return the instruction for its first round."""
    loop = Loop({})
    loop.task = task
    loop.promise = promise
    loop.most_rounds = most_rounds
    loop.earlier_tasks = context.state.session.running_tasks
    loop.round = 1
    loop.idle_rounds = 1
    Memory.of(context.state).keep(loop)
    return Tell(loop.instruction())


def _wait(loop: Loop, memory: Memory, awaited: str) -> Show:
    loop.is_waiting = True
    memory.keep(loop)
    return Show(f"eidos: the loop waits for {awaited}.")


def _wake_up(loop: Loop, memory: Memory) -> Tell | Show:
    """Go on at a scheduled prompt. That counts as a round, so waiting cannot go on for ever."""
    if not loop.is_waiting:
        return _end(memory, "it was interrupted")
    if loop.round >= loop.most_rounds:
        return _end(memory, f"it has run its {loop.most_rounds} round(s)")
    loop.round += 1
    loop.idle_rounds = 1
    loop.is_waiting = False
    memory.keep(loop)
    return Tell(loop.instruction())


def _end(memory: Memory, reason: str) -> Show:
    memory.stored_loop = None
    memory.ongoing_work = ""
    memory.work_is_over = True
    return Show(f"eidos: the loop has ended, because {reason}.")


def _has_own_background_tasks(loop: Loop, event: Stop, context: Context) -> bool:
    """Tell whether a background task that the loop started is still running."""
    if event.running_tasks is None:  # On old versions, only this turn's tasks are known anyway.
        return context.has_background_tasks(event)
    tasks = event.running_tasks.items()
    return any(loop.has_started(task_id, command) for task_id, command in tasks)


def _digest_of_command(command: str) -> int:
    return fitting.digest(command[:COMPARED_COMMAND_LENGTH])
