"""What a feature can say. The dispatcher merges the outputs of all features into one reply."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from typing import Final, Literal

from eidos_hooks.claude import events
from eidos_hooks.util import fitting

Outputs = Iterator["Output"]
Way = Literal["stop", "quiet", "footer"]

TEXTS = os.path.join(os.path.dirname(os.path.dirname(__file__)), "texts")


class Output:
    """Never changed after it is made."""

    def __init__(self, text: str) -> None:
        self.text: Final = text
        self.size: Final = fitting.size(text)


class Tell(Output):
    """Context for the model, at no extra request."""


class Show(Output):
    """A message for the user."""


class Note(Output):
    """Context from a file, which each agent gets once for each version of that file."""

    def __init__(self, text: str, path: str, version: int) -> None:
        super().__init__(text)
        self.path: Final = path
        self.version: Final = version


class Ask(Output):
    """An instruction that the model is to answer. The feature's row says how it ranks.

    A Stop sends one at most, so what depends on its being sent belongs in `on_sent`.
    """

    def __init__(self, text: str, on_sent: Callable[[], None] | None = None) -> None:
        super().__init__(text)
        self.on_sent: Final = on_sent


class Reading(Output):
    """The percentage at Stop. It joins an instruction. Alone, its delivery decides:

    stop    It blocks.
    quiet   The user is shown it.
    footer  Nothing is said, since the bridge shows it.
    """

    def __init__(self, text: str, delivery: Way) -> None:
        super().__init__(text)
        self.delivery: Final = delivery


class Hold(Output):
    """Stops a prompt or a compaction, with the reason. No later feature runs."""


class Confirm(Output):
    """Has the user decide on a tool call."""


# What a feature may yield at each kind of event. Anything else would reach nobody.
TAKEN_AT: dict[type[events.Event], tuple[type[Output], ...]] = {
    events.Start: (Tell, Show),
    events.StartPart: (Tell,),
    events.Prompt: (Tell, Show, Note, Ask, Hold),
    events.Expansion: (Tell,),
    events.ToolCall: (Tell, Show, Note, Confirm),
    events.ToolResults: (Tell, Show, Note),
    events.Stop: (Show, Ask, Reading),
    events.Compact: (Tell, Hold),
}


def check(output: object, event: events.Event) -> None:
    """Raises a TypeError for what the event does not take."""
    taken = TAKEN_AT.get(type(event), ())
    if not isinstance(output, taken):
        names = ", ".join(kind.__name__ for kind in taken) or "no output"
        kind = type(output).__name__
        raise TypeError(f"it yields a {kind}, but {type(event).__name__} takes {names}")


def text(name: str, /, **values: object) -> str:
    """One of the texts in texts/, filled in."""
    with open(os.path.join(TEXTS, f"{name}.md"), encoding="utf-8") as file:
        template = file.read()
    return template.strip().format(**values)
