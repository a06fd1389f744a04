"""The types in which a feature is declared. The declarations are in features/__init__.py."""

from collections.abc import Sequence
from typing import NamedTuple, Optional

from eidos_hooks.claude.events import Event
from eidos_hooks.config import Config, Key
from eidos_hooks.core.outputs import Output


class Instruction(NamedTuple):
    """A kind of request that a feature may make of the model, usually at Stop."""

    name: str  # The state keeps this until the answer comes.
    rank: int  # Of several instructions that are due, the one with the lowest rank is sent.
    # Work sends the model back to the user's task, and so may follow another block. The answer to
    # any other instruction is an "aside", which is no part of that task.
    is_work: bool = False
    by_command: bool = False  # The user can ask for it too, so its answer need not follow a block.


# A reading that blocks a Stop by itself is answered like an instruction.
READING = Instruction("reading", rank=0)


class Feature(NamedTuple):
    """The declaration of one module in features/."""

    name: str  # This is the module's name.
    events: Sequence[type[Event]]  # The module has a function for each, such as `on_stop`.
    keys: Sequence[Key[bool]] = ()  # The feature runs only if all these settings are on.
    instruction: Optional[Instruction] = None  # A feature that yields an Ask needs one.
    command: str = ""  # This slash command is refused while the feature cannot run.
    while_paused: bool = False  # The feature also runs in a paused session.
    # The feature is silenced when the state cannot be saved, as it would repeat itself for ever.
    needs_state: bool = True

    @property
    def keeps_history(self) -> bool:
        """Tell whether the feature saves or hands over what was said, or logs what was done."""
        return Config.checkpoints in self.keys or Config.audit_log in self.keys

    def is_on(self, config: Config) -> bool:
        return all(config.value(key) for key in self.keys)


class FeatureOutput(NamedTuple):
    """An output, with the feature that it came from."""

    feature: Feature
    output: Output
