"""Chooses the one request of a Stop: the reading, and the first instruction that is due.

A Stop can send the model on in two ways. A block (`Hold`) works on every version, but Claude Code
shows it as a problem. Context (`Tell`) does the same without that, on recent versions.
"""

from __future__ import annotations

from eidos_hooks.claude.events import Stop
from eidos_hooks.core.context import Context
from eidos_hooks.core.feature import READING, FeatureOutput, Instruction
from eidos_hooks.core.outputs import Ask, Hold, Output, Reading, Show, Tell
from eidos_hooks.util.fitting import GAP

# This mark on a request shows a reader of the transcript that the answer is no part of the work.
ASIDE = "[eidos aside]"


class DueInstruction:
    """Holds an instruction that a feature would like to send, and its text."""

    def __init__(self, instruction: Instruction, ask: Ask) -> None:
        self.instruction = instruction
        self.ask = ask
        self.text = ask.text if instruction.is_work else f"{ASIDE} {ask.text}"

    def mark_as_sent(self, context: Context) -> bool:
        """Note in the state that the instruction is sent. Return False if its feature fails."""

        def note_as_sent() -> bool:
            context.state.turn.asked = self.instruction.name
            if self.ask.on_sent:
                self.ask.on_sent()
            return True

        return bool(context.attempt(self.instruction.name, note_as_sent))


def due_instructions(feature_outputs: list[FeatureOutput]) -> list[DueInstruction]:
    """List the instructions among the outputs, the lowest rank first."""
    unsorted = [
        DueInstruction(feature.instruction, output)
        for feature, output in feature_outputs
        if feature.instruction and isinstance(output, Ask)
    ]
    return sorted(unsorted, key=lambda due: due.instruction.rank)


def choose(event: Stop, context: Context, feature_outputs: list[FeatureOutput]) -> list[Output]:
    """Return a Stop's messages for the user, and at most one output that sends the model on."""
    outputs = [output for _, output in feature_outputs]
    messages: list[Output] = [output for output in outputs if isinstance(output, Show)]
    reading = next((output for output in outputs if isinstance(output, Reading)), None)
    for due in _sendable(event, context, due_instructions(feature_outputs)):
        if due.mark_as_sent(context):
            return [*messages, _request(event, context, due, reading)]
    if reading is None or reading.delivery == "footer" or event.follows_block:
        return messages
    if reading.delivery == "quiet":
        return [*messages, Show(reading.text)]
    context.state.turn.asked = READING.name
    return [*messages, Hold(reading.text)]


def _request(
    event: Stop, context: Context, due: DueInstruction, reading: Reading | None
) -> Tell | Hold:
    """Make the output that sends an instruction, with the reading in front of it."""
    text = reading.text + GAP + due.text if reading else due.text
    user_wants_block = reading is not None and context.config.context_delivery == "stop"
    return Tell(text) if event.takes_context and not user_wants_block else Hold(text)


def _sendable(event: Stop, context: Context, all_due: list[DueInstruction]) -> list[DueInstruction]:
    """Return the instructions that may be sent at this Stop, which is all of them or none.

    After a block, the model is sent on only while some feature has work for it. So asides cannot
    follow each other without end, but one of a lower rank can come between two steps of work.
    """
    if context.position.prompt_is_queued:
        return []
    work_goes_on = any(due.instruction.is_work for due in all_due)
    if event.follows_block and (context.answers_reading or not work_goes_on):
        return []
    return all_due
