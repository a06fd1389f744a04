"""Chooses the one request of a Stop: the reading, and the first instruction that is due."""

from __future__ import annotations

from eidos_hooks.claude.events import Stop
from eidos_hooks.core.context import Context
from eidos_hooks.core.feature import READING, FeatureOutput, Instruction
from eidos_hooks.core.outputs import Ask, Hold, Output, Reading, Show, Tell
from eidos_hooks.util.fitting import GAP

# By this a transcript shows that the answer to a request is no work.
ASIDE = "[eidos aside]"


class Offer:
    """An instruction that a feature would like to send."""

    def __init__(self, instruction: Instruction, ask: Ask) -> None:
        self.instruction = instruction
        self.ask = ask
        self.text = ask.text if instruction.is_work else f"{ASIDE} {ask.text}"

    def accept(self, context: Context) -> bool:
        """Notes that it is sent. False if its feature fails at that."""

        def note() -> bool:
            context.state.turn.asked = self.instruction.name
            if self.ask.on_sent:
                self.ask.on_sent()
            return True

        return bool(context.attempt(self.instruction.name, note))


def offers(said: list[FeatureOutput]) -> list[Offer]:
    """The instructions among the outputs, by rank."""
    found = [
        Offer(item.feature.instruction, item.output)
        for item in said
        if item.feature.instruction and isinstance(item.output, Ask)
    ]
    return sorted(found, key=lambda offer: offer.instruction.rank)


def choose(event: Stop, context: Context, said: list[FeatureOutput]) -> list[Output]:
    """The messages for the user, and at most one Hold or Tell. Either sends the model on."""
    shown: list[Output] = [item.output for item in said if isinstance(item.output, Show)]
    readings = [item.output for item in said if isinstance(item.output, Reading)]
    for offer in _due(event, context, offers(said)):
        if offer.accept(context):
            text = GAP.join([*(reading.text for reading in readings), offer.text])
            must_block = bool(readings) and context.config.context_delivery == "stop"
            return [*shown, Tell(text) if event.takes_context and not must_block else Hold(text)]
    if event.follows_block or not readings or readings[0].delivery == "footer":
        return shown
    if readings[0].delivery == "quiet":
        return [*shown, Show(readings[0].text)]
    context.state.turn.asked = READING.name
    return [*shown, Hold(readings[0].text)]


def _due(event: Stop, context: Context, offered: list[Offer]) -> list[Offer]:
    """The offers that may be sent at this Stop.

    Only work goes on after a block, so that asides cannot follow each other without end. An aside
    of a lower rank may still come between two steps of that work.
    """
    if context.position.prompt_is_queued:
        return []
    work_goes_on = any(offer.instruction.is_work for offer in offered)
    if event.follows_block and (context.answers_reading or not work_goes_on):
        return []
    return offered
