"""How a feature is declared. The declarations are in features/__init__.py."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Final

from eidos_hooks.claude.events import Event
from eidos_hooks.config import Config, Key

if TYPE_CHECKING:
    from eidos_hooks.core.context import Context
    from eidos_hooks.core.outputs import Output


Handler = Callable[[Event, "Context"], "Iterable[Output] | None"]


class Instruction:
    """What a feature may ask of the model at Stop.

    name        is kept in the state until the answer comes.
    rank        decides among several that are due: the lowest is sent.
    is_work     says that it sends the model back to work, and so may follow another block.
                The answer to any other instruction is an aside.
    by_command  says that the user can ask for it too, so that its answer need not follow a block.
    """

    def __init__(
        self, name: str, *, rank: int, is_work: bool = False, by_command: bool = False
    ) -> None:
        self.name: Final = name
        self.rank: Final = rank
        self.is_work: Final = is_work
        self.by_command: Final = by_command


# A reading that blocks by itself is answered like an instruction.
READING = Instruction("reading", rank=0)


class Feature:
    """One module in features/.

    keys          must all be on.
    events        are the kinds for which the module has a function, such as `on_stop`.
    instruction   is needed if it yields an Ask.
    command       is its slash command, which is refused while the feature cannot run.
    while_paused  lets it run in a paused session.
    needs_state   silences it when the state cannot be saved, as it would repeat itself for ever.
    """

    def __init__(
        self,
        name: str,
        *,
        keys: Iterable[Key[bool]] = (),
        events: Iterable[type[Event]],
        instruction: Instruction | None = None,
        command: str = "",
        while_paused: bool = False,
        needs_state: bool = True,
    ) -> None:
        self.name: Final = name
        self.keys: Final = tuple(keys)
        self.events: Final = tuple(events)
        self.instruction: Final = instruction
        self.command: Final = command
        self.while_paused: Final = while_paused
        self.needs_state: Final = needs_state

    def is_on(self, config: Config) -> bool:
        return all(config.value(key) for key in self.keys)

    def handler(self, event: Event) -> Handler:
        """Imports the module, and gives its function for the event."""
        module = __import__(f"eidos_hooks.features.{self.name}", fromlist=[event.HANDLER])
        handler: Handler = getattr(module, event.HANDLER)
        return handler


class FeatureOutput:
    """An output, with the feature that it came from."""

    def __init__(self, feature: Feature, output: Output) -> None:
        self.feature: Final = feature
        self.output: Final = output
